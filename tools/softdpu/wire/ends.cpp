// SPDX-License-Identifier: Apache-2.0
#include "ends.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/util/parse.hpp"
#include "profile/profile.hpp"

namespace softdpu::command {
namespace {

std::vector<std::string> end_names() {
  std::vector<std::string> names;
  for (const DeviceInfo& device : profile().devices) {
    if (std::ranges::find(names, device.interface) == names.end())
      names.push_back(device.interface);
  }
  return names;
}

}  // namespace

std::vector<wire::End> all_ends() {
  std::vector<wire::End> ends;
  for (const std::string& name : end_names()) ends.push_back({name, settings().node});
  return ends;
}

wire::End find_end(const std::string& text) {
  wire::End end{text, settings().node};
  if (const size_t slash = text.find('/'); slash != std::string::npos) {
    const uint64_t node = parse_number(text.substr(0, slash)).value_or(node_count);
    if (node >= node_count)
      throw std::runtime_error(fmt::format("'{}' must be NAME, or K/NAME for a node K from 0 to {}",
                                           text, node_count - 1));
    end = {text.substr(slash + 1), static_cast<NodeNumber>(node)};
  }
  const std::vector<std::string> names = end_names();
  const auto is_named = [&end](const std::string& name) {
    return end.name.starts_with(name) &&
           (end.name == name ||
            std::ranges::count(wire::kernel_suffixes, end.name.substr(name.size())) != 0);
  };
  if (std::ranges::none_of(names, is_named))
    throw std::runtime_error(
        fmt::format("there is no end '{}'; the ends are {}", end.name, fmt::join(names, ", ")));
  return end;
}

std::string name_of(const wire::End& end) {
  return end.node == settings().node ? end.name : fmt::format("{}/{}", end.node, end.name);
}

std::string no_program_has(const wire::End& end) {
  return fmt::format("no program has {}, on node {} of the fabric {}", end.name, end.node,
                     settings().fabric);
}

}  // namespace softdpu::command
