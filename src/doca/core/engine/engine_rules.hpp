// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

/// The rules of contexts, tasks and progress engines.
namespace softdpu::rules {

inline constexpr Rule ctx_is_idle{"ctx.idle", DOCA_ERROR_BAD_STATE,
                                  "do this before doca_ctx_start(), or once the context is idle"};
inline constexpr Rule ctx_is_idle_to_configure{
    "ctx.configure-when-idle", DOCA_ERROR_NOT_PERMITTED,
    "configure tasks before doca_ctx_start(), or once the context is idle"};
inline constexpr Rule ctx_is_running{"ctx.running", DOCA_ERROR_BAD_STATE,
                                     "do this only while the context is running"};
inline constexpr Rule ctx_has_engine{"ctx.needs-engine", DOCA_ERROR_NOT_CONNECTED,
                                     "call doca_pe_connect_ctx() first"};
inline constexpr Rule ctx_has_one_engine{"ctx.one-engine", DOCA_ERROR_NOT_PERMITTED,
                                         "a context joins one progress engine, for life"};
inline constexpr Rule ctx_is_idle_to_destroy{
    "ctx.destroy-when-idle", DOCA_ERROR_BAD_STATE,
    "stop the context, free its tasks and call doca_pe_progress() until it is idle"};
inline constexpr Rule ctx_stop_ends{
    "ctx.stuck-stopping", DOCA_SUCCESS,
    "a context becomes idle only once all its tasks are freed, those that were never submitted or "
    "that failed included"};
inline constexpr Rule ctx_can_use_dpa{"ctx.dpa-data-path", DOCA_ERROR_NOT_SUPPORTED,
                                      "only RDMA contexts and Comch endpoints run on the DPA"};
inline constexpr Rule ctx_vector_exists{
    "ctx.completion-vector", DOCA_ERROR_INVALID_VALUE,
    "stay below what doca_ctx_cap_get_num_completion_vectors() gives"};

inline constexpr Rule task_type_is_configured{
    "task.configured", DOCA_ERROR_BAD_STATE,
    "call the task type's set_conf function before doca_ctx_start()"};
inline constexpr Rule task_count_fits{"task.count", DOCA_ERROR_INVALID_VALUE,
                                      "ask for no more tasks than the capability allows"};
inline constexpr Rule task_runs_on_cpu{"task.cpu-data-path", DOCA_ERROR_BAD_STATE,
                                       "a context on the DPA takes its work from kernels"};
inline constexpr Rule task_is_allocated{"task.freed", DOCA_ERROR_INVALID_VALUE,
                                        "do not use a task after doca_task_free()"};
inline constexpr Rule task_is_not_submitted{"task.submitted", DOCA_ERROR_IN_USE,
                                            "a submitted task is the library's until its callback"};
inline constexpr Rule task_is_freed_after_callback{
    "task.freed-in-flight", DOCA_SUCCESS,
    "free a submitted task in or after its callback; doca_ctx_stop() flushes those that wait"};
inline constexpr Rule task_is_flushed{
    "task.never-flushed", DOCA_SUCCESS,
    "a card may hold such tasks for ever: submit the last one with DOCA_TASK_SUBMIT_FLAG_FLUSH, or "
    "call doca_ctx_flush_tasks()"};
inline constexpr Rule task_flags_are_known{"task.flags", DOCA_ERROR_INVALID_VALUE,
                                           "pass flags from enum doca_task_submit_flag"};
inline constexpr Rule task_is_valid{"task.invalid", DOCA_ERROR_INVALID_VALUE,
                                    "correct the task and submit it again"};

inline constexpr Rule buffer_is_kept_in_flight{
    "buf.released-in-flight", DOCA_SUCCESS,
    "a task takes no reference: release its buffers in or after its callback"};
inline constexpr Rule memory_is_kept_in_flight{
    "buf.freed-in-flight", DOCA_SUCCESS,
    "keep a task's memory until its callback; a card may use the pages at any time before it"};
/// The same, where the task needed the memory and so fails.
inline constexpr Rule memory_is_there = {memory_is_kept_in_flight.id, DOCA_ERROR_IO_FAILED,
                                         memory_is_kept_in_flight.advice};
inline constexpr Rule source_is_left_alone{
    "buf.rewritten-in-flight", DOCA_SUCCESS,
    "change or free a source only in or after its task's callback; a card may read it at any time "
    "before it"};

inline constexpr Rule pe_has_one_thread{
    "pe.two-threads", DOCA_SUCCESS,
    "an engine, its contexts and their tasks are not thread-safe: lock around all calls on them, "
    "or give each thread its own"};
inline constexpr Rule pe_is_unused{"pe.in-use", DOCA_ERROR_IN_USE,
                                   "destroy a progress engine after its contexts"};
inline constexpr Rule pe_is_not_reentered{"pe.reentered", DOCA_ERROR_BAD_STATE,
                                          "do not call a progress engine from its own callbacks"};
inline constexpr Rule pe_mode_is_known{"pe.event-mode", DOCA_ERROR_INVALID_VALUE,
                                       "pass a value of enum doca_pe_event_mode"};
inline constexpr Rule task_pool_suffices{
    "task.pool-used-up", DOCA_SUCCESS,
    "no completion will bring one back: free or reuse tasks, or ask set_conf for more"};
inline constexpr Rule ctx_is_progressed{
    "ctx.needs-progress", DOCA_SUCCESS,
    "a context changes state only inside doca_pe_progress(), so call that while waiting"};

}  // namespace softdpu::rules
