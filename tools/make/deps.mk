# `make deps` installs the Debian packages that are missing. Other goals only name what is missing.
DEBIAN_PACKAGES += gcc libc6-dev pkgconf libode-dev libcglm-dev libassimp-dev libexpat1-dev libjansson-dev check locales

.PHONY: deps
deps:
	@tools/package/install-missing $(sort $(DEBIAN_PACKAGES) $(MORE_PACKAGES))

# Each is a pkg-config name and the Debian package that has it.
BUILDING_GOALS := $(filter-out deps clean dist uninstall format peers,$(GOALS))
NEEDED := $(if $(BUILDING_GOALS),ode/libode-dev cglm/libcglm-dev libxxhash/libxxhash-dev) \
          $(if $(filter-out core,$(BUILDING_GOALS)),assimp/libassimp-dev expat/libexpat1-dev jansson/libjansson-dev) \
          $(if $(filter test%,$(BUILDING_GOALS)),check/check)

has_program = $(shell command -v $(firstword $(1)))
ifneq ($(BUILDING_GOALS),)
MISSING := $(if $(call has_program,$(CC)),,$(CC)) $(if $(call has_program,$(PKG_CONFIG)),,pkgconf) \
           $(foreach pair,$(NEEDED),$(shell $(PKG_CONFIG) --exists $(firstword $(subst /, ,$(pair))) 2>/dev/null \
               || echo $(notdir $(pair))))
ifneq ($(strip $(MISSING)),)
$(error Missing, by their Debian names: $(strip $(MISSING)). `make deps` installs them)
endif
endif
