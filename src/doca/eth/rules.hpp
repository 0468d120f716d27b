// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule eth_setting_is_valid{
    "eth.setting", DOCA_ERROR_INVALID_VALUE,
    "keep a queue's settings within what its capability queries give"};
inline constexpr Rule eth_queue_is_configured{
    "eth.configuration", DOCA_ERROR_BAD_STATE,
    "a REGULAR queue needs tasks; a MANAGED_MEMPOOL one needs packet memory and one kind of event"};
inline constexpr Rule eth_feature_is_enabled{
    "eth.not-enabled", DOCA_ERROR_BAD_STATE,
    "turn on metadata, tags, hashes or timestamps before the queue starts"};
inline constexpr Rule eth_frame_fits{"eth.frame-size", DOCA_ERROR_INVALID_VALUE,
                                     "give a frame room in its buffers, and keep to the queue's "
                                     "limits for lists, headers and lengths"};
inline constexpr Rule eth_id_is_given_once{"eth.queue-id-given", DOCA_ERROR_ALREADY_EXIST,
                                           "give a queue its id once, after it has started"};

}  // namespace softdpu::rules
