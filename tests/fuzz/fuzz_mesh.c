/* Builds a mesh, checks that it survives cooking, and queries it. */
#include "tests/fuzz/exercise.h"

#include <stdlib.h>

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    return !dInitODE2(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    script in = {data, data + size};
    gm_mesh *mesh = scripted_mesh(&in);
    if (!mesh)
        return 0;
    size_t cooked_size = gm_mesh_save_memory(mesh, NULL, 0);
    void *cooked = malloc(cooked_size);
    gm_mesh *opened = gm_mesh_load_memory(cooked, gm_mesh_save_memory(mesh, cooked, cooked_size), NULL);
    REQUIRE(opened);
    gm_mesh_release(opened);
    free(cooked);
    scripted_queries(&in, mesh, false);
    gm_mesh_release(mesh);
    return 0;
}
