/* Contacts with ODE's convex geoms, and manifolds as ODE's contacts. */
#include "contact/contact.h"
#include "ode/colliders.h"
#include "ode/shape_reader.h"

/* A face stored for two triangles back to back is reported as the one on the body's side. */
static int touched_triangle(const gm_view *view, uint32_t face, gm_dvec normal)
{
    const gm_mesh *mesh = view->mesh;
    const gm_packet *packet = &mesh->bvh.packets[face / 8];
    if (!(packet->info[face % 8] & GM_FACE_TWIN))
        return (int)packet->triangle[face % 8];
    gm_dvec front =
        gm_area_normal(gm_face_corner(mesh, face, 0), gm_face_corner(mesh, face, 1), gm_face_corner(mesh, face, 2));
    return gm_view_triangle(view, face, gm_ddot(front, normal) < 0);
}

int gm_write_contacts(const gm_placed *placed, const gm_frame *frame, float radius, gm_manifold *manifold, int flags,
                      dContactGeom *contacts, int skip)
{
    int limit = gm_contacts_unimportant(flags) ? 1 : gm_contact_limit(flags), written = 0;
    if (manifold->count * GM_CLUSTER_POINTS > limit)
        gm_limit_manifold(manifold, limit, radius);
    for (const gm_cluster *cluster = manifold->clusters; cluster < manifold->clusters + manifold->count; cluster++) {
        gm_dvec normal = gm_direction_out_of(frame, cluster->normal);
        gm_dvec into_mesh = gm_dscale(gm_direction_out_of(&placed->frame, normal), -1);
        /* Only a face with no area at all, or a pose that is no rotation, gets here without a unit normal. */
        if (!(fabs(gm_ddot(into_mesh, into_mesh) - 1) < 0.5))
            continue;
        for (const gm_point *point = cluster->points; point < cluster->points + cluster->count; point++) {
            dContactGeom *contact = gm_contact_at(contacts, skip, written++);
            gm_to_ode(contact->pos, gm_point_out_of(&placed->frame, gm_point_out_of(frame, gm_widen(point->position))));
            gm_to_ode(contact->normal, into_mesh);
            contact->pos[3] = contact->normal[3] = 0;
            contact->depth = gm_maxf(point->depth, 0);
            contact->g1 = placed->geom;
            contact->g2 = placed->other;
            contact->side1 = touched_triangle(&placed->view, point->face, normal);
            contact->side2 = -1;
        }
    }
    return written;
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
    return manifold.count
               ? gm_write_contacts(placed, &shape.frame, gm_shape_radius(&shape), &manifold, flags, contacts, skip)
               : 0;
}

int gm_collide_shape(const gm_placed *placed, int flags, dContactGeom *contacts, int skip)
{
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
