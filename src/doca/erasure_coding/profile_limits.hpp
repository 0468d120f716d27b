// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "profile/limit.hpp"

namespace softdpu::erasure_coding::limits {

inline constexpr Limit<uint64_t> max_block_size{"erasure_coding_max_block_size", 1 << 20,
                                                128 << 20};

inline constexpr auto all = std::to_array<LimitSpec>({max_block_size});

}  // namespace softdpu::erasure_coding::limits
