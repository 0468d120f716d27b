// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

// Contexts and apps.
inline constexpr Rule dpa_base_on_pf{
    "dpa.base-on-pf", DOCA_ERROR_NOT_SUPPORTED,
    "create the context on a physical function, then call doca_dpa_device_extend()"};
inline constexpr Rule dpa_app_from_dpacc{
    "dpa.app-from-dpacc", DOCA_ERROR_INVALID_VALUE,
    "pass the variable that --app-name names, built by this softdpu's dpacc"};
inline constexpr Rule dpa_app_before_start{"dpa.app-before-start", DOCA_ERROR_BAD_STATE,
                                           "call doca_dpa_set_app() before doca_dpa_start()"};
inline constexpr Rule dpa_app_loads{
    "dpa.app-loads", DOCA_ERROR_DRIVER,
    "device code may call only DPA functions and its own; loading it needs /proc"};
inline constexpr Rule dpa_stopped{"dpa.must-be-stopped", DOCA_ERROR_BAD_STATE,
                                  "make this call before starting the object"};
inline constexpr Rule dpa_started{"dpa.must-be-started", DOCA_ERROR_BAD_STATE,
                                  "start the object first"};
inline constexpr Rule dpa_context_outlives{
    "dpa.context-outlives-objects", DOCA_ERROR_BAD_STATE,
    "destroy what was made on a DPA context before the context"};
inline constexpr Rule dpa_context_unused{"dpa.context-in-use", DOCA_ERROR_IN_USE,
                                         "destroy what uses the DPA context first"};
inline constexpr Rule dpa_extend_base{"dpa.extend-base", DOCA_ERROR_BAD_STATE,
                                      "extend the context that doca_dpa_create() made"};
inline constexpr Rule dpa_set_on_base{
    "dpa.set-on-base", DOCA_ERROR_NOT_PERMITTED,
    "an extended context follows its base: set this there, before doca_dpa_start()"};
inline constexpr Rule dpa_no_fault{
    "dpa.faulted", DOCA_ERROR_BAD_STATE,
    "a fault is fatal: fix the cause, reported earlier, and destroy the context"};
inline constexpr Rule dpa_rpc_completes{"dpa.rpc-ended-early", DOCA_ERROR_DRIVER,
                                        "the cause was reported earlier"};
inline constexpr Rule dpa_same_base{
    "dpa.same-base-context", DOCA_ERROR_INVALID_VALUE,
    "objects work together only within one base context and its extensions"};
inline constexpr Rule dpa_value_in_range{"dpa.value-in-range", DOCA_ERROR_INVALID_VALUE,
                                         "pass a value in the range given"};
inline constexpr Rule dpa_text_fits{"dpa.text-fits", DOCA_ERROR_INVALID_VALUE,
                                    "pass a larger buffer, with its size in the length argument"};

// Memory.
inline constexpr Rule dpa_heap_suffices{
    "dpa.heap-full", DOCA_ERROR_NO_MEMORY,
    "free DPA memory, or raise dpa_heap_size in the device profile"};
inline constexpr Rule dpa_free_allocation{
    "dpa.free-allocation", DOCA_ERROR_INVALID_VALUE,
    "free each address from doca_dpa_mem_alloc() once, on its own context"};
inline constexpr Rule dpa_range_in_heap{
    "dpa.range-in-heap", DOCA_ERROR_INVALID_VALUE,
    "stay inside one allocation from doca_dpa_mem_alloc() on this context"};
inline constexpr Rule dpa_range_in_buffer{"dpa.range-in-buffer", DOCA_ERROR_INVALID_VALUE,
                                          "copy no more than the buffer holds"};

// Functions and threads.
inline constexpr Rule dpa_function_in_app{
    "dpa.function-in-app", DOCA_ERROR_INVALID_VALUE,
    "pass a doca_dpa_func_t that names a device function of the context's app"};
inline constexpr Rule dpa_function_kind{
    "dpa.function-kind", DOCA_ERROR_INVALID_VALUE,
    "RPCs take __dpa_rpc__ functions; launches take __dpa_global__ ones, as do threads, which "
    "pass one uint64_t"};
inline constexpr Rule dpa_function_before_start{
    "dpa.function-before-start", DOCA_ERROR_BAD_STATE,
    "call doca_dpa_thread_set_func_arg() before doca_dpa_thread_start()"};
inline constexpr Rule dpa_threads_suffice{
    "dpa.too-many-threads", DOCA_ERROR_DRIVER,
    "stop some threads, or raise dpa_max_threads in the device profile"};
inline constexpr Rule dpa_eu_is_set{"dpa.eu-is-set", DOCA_ERROR_INVALID_VALUE,
                                    "call doca_dpa_eu_affinity_set() first"};
inline constexpr Rule dpa_eu_available{
    "dpa.eu-available", DOCA_ERROR_DRIVER,
    "choose an execution unit below doca_dpa_get_total_num_eus_available()"};
inline constexpr Rule dpa_one_group{"dpa.one-group", DOCA_ERROR_BAD_STATE,
                                    "a thread holds one rank of one group"};
inline constexpr Rule dpa_group_complete{"dpa.group-complete", DOCA_ERROR_BAD_STATE,
                                         "put a started thread at every rank first"};
inline constexpr Rule dpa_thread_outlives{"dpa.thread-exists", DOCA_ERROR_BAD_STATE,
                                          "keep a thread until what activates it has started"};
inline constexpr Rule dpa_attach_before_start{
    "dpa.attach-before-start", DOCA_ERROR_BAD_STATE,
    "attach a started completion context with doca_dpa_async_ops_attach() first"};

// Faults in kernels.
inline constexpr Rule dpa_call_in_kernel{"dpa.call-in-kernel", DOCA_ERROR_NOT_PERMITTED,
                                         "only device code may call doca_dpa_dev_ functions"};
inline constexpr Rule dpa_rpc_returns{"dpa.rpc-returns", DOCA_ERROR_BAD_STATE,
                                      "end an RPC by returning its result"};
inline constexpr Rule dpa_element_was_read{
    "dpa.element-was-read", DOCA_ERROR_INVALID_VALUE,
    "use an element only if doca_dpa_dev_get_completion() returned 1"};
inline constexpr Rule dpa_table_has_room{"dpa.hash-table-full", DOCA_ERROR_FULL,
                                         "remove a key first, or create a larger table"};
inline constexpr Rule dpa_queue_has_room{
    "dpa.queue-full", DOCA_ERROR_FULL,
    "read and acknowledge completions before posting more, or create a larger queue"};
inline constexpr Rule dpa_buffer_handle{"dpa.buffer-handle", DOCA_ERROR_INVALID_VALUE,
                                        "pass what doca_dpa_dev_buf_array_get_buf() returned"};
inline constexpr Rule dpa_external_is_local{
    "dpa.external-is-local", DOCA_ERROR_NOT_SUPPORTED,
    "an external pointer reaches this process's memory and PCI imports; use RDMA for the rest"};
inline constexpr Rule dpa_kernel_survives{
    "dpa.kernel-crashed", DOCA_ERROR_BAD_STATE,
    "fix the kernel; building it with `dpacc --check` often finds the mistake before the crash"};
inline constexpr Rule dpa_kernel_goes_on{
    "dpa.kernel-aborted", DOCA_ERROR_BAD_STATE,
    "the kernel's own check failed; to look around in gdb, break at softdpu_dpa_abort"};

// Faults in kernels that were built with --check.
inline constexpr Rule dpa_access_in_allocation{
    "dpa.heap-overrun", DOCA_ERROR_BAD_STATE,
    "keep a kernel's accesses inside what doca_dpa_mem_alloc() gave"};
inline constexpr Rule dpa_memory_is_live{
    "dpa.use-after-free", DOCA_ERROR_BAD_STATE,
    "free memory, or stop its mmap, only once every kernel has finished with it"};
inline constexpr Rule dpa_memory_is_reachable{
    "dpa.host-pointer", DOCA_ERROR_BAD_STATE,
    "copy the data to DPA memory, or reach it through doca_dpa_dev_mmap_get_external_ptr()"};

// Warnings: a card lets these pass without a word, and may then misbehave.
inline constexpr Rule dpa_device_set_first{
    "dpa.device-set-first", DOCA_SUCCESS,
    "call doca_dpa_dev_device_set() with the object's context before using the object"};
inline constexpr Rule dpa_thread_ends_itself{
    "dpa.thread-returned", DOCA_SUCCESS,
    "end an activation with doca_dpa_dev_thread_reschedule() or doca_dpa_dev_thread_finish()"};
inline constexpr Rule dpa_call_suits_kernel{
    "dpa.call-suits-kernel", DOCA_SUCCESS,
    "yield is for launched kernels; reschedule, finish and local storage are for threads"};
inline constexpr Rule dpa_ack_after_read{
    "dpa.ack-after-read", DOCA_SUCCESS,
    "acknowledge only entries that doca_dpa_dev_get_completion() has returned"};
inline constexpr Rule dpa_read_before_ack{"dpa.read-before-ack", DOCA_SUCCESS,
                                          "finish with an element before acknowledging it"};
inline constexpr Rule dpa_notify_attribute{
    "dpa.notify-attribute", DOCA_SUCCESS,
    "set Generating_Empty_CQE: true in the file given to dpacc's --dpa-proc-attr"};
inline constexpr Rule dpa_wait_value_small{
    "dpa.wait-value-small", DOCA_SUCCESS,
    "on a card this is defined only while the event and the threshold are at most 254"};
inline constexpr Rule dpa_external_on_base{
    "dpa.external-on-base", DOCA_SUCCESS,
    "on a card, external pointers work only with an mmap handle for the base context's device"};
inline constexpr Rule dpa_stores_are_written_back{
    "dpa.no-writeback", DOCA_SUCCESS,
    "call __dpa_thread_window_writeback() after storing through an external pointer"};
inline constexpr Rule dpa_run_time_suffices{
    "dpa.run-time-exceeded", DOCA_SUCCESS,
    "return or reschedule within doca_dpa_get_kernel_max_run_time()"};
inline constexpr Rule dpa_completion_is_rearmed{
    "dpa.not-rearmed", DOCA_SUCCESS,
    "request a notification from the completion context before each reschedule"};
inline constexpr Rule dpa_kernel_ends{
    "dpa.kernel-still-running", DOCA_SUCCESS,
    "have kernels return, reschedule or finish before destroying their thread or context"};
inline constexpr Rule dpa_kernel_stoppable{
    "dpa.kernel-abandoned", DOCA_SUCCESS,
    "give a kernel's loops a way out, and take it before destroying the thread or context"};
inline constexpr Rule dpa_launch_starts{
    "dpa.launch-never-started", DOCA_SUCCESS,
    "raise a launch's wait event to its threshold before destroying the event or the context"};
inline constexpr Rule dpa_thread_is_detached{
    "dpa.stop-attached-thread", DOCA_SUCCESS,
    "stop or destroy a thread's completion contexts first; a card may give DOCA_ERROR_DRIVER"};
inline constexpr Rule dpa_window_is_invalidated{
    "dpa.no-invalidation", DOCA_SUCCESS,
    "a card may go on reading its cached copy: call __dpa_thread_window_read_inv() in each pass of "
    "the loop"};
inline constexpr Rule dpa_external_is_aligned{
    "dpa.external-unaligned", DOCA_SUCCESS,
    "align the memory to 64 bytes, take the pointer at a multiple of 64, and add any offset to it"};
inline constexpr Rule dpa_unit_is_free{
    "dpa.no-free-unit", DOCA_ERROR_TIME_OUT,
    "a thread keeps its execution unit until it reschedules: leave one unit for RPCs"};

}  // namespace softdpu::rules
