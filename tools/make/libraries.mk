# libgridmesh and libgridmesh-import, shared and static.
VERSION := $(shell sed -n 's/^.define GM_VERSION "\(.*\)"/\1/p' include/gridmesh/base.h)
ABI_VERSION := 0

IMPORT_OBJECTS := $(call objects,$(wildcard plugin/import/*.c))
IMPORT_LIBS := $(call package_libs,assimp expat jansson)
$(IMPORT_OBJECTS): PART_CFLAGS += $(call package_cflags,assimp expat jansson)

CORE_SHARED := $(BUILD)/lib/libgridmesh.so
CORE_STATIC := $(BUILD)/lib/libgridmesh.a
IMPORT_SHARED := $(BUILD)/lib/libgridmesh-import.so
IMPORT_STATIC := $(BUILD)/lib/libgridmesh-import.a

$(CORE_STATIC) $(CORE_SHARED).$(VERSION): $(CORE_OBJECTS)
$(IMPORT_STATIC): $(IMPORT_OBJECTS)
$(IMPORT_SHARED).$(VERSION): $(IMPORT_OBJECTS) $(call objects,plugin/base/error.c) $(CORE_SHARED)
$(CORE_SHARED).$(VERSION): private SHARED_LIBS = $(ODE_LIBS)
$(IMPORT_SHARED).$(VERSION): private SHARED_LIBS = $(CORE_SHARED) $(IMPORT_LIBS) -lm -Wl,-rpath,'$$ORIGIN'

$(CORE_STATIC) $(IMPORT_STATIC):
	@mkdir -p $(@D) && rm -f $@
	$(call say,AR)$(AR) qcsD $@ $^

$(CORE_SHARED).$(VERSION) $(IMPORT_SHARED).$(VERSION): tools/make/exports.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F:.$(VERSION)=.$(ABI_VERSION)) -Wl,--version-script=tools/make/exports.map \
	    $(filter %.o,$^) $(SHARED_LIBS) -o $@

$(CORE_SHARED) $(IMPORT_SHARED): %: %.$(VERSION)
	@ln -sf $(<F) $@.$(ABI_VERSION) && ln -sf $(@F).$(ABI_VERSION) $@

.PHONY: core libraries
all: libraries
core: $(CORE_SHARED) $(CORE_STATIC)
libraries: core $(IMPORT_SHARED) $(IMPORT_STATIC)
INSTALL_LIBRARIES += $(CORE_STATIC) $(IMPORT_STATIC) \
    $(foreach library,$(CORE_SHARED) $(IMPORT_SHARED),$(library).$(VERSION) $(library).$(ABI_VERSION) $(library))
