// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/rules.hpp"

namespace softdpu::rules {

inline constexpr Rule comch_name_fits{"comch.bad-name", DOCA_ERROR_INVALID_VALUE,
                                      "give a name that is not empty and fits "
                                      "doca_comch_cap_get_max_name_len(), with its terminator"};
inline constexpr Rule comch_representor_is_devices{
    "comch.foreign-representor", DOCA_ERROR_INVALID_VALUE,
    "open the representor from the list of the server's own device"};
inline constexpr Rule comch_setting_fits{"comch.bad-setting", DOCA_ERROR_INVALID_VALUE,
                                         "stay within what the capability query gives"};
inline constexpr Rule comch_name_is_free{
    "comch.name-taken", DOCA_ERROR_ALREADY_EXIST,
    "stop the other server, choose another name, or give this run its own SOFTDPU_FABRIC"};
inline constexpr Rule comch_server_exists{
    "comch.no-server", DOCA_ERROR_CONNECTION_ABORTED,
    "start the server first, with `softdpu run --side dpu`, the same name and a representor of the "
    "client's function; run the client on the host side of the same SOFTDPU_FABRIC"};
inline constexpr Rule comch_server_accepts{
    "comch.refused", DOCA_ERROR_CONNECTION_ABORTED,
    "keep the server running, and within doca_comch_cap_get_max_clients()"};
inline constexpr Rule comch_peer_stops{
    "comch.peer-ended", DOCA_SUCCESS,
    "if the peer did not crash, have it stop its Comch context before it exits"};
inline constexpr Rule comch_is_idle_to_destroy{
    "comch.destroy-when-idle", DOCA_ERROR_IN_USE,
    "stop the context, free its tasks and call doca_pe_progress() until it is idle"};
inline constexpr Rule comch_client_is_started{"comch.client-not-started", DOCA_ERROR_BAD_STATE,
                                              "call doca_ctx_start() first"};
inline constexpr Rule comch_connection_is_own{
    "comch.foreign-connection", DOCA_ERROR_INVALID_VALUE,
    "use a connection with the server or client that it came from"};
inline constexpr Rule comch_connection_is_established{
    "comch.not-established", DOCA_ERROR_BAD_STATE,
    "use a connection between its connection and disconnection events, or while its client runs"};
inline constexpr Rule comch_peer_is_connected{"comch.disconnected", DOCA_ERROR_NOT_CONNECTED,
                                              "stop sending once the connection has ended"};
inline constexpr Rule comch_connection_is_unused{
    "comch.connection-in-use", DOCA_ERROR_IN_USE,
    "stop a connection's producers and consumers before ending it"};
inline constexpr Rule comch_message_fits{
    "comch.message-too-long", DOCA_ERROR_INVALID_VALUE,
    "raise the maximum message size at both ends, split the message, or use a producer"};
inline constexpr Rule comch_counter_is_known{"comch.bad-counter", DOCA_ERROR_INVALID_VALUE,
                                             "pass a value of enum doca_comch_counter"};

inline constexpr Rule comch_endpoints_suffice{
    "comch.too-many-endpoints", DOCA_ERROR_NO_MEMORY,
    "destroy the producers and consumers that are no longer needed"};
inline constexpr Rule comch_mmap_is_local{"comch.imported-mmap", DOCA_ERROR_INVALID_VALUE,
                                          "give a consumer an mmap of this process's own memory"};
inline constexpr Rule comch_buffer_is_in_mmap{
    "comch.buffer-outside-mmap", DOCA_ERROR_INVALID_VALUE,
    "post buffers from the mmap that the consumer was created with"};
inline constexpr Rule comch_buffer_fits{
    "comch.buffer-too-big", DOCA_ERROR_INVALID_VALUE,
    "stay within the size and list length that the capability queries give"};
inline constexpr Rule comch_immediate_fits{
    "comch.immediate-too-long", DOCA_ERROR_INVALID_VALUE,
    "send no more than the consumer set with doca_comch_consumer_set_imm_data_len()"};
inline constexpr Rule comch_consumer_exists{
    "comch.no-such-consumer", DOCA_ERROR_NOT_FOUND,
    "send to an id from a new-consumer event, until that consumer expires"};
inline constexpr Rule comch_send_finds_receive{
    "comch.send-stalled", DOCA_SUCCESS,
    "each message takes one of the consumer's receives: have it post one, and another after each "
    "that completes"};
inline constexpr Rule comch_receive_has_room{
    "comch.no-room", DOCA_ERROR_TOO_BIG,
    "post larger buffers, and call doca_buf_reset_data_len() before posting one again"};
inline constexpr Rule comch_receive_stays_posted{
    "comch.receive-withdrawn", DOCA_ERROR_IO_FAILED,
    "the consumer must keep a posted task, and its mmap, until the task's callback"};
inline constexpr Rule comch_endpoints_are_destroyed{
    "comch.endpoints-remain", DOCA_SUCCESS,
    "destroy a connection's producers and consumers before it ends; a card may block until then"};
inline constexpr Rule comch_mmap_has_pci_rights{"comch.mmap-without-pci", DOCA_SUCCESS,
                                                "on a card the producer writes over PCI: give the "
                                                "consumer's mmap DOCA_ACCESS_FLAG_PCI_READ_WRITE"};
inline constexpr Rule comch_serves_a_host{
    "comch.uplink-representor", DOCA_SUCCESS,
    "choose the representor by the host's PCI address, not by its place in the list"};

}  // namespace softdpu::rules
