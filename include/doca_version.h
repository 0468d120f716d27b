/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The release of DOCA that the headers declare.
 */
#ifndef DOCA_VERSION_H_
#define DOCA_VERSION_H_

#include <stddef.h>

#include <doca_compat.h>

#define DOCA_VERSION_MAJOR 3
#define DOCA_VERSION_MINOR SOFTDPU_DOCA_MINOR
#if SOFTDPU_DOCA_MINOR == 0
#define DOCA_VERSION_PATCH 58
#define DOCA_VERSION_STRING SOFTDPU_DOCA_3_0
#elif SOFTDPU_DOCA_MINOR == 1
#define DOCA_VERSION_PATCH 105
#define DOCA_VERSION_STRING SOFTDPU_DOCA_3_1
#elif SOFTDPU_DOCA_MINOR == 2
#define DOCA_VERSION_PATCH 118
#define DOCA_VERSION_STRING SOFTDPU_DOCA_3_2
#elif SOFTDPU_DOCA_MINOR == 3
#define DOCA_VERSION_PATCH 109
#define DOCA_VERSION_STRING SOFTDPU_DOCA_3_3
#else
#error "SOFTDPU_DOCA_MINOR must be 0, 1, 2 or 3"
#endif

/* Packs a version into one comparable number. The plain form counts the patch in thousands. */
#define DOCA_VERSION_CALC_EXACT(x, y, z) (((size_t)(x) << 24) | ((size_t)(y) << 16) | (size_t)(z))
#define DOCA_VERSION_CALC(x, y, z) DOCA_VERSION_CALC_EXACT(x, y, 1000 * (z))

#define DOCA_VERSION_EXACT \
  DOCA_VERSION_CALC_EXACT(DOCA_VERSION_MAJOR, DOCA_VERSION_MINOR, DOCA_VERSION_PATCH)
/* A thousand times the later patches would run into the minor number, so they count as 0. */
#define DOCA_VERSION_OFFICIAL                               \
  DOCA_VERSION_CALC(DOCA_VERSION_MAJOR, DOCA_VERSION_MINOR, \
                    DOCA_VERSION_MINOR == 0 ? DOCA_VERSION_PATCH : 0)
#define DOCA_VERSION_EQ_CURRENT(x, y, z) (DOCA_VERSION_OFFICIAL == DOCA_VERSION_CALC(x, y, z))
#define DOCA_VERSION_LTE_CURRENT(x, y, z) (DOCA_VERSION_OFFICIAL >= DOCA_VERSION_CALC(x, y, z))

SOFTDPU_BEGIN_C

/**
 * Returns the DOCA version of the headers that the program was compiled with, as a static string.
 */
static inline const char* doca_version(void) { return DOCA_VERSION_STRING; }

/**
 * Returns, as a static string, the DOCA version that the environment variable SOFTDPU_DOCA_VERSION
 * selects. The default is the latest that softdpu implements.
 */
DOCA_EXPERIMENTAL const char* doca_version_runtime(void);

SOFTDPU_END_C

#endif
