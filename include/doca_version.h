/* The edition of the DOCA API that softdpu implements. */
#ifndef DOCA_VERSION_H_
#define DOCA_VERSION_H_

#include <stddef.h>

#include <doca_compat.h>

#define DOCA_VERSION_MAJOR 3
#define DOCA_VERSION_MINOR 0
#define DOCA_VERSION_PATCH 58
#define DOCA_VERSION_STRING "3.0.0058"

/* Packs a version into one comparable number. The plain form counts the patch in thousands. */
#define DOCA_VERSION_CALC_EXACT(x, y, z) (((size_t)(x) << 24) | ((size_t)(y) << 16) | (size_t)(z))
#define DOCA_VERSION_CALC(x, y, z) DOCA_VERSION_CALC_EXACT(x, y, 1000 * (z))

#define DOCA_VERSION_EXACT \
  DOCA_VERSION_CALC_EXACT(DOCA_VERSION_MAJOR, DOCA_VERSION_MINOR, DOCA_VERSION_PATCH)
#define DOCA_VERSION_OFFICIAL \
  DOCA_VERSION_CALC(DOCA_VERSION_MAJOR, DOCA_VERSION_MINOR, DOCA_VERSION_PATCH)
#define DOCA_VERSION_EQ_CURRENT(x, y, z) (DOCA_VERSION_OFFICIAL == DOCA_VERSION_CALC(x, y, z))
#define DOCA_VERSION_LTE_CURRENT(x, y, z) (DOCA_VERSION_OFFICIAL >= DOCA_VERSION_CALC(x, y, z))

SOFTDPU_BEGIN_C

/** The version of the headers that the program was compiled with. */
static inline const char* doca_version(void) { return DOCA_VERSION_STRING; }

/** The version of the library that is loaded. */
DOCA_EXPERIMENTAL const char* doca_version_runtime(void);

SOFTDPU_END_C

#endif
