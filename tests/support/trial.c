#include "tests/support/trial.h"

#include "tests/support/props.h"

vec3d random_point_on(const soup *mesh, size_t face, rng *random)
{
    vec3d on_edge = vec3d_mix(soup_corner(mesh, face, 0), soup_corner(mesh, face, 1), rng_uniform(random, 0, 1));
    return vec3d_mix(soup_corner(mesh, face, 2), on_edge, sqrt(rng_uniform(random, 0, 1)));
}

trial_body trial_body_create(body_kind kind, rng *random)
{
    double scale = rng_uniform(random, 0.8, 1.6);
    body_def def = {.kind = kind, .sides = 3 + (int)rng_below(random, 10)};
    def.size.x = scale * rng_uniform(random, 0.25, 1);
    def.size.y = scale * rng_uniform(random, 0.25, 1);
    def.size.z = def.length = scale * rng_uniform(random, 0.25, 1);
    def.radius = def.size.x / 2;
    trial_body body = {.shape = body_shape_create(&def)};
    body.thinnest = fmin(fmin(def.size.x / 2, def.size.y), def.size.z) / 2;
    body.geom = body_shape_geom(body.shape, 0);
    quatd rotation = random_rotation(random);
    if (rng_below(random, 3) == 0) {
        rotation = quatd_about((vec3d){1, 0, 0}, M_PI / 2 * rng_below(random, 2));
        rotation = quatd_then(rotation, quatd_about((vec3d){0, 0, 1}, rng_uniform(random, 0, 2 * M_PI)));
    }
    dGeomSetQuaternion(body.geom,
                       (dQuaternion){(dReal)rotation.w, (dReal)rotation.v.x, (dReal)rotation.v.y, (dReal)rotation.v.z});
    body.posed = (posed_shape){body.shape, {{0, 0, 0}, rotation}};
    return body;
}

void trial_body_destroy(trial_body *body)
{
    dGeomDestroy(body->geom);
    body_shape_destroy(body->shape);
}

void trial_body_move(trial_body *body, vec3d position)
{
    dGeomSetPosition(body->geom, (dReal)position.x, (dReal)position.y, (dReal)position.z);
    body->posed.pose.position = VEC3D(dGeomGetPosition(body->geom));
}

static bool touches_at(trial_body *body, dGeomID geom, vec3d position)
{
    dContactGeom contact;
    trial_body_move(body, position);
    return dCollide(body->geom, geom, 1, &contact, sizeof contact) > 0;
}

bool trial_body_press(trial_body *body, dGeomID geom, vec3d target, vec3d way, double depth)
{
    double clear = -3, step = 0.05;
    if (touches_at(body, geom, vec3d_step(target, way, clear)))
        return false;
    while (!touches_at(body, geom, vec3d_step(target, way, clear + step)))
        if ((clear += step) > 1)
            return false;
    for (int i = 0; i < 12; i++) {
        step /= 2;
        clear += touches_at(body, geom, vec3d_step(target, way, clear + step)) ? 0 : step;
    }
    trial_body_move(body, vec3d_step(target, way, clear + depth));
    return true;
}

dGeomID trial_geom(const soup *mesh, gm_simd simd)
{
    gm_mesh_def def = soup_def(mesh);
    def.simd = simd;
    return gridmesh_geom(&def);
}

void trial_collide(const trial_body *body, dGeomID geom, int limit, trial_contacts *contacts)
{
    contacts->count = dCollide(body->geom, geom, limit, contacts->at, sizeof *contacts->at);
}

const dContactGeom *trial_deepest(const trial_contacts *contacts)
{
    const dContactGeom *deepest = NULL;
    for (int i = 0; i < contacts->count; i++)
        if (!deepest || contacts->at[i].depth > deepest->depth)
            deepest = &contacts->at[i];
    return deepest;
}
