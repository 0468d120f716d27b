// SPDX-License-Identifier: Apache-2.0
#include "fabric/process/profile_summary.hpp"

#include <algorithm>
#include <bit>

#include "base/util/hash.hpp"
#include "fabric/rules.hpp"
#include "profile/profile.hpp"

namespace softdpu::fabric {
namespace {

uint64_t digest_of(const std::vector<DeviceInfo>& devices) {
  uint64_t digest = 0;
  for (const DeviceInfo& device : devices) {
    const std::string facts =
        fmt::format("{} {} {} {} {} {}\n", device.name, device.interface, side_name(device.side),
                    device.pci.text(), static_cast<int>(device.type), device.sf_index);
    for (const char letter : facts) digest = scramble(digest, letter);
    for (const uint16_t id : device.represents) digest = scramble(digest, id);
    for (const auto& [node, ipv4] : device.lab_addresses)
      digest = scramble(scramble(digest, format_as(node)), std::bit_cast<uint32_t>(ipv4));
  }
  return digest;
}

std::string profile_origin() {
  constexpr size_t room = 256;  // a summary must fit one message
  const std::string& path = settings().profile;
  if (path.empty()) return "the standard profile";
  return path.size() <= room ? path : "..." + path.substr(path.size() - room);
}

std::string_view take_summary_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace

std::string summarize_profile() {
  if (!has_listed_devices()) return "";
  std::string summary = fmt::format("{:x}\n", digest_of(profile().devices));
  for (const auto& [key, value] : profile().limits) {
    summary += fmt::format("{} is {}\n", key, value);
  }
  return summary + "\n" + profile_origin();
}

Status require_same_profile(std::string_view summary, pid_t of_process) {
  const std::string own_summary = summarize_profile();
  if (summary.empty() || own_summary.empty()) return {};
  std::string_view own = own_summary;
  std::string differences;
  if (take_summary_line(own) != take_summary_line(summary)) differences = "; the devices differ";
  for (std::string_view theirs; !(theirs = take_summary_line(summary)).empty();) {
    const std::string_view ours = take_summary_line(own);
    if (theirs == ours) continue;
    differences += fmt::format("; {} there and {} here", theirs, ours.substr(ours.rfind(' ') + 1));
  }
  if (differences.empty()) return {};
  return misuse(rules::fabric_profiles_match, "process {} uses {}, and this one {}{}", of_process,
                summary, profile_origin(), differences);
}

}  // namespace softdpu::fabric
