// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule log_level_is_known{"log.unknown-level", DOCA_ERROR_INVALID_VALUE,
                                         "use a DOCA_LOG_LEVEL_* value: 10, 20, ... 70"};
inline constexpr Rule log_target_is_usable{
    "log.unusable-target", DOCA_ERROR_INVALID_VALUE,
    "give a descriptor that is open for writing, or a buffer that is not empty"};
inline constexpr Rule log_audience_matches{
    "log.wrong-backend", DOCA_ERROR_INVALID_VALUE,
    "SDK backends take doca_log_backend_set_sdk_level(); the others take the limit calls"};
inline constexpr Rule log_source_is_registered{
    "log.unknown-source", DOCA_ERROR_INVALID_VALUE,
    "unregister a source once, by the number that doca_log_register_source() gave"};

}  // namespace softdpu::rules
