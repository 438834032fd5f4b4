/* Tries the layout in fields.h against ODE's own setters and getters. */
#include "ode/fields.h"

#include <pthread.h>
#include <string.h>

atomic_bool gm_fields_passed;

static bool sets_only(dGeomID ray, void (*set)(dGeomID, int), unsigned flag)
{
    set(ray, 0);
    unsigned before = gm_fields_of(ray)->flags;
    set(ray, 1);
    return !(before & flag) && gm_fields_of(ray)->flags == (before | flag);
}

static bool marks_stale_poses(dGeomID geom)
{
    dWorldID world = dWorldCreate();
    dGeomSetBody(geom, dBodyCreate(world));
    dGeomSetOffsetPosition(geom, 1, 2, 3);
    bool marked = gm_fields_of(geom)->flags & GM_POSE_IS_STALE;
    dGeomGetPosition(geom);
    marked &= !(gm_fields_of(geom)->flags & GM_POSE_IS_STALE);
    dGeomSetBody(geom, 0);
    dWorldDestroy(world);
    return marked;
}

/* The fields are tried in their order, so that a smaller geom fails before its end is reached. */
static void try_a_ray(void)
{
    const dReal length = 12.375f;
    const unsigned long category = 0x5a3c;
    dGeomID ray = dCreateRay(0, length);
    dGeomSetCategoryBits(ray, category);
    const gm_geom_fields *fields = gm_fields_of(ray);
    gm_fields_passed = fields->geom_class == dRayClass && marks_stale_poses(ray) &&
                       sets_only(ray, dGeomRaySetFirstContact, GM_RAY_WANTS_FIRST) &&
                       sets_only(ray, dGeomRaySetBackfaceCull, GM_RAY_CULLS_BACK_FACES) &&
                       sets_only(ray, dGeomRaySetClosestHit, GM_RAY_WANTS_CLOSEST) &&
                       (const dReal *)fields->pose == dGeomGetPosition(ray) &&
                       fields->pose->rotation == dGeomGetRotation(ray) && fields->categories[0] == category &&
                       fields->ray_length == length;
    dGeomDestroy(ray);
}

void gm_try_fields(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, try_a_ray);
}

bool gm_class_data_is_known(int user_class, size_t data_size)
{
    dGeomID geom = dCreateGeom(user_class);
    bool found = gm_fields_of(geom)->class_data == memset(dGeomGetClassData(geom), 0, data_size);
    dGeomDestroy(geom);
    return found;
}
