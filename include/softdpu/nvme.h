/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * A software NVMe controller: a drive for STA programs, whose namespaces are files or block
 * devices. It is softdpu's own, and not part of DOCA.
 *
 *     softdpu_nvme_create(&drive);
 *     softdpu_nvme_add_namespace(drive, "disk.img", 512, 0, &nsid, NULL, 0);
 *     doca_sta_be_create(sta, &be);
 *     softdpu_nvme_add_sta_queue(drive, dev, be, 1024, &be_queue);
 *     doca_sta_subsystem_add_ns(subsystem, 1, 512, nsid, be, &ns);
 *
 * The controller's queues serve Read, Write and Flush. A completed write is in the file, so it
 * survives the process. Only Flush and FUA take it to the disk, so a target should report a
 * volatile write cache. Any thread may call these functions, but no call on an object may overlap
 * its destruction.
 */
#ifndef SOFTDPU_NVME_H_
#define SOFTDPU_NVME_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_dev;
struct doca_mmap;
struct doca_sta_be_handle;
struct doca_sta_be_q_handle;
struct softdpu_nvme;
struct softdpu_nvme_queue;

/**
 * Creates a controller with no namespaces or queues. The caller destroys it with
 * softdpu_nvme_destroy().
 */
DOCA_STABLE doca_error_t softdpu_nvme_create(struct softdpu_nvme** controller);

/**
 * Destroys a controller and its queues, and closes and unlocks its files without flushing them.
 *
 * Returns DOCA_ERROR_IN_USE while STA has one of the queues. Destroy that back-end queue, its back
 * end or its STA context first.
 */
DOCA_STABLE doca_error_t softdpu_nvme_destroy(struct softdpu_nvme* controller);

/** The flags of softdpu_nvme_add_namespace(). */
enum softdpu_nvme_namespace_flags { SOFTDPU_NVME_READ_ONLY = 1 };

/**
 * Opens the file or block device at `path` as the controller's next namespace, and sets `*nsid`.
 * NSIDs count from 1. `flags` is 0 or SOFTDPU_NVME_READ_ONLY.
 *
 * `block_size` is 512, 1024, 2048 or 4096. 0 selects a block device's own sector size, or 512 for a
 * file. Bytes after the last whole block are left alone. The file is locked with `flock()` until
 * the controller is destroyed: exclusively, or with a shared lock if it is read-only.
 *
 * - DOCA_ERROR_NOT_FOUND: there is no such file.
 * - DOCA_ERROR_NOT_PERMITTED: the process may not open the file.
 * - DOCA_ERROR_IN_USE: the file is locked, or is a mounted block device that is to be written.
 * - DOCA_ERROR_INVALID_VALUE: `path` is not a regular file or a block device, or holds less than
 *   one block; or `block_size` or `flags` is invalid.
 * - DOCA_ERROR_FULL: the controller has 1024 namespaces.
 * - DOCA_ERROR_OPERATING_SYSTEM: opening or locking failed for another reason.
 *
 * With each of these errors, `cause` gets a sentence that names the file, cut to `cause_size` bytes
 * including the terminating NUL. If `cause` is NULL, the sentence is printed instead.
 */
DOCA_STABLE doca_error_t softdpu_nvme_add_namespace(struct softdpu_nvme* controller,
                                                    const char* path, uint32_t block_size,
                                                    uint32_t flags, uint32_t* nsid, char* cause,
                                                    size_t cause_size);

/**
 * Gets the number of blocks in a namespace, from the size that its file had when it was added.
 *
 * Returns DOCA_ERROR_NOT_FOUND if the controller has no namespace `nsid`.
 */
DOCA_STABLE doca_error_t softdpu_nvme_get_block_count(const struct softdpu_nvme* controller,
                                                      uint32_t nsid, uint64_t* blocks);

/**
 * Gets the block size of a namespace, in bytes.
 *
 * Returns DOCA_ERROR_NOT_FOUND if the controller has no namespace `nsid`.
 */
DOCA_STABLE doca_error_t softdpu_nvme_get_block_size(const struct softdpu_nvme* controller,
                                                     uint32_t nsid, uint32_t* block_size);

/**
 * Creates a submission and completion queue pair, and adds it to the STA back end `be` with
 * doca_sta_be_add_queue(). `dev` is any open device. One queue with a `depth` of 1024 is enough for
 * any number of namespaces and hosts. The controller owns the queue's memory and mmaps, and frees
 * them when it is destroyed.
 *
 * Returns DOCA_ERROR_INVALID_VALUE unless `depth` is a power of two from 2 to 4096, and any error
 * of doca_sta_be_add_queue().
 */
DOCA_STABLE doca_error_t softdpu_nvme_add_sta_queue(struct softdpu_nvme* controller,
                                                    struct doca_dev* dev,
                                                    struct doca_sta_be_handle* be, uint32_t depth,
                                                    struct doca_sta_be_q_handle** be_queue);

/**
 * The memory of a queue pair, as doca_sta_be_add_queue() takes it. The mmaps are started, and the
 * queue owns them.
 */
struct softdpu_nvme_queue_layout {
  struct doca_mmap* sq;        /**< The submission queue. */
  struct doca_mmap* cq;        /**< The completion queue. */
  struct doca_mmap* doorbells; /**< The memory of both doorbells. */
  uint16_t sq_doorbell_offset; /**< The byte offset of the SQ tail doorbell. */
  uint16_t cq_doorbell_offset; /**< The byte offset of the CQ head doorbell. */
};

/**
 * Creates a submission and completion queue pair, and describes its memory in `*layout`. Use this
 * to call doca_sta_be_add_queue() yourself, or to act as the queue's host with
 * softdpu_nvme_queue_process(). `dev` is any open device. The queue lasts until
 * softdpu_nvme_queue_destroy() or softdpu_nvme_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE unless `depth` is a power of two from 2 to 4096.
 */
DOCA_STABLE doca_error_t softdpu_nvme_queue_create(struct softdpu_nvme* controller,
                                                   struct doca_dev* dev, uint32_t depth,
                                                   struct softdpu_nvme_queue_layout* layout,
                                                   struct softdpu_nvme_queue** queue);

/**
 * Waits for the commands that have begun on a queue, and then destroys the queue and its mmaps.
 *
 * Returns DOCA_ERROR_IN_USE while STA has the queue.
 */
DOCA_STABLE doca_error_t softdpu_nvme_queue_destroy(struct softdpu_nvme_queue* queue);

/**
 * Runs a queue whose host is the program: reads the doorbells, starts new commands, and posts the
 * completions that are ready. PRP entries are pointers, with 4 KiB pages. Only one thread at a time
 * may call this for a queue.
 *
 * Returns DOCA_ERROR_IN_USE while STA has the queue.
 */
DOCA_STABLE doca_error_t softdpu_nvme_queue_process(struct softdpu_nvme_queue* queue);

/**
 * Deallocates `blocks` blocks of a namespace from `lba` on, for a Dataset Management command.
 * `blocks` is a plain count, and not 0-based. The blocks then read as zeros if the file system or
 * device can deallocate, and otherwise may keep their data. The call blocks, and first waits for
 * earlier writes to those blocks. It may run while the queues and other threads use the controller.
 *
 * Returns an NVMe status, which is 0 for success. The status code type is in bits 8 to 10 and Do
 * Not Retry in bit 14, so shift the value left by one for a completion entry. An unknown `nsid`
 * gives Invalid Namespace, blocks past the end give LBA Out of Range, and a read-only namespace
 * gives Namespace is Write Protected.
 */
DOCA_STABLE uint16_t softdpu_nvme_discard(struct softdpu_nvme* controller, uint32_t nsid,
                                          uint64_t lba, uint64_t blocks);

/**
 * Zeroes `blocks` blocks of a namespace from `lba` on, for a Write Zeroes command. `blocks` is a
 * plain count, and not 0-based. With `deallocate`, the call may punch a hole in the file. For FUA,
 * call softdpu_nvme_flush() afterwards. The call blocks, and first waits for earlier writes to
 * those blocks. It may run while the queues and other threads use the controller.
 *
 * Returns an NVMe status, which is 0 for success. The status code type is in bits 8 to 10 and Do
 * Not Retry in bit 14, so shift the value left by one for a completion entry. An unknown `nsid`
 * gives Invalid Namespace, blocks past the end give LBA Out of Range, and a read-only namespace
 * gives Namespace is Write Protected.
 */
DOCA_STABLE uint16_t softdpu_nvme_write_zeroes(struct softdpu_nvme* controller, uint32_t nsid,
                                               uint64_t lba, uint64_t blocks, bool deallocate);

/**
 * Writes the completed changes of a namespace to the disk, and blocks until that is done. An `nsid`
 * of 0xFFFFFFFF flushes every namespace. Once a flush has found that data was lost, every later
 * flush of that namespace fails too. The call may run while the queues and other threads use the
 * controller.
 *
 * Returns an NVMe status, which is 0 for success. The status code type is in bits 8 to 10 and Do
 * Not Retry in bit 14, so shift the value left by one for a completion entry. An unknown `nsid`
 * gives Invalid Namespace.
 */
DOCA_STABLE uint16_t softdpu_nvme_flush(struct softdpu_nvme* controller, uint32_t nsid);

/** Returns whether a discard or Write Zeroes that is about to run is still wanted. */
typedef bool (*softdpu_nvme_is_wanted_cb_t)(void* context);

/**
 * Deallocates blocks as softdpu_nvme_discard() does, if the command is still wanted when its turn
 * comes. The call blocks.
 *
 * `is_wanted` is called with `context` once no later write can overtake this command. If it returns
 * false, nothing changes and the status is Command Abort Requested. Use this on a worker thread,
 * where the host may disconnect, reconnect and rewrite the blocks while the command waits.
 *
 * Returns an NVMe status, which is 0 for success. The status code type is in bits 8 to 10 and Do
 * Not Retry in bit 14, so shift the value left by one for a completion entry.
 */
DOCA_STABLE uint16_t softdpu_nvme_discard_if(struct softdpu_nvme* controller, uint32_t nsid,
                                             uint64_t lba, uint64_t blocks,
                                             softdpu_nvme_is_wanted_cb_t is_wanted, void* context);

/**
 * Zeroes blocks as softdpu_nvme_write_zeroes() does, if the command is still wanted when its turn
 * comes. The call blocks.
 *
 * `is_wanted` is called with `context` once no later write can overtake this command. If it returns
 * false, nothing changes and the status is Command Abort Requested. Use this on a worker thread,
 * where the host may disconnect, reconnect and rewrite the blocks while the command waits.
 *
 * Returns an NVMe status, which is 0 for success. The status code type is in bits 8 to 10 and Do
 * Not Retry in bit 14, so shift the value left by one for a completion entry.
 */
DOCA_STABLE uint16_t softdpu_nvme_write_zeroes_if(struct softdpu_nvme* controller, uint32_t nsid,
                                                  uint64_t lba, uint64_t blocks, bool deallocate,
                                                  softdpu_nvme_is_wanted_cb_t is_wanted,
                                                  void* context);

/**
 * Allocates `size` zeroed bytes aligned to `align`, which is 0 or a power of two, or returns NULL.
 * If `phys_addr` is not NULL, it gets the pointer's value. Free the memory with
 * softdpu_nvme_free().
 *
 * This is an `alloc_cb` for doca_sta_mem_allocator_register(), and is what STA uses if no allocator
 * is registered. The software controller works with any other allocator too.
 */
DOCA_STABLE void* softdpu_nvme_zmalloc(size_t size, size_t align, uint64_t* phys_addr);

/**
 * Frees memory from softdpu_nvme_zmalloc(), and does nothing for NULL. This is a `free_cb` for
 * doca_sta_mem_allocator_register().
 */
DOCA_STABLE void softdpu_nvme_free(void* buf);

/**
 * Returns the value of the pointer `buf` as a drive's address, or DOCA_STA_VTOPHYS_ERROR for NULL.
 * `size` is ignored. This is a `vtophys_cb` for doca_sta_mem_allocator_register().
 */
DOCA_STABLE uint64_t softdpu_nvme_vtophys(const void* buf, uint32_t size);

SOFTDPU_END_C

#endif
