// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "profile/limit.hpp"

namespace softdpu::comch::limits {

inline constexpr Limit<uint32_t> max_name_length{"comch_max_name_length", 120, 120};
inline constexpr Limit<uint32_t> max_message_size{"comch_max_message_size", 4080, 4080};
inline constexpr Limit<uint32_t> max_receive_queue_size{"comch_max_receive_queue_size", 8192, 8192};
inline constexpr Limit<uint32_t> max_send_tasks{"comch_max_send_tasks", 8192, 1 << 20};
inline constexpr Limit<uint32_t> max_clients{"comch_max_clients", 512, 4096};
inline constexpr Limit<uint32_t> max_producers{"comch_max_producers", 1024, 4096};
inline constexpr Limit<uint32_t> max_consumers{"comch_max_consumers", 1024, 4096};
inline constexpr Limit<uint32_t> max_data_tasks{"comch_max_data_tasks", 65536, 65536};
inline constexpr Limit<uint32_t> max_buffer_size{"comch_max_buffer_size", gibibyte, gibibyte};
inline constexpr Limit<uint32_t> max_list_length{"comch_max_list_length", 16, 16};
inline constexpr Limit<uint32_t> max_immediate_length{"comch_max_immediate_length", 64, 256};

inline constexpr auto all = std::to_array<LimitSpec>(
    {max_name_length, max_message_size, max_receive_queue_size, max_send_tasks, max_clients,
     max_producers, max_consumers, max_data_tasks, max_buffer_size, max_list_length,
     max_immediate_length});

}  // namespace softdpu::comch::limits
