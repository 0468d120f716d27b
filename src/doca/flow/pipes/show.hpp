// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/pipes/connections.hpp"
#include "doca/flow/pipes/port.hpp"

/// Pipes as text. All of it needs the hub's lock.
namespace softdpu::flow {

/// `question` is "table", "json" or "dot", and then how many entries of each pipe to show.
std::string show(const Pipeline& pipeline, std::string_view question);
std::string pipe_table(const Pipe& pipe, size_t most_entries);

std::string match_text(const Entry& entry);
std::string match_text(const ConnectionTable& table, const Direction& direction);
/// Completes "a miss, as ...", with the field in which the nearest entry differs.
std::string explain_miss(const Pipe& pipe, const Packet& packet);

}  // namespace softdpu::flow
