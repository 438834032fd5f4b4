/* Turns arbitrary bytes into meshes and queries, and aborts if an answer breaks the API's promises. */
#ifndef TESTS_FUZZ_EXERCISE_H
#define TESTS_FUZZ_EXERCISE_H

#include <gridmesh/gridmesh.h>

/* Reading past the end gives zeros. */
typedef struct script {
    const uint8_t *next, *end;
} script;

static inline unsigned next_byte(script *in) { return in->next < in->end ? *in->next++ : 0; }

void require_failed(const char *condition, int line) __attribute__((noreturn));
#define REQUIRE(condition) ((condition) ? (void)0 : require_failed(#condition, __LINE__))

/* NULL if the script describes a mesh that must be refused. */
gm_mesh *scripted_mesh(script *in);

/* Runs the rest of the script as queries of every kind, with tame and wild poses and sizes. Returns how many
 * contacts and hits there were. A `forged` mesh need not be the surface it claims to be, so only its answers'
 * ranges are checked. ODE must be initialised. */
size_t scripted_queries(script *in, gm_mesh *mesh, bool forged);

/* Makes a cooked file's size and checksum agree with its bytes, if it has a whole header. */
void reseal(uint8_t *file, size_t size);

#endif
