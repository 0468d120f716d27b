/* SPDX-License-Identifier: Apache-2.0 */
/* DPDK's header, and what only NVIDIA's DPDK has in it. */
#pragma once
#pragma GCC system_header

#include_next <rte_pmd_mlx5.h>
#include <rte_version.h>

/* Builds that do not find this function assume the IPv6 structs of DPDK 24.11. */
#if RTE_VERSION < RTE_VERSION_NUM(24, 11, 0, 0)
#ifdef __cplusplus
extern "C"
#endif
    void
    rte_pmd_mlx5_driver_disable_steering(void);
#endif
