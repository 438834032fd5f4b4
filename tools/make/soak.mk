# `make soak` runs each suite that has random inputs with a fresh seed and SCALE times the trials.
# `make soak-PART/NAME` runs one, and SEED=n repeats a run.
SCALE ?= 25
SOAK_NAMES := $(subst /test_,/,$(patsubst tests/%.c,%,$(shell grep -lw test_seed tests/*/test_*.c)))

# Each suite gets a make of its own, so that one that fails does not stop the rest.
soak_suites = seed=$(or $(SEED),$$(od -An -N4 -tu4 /dev/urandom | tr -d ' ')); failed=; \
    echo "Soaking with SEED=$$seed SCALE=$(SCALE)"; \
    for name in $(1); do \
        GRIDMESH_TEST_SEED=$$seed GRIDMESH_TEST_SCALE=$(SCALE) $(MAKE) --no-print-directory test-$$name || \
            failed="$$failed $$name"; \
    done; \
    [ -n "$$failed" ] || { echo 'The soak passed.'; exit; }; \
    echo 'These suites failed. To repeat one:'; \
    for name in $$failed; do echo "  make soak-$$name SEED=$$seed SCALE=$(SCALE)"; done; \
    exit 1

.PHONY: soak $(SOAK_NAMES:%=soak-%)
soak:
	+@$(call soak_suites,$(filter-out $(TEST_SKIP),$(SOAK_NAMES)))

$(SOAK_NAMES:%=soak-%): soak-%:
	+@$(call soak_suites,$*)
