// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

/// The rules of MsgQs, consumer completion contexts and endpoints on the DPA.
namespace softdpu::rules {

inline constexpr Rule comch_is_stopped{"comch.must-be-stopped", DOCA_ERROR_BAD_STATE,
                                       "set this before starting the object"};
inline constexpr Rule comch_is_started{"comch.must-be-started", DOCA_ERROR_BAD_STATE,
                                       "start the object first"};
inline constexpr Rule comch_endpoints_go_first{
    "comch.has-endpoints", DOCA_ERROR_IN_USE,
    "destroy producers and consumers before stopping their MsgQ or completion context"};
inline constexpr Rule comch_dpa_is_on_device{
    "comch.dpa-on-other-device", DOCA_ERROR_INVALID_VALUE,
    "pass a DPA context that was created on, or extended to, the MsgQ's device"};
inline constexpr Rule comch_place_matches{
    "comch.msgq-placement", DOCA_ERROR_BAD_STATE,
    "call doca_ctx_set_datapath_on_dpa() on an endpoint exactly when its MsgQ puts its kind on "
    "the DPA, and with the same DPA context"};
inline constexpr Rule comch_path_is_on_dpa{"comch.not-on-dpa", DOCA_ERROR_BAD_STATE,
                                           "call doca_ctx_set_datapath_on_dpa() first"};
inline constexpr Rule comch_completion_has_thread{
    "comch.completion-needs-thread", DOCA_ERROR_BAD_STATE,
    "call doca_comch_consumer_completion_set_dpa_thread() first"};
inline constexpr Rule comch_consumer_has_completion{
    "comch.consumer-needs-completion", DOCA_ERROR_BAD_STATE,
    "call doca_comch_consumer_set_completion() before starting a consumer on the DPA"};
inline constexpr Rule comch_completion_has_place{
    "comch.too-many-consumers", DOCA_ERROR_NO_MEMORY,
    "ask for more with doca_comch_consumer_completion_set_max_num_consumers()"};
inline constexpr Rule comch_completion_takes_immediate{
    "comch.completion-immediate", DOCA_ERROR_INVALID_VALUE,
    "give doca_comch_consumer_completion_set_imm_data_len() at least each consumer's length"};

// Faults in kernels.
inline constexpr Rule comch_receives_fit{"comch.too-many-receives", DOCA_ERROR_FULL,
                                         "post a receive only in place of a used one, or raise "
                                         "doca_comch_consumer_set_dev_max_num_recv()"};
inline constexpr Rule comch_sends_fit{
    "comch.too-many-sends", DOCA_ERROR_FULL,
    "ask doca_dpa_dev_comch_producer_is_consumer_empty() before sending, or raise "
    "doca_comch_producer_set_dev_max_num_send()"};
inline constexpr Rule comch_element_is_message{
    "comch.not-a-message", DOCA_ERROR_INVALID_VALUE,
    "pass an element from doca_dpa_dev_comch_consumer_get_completion()"};

// What a card cannot do.
inline constexpr Rule comch_completion_holds_receives{
    "comch.completion-too-small", DOCA_SUCCESS,
    "give doca_comch_consumer_completion_set_max_num_recv() the sum of its consumers' receives"};
inline constexpr Rule comch_post_suits_card{
    "comch.post-exceeds-card", DOCA_ERROR_INVALID_VALUE,
    "on a BlueField-3 a kernel sends up to 32 bytes of immediate data, and copies up to 8 KiB "
    "between 64-byte boundaries, in multiples of 128 bytes once above 128"};

}  // namespace softdpu::rules
