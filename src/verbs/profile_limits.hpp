// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "profile/limit.hpp"

/// They bind DOCA RDMA and our verbs device alike.
namespace softdpu::verbs::limits {

inline constexpr Limit<uint32_t> max_message_size{"rdma_max_message_size", gibibyte, gibibyte};
inline constexpr Limit<uint32_t> max_queue_size{"rdma_max_queue_size", 32768, 32768};
inline constexpr Limit<uint32_t> max_list_length{"rdma_max_list_length", 30, 30};

inline constexpr auto all =
    std::to_array<LimitSpec>({max_message_size, max_queue_size, max_list_length});

}  // namespace softdpu::verbs::limits
