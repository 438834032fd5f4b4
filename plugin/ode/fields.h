/* The private fields of ODE's geoms, as version 0.16 lays them out. A ray needs eight of ODE's getters, and
 * calling them takes a twentieth of its time. Nothing is read here unless a trial has shown the layout to be this one.
 */
#ifndef GM_ODE_FIELDS_H
#define GM_ODE_FIELDS_H

#include "math/hints.h"

#include <ode/ode.h>
#include <stdbool.h>

typedef struct gm_pose_fields {
    dVector3 position;
    dMatrix3 rotation;
} gm_pose_fields;

enum { GM_RAY_WANTS_FIRST = 1 << 16, GM_RAY_CULLS_BACK_FACES = 1 << 17, GM_RAY_WANTS_CLOSEST = 1 << 18 };

typedef struct __attribute__((may_alias)) gm_geom_fields {
    void *methods;
    int geom_class;
    unsigned flags;
    void *user_and_body[3];
    const gm_pose_fields *pose; /* an offset geom's is stale until dCollide or a getter has seen the geom */
    void *offset_and_space[6];
    dReal bounds[6];
    unsigned long categories[2];
    union {
        dReal ray_length;
        void *class_data;
    };
} gm_geom_fields;

GM_INLINE const gm_geom_fields *gm_fields_of(dGeomID geom) { return (const gm_geom_fields *)geom; }

/* Whether this ODE's rays and poses are laid out so. It must be initialised. */
bool gm_fields_are_known(void);

/* The same for `class_data`. The class's destructor must accept data that is all zeros. */
bool gm_class_data_is_known(int user_class, size_t data_size);

#endif
