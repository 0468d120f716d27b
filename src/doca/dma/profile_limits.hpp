// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "profile/limit.hpp"

namespace softdpu::dma::limits {

inline constexpr Limit<uint64_t> max_buffer_size{"dma_max_buffer_size", 2 << 20, 2 * gibibyte};
inline constexpr Limit<uint32_t> max_list_length{"dma_max_list_length", 64, 64};
inline constexpr Limit<uint32_t> max_tasks{"dma_max_tasks", 65536, 1 << 20};

inline constexpr auto all = std::to_array<LimitSpec>({max_buffer_size, max_list_length, max_tasks});

}  // namespace softdpu::dma::limits
