#include "tests/support/suite.h"

#include <ode/ode.h>
#include <stdlib.h>

/* Only there to end a hang; emulators and sanitizers are slow. */
enum { TIMEOUT_SECONDS = 300 };

static void open_ode(void) { dInitODE2(0); }

int main(void)
{
    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, open_ode, dCloseODE);
    Suite *suite = suite_create(add_tests(tests));
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
