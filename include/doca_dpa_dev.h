/* SPDX-License-Identifier: Apache-2.0 */
/* What DPA kernels call: threads, completions, hash tables, the log and the trace.
 *
 * These functions return no error. A call that a card would fault on prints the rule that it broke,
 * ends the kernel and makes doca_dpa_peek_at_last_error() fail.
 */
#ifndef DOCA_DPA_DEV_H_
#define DOCA_DPA_DEV_H_

#ifndef DOCA_DPA_DEVICE
#define DOCA_DPA_DEVICE
#endif

#include <stddef.h>
#include <stdint.h>

#include <doca_compat.h>
#include <softdpu/dpa_types.h>

#ifndef __forceinline
#define __forceinline static inline __attribute__((__always_inline__))
#endif
#ifndef __always_inline
#define __always_inline __inline __attribute__((__always_inline__))
#endif

SOFTDPU_BEGIN_C

/** One entry of a completion context. It can be read until it is acknowledged. */
typedef uint64_t doca_dpa_dev_completion_element_t;

/** Whatever a kernel posts, other than a receive, completes as SEND or SEND_ERR. */
typedef enum {
  DOCA_DPA_DEV_COMP_SEND = 0x0,
  DOCA_DPA_DEV_COMP_RECV_RDMA_WRITE_IMM = 0x1,
  DOCA_DPA_DEV_COMP_RECV_SEND = 0x2,
  DOCA_DPA_DEV_COMP_RECV_SEND_IMM = 0x3,
  DOCA_DPA_DEV_COMP_SEND_ERR = 0xD,
  DOCA_DPA_DEV_COMP_RECV_ERR = 0xE
} doca_dpa_dev_completion_type_t;

enum doca_dpa_dev_submit_flag {
  DOCA_DPA_DEV_SUBMIT_FLAG_NONE = 0,
  /** Without this, a card may hold the operation until a later one has it. */
  DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH = 1,
  /** Raises no completion on success: that of the next operation without the flag covers it. */
  DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS = 2,
};

/** Chooses the context, base or extended, whose objects the following calls use. */
DOCA_EXPERIMENTAL void doca_dpa_dev_device_set(doca_dpa_dev_t dpa_handle);

/** This thread's place in its launch or its group, and their size. Otherwise 0 and 1. */
DOCA_EXPERIMENTAL unsigned int doca_dpa_dev_thread_rank(void);
DOCA_EXPERIMENTAL unsigned int doca_dpa_dev_num_threads(void);

/** Lets others run. For launched kernels. */
DOCA_EXPERIMENTAL void doca_dpa_dev_yield(void);

/** What the host gave to doca_dpa_thread_set_local_storage(), or 0. */
DOCA_EXPERIMENTAL doca_dpa_dev_uintptr_t doca_dpa_dev_thread_get_local_storage(void);
/** Ends this activation and does not return. The next event enters the function from the top. */
DOCA_EXPERIMENTAL void doca_dpa_dev_thread_reschedule(void);
/** Ends the thread for good and does not return. */
DOCA_EXPERIMENTAL void doca_dpa_dev_thread_finish(void);
/** Activates a thread. Notifications that come before it can run merge into one. */
DOCA_EXPERIMENTAL void doca_dpa_dev_thread_notify(
    doca_dpa_dev_notification_completion_t comp_handle);

/** Writes to the context's log, as printf would. The format brings its own newline. */
DOCA_EXPERIMENTAL void doca_dpa_dev_log(doca_dpa_dev_log_level_t log_level, const char* format, ...)
    __attribute__((format(printf, 2, 3)));

#define DOCA_DPA_DEV_LOG_ERR(...) doca_dpa_dev_log(DOCA_DPA_DEV_LOG_LEVEL_ERROR, __VA_ARGS__)
#define DOCA_DPA_DEV_LOG_WARN(...) doca_dpa_dev_log(DOCA_DPA_DEV_LOG_LEVEL_WARNING, __VA_ARGS__)
#define DOCA_DPA_DEV_LOG_INFO(...) doca_dpa_dev_log(DOCA_DPA_DEV_LOG_LEVEL_INFO, __VA_ARGS__)
#define DOCA_DPA_DEV_LOG_DBG(...) doca_dpa_dev_log(DOCA_DPA_DEV_LOG_LEVEL_DEBUG, __VA_ARGS__)

/** Records five values. They are written out when the buffer fills or is flushed. */
DOCA_EXPERIMENTAL void doca_dpa_dev_trace(uint64_t arg1, uint64_t arg2, uint64_t arg3,
                                          uint64_t arg4, uint64_t arg5);
DOCA_EXPERIMENTAL void doca_dpa_dev_trace_flush(void);

/** Sets a key's value. A new key needs a free entry. */
DOCA_EXPERIMENTAL void doca_dpa_dev_hash_table_add(doca_dpa_dev_hash_table_t ht_handle,
                                                   uint32_t key, uint64_t value);
DOCA_EXPERIMENTAL void doca_dpa_dev_hash_table_remove(doca_dpa_dev_hash_table_t ht_handle,
                                                      uint32_t key);
/** Returns 1 and stores the value if the key is there, else 0. */
DOCA_EXPERIMENTAL int doca_dpa_dev_hash_table_find(doca_dpa_dev_hash_table_t ht_handle,
                                                   uint32_t key, uint64_t* value);

/** Returns 1 and stores the oldest unread entry, or returns 0. Works whether armed or not. */
DOCA_EXPERIMENTAL int doca_dpa_dev_get_completion(doca_dpa_dev_completion_t dpa_comp_handle,
                                                  doca_dpa_dev_completion_element_t* comp_element);
/** Frees the places of the oldest `num_comp` entries that have been read. */
DOCA_EXPERIMENTAL void doca_dpa_dev_completion_ack(doca_dpa_dev_completion_t dpa_comp_handle,
                                                   uint64_t num_comp);
/** Arms the context to activate its thread once more: at once, if an entry is unread. */
DOCA_EXPERIMENTAL void doca_dpa_dev_completion_request_notification(
    doca_dpa_dev_completion_t dpa_comp_handle);

DOCA_EXPERIMENTAL doca_dpa_dev_completion_type_t
doca_dpa_dev_get_completion_type(doca_dpa_dev_completion_element_t comp_element);
/** The local connection's id for RDMA; the creation value for asynchronous operations. */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_get_completion_user_data(doca_dpa_dev_completion_element_t comp_element);
/** For the two _IMM types. */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_get_completion_immediate(doca_dpa_dev_completion_element_t comp_element);
/** For the two _ERR types: the cause, in the codes of ConnectX hardware. */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_completion_element_get_error_syndrome(doca_dpa_dev_completion_element_t comp_element);
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_completion_element_get_vendor_error_syndrome(
    doca_dpa_dev_completion_element_t comp_element);
/** The numbers of the queue pair and of the shared receive queue that it came from. */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_completion_element_get_qpn(doca_dpa_dev_completion_element_t comp_element);
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_completion_element_get_srqn(doca_dpa_dev_completion_element_t comp_element);
/** For a receive: the message's length. */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_completion_element_get_received_bytes(doca_dpa_dev_completion_element_t comp_element);
/** For a SEND type: 0x8 write, 0xA send (each plus 1 with an immediate), 0x10 read, 0x12 add. */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_completion_element_get_swqe_opcode(doca_dpa_dev_completion_element_t comp_element);
/** The request's position in its queue, modulo 65536. */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_completion_element_get_wqe_counter(doca_dpa_dev_completion_element_t comp_element);
/** When the entry was queued, in nanoseconds of a free-running clock. */
DOCA_EXPERIMENTAL uint64_t
doca_dpa_dev_completion_element_get_timestamp(doca_dpa_dev_completion_element_t comp_element);

SOFTDPU_END_C

#endif
