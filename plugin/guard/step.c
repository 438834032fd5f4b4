/* Undoes ODE's integration. ODE moves a body by the velocity it ends the step with, and then damps that. */
#include "guard/guard.h"

static gm_dvec undamped(const dReal *velocity, double damping, dReal (*threshold)(dBodyID), dBodyID body)
{
    gm_dvec left = gm_from_ode(velocity);
    if (damping == 0 || damping == 1)
        return left;
    gm_dvec before = gm_dscale(left, 1 / (1 - damping));
    return gm_dlength(before) > threshold(body) ? before : left;
}

gm_dvec gm_step_shift(dBodyID body, double step)
{
    if (!dBodyIsEnabled(body))
        return gm_dvec_of(0, 0, 0);
    return gm_dscale(
        undamped(dBodyGetLinearVel(body), dBodyGetLinearDamping(body), dBodyGetLinearDampingThreshold, body), step);
}

gm_dvec gm_step_turn(dBodyID body, double step)
{
    if (!dBodyIsEnabled(body))
        return gm_dvec_of(0, 0, 0);
    return gm_dscale(
        undamped(dBodyGetAngularVel(body), dBodyGetAngularDamping(body), dBodyGetAngularDampingThreshold, body), step);
}

/* Turns `rotation` back by a share of `turn`. Without `finite`, ODE turns by less than it is asked to. */
static void unturn(dQuaternion rotation, gm_dvec turn, bool finite, double share)
{
    double length = gm_dlength(turn);
    if (!(length > 0 && length < GM_QUERY_RANGE))
        return;
    double half_angle = -share * (finite ? length / 2 : atan(length / 2));
    dQuaternion back = {(dReal)cos(half_angle)}, now;
    gm_to_ode(back + 1, gm_dscale(turn, sin(half_angle) / length));
    dCopyVector4(now, rotation);
    dQMultiply0(rotation, back, now);
}

void gm_step_rotation(dBodyID body, double step, double share, dQuaternion rotation)
{
    dCopyVector4(rotation, dBodyGetQuaternion(body));
    gm_dvec turn = gm_step_turn(body, step);
    bool finite = dBodyGetFiniteRotationMode(body);
    dVector3 stored;
    dBodyGetFiniteRotationAxis(body, stored);
    gm_dvec axis = gm_from_ode(stored);
    if (finite && gm_ddot(axis, axis) > 0) {
        gm_dvec about = gm_dscale(axis, gm_ddot(axis, turn));
        /* In this mode ODE takes half a step for what lies across the axis. */
        unturn(rotation, gm_dscale(gm_dsub(turn, about), 0.5), false, 1 - share);
        turn = about;
    }
    unturn(rotation, turn, finite, 1 - share);
}

gm_frame gm_step_turned(dBodyID body, double step, double share)
{
    dQuaternion rotation;
    dMatrix3 matrix;
    gm_step_rotation(body, step, share, rotation);
    dRfromQ(matrix, rotation);
    return gm_frame_from_ode(dBodyGetPosition(body), matrix);
}

gm_frame gm_step_start(dBodyID body, double step)
{
    gm_frame start = gm_step_turned(body, step, 0);
    start.origin = gm_dsub(start.origin, gm_step_shift(body, step));
    return start;
}
