/* Contacts with ODE's convex geoms, and manifolds as ODE's contacts. */
#include "base/traps.h"
#include "contact/contact.h"
#include "grid/grid.h"
#include "math/tolerance.h"
#include "ode/colliders.h"
#include "ode/shape_reader.h"

/* A face stored for two triangles back to back is reported as the one on the body's side. */
static int twin_touched(const gm_placed_mesh *placed, uint32_t face, gm_dvec into_mesh)
{
    gm_dvec front = gm_face_area_normal(placed->view.mesh, face);
    return gm_allowed_triangle(&placed->view, face, gm_ddot(gm_direction_out_of(&placed->frame, front), into_mesh) > 0);
}

/* `world` is the body's frame, in the world. */
GM_INLINE int write_contacts(const gm_placed_mesh *placed, const gm_frame *world, const gm_manifold_set *manifolds,
                             dContactGeom *contacts, int skip)
{
    int written = 0;
    for (const gm_manifold *manifold = manifolds->items; manifold < manifolds->items + manifolds->count; manifold++) {
        gm_dvec into_mesh = gm_dscale(gm_direction_out_of(world, manifold->normal), -1);
        double squared = gm_ddot(into_mesh, into_mesh);
        /* ODE needs a unit normal. This is not one for a degenerate face or shape, or a matrix that is no rotation. */
        if (!(fabs(squared - 1) < 1e-5)) {
            if (!(squared > GM_TINY && squared < 4))
                continue;
            into_mesh = gm_dscale(into_mesh, 1 / sqrt(squared));
        }
        for (const gm_contact_point *point = manifold->points; point < manifold->points + manifold->count; point++) {
            const gm_mesh *mesh = placed->view.mesh;
            int triangle = gm_face_flags(mesh, point->face) & GM_FACE_TWIN
                               ? twin_touched(placed, point->face, into_mesh)
                               : gm_face_triangle(mesh, point->face, false);
            gm_set_contact(gm_contact_at(contacts, skip, written++), placed->geom, placed->other,
                           gm_point_out_of(world, gm_widen(point->position)), into_mesh, gm_maxf(point->depth, 0),
                           triangle, -1);
        }
    }
    return written;
}

GM_INLINE int limit_of(int flags) { return gm_contacts_unimportant(flags) ? 1 : gm_contact_limit(flags); }

int gm_limit_and_write_contacts(const gm_placed_mesh *placed, const gm_frame *frame, float radius,
                                gm_manifold_set *manifolds, int flags, dContactGeom *contacts, int skip)
{
    gm_frame world = {gm_point_out_of(&placed->frame, frame->origin), {{{0}}}};
    for (int i = 0; i < 3; i++)
        world.axis[i] = gm_direction_out_of(&placed->frame, frame->axis[i]);
    gm_limit_contacts(manifolds, limit_of(flags), radius);
    return write_contacts(placed, &world, manifolds, contacts, skip);
}

/* The shape will most likely need the cell list at its position, which can load while the shape is read. */
GM_INLINE void prefetch_list(const gm_placed_mesh *placed, const dReal *position)
{
    const gm_mesh *mesh = placed->view.mesh;
    gm_vec4 middle = gm_vec4_narrow(gm_point_into(&placed->frame, gm_from_ode(position)));
    uint32_t list = gm_grid_start(&mesh->grid, middle, middle);
    if (list != GM_CELL_EMPTY)
        gm_prefetch_start(&mesh->bvh, list);
}

GM_INLINE int collide(const gm_placed_mesh *placed, int geom_class, int flags, dContactGeom *contacts, int skip,
                      gm_trace *trace)
{
    gm_convex shape;
    gm_shape_room room;
    const dReal *position = dGeomGetPosition(placed->other);
    prefetch_list(placed, position);
    if (!gm_shape_read_at(placed->other, geom_class, position, &placed->frame, &shape, &room))
        return 0;
    gm_manifold_set manifolds;
    gm_find_contacts(&placed->view, &shape, trace, &manifolds);
    gm_shape_done(&room);
    if (manifolds.count * GM_MANIFOLD_POINTS > limit_of(flags))
        gm_limit_contacts(&manifolds, limit_of(flags), gm_bounding_radius(&shape));
    return write_contacts(placed, &room.world, &manifolds, contacts, skip);
}

int gm_collide_shape(const gm_placed_mesh *placed, int flags, dContactGeom *contacts, int skip)
{
    return collide(placed, dGeomGetClass(placed->other), flags, contacts, skip, NULL);
}

int gm_collide_mesh_and_shape(dGeomID geom, dGeomID shape, int flags, dContactGeom *contacts, int skip)
{
    GM_MASK_TRAPS();
    gm_placed_mesh placed;
    gm_place(&placed, geom, dGeomGetClassData(geom), shape);
    return collide(&placed, dGeomGetClass(shape), flags, contacts, skip, NULL);
}

int gm_collide_traced(dGeomID geom, dGeomID shape, int flags, dContactGeom *contacts, int skip, gm_trace *trace)
{
    GM_MASK_TRAPS();
    const gm_geom_data *data = gm_geom_data_of(geom);
    for (int i = 0; trace && i < 3; i++) {
        trace->faces[i] = 0;
        trace->first_cell[i] = 0;
        trace->last_cell[i] = -1;
    }
    if (!data || !shape || !gm_is_convex_class(dGeomGetClass(shape)) || gm_contact_limit(flags) == 0)
        return 0;
    gm_placed_mesh placed;
    gm_place(&placed, geom, data, shape);
    return collide(&placed, dGeomGetClass(shape), flags, contacts, skip, trace);
}
