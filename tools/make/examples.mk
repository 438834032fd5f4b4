# Each tools/examples/NAME.c is built as a user would build it, against the shared library and the public headers.
# `make test` runs it in the build folder, where it may write files.
EXAMPLE_NAMES := $(basename $(notdir $(wildcard tools/examples/*.c)))

$(BUILD)/obj/tools/examples/%.o: INCLUDES := -Iinclude $(call package_cflags,ode)
$(BUILD)/examples/%: $(BUILD)/obj/tools/examples/%.o $(CORE_SHARED)
	@mkdir -p $(@D)
	$(LINK) $^ -Wl,-rpath,'$$ORIGIN/../lib' $(ODE_LIBS) -o $@

.PHONY: examples $(EXAMPLE_NAMES:%=test-example/%)
examples: $(EXAMPLE_NAMES:%=$(BUILD)/examples/%)
test: $(EXAMPLE_NAMES:%=test-example/%)
$(EXAMPLE_NAMES:%=test-example/%): test-example/%: $(BUILD)/examples/%
	@cd $(<D) && $(TEST_RUNNER) ./$*
