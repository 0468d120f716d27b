// SPDX-License-Identifier: Apache-2.0
#include "dpdk/eal_options.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "dpdk/boundary.hpp"

namespace softdpu::dpdk {
namespace {

// The options that EAL does not get as they are. Those about huge pages conflict with --no-huge.
constexpr auto with_value = std::to_array<std::string_view>(
    {"-a", "--allow", "-b", "--block", "-c", "-l", "--lcores", "-m", "--huge-dir", "--iova-mode",
     "--socket-limit", "--socket-mem"});
constexpr auto without_value = std::to_array<std::string_view>(
    {"--huge-unlink", "--huge-worker-stack", "--in-memory", "--legacy-mem", "--match-allocations",
     "--no-huge", "--no-pci", "--no-shconf", "--no-telemetry", "--single-file-segments"});

void append_number(std::string& list, size_t number) {
  list += (list.empty() ? "" : ",") + std::to_string(number);
}

/// "0xd" gives "0,2,3".
std::string lcores_in_mask(const std::string& mask) {
  const size_t first_digit = mask.starts_with("0x") || mask.starts_with("0X") ? 2 : 0;
  std::string list;
  for (size_t place = 0; place < mask.size() - first_digit; ++place) {
    const char* digit = &mask[mask.size() - 1 - place];
    unsigned bits = 0;
    if (std::from_chars(digit, digit + 1, bits, 16).ec != std::errc{})
      throw Refusal(DOCA_ERROR_INVALID_VALUE, "-c is '" + mask + "', but must be hexadecimal");
    for (unsigned bit = 0; bit < 4; ++bit) {
      if (bits >> bit & 1) append_number(list, 4 * place + bit);
    }
  }
  return list;
}

std::string usable_cpus() {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) return "0";
  std::string list;
  for (size_t cpu = 0; cpu < std::min<size_t>(CPU_SETSIZE, RTE_MAX_LCORE); ++cpu) {
    if (CPU_ISSET(cpu, &cpus)) append_number(list, cpu);
  }
  return list;
}

}  // namespace

EalOptions::EalOptions(std::span<char*> given) : words{given.front()} {
  size_t next = 1;
  for (; next < given.size() && std::string_view(given[next]) != "--"; ++next) {
    const std::string_view word = given[next];
    const bool is_long = word.starts_with("--");
    const std::string_view name = word.substr(0, is_long ? word.find('=') : 2);
    if (std::ranges::count(without_value, name) != 0) {
      take(name, "");
    } else if (std::ranges::count(with_value, name) == 0) {
      words.push_back(given[next]);
    } else if (name != word) {
      take(name, std::string(word.substr(name.size() + is_long)));
    } else if (++next < given.size()) {
      take(name, given[next]);
    } else {
      throw Refusal(DOCA_ERROR_INVALID_VALUE, std::string(name) + " needs a value");
    }
  }
  for (const char* option : {"--no-huge", "--no-pci", "--no-shconf", "--no-telemetry"}) add(option);
  add("-m" + megabytes_);
  // Every lcore may run on every CPU, so there may be more lcores than CPUs.
  add("--lcores=" +
      (lcore_map_.empty() ? "(" + lcores_ + ")@(" + usable_cpus() + ")" : lcore_map_));
  std::ranges::copy(given.subspan(next), std::back_inserter(words));
}

void EalOptions::take(std::string_view name, const std::string& value) {
  if (name == "-a" || name == "--allow") allowed.push_back(value);
  if (name == "-b" || name == "--block") blocked.push_back(value);
  if (name == "-c") lcores_ = lcores_in_mask(value);
  if (name == "-l") lcores_ = value;
  if (name == "--lcores") lcore_map_ = value;
  if (name == "-m") megabytes_ = value;
  if (name == "--no-pci") probes_devices = false;
}

void EalOptions::add(std::string word) {
  words.push_back(added_.emplace_back(std::move(word)).data());
}

}  // namespace softdpu::dpdk
