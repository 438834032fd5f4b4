# `make dart` runs a DART program with and without libgridmesh-preload.so. Debian's modules need Debian's Python.
DART_PYTHON ?= /usr/bin/python3

.PHONY: dart
dart: preload
	@$(DART_PYTHON) -c 'import dartpy, numpy' 2>/dev/null || \
	    { echo 'make dart needs DART: apt-get install python3-dartpy python3-numpy' >&2; exit 1; }
	@$(DART_PYTHON) tools/dart/compare.py $(PRELOAD)
