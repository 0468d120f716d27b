// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/api/templates.hpp"

/// An ordered-list pipe's lists, and how an entry's own values complete one. They throw Failure.
namespace softdpu::flow {

using ListElement =
    std::variant<ActionTemplate, doca_flow_monitor, doca_flow_nat64_action, doca_flow_crypto>;
std::vector<ListElement> read_list(const doca_flow_ordered_list& list);
/// Needs the hub's lock.
void add_list(Program& program, Port& port, std::span<const ListElement> pipe,
              const doca_flow_ordered_list& entry);

}  // namespace softdpu::flow
