/* Opens forged cooked files, whose checksums are right, and queries those that pass. An input that starts as a
 * cooked file is one. Any other describes a mesh to cook and the words to overwrite in it, which keeps the
 * fuzzer supplied with files of the current layout. */
#include "builder/cooked.h"
#include "common/memory.h"
#include "common/random.h"
#include "tests/fuzz/exercise.h"

#include <string.h>

static void open_and_query(uint8_t *file, size_t size, script *queries)
{
    reseal(file, size);
    gm_error error;
    gm_mesh *mesh = gm_mesh_load_memory(file, size, &error);
    REQUIRE(!mesh == (error.status != GM_OK));
    if (mesh)
        scripted_queries(queries, mesh, true);
    gm_mesh_release(mesh);
    free(file);
}

static void overwrite_word(script *in, uint8_t *file, size_t size)
{
    size_t at = next_byte(in);
    at = (at + 256 * (size_t)next_byte(in)) * 4 % size;
    unsigned bytes = next_byte(in);
    for (size_t i = 0; i < 4; i++)
        if (bytes >> i & 1)
            file[at + i] = (uint8_t)next_byte(in);
    if (bytes % 16 == 0)
        memmove(file + at, file + (at + 2 * bytes + 4) % size, 4);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    return !dInitODE2(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    script in = {data, data + size};
    if (size && data[0] == (uint8_t)GM_COOKED_MAGIC[0]) {
        uint8_t queries[256];
        rng random = {data[size - 1]};
        for (size_t i = 0; i < sizeof queries; i++)
            queries[i] = (uint8_t)rng_next(&random);
        open_and_query(memcpy(zeroed_array(size, 1), data, size), size, &(script){queries, queries + sizeof queries});
        return 0;
    }
    gm_mesh *mesh = scripted_mesh(&in);
    if (!mesh)
        return 0;
    size_t file_size = gm_mesh_save_memory(mesh, NULL, 0);
    uint8_t *file = zeroed_array(file_size, 1);
    gm_mesh_save_memory(mesh, file, file_size);
    gm_mesh_release(mesh);
    for (unsigned left = 1 + next_byte(&in) % 8; left; left--)
        overwrite_word(&in, file, file_size);
    open_and_query(file, file_size, &in);
    return 0;
}
