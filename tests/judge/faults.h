/* What must hold of the contacts at a pressed pose. None of it needs a second collider. */
#ifndef TESTS_JUDGE_FAULTS_H
#define TESTS_JUDGE_FAULTS_H

#include "tests/judge/pose.h"

/* "Slack" is the pose's tolerance plus 2% of the body's thickness. */
typedef enum fault {
    FAULT_MISSED,      /* it overlaps by more than the tolerance, with no contact */
    FAULT_INVENTED,    /* it is clear by more than the tolerance, with a contact */
    FAULT_TOO_DEEP,    /* a depth is over twice the push, plus slack */
    FAULT_TOO_SHALLOW, /* a face is inside by over twice the greatest depth, plus slack */
    FAULT_STUCK,       /* ten rounds of following the contacts leave it inside by over the slack */
    FAULT_WRONG_SIDE,  /* they take the middle of a piece through a face */
    FAULT_THROWN,      /* they move it by over ten times the push, plus half its thickness */
    FAULT_LAST_SERIOUS = FAULT_THROWN,
    FAULT_MALFORMED, /* not finite, not unit, a negative depth, no such triangle, or over four points on a normal */
    FAULT_OFF_BODY,  /* a point is outside the body by over the slack */
    FAULT_OFF_MESH,  /* a point is farther from the triangle that it names than its depth, plus slack */
    FAULT_UNSTEADY,  /* a move of a micrometre changes the contacts */
    FAULT_JUMP,      /* somewhere on the way in, the depth jumps by over the slack */
    FAULT_CUT,       /* cutting the faces in four changes the contacts */
    FAULT_ORDER,     /* shuffling the faces changes the contacts */
    FAULT_COUNT
} fault;

enum { SERIOUS_FAULTS = (2 << FAULT_LAST_SERIOUS) - 1 };

extern const char *const fault_names[FAULT_COUNT];

/* dCollide, or a stand-in for it. */
typedef int collider(dGeomID body, dGeomID mesh, int limit, dContactGeom *contacts, int stride);

/* Has bit `1 << fault` set for each fault found. */
unsigned find_faults(const course *world, const pressed_pose *pose, collider *collide, rng *random);

#endif
