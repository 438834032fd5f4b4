# `make lint` runs all of these checks, and `make format` lays the code out. `make tidy/FILE.c` checks one file.
CODE := $(sort $(shell find include plugin tests tools -name '*.[ch]' -o -name '*.cpp'))
TIDY_SOURCES := $(filter-out $(TIDY_SKIP),$(filter %.c,$(CODE)))
LINT_CFLAGS := $(REQUIRED_CFLAGS) $(WARNINGS) $(INCLUDES) $(TIDY_CFLAGS)
SCRIPTS = $(shell grep -rlIx '\#!/bin/sh' .ci tests tools)

.PHONY: lint format lint-format lint-layers lint-fast-math lint-scripts lint-readme lint-single $(TIDY_SOURCES:%=tidy/%)
lint: lint-format lint-layers lint-fast-math lint-scripts lint-readme lint-single $(TIDY_SOURCES:%=tidy/%)

format:
	@clang-format -i $(CODE)

lint-format:
	@clang-format --dry-run --Werror $(CODE)

lint-layers:
	@tools/lint/layers plugin $(CORE_LAYERS) import preload
	@tools/lint/layers tools common replay bench view command
	@! find scenes -name '*.[ch]' | sed 's/$$/: scenes\/ holds no code/' | grep .

lint-fast-math:
	@for compiler in gcc clang; do $$compiler -fsyntax-only -ffast-math $(LINT_CFLAGS) plugin/math/lanes.c 2>&1 | \
	    grep -q 'needs IEEE arithmetic' || { echo "$$compiler -ffast-math is not refused"; exit 1; }; done

lint-scripts:
	@shellcheck $(SCRIPTS)

# The README's C must stand, line for line, in the example that the tests compile and run.
lint-readme:
	@sed -n '/^```c$$/,/^```$$/{/^```/d; s/^ *//; /./p}' README.md | { found=; while IFS= read -r line; do found=yes; \
	    grep -qF -- "$$line" tools/examples/switch.c || { echo "README.md: not in switch.c: $$line"; exit 1; }; done; \
	    [ "$$found" ] || { echo 'README.md has no C'; exit 1; }; }

# ODE's headers give single precision under this definition, whichever library is installed.
lint-single:
	@gcc -fsyntax-only -DdIDESINGLE -Werror $(LINT_CFLAGS) $(TIDY_SOURCES)
	@clang -fsyntax-only -DdIDESINGLE -Werror $(LINT_CFLAGS) $(TIDY_SOURCES)

$(TIDY_SOURCES:%=tidy/%): tidy/%:
	@report=$$(clang-tidy --quiet $* -- $(LINT_CFLAGS) 2>&1) || { printf '%s\n' "$$report"; exit 1; }
