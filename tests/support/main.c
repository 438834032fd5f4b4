#include "common/random.h"
#include "tests/support/suite.h"

#include "base/assert.h"

#include <ctype.h>
#include <err.h>
#include <ode/ode.h>
#include <stdlib.h>

/* Only there to end a hang; emulators and sanitizers are slow. */
enum { TIMEOUT_SECONDS = 300 };

/* Keeps every scaled count within an int. */
enum { MAX_SCALE = 10000 };

static uint64_t seed_offset;
static int trial_scale;

uint64_t test_seed(uint64_t usual) { return usual + seed_offset; }
int test_trials(int usual) { return usual * trial_scale; }

/* Gives `least` if the variable is not set. */
static uint32_t number_from_environment(const char *name, uint32_t least, uint32_t most)
{
    const char *text = getenv(name);
    if (!text)
        return least;
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number < least || number > most)
        errx(EXIT_FAILURE, "%s must be a whole number from %u to %u, not \"%s\"", name, least, most, text);
    return (uint32_t)number;
}

void gm_assertion_failed(const char *condition, const char *file, int line)
{
    ck_abort_msg("%s:%d: the core's invariant `%s` does not hold", file, line, condition);
    abort();
}

static void open_ode(void) { dInitODE2(0); }

int main(void)
{
    uint32_t seed = number_from_environment("GRIDMESH_TEST_SEED", 0, UINT32_MAX);
    /* Tests number their own seeds from zero up. Unscrambled, seed 2 would repeat most of seed 1's trials. */
    seed_offset = seed ? rng_next(&(rng){seed}) : 0;
    trial_scale = (int)number_from_environment("GRIDMESH_TEST_SCALE", 1, MAX_SCALE);

    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, TIMEOUT_SECONDS * trial_scale);
    tcase_add_checked_fixture(tests, open_ode, dCloseODE);
    Suite *suite = suite_create(add_tests(tests));
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    if (failed && (seed || trial_scale > 1))
        warnx("failed with GRIDMESH_TEST_SEED=%u GRIDMESH_TEST_SCALE=%d", seed, trial_scale);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
