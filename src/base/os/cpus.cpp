// SPDX-License-Identifier: Apache-2.0
#include "base/os/cpus.hpp"

#include <charconv>

#include "base/os/environment.hpp"

namespace softdpu {
namespace {

cpu_set_t cpus_at_load;

[[gnu::constructor(101)]] void record_cpus_at_load() {
  sched_getaffinity(0, sizeof cpus_at_load, &cpus_at_load);
}

}  // namespace

std::optional<cpu_set_t> parse_cpu_list(std::string_view text) {
  const auto take_number = [&text](unsigned& number) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    text.remove_prefix(end - text.begin());
    return error == std::errc{} && number < CPU_SETSIZE;
  };
  const auto take = [&text](char sign) {
    return text.starts_with(sign) && (text.remove_prefix(1), true);
  };
  cpu_set_t cpus{};
  do {
    unsigned first = 0;
    if (!take_number(first)) return std::nullopt;
    unsigned last = first;
    if (take('-') && (!take_number(last) || last < first)) return std::nullopt;
    for (unsigned cpu = first; cpu <= last; ++cpu) CPU_SET(cpu, &cpus);
  } while (take(','));
  return text.empty() ? std::optional(cpus) : std::nullopt;
}

const cpu_set_t& cpus_for_our_threads() {
  // Settings refuses a list that makes no sense.
  static const cpu_set_t chosen =
      parse_cpu_list(environment_variable("SOFTDPU_CPUS")).value_or(cpus_at_load);
  return chosen;
}

}  // namespace softdpu
