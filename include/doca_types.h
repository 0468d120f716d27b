/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Small types that several DOCA libraries share.
 */
#ifndef DOCA_TYPES_H_
#define DOCA_TYPES_H_

#include <linux/types.h>
#include <stdint.h>

#define DOCA_GID_BYTE_LENGTH 16

/** A descriptor to wait on with poll or epoll. */
typedef int doca_event_handle_t;
typedef doca_event_handle_t doca_notification_handle_t;
#define doca_event_invalid_handle (-1)

typedef __be16 doca_be16_t;
typedef __be32 doca_be32_t;
typedef __be64 doca_be64_t;

/** The program's own value, kept with an object and handed back unchanged. */
union doca_data {
  void* ptr;
  uint64_t u64;
};

struct doca_gather_list {
  void* addr;
  uint64_t len;
  struct doca_gather_list* next;
};

/** Who may do what to registered memory. The local device may always read it. */
enum doca_access_flag {
  DOCA_ACCESS_FLAG_LOCAL_READ_ONLY = 0,
  DOCA_ACCESS_FLAG_LOCAL_READ_WRITE = 0x01,
  DOCA_ACCESS_FLAG_RDMA_READ = 0x02,
  DOCA_ACCESS_FLAG_RDMA_WRITE = 0x04,
  DOCA_ACCESS_FLAG_RDMA_ATOMIC = 0x08,
  DOCA_ACCESS_FLAG_PCI_READ_ONLY = 0x10,
  DOCA_ACCESS_FLAG_PCI_READ_WRITE = 0x20,
  DOCA_ACCESS_FLAG_PCI_RELAXED_ORDERING = 0x40,
};

/** A physical function, a virtual function or a sub-function. */
enum doca_pci_func_type {
  DOCA_PCI_FUNC_TYPE_PF = 0,
  DOCA_PCI_FUNC_TYPE_VF = 1,
  DOCA_PCI_FUNC_TYPE_SF = 2,
};

enum doca_gpu_mem_type {
  DOCA_GPU_MEM_TYPE_GPU = 0,
  DOCA_GPU_MEM_TYPE_GPU_CPU = 1,
  DOCA_GPU_MEM_TYPE_CPU_GPU = 2,
};

enum doca_eth_wait_on_time_type {
  DOCA_ETH_WAIT_ON_TIME_TYPE_NONE = 0,
  DOCA_ETH_WAIT_ON_TIME_TYPE_NATIVE = 1,
  DOCA_ETH_WAIT_ON_TIME_TYPE_DPDK = 2,
};

enum doca_mtu_size {
  DOCA_MTU_SIZE_256_BYTES = 0,
  DOCA_MTU_SIZE_512_BYTES = 1,
  DOCA_MTU_SIZE_1K_BYTES = 2,
  DOCA_MTU_SIZE_2K_BYTES = 3,
  DOCA_MTU_SIZE_4K_BYTES = 4,
  DOCA_MTU_SIZE_RAW_ETHERNET = 5,
};

#endif
