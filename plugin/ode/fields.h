/* The private fields of ODE's geoms, as version 0.16 lays them out. Calling ODE's getters instead takes a twentieth of
 * a ray's time. Nothing is read here unless a trial has shown the layout to be this one. */
#ifndef GM_ODE_FIELDS_H
#define GM_ODE_FIELDS_H

#include "math/hints.h"

#include <ode/ode.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct gm_pose_fields {
    dVector3 position;
    dMatrix3 rotation;
} gm_pose_fields;

enum {
    GM_POSE_IS_STALE = 1 << 1, /* an offset geom's, until dCollide or a getter has seen it */
    GM_RAY_WANTS_FIRST = 1 << 16,
    GM_RAY_CULLS_BACK_FACES = 1 << 17,
    GM_RAY_WANTS_CLOSEST = 1 << 18
};

typedef struct __attribute__((may_alias)) gm_geom_fields {
    void *methods;
    int geom_class;
    unsigned flags;
    void *user_and_body[3];
    const gm_pose_fields *pose;
    void *offset_and_space[6];
    dReal bounds[6];
    unsigned long categories[2];
    union {
        dReal ray_length;
        void *class_data;
    };
} gm_geom_fields;

GM_INLINE const gm_geom_fields *gm_fields_of(dGeomID geom) { return (const gm_geom_fields *)geom; }

/* Tries the layout, the first time that it is called. ODE must be initialised. */
void gm_try_fields(void);

extern __attribute__((visibility("hidden"))) atomic_bool gm_fields_passed;

/* All but `class_data`. */
GM_INLINE bool gm_fields_are_known(void)
{
    return __builtin_expect(atomic_load_explicit(&gm_fields_passed, memory_order_relaxed), 1);
}

GM_INLINE int gm_class_of(dGeomID geom)
{
    return gm_fields_are_known() ? gm_fields_of(geom)->geom_class : dGeomGetClass(geom);
}

/* A geom's pose where ODE keeps it. */
typedef struct gm_pose {
    const dReal *position, *rotation;
} gm_pose;

GM_INLINE gm_pose gm_pose_in(dGeomID geom)
{
    const gm_pose_fields *pose = gm_fields_of(geom)->pose;
    return (gm_pose){pose->position, pose->rotation};
}

/* For any ODE, and any placeable geom. */
GM_INLINE gm_pose gm_pose_of(dGeomID geom)
{
    if (gm_fields_are_known() && __builtin_expect(!(gm_fields_of(geom)->flags & GM_POSE_IS_STALE), 1))
        return gm_pose_in(geom);
    return (gm_pose){dGeomGetPosition(geom), dGeomGetRotation(geom)};
}

/* Tries `class_data`. The class's destructor must accept data that is all zeros. */
bool gm_class_data_is_known(int user_class, size_t data_size);

#endif
