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

# `make figures WORLDS='FILE...' PROPS='FILE...'` measures everything, and rewrites the tables and the chart.
FIGURES := $(BUILD)/bin/gridmesh-figures
RESULTS := $(BUILD)/results

$(FIGURES): $(call objects,$(wildcard tools/bench/figures/*.c))
	@mkdir -p $(@D)
	$(LINK) $^ $(call package_libs,jansson) -lm -o $@

.PHONY: figures redraw-figures profile
figures: $(BENCH)
	$(if $(WORLDS),,$(error Name the meshes to measure on: make figures WORLDS='FILE...'))
	@mkdir -p $(RESULTS)
	$(BENCH) bench --json --stages $(addprefix --prop=,$(wildcard $(PROPS))) $(WORLDS) >$(RESULTS)/worlds.json
	$(BENCH) bench --json --hard --passes=3 --engines=gridmesh,jolt,embree --rows=contacts,rays,casts,build,memory \
	    >$(RESULTS)/hard.json
	@$(MAKE) --no-print-directory redraw-figures

redraw-figures: $(FIGURES)
	$(FIGURES) $(RESULTS)/worlds.json >$(RESULTS)/performance.svg
	$(FIGURES) $(RESULTS)/worlds.json $(RESULTS)/hard.json <docs/performance.md >$(RESULTS)/performance.md
	cp $(RESULTS)/performance.svg $(RESULTS)/performance.md docs

# `make profile ROW=box` or `make profile SCENE=FILE`. Where there are no counters, perf samples cpu-clock instead.
PROFILED = $(if $(SCENE),replay $(SCENE),bench --rows=$(or $(ROW),contacts) --engines=gridmesh --seconds=1 $(WORLDS))

profile: $(COMMAND)
	@command -v perf >/dev/null || { echo "perf is missing. On Debian it is in the package linux-perf." >&2; exit 1; }
	perf record --quiet --freq=10000 --output=$(BUILD)/perf.data -- $(COMMAND) $(PROFILED) $(ARGS)
	@perf report --input=$(BUILD)/perf.data --stdio --sort=dso,symbol --percent-limit=0.7 | \
	    sed -n 's/[- ]*$$//; /^ /p; /^. Samples/p'
	@echo "For single instructions: perf annotate --input=$(BUILD)/perf.data FUNCTION"

BENCH_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/test_*.c))
$(BENCH_TESTS): $(call objects,$(wildcard tools/bench/*.c)) $(TOOL_OBJECTS)
$(BENCH_TESTS): TEST_LIBS += $(COMMAND_LIBS) $(TOOL_LIBS)
