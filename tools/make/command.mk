# The gridmesh command. It holds its own copy of the libraries, so it runs from any folder.
COMMAND := $(BUILD)/bin/gridmesh
COMMAND_OBJECTS := $(call objects,$(wildcard tools/command/*.c tools/replay/*.c tools/bench/*.c))

# What another program links to use tools/common/cli.h: TOOL_OBJECTS, then TOOL_LIBS.
TOOL_OBJECTS := $(call objects,$(CLI_SOURCES)) $(COMMON_OBJECTS) $(IMPORT_OBJECTS) $(CORE_OBJECTS)
TOOL_LIBS := $(IMPORT_LIBS) $(ODE_LIBS)

$(COMMAND): $(COMMAND_OBJECTS) $(TOOL_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(COMMAND_LIBS) $(TOOL_LIBS) -o $@

.PHONY: command demo
all command: $(COMMAND)
INSTALL_PROGRAMS += $(COMMAND)

demo: $(COMMAND)
	@$(COMMAND) drop
