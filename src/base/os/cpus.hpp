// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sched.h>

#include <optional>
#include <string_view>

namespace softdpu {

/// The CPUs in a list such as "0-3,8"; empty if it is none.
std::optional<cpu_set_t> parse_cpu_list(std::string_view text);

/// Where our threads run: on those of SOFTDPU_CPUS, or else on those that the process had as the
/// library was loaded. A program that pins its own thread later does not mean to pin the card.
const cpu_set_t& cpus_for_our_threads();

}  // namespace softdpu
