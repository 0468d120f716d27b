/* SPDX-License-Identifier: Apache-2.0 */
/* DPDK's header, and what only NVIDIA's DPDK has in it. */
#pragma once
#pragma GCC system_header

#include_next <rte_tcp.h>

/* In bytes, with the options. */
static inline uint8_t rte_tcp_hdr_len(const struct rte_tcp_hdr* header) {
  return (uint8_t)(header->data_off / 16 * 4);
}
