// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "profile/limit.hpp"

namespace softdpu::aes_gcm::limits {

inline constexpr Limit<uint64_t> max_buffer_size{"aes_gcm_max_buffer_size", 2 << 20, gibibyte};

inline constexpr auto all = std::to_array<LimitSpec>({max_buffer_size});

}  // namespace softdpu::aes_gcm::limits
