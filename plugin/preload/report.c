#include "preload/report.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool wanted;
static atomic_size_t by_outcome[GM_OUTCOME_COUNT], by_class[dGeomNumClasses];
static size_t meshes_built, triangles_built;
static gm_error last_refusal;

static const char *const class_names[dGeomNumClasses] = {
    [dSphereClass] = "sphere", [dBoxClass] = "box", [dCapsuleClass] = "capsule", [dCylinderClass] = "cylinder",
    [dPlaneClass] = "plane",   [dRayClass] = "ray", [dConvexClass] = "convex",   [dTriMeshClass] = "trimesh"};

static const char *const reasons[GM_OUTCOME_COUNT] = {[GM_LEFT_DEFORMING] = "the mesh keeps changing",
                                                      [GM_LEFT_ARRAY_CALLBACK] = "the mesh has an array callback",
                                                      [GM_LEFT_REFUSED] = "the mesh could not be built",
                                                      [GM_LEFT_CLASS] =
                                                          "the other geom is a heightfield or of a user class"};

void gm_report_call(int other_class, gm_outcome outcome)
{
    if (!wanted)
        return;
    by_outcome[outcome]++;
    if (outcome == GM_ACCELERATED)
        by_class[other_class]++;
}

void gm_report_build(size_t triangles, const gm_error *error)
{
    if (error->status != GM_OK) {
        last_refusal = *error;
        return;
    }
    meshes_built++;
    triangles_built += triangles;
}

__attribute__((constructor)) static void read_environment(void)
{
    const char *value = getenv("GRIDMESH_REPORT");
    wanted = value && *value && strcmp(value, "0") != 0;
}

__attribute__((destructor)) static void print_report(void)
{
    if (!wanted)
        return;
    fprintf(stderr, "gridmesh: meshes built: %zu, with %zu triangles\n", meshes_built, triangles_built);
    fprintf(stderr, "gridmesh: calls accelerated: %zu\n", (size_t)by_outcome[GM_ACCELERATED]);
    for (int i = 0; i < dGeomNumClasses; i++)
        if (by_class[i])
            fprintf(stderr, "gridmesh:   against %s: %zu\n", class_names[i], (size_t)by_class[i]);
    for (int i = GM_ACCELERATED + 1; i < GM_OUTCOME_COUNT; i++)
        if (by_outcome[i])
            fprintf(stderr, "gridmesh: calls left to ODE because %s: %zu\n", reasons[i], (size_t)by_outcome[i]);
    if (last_refusal.status != GM_OK)
        fprintf(stderr, "gridmesh: last build error: %s\n", last_refusal.message);
}
