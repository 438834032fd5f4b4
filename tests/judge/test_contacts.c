/* The contacts of every kind of body keep the invariants of faults.h, on every generated world. */
#include "tests/judge/verdict.h"
#include "tests/support/suite.h"

START_TEST(faults_are_as_rare_as_promised)
{
    solid_kind kind = (solid_kind)_i;
    /* A concave body takes several times as long to judge. */
    int each = test_trials(kind == SOLID_CONCAVE ? 500 : 700), trials = each * COURSE_COUNT;
    tally total = {0};
    for (int world = 0; world < COURSE_COUNT; world++)
        judge_poses(&total, (course_kind)world, kind, test_seed(0), each, dCollide);
    ASSERT_SHARE(total.poses[SHALLOW], trials, 0.6);
    ASSERT_SHARE(total.poses[DEEP], trials, 0.28);
    ASSERT_SHARE(total.cornered, trials, 0.14);
    if (!is_acceptable(&total))
        print_tally(stderr, &total, kind);
    ck_assert_msg(is_acceptable(&total), "%s bodies have too many faults", solid_kind_names[kind]);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, faults_are_as_rare_as_promised, 0, SOLID_KIND_COUNT);
    return "judge/contacts";
}
