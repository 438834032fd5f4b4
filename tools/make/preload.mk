# libgridmesh-preload.so, which holds its own copy of the core.
PRELOAD := $(BUILD)/lib/libgridmesh-preload.so
PRELOAD_OBJECTS := $(call objects,$(wildcard plugin/preload/*.c))

$(PRELOAD): $(PRELOAD_OBJECTS) $(CORE_OBJECTS) plugin/preload/exports.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F) -Wl,--version-script=plugin/preload/exports.map $(filter %.o,$^) $(ODE_LIBS) -o $@

.PHONY: preload
all preload: $(PRELOAD)
INSTALL_LIBRARIES += $(PRELOAD)

# Linking it ahead of ODE has the effect of LD_PRELOAD, and works under sanitizers and emulators too.
$(BUILD)/tests/preload/test_hooks: $(PRELOAD)
$(BUILD)/tests/preload/test_hooks: private TEST_LIBS += $(PRELOAD) -Wl,-rpath,'$$ORIGIN/../../lib'

$(BUILD)/tests/preload/program: $(BUILD)/obj/tests/preload/program.o
	@mkdir -p $(@D)
	$(LINK) $< $(ODE_LIBS) -o $@

# An emulator's own loader complains of the library, and ASan wants to be loaded first.
.PHONY: test-preload/program
test: test-preload/program
test-preload/program: $(BUILD)/tests/preload/program $(PRELOAD)
	@ASAN_OPTIONS=verify_asan_link_order=0 GRIDMESH_REPORT=1 LD_PRELOAD=$(abspath $(PRELOAD)) $(TEST_RUNNER) $< 2>&1 | \
	    grep -v '^ERROR: ld.so' | diff tests/preload/report.txt -
