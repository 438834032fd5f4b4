/* Checks of the core's invariants. Only the tests' copy of the core has them: the library itself never aborts. */
#ifndef GM_BASE_ASSERT_H
#define GM_BASE_ASSERT_H

#ifdef GM_ASSERTIONS
#define GM_ASSERT(condition) ((condition) ? (void)0 : gm_assertion_failed(#condition, __FILE__, __LINE__))
#else
#define GM_ASSERT(condition) (0 ? (void)(condition) : (void)0)
#endif

/* The program that turns assertions on defines this. */
_Noreturn void gm_assertion_failed(const char *condition, const char *file, int line);

#endif
