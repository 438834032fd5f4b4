# The tests on other builds of ODE and on another processor, each in a folder of its own. All need the network once.
PORTS ?= $(abspath $(BUILD))/ports
PORT_GOALS ?= test
PORT_MAKE = $(MAKE) --no-print-directory $(PORT_GOALS) BUILD=$(PORTS)/$(@:test-%=%)

.PHONY: test-ports test-conda test-single test-arm64
test-ports: test-conda test-single test-arm64

# Takes ODE, and nothing else, from the prefix $(1).
with_ode = PKG_CONFIG_PATH=$(1)/lib/pkgconfig LDFLAGS='$(LDFLAGS) -Wl,-rpath,$(1)/lib'

test-conda: peers
	@mkdir -p $(PORTS)/conda-ode/lib/pkgconfig $(PORTS)/conda-ode/include
	@ln -sf $(abspath $(PEERS))/lib/libode.so* $(abspath $(PEERS))/lib/libccd.so* $(PORTS)/conda-ode/lib
	@ln -sf $(abspath $(PEERS))/include/ode $(PORTS)/conda-ode/include
	@cp $(PEERS)/lib/pkgconfig/ode.pc $(PORTS)/conda-ode/lib/pkgconfig
	+@$(call with_ode,$(PORTS)/conda-ode) $(PORT_MAKE)

$(PORTS)/single-ode/lib/pkgconfig/ode.pc:
	tools/ports/single-ode $(PORTS)/single-ode

test-single: $(PORTS)/single-ode/lib/pkgconfig/ode.pc
	+@$(call with_ode,$(PORTS)/single-ode) $(PORT_MAKE)

ARM64_ROOT := $(PORTS)/arm64-root
$(ARM64_ROOT)/complete:
	tools/ports/arm64-root $(ARM64_ROOT) libc6-dev libode-dev libcglm-dev libassimp-dev libexpat1-dev libjansson-dev \
	    libxxhash-dev check
	@touch $@

test-arm64: $(ARM64_ROOT)/complete
	+@PKG_CONFIG_SYSROOT_DIR=$(ARM64_ROOT) \
	    PKG_CONFIG_LIBDIR=$(ARM64_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig:$(ARM64_ROOT)/usr/share/pkgconfig \
	    $(PORT_MAKE) CC='aarch64-linux-gnu-gcc --sysroot=$(ARM64_ROOT)' AR=aarch64-linux-gnu-ar VIEWER=no \
	    TEST_RUNNER='qemu-aarch64 -L $(ARM64_ROOT)'
