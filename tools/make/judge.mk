# The judge of contacts, which both programs in tests/judge/ link.
JUDGE_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/judge/test_*.c))
$(JUDGE_TESTS): $(call objects,$(filter-out tests/judge/test_%,$(wildcard tests/judge/*.c)))
