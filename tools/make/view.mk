# The viewer. It is left out where its packages are missing, and by `make VIEWER=no`.
VIEW_PACKAGES := glfw3 epoxy libpng cairo
VIEW_MISSING := $(strip $(foreach name,$(VIEW_PACKAGES),$(shell $(PKG_CONFIG) --exists $(name) 2>/dev/null || echo $(name))))
VIEWER ?= $(if $(VIEW_MISSING),no,yes)
DEBIAN_PACKAGES += libglfw3-dev libepoxy-dev libpng-dev libcairo2-dev libgl1 libegl1 libgl1-mesa-dri fonts-dejavu-core

VIEW := $(BUILD)/bin/gridmesh-view
VIEW_SOURCES := $(wildcard tools/view/*.c tools/view/render/*.c)
VIEW_OBJECTS := $(call objects,$(filter-out tools/view/main.c,$(VIEW_SOURCES))) $(REPLAY_OBJECTS)
VIEW_CFLAGS := $(call package_cflags,$(VIEW_PACKAGES))
VIEW_LIBS := $(call package_libs,$(VIEW_PACKAGES)) $(REPLAY_LIBS)
VIEW_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/view/test_*.c))
TIDY_CFLAGS += $(VIEW_CFLAGS)

$(BUILD)/obj/tools/view/%.o $(BUILD)/obj/tests/view/%.o: PART_CFLAGS := $(VIEW_CFLAGS)
$(BUILD)/obj/tools/view/render/gl.o: $(wildcard tools/view/render/shaders/*.glsl)

$(VIEW): $(call objects,tools/view/main.c) $(VIEW_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(VIEW_LIBS) -o $@

$(VIEW_TESTS): $(call objects,tests/view/canvas.c) $(VIEW_OBJECTS)
$(VIEW_TESTS): TEST_LIBS := $(VIEW_LIBS)

.PHONY: viewer
all: viewer
ifeq ($(VIEWER),yes)
viewer: $(VIEW)
INSTALL_PROGRAMS += $(VIEW)
else
viewer:
	@echo 'Leaving out the viewer$(if $(VIEW_MISSING),: pkg-config finds no $(VIEW_MISSING) (`make deps` installs all it needs)).'
test: viewer
TEST_SKIP += view/%
TIDY_SKIP += $(VIEW_SOURCES) $(wildcard tests/view/*.c)
endif

# The pictures of the README and of docs/viewer.md. They are committed, so pngquant makes them small.
PICTURES := level stages edges
level_OPTIONS := level.json --step 150 --body 0 --size 1100x500 --camera -78,27,24,0,-1.6,1 --no-text
stages_OPTIONS := lip.json --step 354 --follow --size 820x420 --camera -100,40,3.6
edges_OPTIONS := lip.json --step 354 --size 820x420 --camera -80,42,9.7,-0.5,0,0.6 --lines --layers edges --pick 558,230

.PHONY: pictures $(PICTURES:%=picture-%)
pictures: $(PICTURES:%=picture-%)
$(PICTURES:%=picture-%): picture-%: $(VIEW)
	@command -v pngquant >/dev/null || { echo 'The pictures need pngquant: `make deps MORE_PACKAGES=pngquant`.'; exit 1; }
	$(VIEW) scenes/examples/$($*_OPTIONS) --png $(BUILD)/$*.png
	pngquant --force --speed 1 --output docs/images/$*.png $(BUILD)/$*.png
