/* Reads any bytes as a scene, and runs the first steps of those that are small. */
#include "replay/judge.h"

#include <stdlib.h>

enum { FEW_TRIANGLES = 3000, FEW_ITEMS = 12, FEW_STEPS = 8, FEW_ITERATIONS = 50 };

static bool is_small(const scene_file *file, size_t index)
{
    gm_error error;
    scene_setup setup;
    if (!setup_read(&setup, file, index, &error))
        abort(); /* loading has checked every case */
    bool small = !setup.reads_files && setup.triangles <= FEW_TRIANGLES && setup.solver.iterations <= FEW_ITERATIONS &&
                 setup.body_count + setup.joint_count + setup.ray_count <= FEW_ITEMS;
    setup_free(&setup);
    return small;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    return !dInitODE2(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gm_error error;
    scene_file *file = scene_parse((const char *)data, size, "fuzz.json", &error);
    if (!file && !*error.message)
        abort();
    scene_stage stage = {0};
    size_t index = file ? size % scene_case_count(file) : 0;
    if (file && is_small(file, index) && stage_load(&stage, file, index, &error)) {
        verdict result;
        stage.setup.steps = stage.setup.steps < FEW_STEPS ? stage.setup.steps : FEW_STEPS;
        judge_case(&stage, SCENE_GRIDMESH, 0, &result, &error);
    }
    stage_free(&stage);
    scene_free(file);
    return 0;
}
