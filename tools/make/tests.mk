# Each tests/PART/test_NAME.c is a Check program; `make test-PART/NAME` runs one.
TEST_NAMES := $(subst /test_,/,$(patsubst tests/%.c,%,$(wildcard tests/*/test_*.c)))
TEST_NAMES := $(filter-out $(TEST_SKIP),$(TEST_NAMES))
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c))
CHECK_LIBS := $(call package_libs,check)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(TEST_SUPPORT) $(COMMON_OBJECTS) $(call checked,$(CORE_OBJECTS))
	@mkdir -p $(@D)
	$(LINK) $(sort $(call checked,$(filter %.o,$^))) $(TEST_LIBS) $(CHECK_LIBS) $(ODE_LIBS) -o $@

define test_rule
.PHONY: test-$(1)
test: test-$(1)
test-$(1): $(BUILD)/tests/$(subst /,/test_,$(1))
	@$$(TEST_ENVIRONMENT) $$(TEST_RUNNER) $$<
endef
$(foreach name,$(TEST_NAMES),$(eval $(call test_rule,$(name))))

# The tests of files and of the command, some of which run under a locale with a decimal comma.
FILE_TESTS := $(filter import/% command/%,$(TEST_NAMES))
FILE_TEST_PROGRAMS := $(addprefix $(BUILD)/tests/,$(subst /,/test_,$(FILE_TESTS)))
COMMA_LOCALE := $(BUILD)/locales/de_DE.ISO-8859-1
$(FILE_TEST_PROGRAMS): $(call objects,tests/import/samples.c) $(IMPORT_OBJECTS)
$(FILE_TEST_PROGRAMS): private TEST_LIBS += $(IMPORT_LIBS)
$(FILE_TESTS:%=test-%): $(COMMA_LOCALE)/LC_NUMERIC
$(FILE_TESTS:%=test-%): TEST_ENVIRONMENT = LOCPATH='$(abspath $(BUILD)/locales)' \
    GRIDMESH='$(TEST_RUNNER) $(abspath $(COMMAND))'
$(filter test-command/%,$(FILE_TESTS:%=test-%)): $(COMMAND)

$(COMMA_LOCALE)/LC_NUMERIC:
	@mkdir -p $(@D)
	@localedef -i de_DE -f ISO-8859-1 $(@D) || { echo 'Debian has it in `locales`, which `make deps` installs.'; exit 1; }

# The programs that start threads, for running under TSan.
THREAD_TESTS := $(subst /test_,/,$(patsubst tests/%.c,%,$(shell grep -l pthread_create tests/*/test_*.c)))
test-threads: $(THREAD_TESTS:%=test-%)

test:
	@echo 'All tests passed.'

.PHONY: test test-threads
.SECONDARY:
