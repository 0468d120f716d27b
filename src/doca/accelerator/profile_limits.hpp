// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "profile/limit.hpp"

namespace softdpu::accelerator::limits {

inline constexpr Limit<uint32_t> max_list_length{"accelerator_max_list_length", 16, 512};
inline constexpr Limit<uint32_t> max_tasks{"accelerator_max_tasks", 65536, 1 << 20};

inline constexpr auto all = std::to_array<LimitSpec>({max_list_length, max_tasks});

}  // namespace softdpu::accelerator::limits
