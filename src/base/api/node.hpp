// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace softdpu {

/// A server of a cluster: a host and its card.
enum class NodeNumber : uint8_t {};

inline constexpr unsigned node_count = 256;

constexpr unsigned format_as(NodeNumber node) { return static_cast<unsigned>(node); }

/// Empty unless it is a decimal number that a node can have.
std::optional<NodeNumber> parse_node(std::string_view text);

/// Whether SOFTDPU_NODE can have this value.
bool is_node_setting(std::string_view text);
inline constexpr const char* node_setting_forms = "from 0 to 255, or like rank, rank/2 or rank/2+1";

/// What SOFTDPU_NODE says: a number, or one that follows from this process's MPI rank. Throws
/// Failure for a value that makes no sense.
NodeNumber node_from_environment();

}  // namespace softdpu
