// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "profile/limit.hpp"

namespace softdpu::sha::limits {

inline constexpr Limit<uint64_t> max_buffer_size{"sha_max_buffer_size", 2 * gibibyte, 2 * gibibyte};

inline constexpr auto all = std::to_array<LimitSpec>({max_buffer_size});

}  // namespace softdpu::sha::limits
