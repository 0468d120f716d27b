/* SPDX-License-Identifier: Apache-2.0 */
/* DPDK's header, and the macro by which DOCA programs tell the form of its structs. */
#pragma once
#pragma GCC system_header

#include_next <rte_ip.h>
#include <rte_version.h>

/* Without the macro, programs assume the IPv6 structs of DPDK 24.11. Not every build sets it. */
#if RTE_VERSION < RTE_VERSION_NUM(24, 11, 0, 0) && !defined(DOCA_BUNDLE_DPDK_FOUND)
#define DOCA_BUNDLE_DPDK_FOUND 1
#endif
