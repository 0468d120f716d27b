/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Chooses the release of DOCA that the headers declare. SOFTDPU_DOCA_MINOR is 0 to 3, for DOCA 3.0
 * to 3.3; the default is 3.
 */
#ifndef SOFTDPU_RELEASE_H_
#define SOFTDPU_RELEASE_H_

/* `softdpu run --doca-version` puts this header on the path, for builds that ask no pkg-config. */
#if !defined(SOFTDPU_DOCA_MINOR) && defined(__has_include)
#if __has_include(<softdpu_chosen_release.h>)
#include <softdpu_chosen_release.h>
#endif
#endif

#ifndef SOFTDPU_DOCA_MINOR
#define SOFTDPU_DOCA_MINOR 3
#endif

#define SOFTDPU_DOCA_3_0 "3.0.0058"
#define SOFTDPU_DOCA_3_1 "3.1.0105"
#define SOFTDPU_DOCA_3_2 "3.2.0118"
#define SOFTDPU_DOCA_3_3 "3.3.0109"

/* A struct has one layout in all releases. A member that has gone keeps its place, renamed. */
#if SOFTDPU_DOCA_MINOR < 2
/**
 * Names a struct member that DOCA 3.2 removed. From 3.2 on, the member keeps its place under
 * another name, so that the struct has one layout in all releases.
 */
#define SOFTDPU_BEFORE_3_2(member) member
#else
/**
 * Names a struct member that DOCA 3.2 removed. From 3.2 on, the member keeps its place under
 * another name, so that the struct has one layout in all releases.
 */
#define SOFTDPU_BEFORE_3_2(member) removed_##member
#endif

#endif
