// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstdint>

namespace softdpu::wire {

/// Of several programs that have one port, the one whose state comes first here gets the frames.
/// Only one may be in each of the first three.
enum class ProgramState : uint8_t { active, ready_to_swap, standby, opened, unconnected };

inline constexpr std::array state_names{"active", "ready-to-swap", "standby", "opened",
                                        "unconnected"};

}  // namespace softdpu::wire
