/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Marks how settled each function is, and stamps structures with the API's version.
 */
#ifndef DOCA_COMPAT_H_
#define DOCA_COMPAT_H_

#include <doca_config.h>
#include <softdpu/release.h>

#define DOCA_USED __attribute__((used))
#define DOCA_STABLE __attribute__((visibility("default")))

#ifdef DOCA_ALLOW_EXPERIMENTAL_API
#define DOCA_EXPERIMENTAL DOCA_STABLE
#else
#define DOCA_EXPERIMENTAL \
  DOCA_STABLE __attribute__((deprecated("define DOCA_ALLOW_EXPERIMENTAL_API to use this")))
#endif

#ifdef DOCA_ALLOW_DEPRECATED_API
#define DOCA_DEPRECATED DOCA_STABLE
#else
#define DOCA_DEPRECATED \
  DOCA_STABLE __attribute__((deprecated("define DOCA_ALLOW_DEPRECATED_API to use this")))
#endif

#ifdef __cplusplus
#define SOFTDPU_BEGIN_C extern "C" {
#define SOFTDPU_END_C }
#else
#define SOFTDPU_BEGIN_C
#define SOFTDPU_END_C
#endif

#ifdef DOCA_COMPAT_HELPERS

/* Programs count on getting these through any DOCA header. */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <doca_version.h>

/* A versioned structure opens with DOCA_STRUCT_START; the rest set or read that member. */
#define DOCA_STRUCT_START size_t __doca_api_version
#define DOCA_STRUCT_GET_VERSION(pointer) ((pointer)->__doca_api_version)
#define DOCA_STRUCT_PTR_CTOR(pointer) (DOCA_STRUCT_GET_VERSION(pointer) = DOCA_VERSION_EXACT)
#define DOCA_STRUCT_CTOR(object) DOCA_STRUCT_PTR_CTOR(&(object))
#define DOCA_STRUCT_PTR_MEMSET_CTOR(pointer) \
  ((void)memset((pointer), 0, sizeof *(pointer)), (void)DOCA_STRUCT_PTR_CTOR(pointer))
#define DOCA_STRUCT_MEMSET_CTOR(object) DOCA_STRUCT_PTR_MEMSET_CTOR(&(object))
#define DOCA_STRUCT_CTOR_LIST_START .__doca_api_version = DOCA_VERSION_EXACT
#define DOCA_STRUCT_DEF(tag, variable) struct tag variable = {DOCA_STRUCT_CTOR_LIST_START}

#endif

#endif
