/* Contacts with ODE's trimeshes and planes, and with other gridmeshes. */
#include "ode/colliders.h"

#include "contact/body/meet.h"
#include "math/tolerance.h"
#include "ode/trimesh.h"
#include "ode/trimesh_cache.h"
#include "query/query.h"

/* A mesh on a body counts as the moving one unless it is this many times as large as one without. */
#define MOVING_SIZE 16.0f

/* A level that lies under a plane moves nothing, and need not be read whole at each step. */
enum { STATIC_PATIENCE = 4096 };

static float radius_of(const gm_mesh *mesh) { return glms_vec3_distance(mesh->bounds.low, mesh->bounds.high) / 2; }

bool gm_frame_is_usable(const gm_frame *frame)
{
    const gm_dvec *axis = frame->axis;
    return gm_ddot(frame->origin, frame->origin) < GM_QUERY_RANGE * GM_QUERY_RANGE &&
           fabs(gm_ddot(axis[0], axis[0]) + gm_ddot(axis[1], axis[1]) + gm_ddot(axis[2], axis[2]) - 3) < 0.5;
}

/* -1 if the body's filter has turned down every face there. */
static int touching_triangle(const gm_placed_mesh *body, const dContactGeom *contact)
{
    gm_dvec point = gm_point_into(&body->frame, gm_from_ode(contact->pos));
    const gm_mesh *mesh = body->view.mesh;
    const double distances[] = {contact->depth + GM_SMOOTH_FRACTION * radius_of(mesh), GM_QUERY_RANGE};
    for (int i = 0; i < (body->view.allows ? 1 : 2); i++) {
        gm_closest closest = {.distance = distances[i]};
        if (GM_DISPATCH(mesh->use_avx2, gm_find_closest)(&body->view, point, &closest))
            return gm_allowed_triangle(&body->view, closest.face, false);
    }
    return -1;
}

static bool is_near(const gm_mesh *world, const gm_frame *frame, gm_aabb box)
{
    return gm_frame_is_usable(frame) && GM_DISPATCH(world->use_avx2, gm_world_is_near)(world, frame, box);
}

static int collide_body(const gm_placed_mesh *world, const gm_placed_mesh *body, int flags, dContactGeom *contacts,
                        int skip)
{
    const gm_mesh *mesh = body->view.mesh;
    gm_frame frame = gm_frame_into(&world->frame, &body->frame);
    /* A mesh that is never near another does not get its adjacency built. */
    if (!gm_frame_is_usable(&frame) || (!mesh->body && !is_near(world->view.mesh, &frame, mesh->bounds)))
        return 0;
    gm_manifold_set manifolds;
    gm_meet_world(&body->view, &frame, &world->view, &manifolds);
    frame = gm_frame_at(&frame, gm_middle_of(mesh));
    int count = gm_limit_and_write_contacts(world, &frame, radius_of(mesh), &manifolds, flags, contacts, skip);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        dContactGeom contact = *gm_contact_at(contacts, skip, i);
        contact.side2 = touching_triangle(body, &contact);
        if (contact.side2 >= 0)
            *gm_contact_at(contacts, skip, kept++) = contact;
    }
    return kept;
}

static float weighed_size(const gm_placed_mesh *placed)
{
    return radius_of(placed->view.mesh) * (dGeomGetBody(placed->geom) ? 1 : MOVING_SIZE);
}

int gm_collide_meshes(const gm_placed_mesh *first, const gm_placed_mesh *second, int flags, dContactGeom *contacts,
                      int skip)
{
    if (weighed_size(second) <= weighed_size(first))
        return collide_body(first, second, flags, contacts, skip);
    int count = collide_body(second, first, flags, contacts, skip);
    gm_reverse_contacts(contacts, count, skip);
    return count;
}

static int collide_with(const gm_placed_mesh *placed, const gm_geom_data *data, int flags, dContactGeom *contacts,
                        int skip)
{
    gm_placed_mesh other;
    gm_place(&other, placed->other, data, placed->geom);
    return gm_collide_meshes(placed, &other, flags, contacts, skip);
}

int gm_collide_gridmesh(const gm_placed_mesh *placed, int flags, dContactGeom *contacts, int skip)
{
    return collide_with(placed, gm_geom_data_of(placed->other), flags, contacts, skip);
}

static int collide_kept_mesh(const gm_placed_mesh *placed, int flags, dContactGeom *contacts, int skip)
{
    gm_geom_data data = {.mesh = gm_trimesh_kept_mesh(placed->other)};
    int count = data.mesh ? collide_with(placed, &data, flags, contacts, skip) : 0;
    gm_mesh_release(data.mesh);
    return count;
}

int gm_collide_trimesh(const gm_placed_mesh *placed, int flags, dContactGeom *contacts, int skip)
{
    gm_frame pose = gm_geom_frame(placed->other), frame = gm_frame_into(&placed->frame, &pose);
    gm_trimesh_glance glance;
    if (gm_trimesh_triangle_count(placed->other) == 0 || !gm_frame_is_usable(&frame) ||
        !gm_trimesh_glance_at(placed->other, &glance) ||
        (isfinite(glance.bounds.low.x) && !is_near(placed->view.mesh, &frame, glance.bounds)))
        return 0;
    int count = collide_kept_mesh(placed, flags, contacts, skip);
    if (glance.is_certain || gm_trimesh_confirm(placed->other, &(gm_encounter){placed, pose, contacts, count, skip}))
        return count;
    return collide_kept_mesh(placed, flags, contacts, skip);
}

int gm_collide_plane(const gm_placed_mesh *placed, int flags, dContactGeom *contacts, int skip)
{
    dVector4 given;
    dGeomPlaneGetParams(placed->other, given);
    gm_dvec normal = gm_from_ode(given);
    gm_plane plane = {gm_direction_into(&placed->frame, normal), given[3] - gm_ddot(normal, placed->frame.origin)};
    if (!gm_frame_is_usable(&placed->frame) || !(fabs(plane.offset) < GM_QUERY_RANGE))
        return 0;
    gm_manifold_set manifolds;
    gm_half_space solid = {plane, 0, dGeomGetBody(placed->geom) ? SIZE_MAX : STATIC_PATIENCE};
    manifolds.count = GM_DISPATCH(placed->view.mesh->use_avx2, gm_meet_plane)(&placed->view, solid, manifolds.items);
    /* Contacts are written as those of the other geom, which is pushed the opposite way. */
    manifolds.items->normal = gm_dscale(plane.normal, -1);
    const gm_frame frame = gm_unturned_frame(gm_widen(gm_middle_of(placed->view.mesh)));
    return gm_limit_and_write_contacts(placed, &frame, radius_of(placed->view.mesh), &manifolds, flags, contacts, skip);
}
