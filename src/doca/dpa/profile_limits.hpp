// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "profile/limit.hpp"

namespace softdpu::dpa::limits {

inline constexpr Limit<uint32_t> cores{"dpa_cores", 12, 64};
inline constexpr Limit<uint32_t> eus_per_core{"dpa_eus_per_core", 16, 16};
inline constexpr Limit<uint32_t> max_threads{"dpa_max_threads", 16384, 16384};
inline constexpr Limit<uint32_t> max_threads_per_kernel{"dpa_max_threads_per_kernel", 256, 1024,
                                                        128};
inline constexpr Limit<uint32_t> max_kernel_seconds{"dpa_max_kernel_seconds", 12, 86400};
inline constexpr Limit<uint64_t> heap_size{"dpa_heap_size", gibibyte, 16 * gibibyte};

inline constexpr auto all = std::to_array<LimitSpec>(
    {cores, eus_per_core, max_threads, max_threads_per_kernel, max_kernel_seconds, heap_size});

}  // namespace softdpu::dpa::limits
