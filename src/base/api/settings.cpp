// SPDX-License-Identifier: Apache-2.0
#include "base/api/settings.hpp"

#include <unistd.h>

#include <sys/sysinfo.h>
#include <charconv>
#include <string_view>

#include "base/api/rules.hpp"
#include "base/check/check_settings.hpp"
#include "base/os/cpus.hpp"
#include "base/os/environment.hpp"
#include "base/util/immortal.hpp"

namespace softdpu {
namespace {

Side side_setting() {
  const std::string_view value = environment_variable("SOFTDPU_SIDE");
  if (value.empty()) return Side::host;
  for (const Side side : {Side::host, Side::dpu, Side::both}) {
    if (value == side_name(side)) return side;
  }
  throw Failure(misuse(rules::setting_is_valid,
                       "SOFTDPU_SIDE is '{}', but must be host, dpu or both", value));
}

Card card_setting() {
  const std::string_view value = environment_variable("SOFTDPU_CARD");
  if (value.empty()) return Card::any;
  if (value == "bf2") return Card::bf2;
  if (value == "bf3") return Card::bf3;
  throw Failure(
      misuse(rules::setting_is_valid, "SOFTDPU_CARD is '{}', but must be bf2 or bf3", value));
}

bool system_rdma_setting() {
  const std::string_view value = environment_variable("SOFTDPU_RDMA");
  if (value.empty() || value == "software") return false;
  if (value == "system") return true;
  throw Failure(misuse(rules::setting_is_valid,
                       "SOFTDPU_RDMA is '{}', but must be software or system", value));
}

std::optional<uint64_t> chaos_setting() {
  const std::string_view value = environment_variable("SOFTDPU_CHAOS");
  if (value.empty()) return std::nullopt;
  uint64_t seed = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), seed);
  if (error == std::errc{} && end == value.end()) return seed;
  throw Failure(misuse(rules::setting_is_valid,
                       "SOFTDPU_CHAOS is '{}', but must be a whole number below 2^64", value));
}

void check_cpus_setting() {
  const std::string_view value = environment_variable("SOFTDPU_CPUS");
  if (value.empty()) return;
  const cpu_set_t cpus = parse_cpu_list(value).value_or(cpu_set_t{});
  const int present = get_nprocs_conf();
  for (int cpu = 0; cpu < present; ++cpu) {
    if (CPU_ISSET(cpu, &cpus)) return;
  }
  throw Failure(
      misuse(rules::setting_is_valid,
             "SOFTDPU_CPUS is '{}', but must be a list such as 0-3,8, with a CPU from 0 to {}",
             value, present - 1));
}

std::string default_fabric() {
  return fmt::format("{}/softdpu-{}", shared_memory_folder(), geteuid());
}

}  // namespace

// Not XDG_RUNTIME_DIR or TMPDIR: they differ between a user's shells, cron and ssh.
std::string shared_memory_folder() { return access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp"; }

[[gnu::noinline]] Settings Settings::from_environment() {
  if (const Status problem = CheckSettings::from_environment().problem; !problem.ok()) {
    throw Failure(problem);
  }
  check_cpus_setting();
  const std::string_view fabric = environment_variable("SOFTDPU_FABRIC");
  return {.side = side_setting(),
          .node = node_from_environment(),
          .card = card_setting(),
          .fabric = fabric.empty() ? default_fabric() : std::string(fabric),
          .system_rdma = system_rdma_setting(),
          .profile = std::string(environment_variable("SOFTDPU_PROFILE")),
          .faults = parse_fault_rules(environment_variable("SOFTDPU_FAULT")),
          .chaos_seed = chaos_setting(),
          .trace = std::string(environment_variable("SOFTDPU_TRACE"))};
}

const Settings& settings() {
  static Immortal<Settings> first(Settings::from_environment());
  return *first;
}

Release release_from_environment() {
  const std::string_view value = environment_variable("SOFTDPU_DOCA_VERSION");
  if (value.empty()) return Release::latest;
  const auto* const found = std::find(release_names.begin(), release_names.end(), value);
  if (found == release_names.end())
    throw Failure(misuse(rules::setting_is_valid,
                         "SOFTDPU_DOCA_VERSION is '{}', but must be 3.0, 3.1, 3.2 or 3.3", value));
  return static_cast<Release>(found - release_names.begin());
}

const char* card_name(Card card) { return card == Card::bf2 ? "BlueField-2" : "BlueField-3"; }

const char* side_name(Side side) {
  switch (side) {
    case Side::host: return "host";
    case Side::dpu: return "dpu";
    case Side::both: break;
  }
  return "both";
}

}  // namespace softdpu
