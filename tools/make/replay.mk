# Scenes. Another program links the scene library as REPLAY_OBJECTS, then REPLAY_LIBS.
REPLAY_SOURCES := $(filter-out tools/replay/command.c,$(wildcard tools/replay/*.c))
REPLAY_OBJECTS := $(call objects,$(REPLAY_SOURCES)) $(TOOL_OBJECTS)
REPLAY_LIBS := $(TOOL_LIBS)
SCENES := $(sort $(wildcard scenes/*.json))

.PHONY: test-replay baselines
test: test-replay
test-replay: $(COMMAND) $(SCENES:scenes/%.json=scenes/baselines/%.jsonl)
	@$(TEST_RUNNER) $(COMMAND) replay $(SCENES)

baselines: $(COMMAND)
	@$(COMMAND) replay --update-baselines $(SCENES)

REPLAY_TESTS := $(addprefix $(BUILD)/tests/scenes/test_,reader replay)
$(REPLAY_TESTS): $(REPLAY_OBJECTS) $(call objects,tools/replay/command.c)
$(REPLAY_TESTS): TEST_LIBS = $(REPLAY_LIBS)

REPLAY_FUZZERS := $(addprefix $(BUILD)/bin/fuzz_,scene recording)
$(REPLAY_FUZZERS): $(REPLAY_OBJECTS)
$(REPLAY_FUZZERS): FUZZ_LIBS = $(REPLAY_LIBS)
