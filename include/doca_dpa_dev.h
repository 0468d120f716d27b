/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * What DPA kernels call: threads, completions, hash tables, the log and the trace.
 *
 * Device functions return no error code. A kernel that misuses one, as by passing a bad handle, a
 * stopped object or an object of another base context, faults: softdpu prints the rule that was
 * broken and ends the kernel, and doca_dpa_peek_at_last_error() then fails on the host.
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

/**
 * Chooses the DPA context, base or extended, whose objects the kernel uses from here on.
 * `dpa_handle` comes from doca_dpa_get_dpa_handle(). A kernel starts with the context that runs it.
 * Using another context's object without this call works with a warning, and choosing a context of
 * another base is a fault.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_device_set(doca_dpa_dev_t dpa_handle);

/**
 * Returns this thread's rank in its launch or thread group, from 0. It is 0 in an RPC, and in a
 * thread that has no group.
 */
DOCA_EXPERIMENTAL unsigned int doca_dpa_dev_thread_rank(void);
/**
 * Returns the number of threads in this thread's launch or thread group. It is 1 in an RPC, and in
 * a thread that has no group.
 */
DOCA_EXPERIMENTAL unsigned int doca_dpa_dev_num_threads(void);

/**
 * Gives up the processor so that other kernels can run. It is for launched kernels, and prints a
 * warning in a DPA thread or an RPC.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_yield(void);

/**
 * Returns the address that the host gave to doca_dpa_thread_set_local_storage(), or 0 if it gave
 * none. In a launched kernel or an RPC it returns 0, with a warning.
 */
DOCA_EXPERIMENTAL doca_dpa_dev_uintptr_t doca_dpa_dev_thread_get_local_storage(void);
/**
 * Ends this activation of a DPA thread, and does not return. The next completion or notification
 * runs the thread's function from its start. Arm the thread's completion contexts first, with
 * doca_dpa_dev_completion_request_notification(). In a launched kernel it ends the calling thread
 * with a warning, and in an RPC it is a fault.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_thread_reschedule(void);
/**
 * Ends a DPA thread, and does not return. Nothing activates the thread again until the host stops
 * and restarts it. In a launched kernel it ends the calling thread with a warning, and in an RPC it
 * is a fault.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_thread_finish(void);
/**
 * Activates the thread of a started notification context. Notifications that come before the thread
 * can run merge into one activation. If the app has an attributes file, a card needs
 * `Generating_Empty_CQE` in it, and softdpu warns when that is off.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_thread_notify(
    doca_dpa_dev_notification_completion_t comp_handle);

/**
 * Formats a message as printf() does, and writes it to the context's log before returning, unless
 * `log_level` is more verbose than the context's level. No newline is added.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_log(doca_dpa_dev_log_level_t log_level, const char* format, ...)
    __attribute__((format(printf, 2, 3)));

/** Logs a printf-style message from a kernel at the error level. No newline is added. */
#define DOCA_DPA_DEV_LOG_ERR(...) doca_dpa_dev_log(DOCA_DPA_DEV_LOG_LEVEL_ERROR, __VA_ARGS__)
/** Logs a printf-style message from a kernel at the warning level. No newline is added. */
#define DOCA_DPA_DEV_LOG_WARN(...) doca_dpa_dev_log(DOCA_DPA_DEV_LOG_LEVEL_WARNING, __VA_ARGS__)
/** Logs a printf-style message from a kernel at the info level. No newline is added. */
#define DOCA_DPA_DEV_LOG_INFO(...) doca_dpa_dev_log(DOCA_DPA_DEV_LOG_LEVEL_INFO, __VA_ARGS__)
/** Logs a printf-style message from a kernel at the debug level. No newline is added. */
#define DOCA_DPA_DEV_LOG_DBG(...) doca_dpa_dev_log(DOCA_DPA_DEV_LOG_LEVEL_DEBUG, __VA_ARGS__)

/**
 * Records five values in the context's trace. Traces are buffered, and written out after every 512,
 * by doca_dpa_dev_trace_flush(), on a fault, and when a thread or the context stops.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_trace(uint64_t arg1, uint64_t arg2, uint64_t arg3,
                                          uint64_t arg4, uint64_t arg5);
/** Writes out the traces that doca_dpa_dev_trace() has buffered. */
DOCA_EXPERIMENTAL void doca_dpa_dev_trace_flush(void);

/**
 * Stores `value` under `key`, replacing any value that the key has. Adding a new key to a full
 * table is a fault.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_hash_table_add(doca_dpa_dev_hash_table_t ht_handle,
                                                   uint32_t key, uint64_t value);
/** Removes `key` from the hash table. It does nothing if the key is not there. */
DOCA_EXPERIMENTAL void doca_dpa_dev_hash_table_remove(doca_dpa_dev_hash_table_t ht_handle,
                                                      uint32_t key);
/** Looks up `key`. Returns 1 and stores its value in `*value`, or returns 0 if it is not there. */
DOCA_EXPERIMENTAL int doca_dpa_dev_hash_table_find(doca_dpa_dev_hash_table_t ht_handle,
                                                   uint32_t key, uint64_t* value);

/**
 * Reads the oldest unread element of a completion context, armed or not, without blocking. Returns
 * 1 and stores the element in `*comp_element`, or returns 0 if there is none. The element is valid
 * until doca_dpa_dev_completion_ack() acknowledges it.
 */
DOCA_EXPERIMENTAL int doca_dpa_dev_get_completion(doca_dpa_dev_completion_t dpa_comp_handle,
                                                  doca_dpa_dev_completion_element_t* comp_element);
/**
 * Acknowledges the oldest `num_comp` elements that have been read, which makes room for new ones.
 * If fewer have been read, it acknowledges those and prints a warning.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_completion_ack(doca_dpa_dev_completion_t dpa_comp_handle,
                                                   uint64_t num_comp);
/**
 * Arms the completion context, so that its next element activates its thread once. If an element is
 * unread already, the thread is activated for that one. Call this before each
 * doca_dpa_dev_thread_reschedule().
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_completion_request_notification(
    doca_dpa_dev_completion_t dpa_comp_handle);

/** Returns the element's type, which tells a send from a receive, and success from failure. */
DOCA_EXPERIMENTAL doca_dpa_dev_completion_type_t
doca_dpa_dev_get_completion_type(doca_dpa_dev_completion_element_t comp_element);
/**
 * Returns the element's user data. That is the local connection id for DOCA RDMA, the `user_index`
 * of a DOCA Verbs queue pair, or the `user_data` of an async ops context. For Comch it is the
 * consumer's id in a send completion, and the consumer's user data in a received message.
 */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_get_completion_user_data(doca_dpa_dev_completion_element_t comp_element);
/**
 * Returns the immediate value of an element whose type is DOCA_DPA_DEV_COMP_RECV_RDMA_WRITE_IMM or
 * DOCA_DPA_DEV_COMP_RECV_SEND_IMM.
 */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_get_completion_immediate(doca_dpa_dev_completion_element_t comp_element);
/**
 * Returns the cause of a DOCA_DPA_DEV_COMP_SEND_ERR or DOCA_DPA_DEV_COMP_RECV_ERR element, in the
 * codes of ConnectX hardware: for example 0x01 for a local length error, 0x04 for a local
 * protection error, 0x05 for a flushed request and 0x13 for a remote access error.
 */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_completion_element_get_error_syndrome(doca_dpa_dev_completion_element_t comp_element);
/** Returns the vendor's code for the cause of an error element, or 0 if the device gave none. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_completion_element_get_vendor_error_syndrome(
    doca_dpa_dev_completion_element_t comp_element);
/** Returns the number of the queue pair that the element came from, or 0 if it came from none. */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_completion_element_get_qpn(doca_dpa_dev_completion_element_t comp_element);
/** Returns the number of the shared receive queue that a receive used, or 0 if it used none. */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_completion_element_get_srqn(doca_dpa_dev_completion_element_t comp_element);
/** Returns the length in bytes of the message that completed a receive. */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_completion_element_get_received_bytes(doca_dpa_dev_completion_element_t comp_element);
/**
 * Returns the operation that a send element completes: 0x08 for a write or an async copy, 0x09 for
 * a write with immediate, 0x0A for a send, 0x0B for a send with immediate, 0x10 for a read, 0x12
 * for a fetch-and-add, and 0 for a posted wait.
 */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_completion_element_get_swqe_opcode(doca_dpa_dev_completion_element_t comp_element);
/** Returns the position of the completed request in its queue, from 0 and modulo 2^16. */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_completion_element_get_wqe_counter(doca_dpa_dev_completion_element_t comp_element);
/**
 * Returns the time at which the element was queued, in nanoseconds of a free-running clock. An
 * element of a DOCA Verbs Ethernet queue has its frame's time, on the clock chosen for that queue.
 */
DOCA_EXPERIMENTAL uint64_t
doca_dpa_dev_completion_element_get_timestamp(doca_dpa_dev_completion_element_t comp_element);

SOFTDPU_END_C

#endif
