/* Each test program defines add_tests; main.c runs them with ODE initialised. */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <check.h>

/* Adds the program's tests and returns its name. */
const char *add_tests(TCase *tests);

#endif
