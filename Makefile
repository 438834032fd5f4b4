# Each part of the project has its rules in tools/make/, where it can add to these lists:
#   DEBIAN_PACKAGES    what `make deps` installs
#   INSTALL_PROGRAMS   built files for BINDIR
#   INSTALL_LIBRARIES  built files for LIBDIR
#   TEST_SKIP          patterns of tests to leave out, such as view/%
#   TIDY_SKIP          C sources that clang-tidy cannot compile with the packages of `make deps`
#   TIDY_CFLAGS        further flags for clang-tidy

ifneq ($(and $(filter deps clean,$(MAKECMDGOALS)),$(word 2,$(MAKECMDGOALS))),)
# These change what later goals find, so each goal gets a make of its own.
.PHONY: $(MAKECMDGOALS) in-turn
$(MAKECMDGOALS): in-turn ; @:
in-turn: ; @for goal in $(MAKECMDGOALS); do $(MAKE) --no-print-directory $$goal || exit; done
else

GOALS := $(or $(MAKECMDGOALS),all)
# Whole builds use every core, unless -j says otherwise.
ifneq ($(filter all demo install test test-threads lint,$(GOALS)),)
MAKEFLAGS += $(if $(findstring -j,$(shell echo "$$MAKEFLAGS")),,-j$(shell nproc))
endif

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# Fused multiply-adds would open gaps between faces and give each instruction set other bits.
# gcc 12's SLP vectoriser drops the rounding in (double)(float)x.
REQUIRED_CFLAGS := -std=c17 -D_DEFAULT_SOURCE -ffp-contract=off -fno-tree-slp-vectorize \
                   -fno-math-errno -fno-plt -fPIC -fvisibility=hidden
WARNINGS := -Wall -Wextra -Wconversion $(WERROR)
package_cflags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1) 2>/dev/null))
package_libs = $(shell $(PKG_CONFIG) --libs $(1) 2>/dev/null)
INCLUDES := -Iinclude -Iplugin -Itools -I. $(call package_cflags,ode cglm)
ODE_LIBS := $(call package_libs,ode) -lm
# `make V=1` prints whole commands.
say = $(if $(V),,@printf '  %-4s %s\n' $(1) $@;)
COMPILE = $(call say,CC)$(CC) $(REQUIRED_CFLAGS) $(WARNINGS) $(INCLUDES) $(PART_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(call say,LINK)$(CC) $(CFLAGS) $(LDFLAGS)
HAS_AVX2 := $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null))
AVX2_CFLAGS := -DGM_KERNEL_AVX2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt

# The objects of C sources. A *.simd.c file is compiled once for each instruction set.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1)) \
          $(if $(HAS_AVX2),$(patsubst %.c,$(BUILD)/obj/%.avx2.o,$(filter %.simd.c,$(1))))

.PHONY: all clean
all:

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/obj/%.avx2.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(AVX2_CFLAGS) -c $< -o $@

$(BUILD)/obj/checked/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -DGM_ASSERTIONS -c $< -o $@

$(BUILD)/obj/checked/%.avx2.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -DGM_ASSERTIONS $(AVX2_CFLAGS) -c $< -o $@

# From the lowest up. Each may include only itself and those before it, which `make lint` checks.
CORE_LAYERS := base math mesh grid bvh builder ray query contact ode guard
CORE_SOURCES := $(wildcard $(foreach part,$(CORE_LAYERS) contact/body,plugin/$(part)/*.c))
CORE_OBJECTS := $(call objects,$(CORE_SOURCES))
# Swaps the core's objects for copies that have their assertions on.
checked = $(foreach object,$(1),$(if $(filter $(CORE_OBJECTS),$(object)),$(object:$(BUILD)/obj/%=$(BUILD)/obj/checked/%),$(object)))
# What tools and tests share. The command line's part needs the import library too.
CLI_SOURCES := $(addprefix tools/common/,options.c load.c output.c)
COMMON_OBJECTS := $(call objects,$(filter-out $(CLI_SOURCES),$(wildcard tools/common/*.c)))

FIRST_RULES := $(addprefix tools/make/,libraries.mk command.mk)
LAST_RULES := $(wildcard $(addprefix tools/make/,tests.mk install.mk deps.mk lint.mk))
include $(FIRST_RULES) $(filter-out $(FIRST_RULES) $(LAST_RULES),$(sort $(wildcard tools/make/*.mk))) $(LAST_RULES)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

clean:
	rm -rf $(BUILD)

endif
