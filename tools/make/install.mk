# install, uninstall and dist.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/gridmesh

# Outside /usr, pkg-config also tells programs where to find the libraries when they run.
comma := ,
PC_RPATH ?= $(if $(filter /usr,$(PREFIX)),,-Wl$(comma)-rpath$(comma)$${libdir})

HEADERS := $(wildcard include/gridmesh/*.h)
PC_FILES := gridmesh.pc gridmesh-import.pc
CMAKE_FILES := gridmesh-config.cmake gridmesh-config-version.cmake
DOC_FILES := README.md CHANGELOG.md LICENSE

absolute = $$(realpath -ms '$(1)')
# Fills in the templates $(1) from tools/package, and installs them in the folder $(2).
install_templates = install -d '$(DESTDIR)$(2)' && for name in $(1); do \
    sed -e 's|@VERSION@|$(VERSION)|; s|@RPATH@|$(PC_RPATH)|' \
        -e "s|@PREFIX@|$(call absolute,$(PREFIX))|; s|@LIBDIR@|$(call absolute,$(LIBDIR))|" \
        -e "s|@INCLUDEDIR@|$(call absolute,$(INCLUDEDIR))|; s|=$(call absolute,$(PREFIX))/|=\$${prefix}/|" \
        -e "s|@LIBDIR_TO_INCLUDEDIR@|$$(realpath -ms --relative-to='$(LIBDIR)' '$(INCLUDEDIR)')|" \
        -e '/^[a-z]*=/s| |\\ |g' tools/package/$$name.in >'$(DESTDIR)$(2)'/$$name && \
    chmod 644 '$(DESTDIR)$(2)'/$$name || exit; done
remove = for name in $(notdir $(1)); do rm -f '$(DESTDIR)$(2)'/$$name || exit; done

.PHONY: install uninstall dist test-package
install: all
	@install -D -t '$(DESTDIR)$(BINDIR)' $(INSTALL_PROGRAMS)
	@install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/gridmesh' $(HEADERS)
	@install -D -m 644 -t '$(DESTDIR)$(DOCDIR)' $(DOC_FILES)
	@install -d '$(DESTDIR)$(LIBDIR)'
	@umask 022 && cp -P --remove-destination --no-preserve=mode $(INSTALL_LIBRARIES) '$(DESTDIR)$(LIBDIR)'
	@$(call install_templates,$(PC_FILES),$(LIBDIR)/pkgconfig)
	@$(call install_templates,$(CMAKE_FILES),$(LIBDIR)/cmake/gridmesh)
	@$(call install_templates,gridmesh.1,$(MANDIR)/man1)
	@echo 'Installed gridmesh $(VERSION) in $(DESTDIR)$(PREFIX).'

uninstall:
	@$(call remove,$(INSTALL_PROGRAMS) gridmesh-view,$(BINDIR))
	@$(call remove,$(HEADERS),$(INCLUDEDIR)/gridmesh)
	@$(call remove,$(DOC_FILES),$(DOCDIR))
	@$(call remove,$(INSTALL_LIBRARIES),$(LIBDIR))
	@$(call remove,$(PC_FILES),$(LIBDIR)/pkgconfig)
	@$(call remove,$(CMAKE_FILES),$(LIBDIR)/cmake/gridmesh)
	@$(call remove,gridmesh.1,$(MANDIR)/man1)
	@for folder in '$(DESTDIR)$(INCLUDEDIR)/gridmesh' '$(DESTDIR)$(DOCDIR)' '$(DESTDIR)$(LIBDIR)/cmake/gridmesh'; do \
	    [ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder" || exit; done
	@echo 'Removed gridmesh from $(DESTDIR)$(PREFIX).'

TARBALL := $(BUILD)/gridmesh-$(VERSION).tar.gz
dist:
	@mkdir -p $(BUILD)
	@git archive --prefix=gridmesh-$(VERSION)/ --output=$(TARBALL) HEAD
	@echo 'Wrote $(TARBALL) from the last commit.'

test-package: dist
	@tests/package/run $(TARBALL)
