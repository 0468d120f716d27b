// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "profile/limit.hpp"

namespace softdpu::compress::limits {

inline constexpr Limit<uint64_t> max_buffer_size{"compress_max_buffer_size", 128 << 20, gibibyte,
                                                 2 << 20};

inline constexpr auto all = std::to_array<LimitSpec>({max_buffer_size});

}  // namespace softdpu::compress::limits
