// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule nvme_file_is_usable{
    "nvme.file", DOCA_ERROR_INVALID_VALUE,
    "give a file or block device of one block or more, which you may open and nothing else serves"};
inline constexpr Rule nvme_depth_is_valid{"nvme.queue-depth", DOCA_ERROR_INVALID_VALUE,
                                          "ask for a power of two from 2 to 4096"};
inline constexpr Rule nvme_queue_is_free{
    "nvme.queue-in-use", DOCA_ERROR_IN_USE,
    "destroy the STA queue, its back end or its STA context first"};

}  // namespace softdpu::rules
