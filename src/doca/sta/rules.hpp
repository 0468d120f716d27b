// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule sta_is_set_up{
    "sta.set-up", DOCA_ERROR_BAD_STATE,
    "add a device and start the main context; give an I/O context its non-offload callback and "
    "both kinds of non-offload task, and start it after the main one"};
inline constexpr Rule sta_has_room{"sta.limit", DOCA_ERROR_NO_MEMORY,
                                   "stay within what the doca_sta_get_max_*() functions give"};
inline constexpr Rule sta_value_is_valid{"sta.value", DOCA_ERROR_INVALID_VALUE,
                                         "pass a value in the range that the header gives"};
inline constexpr Rule sta_entry_is_new{"sta.duplicate", DOCA_ERROR_ALREADY_EXIST,
                                       "add each device, NQN, NSID and queue once"};
inline constexpr Rule sta_objects_belong_together{
    "sta.mismatch", DOCA_ERROR_INVALID_VALUE,
    "use an object with the context, subsystem, back end or device that it was made for"};
inline constexpr Rule sta_object_is_unused{
    "sta.in-use", DOCA_ERROR_IN_USE,
    "take things down in order: QPs, I/O contexts, namespaces, back-end queues, back ends and "
    "subsystems, then the stopped main context"};
inline constexpr Rule sta_devices_come_first{"sta.device-after-namespace", DOCA_ERROR_BAD_STATE,
                                             "add a subsystem's devices before its namespaces"};
inline constexpr Rule sta_queue_is_well_formed{
    "sta.queue-layout", DOCA_ERROR_INVALID_VALUE,
    "pass started local mmaps: depth x 64 bytes for the SQ and depth x 16 for the CQ, where the "
    "depth is a power of two, and two aligned 32-bit doorbells"};
inline constexpr Rule sta_allocator_works{
    "sta.allocator", DOCA_ERROR_NO_MEMORY,
    "the allocator must give 33 MiB of page-aligned memory, and translate each page of it"};
inline constexpr Rule sta_qp_is_in_phase{
    "sta.qp-phase", DOCA_ERROR_BAD_STATE,
    "accept a QP once; then close it with a disconnect task, and destroy it when that completes"};
inline constexpr Rule sta_id_is_acceptable{
    "sta.cm-id", DOCA_ERROR_CONNECTION_ABORTED,
    "pass the id of a CONNECT_REQUEST on the QP's device, and run the program with "
    "`softdpu run --verbs` or `--system-rdma`"};
inline constexpr Rule sta_sees_verbs{
    "sta.no-verbs", DOCA_SUCCESS,
    "run an STA target with `softdpu run --verbs`, or with `--system-rdma` for a real NIC"};
inline constexpr Rule sta_command_is_open{
    "sta.command", DOCA_ERROR_INVALID_VALUE,
    "pass the non_offload_user_data of an unanswered command of this QP, to one task at a time"};
inline constexpr Rule sta_drive_behaves{
    "sta.drive", DOCA_ERROR_IO_FAILED,
    "a back end's controller must complete each command once, in time; <softdpu/nvme.h> has one "
    "that serves files, and SOFTDPU_STA_DRIVE=null stands in where there is none"};

}  // namespace softdpu::rules
