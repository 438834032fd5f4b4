# `make fuzz` runs each tests/fuzz/fuzz_NAME.c under libFuzzer, ASan and UBSan; `make fuzz-NAME` runs one.
# Its corpus and any failing input stay in $(BUILD)/fuzz/NAME. A target may set FUZZ_SEEDS_NAME to files to start from.
FUZZ_SECONDS ?= 600
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZ_EXERCISE := $(call objects,tests/fuzz/exercise.c)
FUZZ_SEEDS_cooked := tests/mesh/version_1.gmesh tests/mesh/layout_1.gmesh
FUZZ_SEEDS_scene = $(wildcard scenes/*.json tests/scenes/*.json)
FUZZ_SEEDS_recording = $(wildcard tests/scenes/*.jsonl)

.PHONY: fuzz fuzzers $(FUZZ_NAMES:%=fuzz-%)
fuzz: $(FUZZ_NAMES:%=fuzz-%)

fuzzers:
	+@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' \
	    $(FUZZ_NAMES:%=$(BUILD)/fuzz/bin/fuzz_%)

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(BUILD)/fuzz/$*/corpus
	$(if $(FUZZ_SEEDS_$*),@cp $(FUZZ_SEEDS_$*) $(BUILD)/fuzz/$*/corpus)
	$(BUILD)/fuzz/bin/fuzz_$* -max_total_time=$(FUZZ_SECONDS) -timeout=20 -len_control=0 \
	    -artifact_prefix=$(BUILD)/fuzz/$*/ $(FUZZ_OPTIONS) $(BUILD)/fuzz/$*/corpus

$(BUILD)/bin/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(COMMON_OBJECTS) $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $(filter %.o,$^) $(FUZZ_LIBS) $(ODE_LIBS) -o $@

$(BUILD)/bin/fuzz_mesh $(BUILD)/bin/fuzz_cooked: $(FUZZ_EXERCISE)
$(addprefix $(BUILD)/tests/mesh/test_,cooked wild): $(FUZZ_EXERCISE)
$(BUILD)/tests/mesh/test_threads: TEST_LIBS = -pthread
