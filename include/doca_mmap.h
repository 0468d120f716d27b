/* SPDX-License-Identifier: Apache-2.0 */
/* Memory maps: one range of memory, registered with devices and shared with other processes. */
#ifndef DOCA_MMAP_H_
#define DOCA_MMAP_H_

#include <stddef.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_dev;
struct doca_devinfo;
struct doca_dpa;
struct doca_mmap;

/** How DPA code names an mmap. */
typedef uint32_t doca_dpa_dev_mmap_t;

typedef void(doca_mmap_memrange_free_cb_t)(void* addr, size_t len, void* cookie);

/** Create an mmap, give it a range, devices and permissions, then start it. */
DOCA_STABLE doca_error_t doca_mmap_create(struct doca_mmap** mmap);
DOCA_STABLE doca_error_t doca_mmap_start(struct doca_mmap* mmap);

/** Both end every import and DPA handle of the mmap. NOT_PERMITTED while buffers point into it. */
DOCA_STABLE doca_error_t doca_mmap_stop(struct doca_mmap* mmap);
DOCA_STABLE doca_error_t doca_mmap_destroy(struct doca_mmap* mmap);

/** The devices whose contexts may use the memory. NOT_PERMITTED once started. */
DOCA_STABLE doca_error_t doca_mmap_add_dev(struct doca_mmap* mmap, struct doca_dev* dev);
DOCA_STABLE doca_error_t doca_mmap_rm_dev(struct doca_mmap* mmap, struct doca_dev* dev);
DOCA_STABLE doca_error_t doca_mmap_set_max_num_devices(struct doca_mmap* mmap,
                                                       uint32_t max_num_devices);
DOCA_STABLE doca_error_t doca_mmap_get_max_num_devices(const struct doca_mmap* mmap,
                                                       uint32_t* max_num_devices);

/** Sets the range, once: the program's memory, a mappable dma-buf known by `addr`, or DPA heap. */
DOCA_STABLE doca_error_t doca_mmap_set_memrange(struct doca_mmap* mmap, void* addr, size_t len);
DOCA_STABLE doca_error_t doca_mmap_set_dmabuf_memrange(struct doca_mmap* mmap, int dmabuf_fd,
                                                       void* addr, size_t dmabuf_offset,
                                                       size_t len);
DOCA_EXPERIMENTAL doca_error_t doca_mmap_set_dpa_memrange(struct doca_mmap* mmap,
                                                          struct doca_dpa* dpa, uint64_t dpa_addr,
                                                          size_t len);

/** For an import, these are the exporter's addresses. */
DOCA_STABLE doca_error_t doca_mmap_get_memrange(const struct doca_mmap* mmap, void** addr,
                                                size_t* len);

/** Takes doca_access_flag bits. The default is DOCA_ACCESS_FLAG_LOCAL_READ_WRITE. */
DOCA_STABLE doca_error_t doca_mmap_set_permissions(struct doca_mmap* mmap, uint32_t access_mask);

/** Has doca_mmap_destroy() pass the range to `free_cb`, provided that a start comes in between. */
DOCA_STABLE doca_error_t doca_mmap_set_free_cb(struct doca_mmap* mmap,
                                               doca_mmap_memrange_free_cb_t* free_cb, void* opaque);

DOCA_STABLE doca_error_t doca_mmap_set_user_data(struct doca_mmap* mmap, union doca_data user_data);
DOCA_STABLE doca_error_t doca_mmap_get_user_data(const struct doca_mmap* mmap,
                                                 union doca_data* user_data);

/** Lets several threads take buffers from the mmap, which then stops counting them. */
DOCA_EXPERIMENTAL doca_error_t doca_mmap_enable_thread_safety(struct doca_mmap* mmap);
DOCA_STABLE doca_error_t doca_mmap_get_num_bufs(const struct doca_mmap* mmap, uint32_t* num_bufs);

/** Describes a started mmap for another process. The bytes belong to the mmap until it stops. */
DOCA_STABLE doca_error_t doca_mmap_export_pci(struct doca_mmap* mmap, const struct doca_dev* dev,
                                              const void** export_desc, size_t* export_desc_len);
DOCA_STABLE doca_error_t doca_mmap_export_rdma(struct doca_mmap* mmap, const struct doca_dev* dev,
                                               const void** export_desc, size_t* export_desc_len);

/** Makes a started mmap that stands for the exporter's memory. `user_data` may be NULL. */
DOCA_STABLE doca_error_t doca_mmap_create_from_export(const union doca_data* user_data,
                                                      const void* export_desc,
                                                      size_t export_desc_len, struct doca_dev* dev,
                                                      struct doca_mmap** mmap);

/** Each of these stores 1 or 0. */
DOCA_STABLE doca_error_t doca_mmap_get_exported(const struct doca_mmap* mmap, uint8_t* exported);
DOCA_STABLE doca_error_t doca_mmap_get_from_export(const struct doca_mmap* mmap,
                                                   uint8_t* from_export);
DOCA_STABLE doca_error_t doca_mmap_cap_is_export_pci_supported(const struct doca_devinfo* devinfo,
                                                               uint8_t* mmap_export);
DOCA_STABLE doca_error_t doca_mmap_cap_is_create_from_export_pci_supported(
    const struct doca_devinfo* devinfo, uint8_t* from_export);

/**
 * What DPA code, or a verbs work request, calls a started mmap on one of its devices. It is the
 * memory's key, so a peer may use it as an rkey. An RDMA import's is good only in this process.
 */
DOCA_EXPERIMENTAL doca_error_t doca_mmap_dev_get_dpa_handle(struct doca_mmap* mmap,
                                                            const struct doca_dev* dev,
                                                            doca_dpa_dev_mmap_t* dpa_mmap_handle);
DOCA_EXPERIMENTAL doca_error_t doca_mmap_get_mkey(const struct doca_mmap* mmap,
                                                  const struct doca_dev* dev, uint32_t* mkey);

SOFTDPU_END_C

#endif
