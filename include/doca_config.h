/* SPDX-License-Identifier: Apache-2.0 */
/* Switches that the other headers read. */
#ifndef DOCA_CONFIG_H_
#define DOCA_CONFIG_H_

#include <doca_build_config.h>

/* DPA code has no C library, so it goes without the helpers of doca_compat.h. */
#ifndef DOCA_DPA_DEVICE
#define DOCA_COMPAT_HELPERS
#endif

#endif
