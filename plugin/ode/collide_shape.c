/* Contacts with ODE's convex geoms, and manifolds as ODE's contacts. */
#include "contact/contact.h"
#include "grid/walk.h"
#include "math/tolerance.h"
#include "ode/colliders.h"
#include "ode/shape_reader.h"

/* A face stored for two triangles back to back is reported as the one on the body's side. */
static int twin_touched(const gm_placed *placed, uint32_t face, gm_dvec into_mesh)
{
    const gm_mesh *mesh = placed->view.mesh;
    gm_dvec front =
        gm_area_normal(gm_face_corner(mesh, face, 0), gm_face_corner(mesh, face, 1), gm_face_corner(mesh, face, 2));
    return gm_view_triangle(&placed->view, face, gm_ddot(gm_direction_out_of(&placed->frame, front), into_mesh) > 0);
}

/* `world` is the manifold's frame. */
GM_INLINE int write_contacts(const gm_placed *placed, const gm_frame *world, const gm_manifold *manifold,
                             dContactGeom *contacts, int skip)
{
    int written = 0;
    for (const gm_cluster *cluster = manifold->clusters; cluster < manifold->clusters + manifold->count; cluster++) {
        gm_dvec into_mesh = gm_dscale(gm_direction_out_of(world, cluster->normal), -1);
        double squared = gm_ddot(into_mesh, into_mesh);
        /* Only a face with no area, a shape with next to none, or a pose that is no rotation leaves another length. */
        if (!(fabs(squared - 1) < 1e-5)) {
            if (!(squared > GM_TINY && squared < 4))
                continue;
            into_mesh = gm_dscale(into_mesh, 1 / sqrt(squared));
        }
        for (const gm_point *point = cluster->points; point < cluster->points + cluster->count; point++) {
            const gm_packet *packet = &placed->view.mesh->bvh.packets[point->face / 8];
            int triangle = packet->info[point->face % 8] & GM_FACE_TWIN ? twin_touched(placed, point->face, into_mesh)
                                                                        : (int)packet->triangle[point->face % 8];
            gm_set_contact(gm_contact_at(contacts, skip, written++), placed->geom, placed->other,
                           gm_point_out_of(world, gm_widen(point->position)), into_mesh, gm_maxf(point->depth, 0),
                           triangle, -1);
        }
    }
    return written;
}

GM_INLINE int limit_of(int flags) { return gm_contacts_unimportant(flags) ? 1 : gm_contact_limit(flags); }

int gm_write_contacts(const gm_placed *placed, const gm_frame *frame, float radius, gm_manifold *manifold, int flags,
                      dContactGeom *contacts, int skip)
{
    gm_frame world = {gm_point_out_of(&placed->frame, frame->origin), {{{0}}}};
    for (int i = 0; i < 3; i++)
        world.axis[i] = gm_direction_out_of(&placed->frame, frame->axis[i]);
    gm_limit_manifold(manifold, limit_of(flags), radius);
    return write_contacts(placed, &world, manifold, contacts, skip);
}

GM_INLINE int collide(const gm_placed *placed, int flags, dContactGeom *contacts, int skip, gm_trace *trace)
{
    gm_shape shape;
    gm_shape_room room;
    if (!gm_shape_read(placed->other, &placed->frame, &shape, &room))
        return 0;
    gm_manifold manifold;
    gm_find_contacts(&placed->view, &shape, trace, &manifold);
    gm_shape_done(&room);
    if (manifold.count * GM_CLUSTER_POINTS > limit_of(flags))
        gm_limit_manifold(&manifold, limit_of(flags), gm_shape_radius(&shape));
    return write_contacts(placed, &room.world, &manifold, contacts, skip);
}

/* The shape will most likely need the list at its middle, which can be on its way while the shape is read. */
GM_INLINE void prefetch_list(const gm_placed *placed)
{
    const gm_mesh *mesh = placed->view.mesh;
    gm_quad middle = gm_quad_narrow(gm_point_into(&placed->frame, gm_from_ode(gm_pose_of(placed->other).position)));
    uint32_t list = gm_grid_start(&mesh->grid, middle, middle);
    if (list != GM_CELL_EMPTY)
        gm_prefetch_start(&mesh->bvh, list);
}

int gm_collide_shape(const gm_placed *placed, int flags, dContactGeom *contacts, int skip)
{
    prefetch_list(placed);
    return collide(placed, flags, contacts, skip, NULL);
}

int gm_collide_traced(dGeomID geom, dGeomID shape, int flags, dContactGeom *contacts, int skip, gm_trace *trace)
{
    const gm_geom_data *data = gm_geom_data_of(geom);
    for (int i = 0; trace && i < 3; i++) {
        trace->faces[i] = 0;
        trace->first_cell[i] = 0;
        trace->last_cell[i] = -1;
    }
    if (!data || !shape || gm_contact_limit(flags) == 0)
        return 0;
    gm_placed placed;
    gm_place(&placed, geom, data, shape);
    return collide(&placed, flags, contacts, skip, trace);
}
