# Each tests/PART/test_NAME.c is a Check program; `make test-PART/NAME` runs one.
TEST_NAMES := $(subst /test_,/,$(patsubst tests/%.c,%,$(wildcard tests/*/test_*.c)))
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c))
CHECK_LIBS := $(call package_libs,check)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(TEST_SUPPORT) $(SCENE_OBJECTS) $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(TEST_LIBS) $(CHECK_LIBS) $(ODE_LIBS) -o $@

define test_rule
.PHONY: test-$(1)
test: test-$(1)
test-$(1): $(BUILD)/tests/$(subst /,/test_,$(1))
	@$$(TEST_RUNNER) $$<
endef
$(foreach name,$(TEST_NAMES),$(eval $(call test_rule,$(name))))

.PHONY: test
.SECONDARY:
