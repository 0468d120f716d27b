/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Memory maps. An mmap is one range of memory that is registered with devices, and can be exported
 * to other processes. An import is an mmap that was created from an export.
 */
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

/** Frees an mmap's range, inside doca_mmap_destroy(). */
typedef void(doca_mmap_memrange_free_cb_t)(void* addr, size_t len, void* cookie);

/** Creates an empty, stopped mmap. Give it a range, devices and permissions, and then start it. */
DOCA_STABLE doca_error_t doca_mmap_create(struct doca_mmap** mmap);

/**
 * Registers the mmap's range with its devices, so that the program can take buffers from it and
 * export it. Starting an import succeeds, as does starting a started mmap that has not been
 * exported.
 *
 * Returns DOCA_ERROR_BAD_STATE if the mmap has no range; DOCA_ERROR_DRIVER if part of the range is
 * not mapped, or its page protection forbids what the permissions allow; and
 * DOCA_ERROR_NOT_PERMITTED if the mmap is started and exported.
 */
DOCA_STABLE doca_error_t doca_mmap_start(struct doca_mmap* mmap);

/**
 * Stops the mmap, which invalidates its export descriptors, keys and DPA handles. Once this
 * returns, no peer or DPA call reaches the memory. Stopping a stopped mmap succeeds. Returns
 * DOCA_ERROR_NOT_PERMITTED while buffers point into the mmap, unless it is thread-safe and so does
 * not count them.
 */
DOCA_STABLE doca_error_t doca_mmap_stop(struct doca_mmap* mmap);

/**
 * Stops and destroys the mmap, which invalidates its export descriptors, keys and DPA handles. The
 * program's memory is freed only by a callback from doca_mmap_set_free_cb(). Returns
 * DOCA_ERROR_NOT_PERMITTED while buffers point into the mmap, unless it is thread-safe and so does
 * not count them.
 */
DOCA_STABLE doca_error_t doca_mmap_destroy(struct doca_mmap* mmap);

/**
 * Lets the contexts of `dev` use the mmap's memory. Returns DOCA_ERROR_NOT_PERMITTED if the mmap is
 * started, is an import or is DPA heap; DOCA_ERROR_ALREADY_EXIST if it has the device; and
 * DOCA_ERROR_NO_MEMORY if it has its maximum number of devices.
 */
DOCA_STABLE doca_error_t doca_mmap_add_dev(struct doca_mmap* mmap, struct doca_dev* dev);

/**
 * Removes a device from the mmap. Returns DOCA_ERROR_NOT_PERMITTED if the mmap is started, is an
 * import or is DPA heap, and DOCA_ERROR_NOT_FOUND if it does not have the device.
 */
DOCA_STABLE doca_error_t doca_mmap_rm_dev(struct doca_mmap* mmap, struct doca_dev* dev);

/**
 * Sets how many devices the mmap may have. Returns DOCA_ERROR_NOT_PERMITTED if the mmap has ever
 * been started or is an import, and DOCA_ERROR_INVALID_VALUE if `max_num_devices` is 0 or fewer
 * than the mmap has.
 */
DOCA_STABLE doca_error_t doca_mmap_set_max_num_devices(struct doca_mmap* mmap,
                                                       uint32_t max_num_devices);

/** Gets how many devices the mmap may have, which is 16 until it is set. */
DOCA_STABLE doca_error_t doca_mmap_get_max_num_devices(const struct doca_mmap* mmap,
                                                       uint32_t* max_num_devices);

/**
 * Sets the mmap's range to the `len` bytes at `addr`. The program still owns the memory, and must
 * keep it mapped while the mmap is started.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `addr` is NULL or the range is empty or wraps;
 * DOCA_ERROR_BAD_STATE if the mmap is started; and DOCA_ERROR_NOT_PERMITTED if it is an import, or
 * is stopped and already has a range.
 */
DOCA_STABLE doca_error_t doca_mmap_set_memrange(struct doca_mmap* mmap, void* addr, size_t len);

/**
 * Sets the mmap's range to `len` bytes of a dma-buf, starting at `dmabuf_offset`. Buffers and peers
 * address those bytes as starting at `addr`. The mmap keeps a mapping of its own, and the program
 * still owns `dmabuf_fd`.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the descriptor is not open, or the range is empty, wraps or
 * is outside the dma-buf; DOCA_ERROR_NOT_SUPPORTED if the descriptor cannot be mapped for reading
 * and writing; DOCA_ERROR_BAD_STATE if the mmap is started; and DOCA_ERROR_NOT_PERMITTED if it is
 * an import, or is stopped and already has a range.
 */
DOCA_STABLE doca_error_t doca_mmap_set_dmabuf_memrange(struct doca_mmap* mmap, int dmabuf_fd,
                                                       void* addr, size_t dmabuf_offset,
                                                       size_t len);

/**
 * Sets the mmap's range to `len` bytes of the heap of `dpa`, and makes that context's device the
 * mmap's only device. The mmap keeps the memory until the mmap is destroyed.
 *
 * Returns DOCA_ERROR_INVALID_VALUE unless the range is in memory from doca_dpa_mem_alloc() on
 * `dpa`; DOCA_ERROR_BAD_STATE if the mmap is started; and DOCA_ERROR_NOT_PERMITTED if it is an
 * import, or is stopped and already has a range or a device.
 */
DOCA_EXPERIMENTAL doca_error_t doca_mmap_set_dpa_memrange(struct doca_mmap* mmap,
                                                          struct doca_dpa* dpa, uint64_t dpa_addr,
                                                          size_t len);

/**
 * Gets the start and length of the mmap's range. For an import the address is the exporter's, so do
 * not dereference it. Returns DOCA_ERROR_BAD_STATE if the mmap has no range.
 */
DOCA_STABLE doca_error_t doca_mmap_get_memrange(const struct doca_mmap* mmap, void** addr,
                                                size_t* len);

/**
 * Sets who may access the memory, as doca_access_flag bits. The default is
 * DOCA_ACCESS_FLAG_LOCAL_READ_WRITE.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `access_mask` has unknown bits, or both
 * DOCA_ACCESS_FLAG_PCI_READ_ONLY and DOCA_ACCESS_FLAG_PCI_READ_WRITE; DOCA_ERROR_BAD_STATE if the
 * mmap is started; and DOCA_ERROR_NOT_PERMITTED if it is an import.
 */
DOCA_STABLE doca_error_t doca_mmap_set_permissions(struct doca_mmap* mmap, uint32_t access_mask);

/**
 * Makes doca_mmap_destroy() call `free_cb` with the range and `opaque`, provided that the mmap is
 * started at least once after this call. A NULL `free_cb` removes the callback. Returns
 * DOCA_ERROR_BAD_STATE if the mmap is started, and DOCA_ERROR_NOT_PERMITTED if it is an import.
 */
DOCA_STABLE doca_error_t doca_mmap_set_free_cb(struct doca_mmap* mmap,
                                               doca_mmap_memrange_free_cb_t* free_cb, void* opaque);

/**
 * Stores a value of the program's own in the mmap. Returns DOCA_ERROR_BAD_STATE if the mmap is
 * started, and DOCA_ERROR_NOT_PERMITTED if it is an import.
 */
DOCA_STABLE doca_error_t doca_mmap_set_user_data(struct doca_mmap* mmap, union doca_data user_data);

/** Gets the mmap's user data, which is 0 until it is set. */
DOCA_STABLE doca_error_t doca_mmap_get_user_data(const struct doca_mmap* mmap,
                                                 union doca_data* user_data);

/**
 * Lets several threads take buffers from the mmap, each through its own inventory or pool. The mmap
 * then no longer counts its buffers. Returns DOCA_ERROR_NOT_PERMITTED if the mmap is started and is
 * not an import, or if buffers point into it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_mmap_enable_thread_safety(struct doca_mmap* mmap);

/**
 * Gets the number of buffers that point into the mmap, which is always 0 for a thread-safe mmap.
 */
DOCA_STABLE doca_error_t doca_mmap_get_num_bufs(const struct doca_mmap* mmap, uint32_t* num_bufs);

/**
 * Exports a started mmap to the other side of the PCI link of `dev`. Send the descriptor's bytes to
 * the importer, for doca_mmap_create_from_export(). The mmap owns the descriptor until the mmap
 * stops.
 *
 * Returns DOCA_ERROR_NOT_PERMITTED if the mmap is stopped, is an import, or has neither
 * DOCA_ACCESS_FLAG_PCI_READ_ONLY nor DOCA_ACCESS_FLAG_PCI_READ_WRITE. Returns DOCA_ERROR_NOT_FOUND
 * if `dev` was not added to the mmap.
 */
DOCA_STABLE doca_error_t doca_mmap_export_pci(struct doca_mmap* mmap, const struct doca_dev* dev,
                                              const void** export_desc, size_t* export_desc_len);

/**
 * Exports a started mmap, which may be a PCI import, to the RDMA peers of `dev`. Send the
 * descriptor's bytes to the importer, for doca_mmap_create_from_export(). The mmap owns the
 * descriptor until the mmap stops.
 *
 * Returns DOCA_ERROR_NOT_PERMITTED if the mmap is stopped, is an RDMA import or has no RDMA
 * permission; DOCA_ERROR_NOT_FOUND if it lacks `dev`; DOCA_ERROR_DRIVER if the device cannot
 * register the memory; and DOCA_ERROR_NOT_SUPPORTED for a device from
 * doca_rdma_bridge_open_dev_from_pd(), or a PCI import with `--system-rdma`.
 */
DOCA_STABLE doca_error_t doca_mmap_export_rdma(struct doca_mmap* mmap, const struct doca_dev* dev,
                                               const void** export_desc, size_t* export_desc_len);

/**
 * Creates a started mmap on `dev` that stands for the memory of a PCI or RDMA export. Buffers in it
 * use the exporter's addresses. `user_data` may be NULL, and the descriptor is not needed after the
 * call. Free the import with doca_mmap_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the descriptor is truncated, changed or not that of an mmap;
 * DOCA_ERROR_UNSUPPORTED_VERSION if its format is that of another softdpu release; and
 * DOCA_ERROR_NOT_SUPPORTED for a device from doca_rdma_bridge_open_dev_from_pd(). For a PCI export,
 * it returns DOCA_ERROR_DRIVER if the exporter has ended or is on another fabric, and
 * DOCA_ERROR_NOT_FOUND if the exporter is on another node.
 */
DOCA_STABLE doca_error_t doca_mmap_create_from_export(const union doca_data* user_data,
                                                      const void* export_desc,
                                                      size_t export_desc_len, struct doca_dev* dev,
                                                      struct doca_mmap** mmap);

/** Stores 1 in `exported` if the mmap is started and has been exported since, and otherwise 0. */
DOCA_STABLE doca_error_t doca_mmap_get_exported(const struct doca_mmap* mmap, uint8_t* exported);

/** Stores 1 in `from_export` if the mmap is an import, and otherwise 0. */
DOCA_STABLE doca_error_t doca_mmap_get_from_export(const struct doca_mmap* mmap,
                                                   uint8_t* from_export);

/** Stores 1 in `mmap_export`, since every device can export an mmap over PCI. */
DOCA_STABLE doca_error_t doca_mmap_cap_is_export_pci_supported(const struct doca_devinfo* devinfo,
                                                               uint8_t* mmap_export);

/**
 * Stores 1 in `from_export` if the device can import an mmap over PCI, and otherwise 0. Only a
 * device from doca_rdma_bridge_open_dev_from_pd() cannot.
 */
DOCA_STABLE doca_error_t doca_mmap_cap_is_create_from_export_pci_supported(
    const struct doca_devinfo* devinfo, uint8_t* from_export);

/**
 * Gets the handle by which DPA code names the mmap on `dev`, which is valid until the mmap stops.
 * It is the memory's key, so a peer may use it as an rkey. The handle of an RDMA import is valid
 * only in this process.
 *
 * Returns DOCA_ERROR_NOT_PERMITTED if the mmap is stopped, DOCA_ERROR_NOT_FOUND if it lacks `dev`,
 * DOCA_ERROR_DRIVER if the device cannot register the memory, and DOCA_ERROR_NO_MEMORY if the
 * process has 65536 such handles.
 */
DOCA_EXPERIMENTAL doca_error_t doca_mmap_dev_get_dpa_handle(struct doca_mmap* mmap,
                                                            const struct doca_dev* dev,
                                                            doca_dpa_dev_mmap_t* dpa_mmap_handle);

/**
 * Gets the key by which a verbs work request names the mmap's memory on `dev`: the lkey, or for an
 * RDMA import the exporter's rkey. The key is valid until the mmap stops.
 *
 * Returns DOCA_ERROR_NOT_PERMITTED if the mmap is stopped, DOCA_ERROR_NOT_FOUND if it lacks `dev`,
 * DOCA_ERROR_DRIVER if the device cannot register the memory, and DOCA_ERROR_NOT_SUPPORTED for a
 * PCI import with `--system-rdma`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_mmap_get_mkey(const struct doca_mmap* mmap,
                                                  const struct doca_dev* dev, uint32_t* mkey);

SOFTDPU_END_C

#endif
