/* SPDX-License-Identifier: Apache-2.0 */
/* A software NVMe controller: a drive for STA programs, whose namespaces are files or block
 * devices. It is softdpu's own, and no part of DOCA.
 *
 *   softdpu_nvme_create(&drive);
 *   softdpu_nvme_add_namespace(drive, "disk.img", 512, 0, &nsid, NULL, 0);
 *   doca_sta_be_create(sta, &be);
 *   softdpu_nvme_add_sta_queue(drive, dev, be, 1024, &be_queue);
 *   doca_sta_subsystem_add_ns(subsystem, 1, 512, nsid, be, &ns);
 *
 * Its queues serve Read, Write and Flush. A completed write is in the file, so it survives the
 * process; Flush and FUA take it to the disk, so a target should report a volatile write cache.
 * Any thread may call these functions, except that nothing may overlap a destroy.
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

DOCA_STABLE doca_error_t softdpu_nvme_create(struct softdpu_nvme** controller);
/**
 * Destroys its queues too, and closes and unlocks its files without flushing them. IN_USE while STA
 * has one of its queues: destroy that queue, its back end or its STA context first.
 */
DOCA_STABLE doca_error_t softdpu_nvme_destroy(struct softdpu_nvme* controller);

enum softdpu_nvme_namespace_flags { SOFTDPU_NVME_READ_ONLY = 1 };

/**
 * Opens a file or block device as the next namespace; NSIDs count from 1, up to 1024. `block_size`
 * is 512, 1024, 2048 or 4096; or 0, for a device's own sector size and 512 on a file. Bytes after
 * the last whole block are left alone. The file is locked with flock() until the controller is
 * destroyed: exclusively, or shared if it is read-only.
 *
 *   NOT_FOUND      no such file           IN_USE         locked, or a mounted block device
 *   NOT_PERMITTED  no access to it        INVALID_VALUE  a directory, a pipe, less than one block
 *
 * On such a failure, `cause` gets a sentence that names the file, cut to `cause_size` bytes with
 * its terminator. If `cause` is NULL, the sentence is printed instead.
 */
DOCA_STABLE doca_error_t softdpu_nvme_add_namespace(struct softdpu_nvme* controller,
                                                    const char* path, uint32_t block_size,
                                                    uint32_t flags, uint32_t* nsid, char* cause,
                                                    size_t cause_size);

/** The size is that of the file when it was added. NOT_FOUND for an unknown NSID. */
DOCA_STABLE doca_error_t softdpu_nvme_get_block_count(const struct softdpu_nvme* controller,
                                                      uint32_t nsid, uint64_t* blocks);
DOCA_STABLE doca_error_t softdpu_nvme_get_block_size(const struct softdpu_nvme* controller,
                                                     uint32_t nsid, uint32_t* block_size);

/**
 * Makes a queue pair and gives it to a back end, with doca_sta_be_add_queue(). `dev` is any open
 * device. `depth` is a power of two from 2 to 4096; one queue of 1024 is enough for any number of
 * namespaces and hosts. Its memory and mmaps stay the controller's, and go with it.
 */
DOCA_STABLE doca_error_t softdpu_nvme_add_sta_queue(struct softdpu_nvme* controller,
                                                    struct doca_dev* dev,
                                                    struct doca_sta_be_handle* be, uint32_t depth,
                                                    struct doca_sta_be_q_handle** be_queue);

/** The arguments of doca_sta_be_add_queue(). The mmaps are started, and are the queue's. */
struct softdpu_nvme_queue_layout {
  struct doca_mmap* sq;
  struct doca_mmap* cq;
  struct doca_mmap* doorbells;
  uint16_t sq_doorbell_offset;
  uint16_t cq_doorbell_offset;
};

/** Only makes the queue pair, for a program that adds it to STA itself, or is its own host. */
DOCA_STABLE doca_error_t softdpu_nvme_queue_create(struct softdpu_nvme* controller,
                                                   struct doca_dev* dev, uint32_t depth,
                                                   struct softdpu_nvme_queue_layout* layout,
                                                   struct softdpu_nvme_queue** queue);
/** Waits for the commands that have begun. IN_USE while STA has the queue. */
DOCA_STABLE doca_error_t softdpu_nvme_queue_destroy(struct softdpu_nvme_queue* queue);
/**
 * For a queue that STA does not have: reads the doorbells, starts new commands and posts the
 * completions that are ready. One thread at a time. PRP entries are pointers, with 4 KiB pages.
 */
DOCA_STABLE doca_error_t softdpu_nvme_queue_process(struct softdpu_nvme_queue* queue);

/**
 * For the commands that STA passes up. These block until they are done, and may run beside the
 * queues and each other; they wait for earlier writes to the same blocks. They return an NVMe
 * status, 0 for success, with the code type in bits 8-10 and Do Not Retry in bit 14: shift it left
 * by one for a completion entry.
 *
 * `blocks` is a plain count, not 0-based. Discarded blocks read as zeros if the file system can
 * punch holes, and are otherwise left as they were. With `deallocate`, zeroing may punch a hole.
 * Flush takes an NSID of 0xFFFFFFFF to mean all. For FUA, flush afterwards.
 */
DOCA_STABLE uint16_t softdpu_nvme_discard(struct softdpu_nvme* controller, uint32_t nsid,
                                          uint64_t lba, uint64_t blocks);
DOCA_STABLE uint16_t softdpu_nvme_write_zeroes(struct softdpu_nvme* controller, uint32_t nsid,
                                               uint64_t lba, uint64_t blocks, bool deallocate);
DOCA_STABLE uint16_t softdpu_nvme_flush(struct softdpu_nvme* controller, uint32_t nsid);

/**
 * For a target that runs these on another thread, whose host may meanwhile go, come back and write
 * the blocks anew. `is_wanted` is asked once no later write can pass this command. If it answers
 * false, nothing changes and the status is Command Abort Requested.
 */
typedef bool (*softdpu_nvme_is_wanted_cb_t)(void* context);
DOCA_STABLE uint16_t softdpu_nvme_discard_if(struct softdpu_nvme* controller, uint32_t nsid,
                                             uint64_t lba, uint64_t blocks,
                                             softdpu_nvme_is_wanted_cb_t is_wanted, void* context);
DOCA_STABLE uint16_t softdpu_nvme_write_zeroes_if(struct softdpu_nvme* controller, uint32_t nsid,
                                                  uint64_t lba, uint64_t blocks, bool deallocate,
                                                  softdpu_nvme_is_wanted_cb_t is_wanted,
                                                  void* context);

/**
 * An allocator for doca_sta_mem_allocator_register(), under which a drive's addresses are pointers.
 * It is what STA uses if none is registered. This controller works with any other, too.
 */
DOCA_STABLE void* softdpu_nvme_zmalloc(size_t size, size_t align, uint64_t* phys_addr);
DOCA_STABLE void softdpu_nvme_free(void* buf);
DOCA_STABLE uint64_t softdpu_nvme_vtophys(const void* buf, uint32_t size);

SOFTDPU_END_C

#endif
