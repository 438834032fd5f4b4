#include <gridmesh/base.h>

const char *gm_version(void) { return GM_VERSION; }
