// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

// Settings and the device.
inline constexpr Rule rdma_setting_is_valid{"rdma.bad-setting", DOCA_ERROR_INVALID_VALUE,
                                            "see docs/libraries/rdma.md for each setting's values"};
inline constexpr Rule rdma_setting_is_supported{
    "rdma.unsupported-setting", DOCA_ERROR_NOT_SUPPORTED,
    "stay within what the doca_rdma_cap_* functions and docs/libraries/rdma.md allow"};
inline constexpr Rule rdma_queue_size_is_for_dpa{
    "rdma.receive-queue-size-on-cpu", DOCA_ERROR_NOT_SUPPORTED,
    "call doca_ctx_set_datapath_on_dpa() first; on the CPU the number of receive tasks decides"};
inline constexpr Rule rdma_gid_exists{"rdma.no-such-gid", DOCA_ERROR_INVALID_VALUE,
                                      "choose an entry that doca_rdma_cap_get_gid() shows in use"};
inline constexpr Rule rdma_data_path_matches{
    "rdma.wrong-data-path", DOCA_ERROR_BAD_STATE,
    "choose the data path before the context starts; softdpu has the CPU's and the DPA's"};
inline constexpr Rule rdma_device_works{"rdma.device-refused", DOCA_ERROR_DRIVER,
                                        "check the device's state and limits with ibv_devinfo -v"};
inline constexpr Rule rdma_device_has_room{
    "rdma.device-out-of-memory", DOCA_ERROR_NO_MEMORY,
    "ask for smaller queues or fewer connections; on a real device, raise `ulimit -l`"};

// Making connections.
inline constexpr Rule rdma_connection_is_free{
    "rdma.connections-full", DOCA_ERROR_FULL,
    "raise doca_rdma_set_max_num_connections(), or disconnect one first"};
inline constexpr Rule rdma_connection_is_own{"rdma.foreign-connection", DOCA_ERROR_INVALID_VALUE,
                                             "use a connection with the context that made it"};
inline constexpr Rule rdma_connection_is_in_phase{
    "rdma.connection-state", DOCA_ERROR_BAD_STATE,
    "connect an exported connection once, and accept or reject a request once"};
inline constexpr Rule rdma_description_is_usable{
    "rdma.bad-description", DOCA_ERROR_CONNECTION_ABORTED,
    "pass the peer's doca_rdma_export() bytes whole, from the same kind of device"};
inline constexpr Rule rdma_peer_is_addressable{
    "rdma.no-path", DOCA_ERROR_CONNECTION_ABORTED,
    "on RoCE, give doca_rdma_set_gid_index() a GID whose address can reach the peer's"};
inline constexpr Rule rdma_address_is_valid{
    "rdma.bad-address", DOCA_ERROR_INVALID_VALUE,
    "write the address in numbers, in the form of its type"};
inline constexpr Rule rdma_address_is_unused{
    "rdma.address-in-use", DOCA_ERROR_BAD_STATE,
    "destroy only addresses that you created, after their connections have ended"};
inline constexpr Rule rdma_connection_has_address{
    "rdma.no-address", DOCA_ERROR_BAD_STATE,
    "only the connection manager's connections have an address"};
inline constexpr Rule rdma_callbacks_are_set{
    "rdma.no-connection-callbacks", DOCA_ERROR_BAD_STATE,
    "call doca_rdma_set_connection_state_callbacks() before doca_ctx_start()"};
inline constexpr Rule rdma_manager_has_engine{
    "rdma.manager-needs-engine", DOCA_ERROR_NOT_SUPPORTED,
    "connect the context to a progress engine, or use doca_rdma_export()"};
inline constexpr Rule rdma_port_is_usable{
    "rdma.cannot-listen", DOCA_ERROR_CONNECTION_ABORTED,
    "listen on a port that is free, and stop only on one that this context listens on"};
inline constexpr Rule rdma_attempt_succeeds{
    "rdma.connect-failed", DOCA_ERROR_CONNECTION_ABORTED,
    "start the server first, and check its address, its port and that it accepts"};
inline constexpr Rule rdma_request_can_be_served{
    "rdma.request-turned-away", DOCA_SUCCESS,
    "a server needs a free connection, on the device that has the address which clients call"};
inline constexpr Rule rdma_id_is_ours{
    "rdma.foreign-cm-id", DOCA_ERROR_NOT_SUPPORTED,
    "run the program with `softdpu run --verbs` or `--system-rdma`, and pass a request's id"};

// Posting work.
inline constexpr Rule rdma_connection_is_up{
    "rdma.not-connected", DOCA_ERROR_NOT_CONNECTED,
    "use a connection after doca_rdma_connect() or its established callback, until you end it"};
inline constexpr Rule rdma_task_is_complete{"rdma.task-incomplete", DOCA_ERROR_INVALID_VALUE,
                                            "give the task every object that it needs, alive"};
inline constexpr Rule rdma_list_fits{
    "rdma.list-too-long", DOCA_ERROR_INVALID_VALUE,
    "raise doca_rdma_set_max_send_buf_list_len() or doca_rdma_task_receive_set_dst_buf_list_len()"};
inline constexpr Rule rdma_message_is_allowed{
    "rdma.message-too-long", DOCA_ERROR_INVALID_VALUE,
    "move at most doca_rdma_cap_get_max_message_size() bytes at a time"};
inline constexpr Rule rdma_destination_has_room{
    "rdma.no-room", DOCA_ERROR_INVALID_VALUE,
    "a destination is appended to: call doca_buf_reset_data_len() before reusing it"};
inline constexpr Rule rdma_word_is_whole{"rdma.bad-word", DOCA_ERROR_INVALID_VALUE,
                                         "atomics and sync events work on 8 aligned bytes"};
inline constexpr Rule rdma_mmap_is_on_device{
    "rdma.mmap-of-other-device", DOCA_ERROR_INVALID_VALUE,
    "give doca_mmap_dev_get_dpa_handle() the device of the RDMA context"};
inline constexpr Rule rdma_flags_are_known{"rdma.unknown-flags", DOCA_SUCCESS,
                                           "pass flags from enum doca_dpa_dev_submit_flag"};
inline constexpr Rule rdma_receive_queue_has_room{
    "rdma.receive-queue-overrun", DOCA_SUCCESS,
    "a card would lose receives: raise doca_rdma_set_recv_queue_size()"};
inline constexpr Rule rdma_acks_follow_receives{"rdma.too-many-acks", DOCA_SUCCESS,
                                                "acknowledge only receives that have completed"};
inline constexpr Rule rdma_send_finds_receive{"rdma.send-stalled", DOCA_SUCCESS,
                                              "each send, and each write with immediate data, "
                                              "takes one of the peer's receives: have the peer "
                                              "submit one, and another after each that completes"};

// Work that failed. Each of these ends its connection.
inline constexpr Rule rdma_remote_access{
    "rdma.remote-access", DOCA_ERROR_IO_FAILED,
    "the peer's context and its mmap must both permit the access, and the mmap must be started"};
inline constexpr Rule rdma_local_access{
    "rdma.local-access", DOCA_ERROR_IO_FAILED,
    "keep memory mapped, and its mmap started, until the operations on it have completed"};
inline constexpr Rule rdma_send_is_taken{
    "rdma.send-refused", DOCA_ERROR_IO_FAILED,
    "the peer's next receive must have room for the whole message, in memory that it may write"};
inline constexpr Rule rdma_receive_takes_message{
    "rdma.receive-failed", DOCA_ERROR_IO_FAILED,
    "give each receive room for the longest message, in an mmap that stays started"};
inline constexpr Rule rdma_peer_has_receive{
    "rdma.receiver-not-ready", DOCA_ERROR_IO_FAILED,
    "have the peer post its receive first, or leave doca_rdma_set_rnr_retry_count() at 7"};
inline constexpr Rule rdma_peer_answers{"rdma.peer-gone", DOCA_ERROR_IO_FAILED,
                                        "disconnect this connection and make a new one"};
inline constexpr Rule rdma_connection_works{"rdma.connection-failed", DOCA_ERROR_IO_FAILED,
                                            "disconnect this connection and make a new one"};

}  // namespace softdpu::rules
