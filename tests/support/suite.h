/* Each test program defines add_tests; main.c runs them with ODE initialised. */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <check.h>
#include <stdint.h>

/* Adds the program's tests and returns its name. */
const char *add_tests(TCase *tests);

/* A test with random inputs passes its seeds and its numbers of trials through these, so that `make soak` can give it
 * other inputs and more of them. Each returns `usual` unless GRIDMESH_TEST_SEED or GRIDMESH_TEST_SCALE is set. */
uint64_t test_seed(uint64_t usual);
int test_trials(int usual);

/* A test that skips some trials would still pass if it skipped them all. Choose `share` some five standard deviations
 * below the measured one, so that it holds for any seed. */
#define ASSERT_SHARE(count, trials, share)                                                                             \
    ck_assert_msg((count) >= (share) * (trials), "%s is only %d in %d trials", #count, count, trials)

#endif
