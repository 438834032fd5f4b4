# The benchmark against Jolt, Embree and an ODE without assertions, all from conda-forge. Nothing else needs them.
PEERS ?= $(BUILD)/peers
PEER_PACKAGES := libode=0.16.6 jolt-physics=5.5 embree=4
BENCH := $(BUILD)/bin/gridmesh-peers
PEER_OBJECTS := $(BUILD)/obj/tools/bench/peers/jolt.o $(BUILD)/obj/tools/bench/peers/embree.o

DEBIAN_PACKAGES += libxxhash-dev
COMMAND_LIBS += $(call package_libs,libxxhash) -pthread
TIDY_SKIP += tools/bench/peers/embree.c

.PHONY: peers bench
peers: $(PEERS)/lib/libode.so

$(PEERS)/lib/libode.so:
	@command -v micromamba >/dev/null || { echo "micromamba is missing. It installs $(PEER_PACKAGES) from" \
	    "conda-forge. Install it, or set PEERS to a conda environment that has these." >&2; exit 1; }
	micromamba create --yes --quiet --prefix $(abspath $(PEERS)) --override-channels -c conda-forge $(PEER_PACKAGES)

# Jolt's headers must see the definitions and instruction sets that its library was built with.
JOLT_FLAGS = $(shell sed -n -e '/INTERFACE_COMPILE_\(DEFINITIONS\|OPTIONS\)/!d' -e 's/[^"]*"//; s/"//' \
    -e 's/\\$$<[^>]*>[^>]*>//g; s/;/ /g; s/JPH_/-DJPH_/g; p' $(PEERS)/lib/cmake/Jolt/JoltConfig.cmake)

$(PEER_OBJECTS): | $(PEERS)/lib/libode.so
$(PEER_OBJECTS): PART_CFLAGS += -idirafter $(PEERS)/include

$(BUILD)/obj/%.o: %.cpp
	@mkdir -p $(@D)
	$(call say,CXX)$(CXX) -std=c++17 -O3 -g -DNDEBUG -ffp-contract=off -fno-rtti $(JOLT_FLAGS) $(WARNINGS) $(INCLUDES) \
	    $(PART_CFLAGS) -MMD -MP -c $< -o $@

# The same objects as the command's: both ODEs have one binary interface.
$(BENCH): $(COMMAND_OBJECTS) $(TOOL_OBJECTS) $(PEER_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) -L$(PEERS)/lib -Wl,-rpath,$(abspath $(PEERS))/lib -lJolt -lembree4 -lstdc++ \
	    $(COMMAND_LIBS) $(TOOL_LIBS) -o $@

bench: $(BENCH)
	@$(BENCH) bench $(ARGS) $(WORLDS)
