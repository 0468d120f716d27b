// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule urom_is_configured{
    "urom.not-configured", DOCA_ERROR_BAD_STATE,
    "before it starts, a service needs a device, a worker a running service, and a domain an "
    "allgather and started workers"};
inline constexpr Rule urom_setting_is_valid{"urom.setting", DOCA_ERROR_INVALID_VALUE,
                                            "docs/libraries/urom.md lists what each setter takes"};
inline constexpr Rule urom_device_is_hosts{
    "urom.host-device", DOCA_ERROR_NOT_SUPPORTED,
    "run the program on the host side; only doca_urom_daemon runs with --side dpu"};
inline constexpr Rule urom_is_stopped_to_destroy{"urom.destroy-running", DOCA_ERROR_NOT_PERMITTED,
                                                 "call doca_ctx_stop() first"};
inline constexpr Rule urom_is_idle_to_destroy{
    "urom.destroy-busy", DOCA_ERROR_IN_USE,
    "stop the context, release its tasks and call doca_pe_progress() until it is idle"};

inline constexpr Rule urom_daemon_runs{
    "urom.no-daemon", DOCA_ERROR_CONNECTION_ABORTED,
    "keep `softdpu run --side dpu -- doca_urom_daemon` running on the program's fabric"};
inline constexpr Rule urom_service_file_is_valid{
    "urom.service-file", DOCA_ERROR_INVALID_VALUE,
    "write each line as `HOST dpu DPU_HOST PCI_ADDRESS NET,DEVICES`, or unset "
    "DOCA_UROM_SERVICE_FILE"};
inline constexpr Rule urom_service_is_listed{
    "urom.service-not-listed", DOCA_ERROR_NOT_FOUND,
    "add a line for this host and device, or unset DOCA_UROM_SERVICE_FILE"};
inline constexpr Rule urom_plugins_exist{
    "urom.no-plugins", DOCA_ERROR_NOT_FOUND,
    "name their folders in the daemon's UROM_PLUGIN_PATH; its log says why it skipped a file"};
inline constexpr Rule urom_plugin_is_known{
    "urom.unknown-plugin", DOCA_ERROR_INVALID_VALUE,
    "use the ids that doca_urom_service_get_plugins_list() gives"};

inline constexpr Rule urom_workers_fit{
    "urom.too-many-workers", DOCA_ERROR_FULL,
    "stop a worker, or raise the limit with doca_urom_service_set_max_workers()"};
inline constexpr Rule urom_worker_starts{"urom.worker-start", DOCA_ERROR_INITIALIZATION,
                                         "the context is idle again; the daemon's log has more"};
inline constexpr Rule urom_worker_lives{
    "urom.worker-ended", DOCA_ERROR_CONNECTION_RESET,
    "its tasks fail and the context stops; for a crash, the daemon's log has the stack"};

inline constexpr Rule urom_task_has_callback{
    "urom.task-callback", DOCA_ERROR_INVALID_VALUE,
    "call the task's set_cb function before submitting it"};
inline constexpr Rule urom_task_has_ended{"urom.task-in-flight", DOCA_ERROR_NOT_PERMITTED,
                                          "release a submitted task in or after its callback"};
inline constexpr Rule urom_payload_is_kept{
    "urom.payload", DOCA_ERROR_INVALID_VALUE,
    "the payload is the task's own buffer: set its data, but do not release or chain it"};
inline constexpr Rule urom_message_fits{
    "urom.message-size", DOCA_ERROR_TOO_BIG,
    "send less, or raise doca_urom_service_set_max_comm_msg_size() and the daemon's "
    "--max-msg-size"};
inline constexpr Rule urom_notification_matches{
    "urom.stray-notification", DOCA_SUCCESS,
    "a plugin answers each command once, with the command's dest_id and urom_context"};

inline constexpr Rule urom_buffers_are_counted{"urom.buffer-count", DOCA_ERROR_BAD_STATE,
                                               "call doca_urom_domain_set_buffers_count() first"};
inline constexpr Rule urom_buffers_fit{"urom.too-many-buffers", DOCA_ERROR_FULL,
                                       "give doca_urom_domain_set_buffers_count() a larger count"};
inline constexpr Rule urom_domain_forms{
    "urom.domain-start", DOCA_ERROR_INITIALIZATION,
    "the context is idle again; every process needs a working allgather, live workers and member "
    "ids of its own"};
inline constexpr Rule urom_command_is_answered{
    "urom.command-unanswered", DOCA_SUCCESS,
    "have the plugin's progress hook send a notification with the command's dest_id and "
    "urom_context"};
inline constexpr Rule urom_destination_is_known{
    "urom.unknown-destination", DOCA_SUCCESS,
    "copy dest_id from the command's descriptor to the notification's"};

}  // namespace softdpu::rules
