// SPDX-License-Identifier: Apache-2.0
// The file's writer is not ours and its schema is not published. So an application is found at any
// depth, and its lists by what their keys mention; a list that might be misread is refused.
#include "flexio/resources.hpp"

#include <yaml-cpp/yaml.h>

#include <cctype>
#include <charconv>

#include "base/util/yaml.hpp"
#include "flexio/rules.hpp"

namespace softdpu::flexio {
namespace {

// Aliases can make the tree endless, or a few lines stand for billions of items.
constexpr int deepest_entry = 6;
constexpr size_t most_items = 100'000;

[[noreturn]] void reject(const YAML::Node& node, const std::string& cause) {
  throw YAML::Exception(node.Mark(), cause);
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
  return text;
}

/// Finds the maps that are named `application`, by their key or by a name inside them.
struct Search {
  void look_in(const YAML::Node& node, int depth) {
    if (depth > deepest_entry) return;
    for (const auto& item : node) {
      if (++items_seen > most_items) {
        reject(node, fmt::format("the file has over {} items, counting aliases", most_items));
      }
      if (node.IsSequence()) {
        look_in(item, depth + 1);
      } else if (item.second.IsScalar()) {
        if (lower_case(item.first.Scalar()).ends_with("name") &&
            item.second.Scalar() == application) {
          found.push_back(node);
        }
      } else if (item.first.Scalar() == application && item.second.IsMap()) {
        found.push_back(item.second);
      } else {
        look_in(item.second, depth + 1);
      }
    }
  }

  std::string_view application;
  std::vector<YAML::Node> found{};
  size_t items_seen = 0;
};

uint16_t read_id(const YAML::Node& node, std::string_view digits) {
  while (digits.starts_with(' ')) digits.remove_prefix(1);
  while (digits.ends_with(' ')) digits.remove_suffix(1);
  uint16_t id = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), id);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    reject(node, fmt::format("'{}' is not an id or a range such as 4-7", node.Scalar()));
  }
  return id;
}

std::vector<uint32_t> read_ids(const YAML::Node& list) {
  std::vector<uint32_t> ids;
  std::vector<bool> listed(UINT16_MAX + 1);
  for (const YAML::Node& item : list) {
    const std::string_view text = item.Scalar();
    const size_t dash = text.find('-');
    const uint32_t first = read_id(item, text.substr(0, dash));
    const uint32_t last = dash == text.npos ? first : read_id(item, text.substr(dash + 1));
    if (last < first) reject(item, fmt::format("the range {} runs backwards", text));
    for (uint32_t id = first; id <= last; ++id) {
      if (listed[id]) reject(item, fmt::format("{} is listed twice", id));
      listed[id] = true;
      ids.push_back(id);
    }
  }
  return ids;
}

void read_entry(const YAML::Node& entry, Resources& resources) {
  bool has_units = false, has_groups = false;
  for (const auto& item : entry) {
    const std::string& spelled = item.first.Scalar();
    const std::string key = lower_case(spelled);
    if (key.starts_with("num") || key.starts_with("nr_")) continue;  // the lists give the counts
    const bool groups = key.find("group") != key.npos;
    const bool units = !groups && (key.ends_with("eus") || key.ends_with("eu_ids"));
    if (!groups && !units) {
      if (item.second.size() > 0) reject(item.first, fmt::format("unknown list '{}'", spelled));
      continue;
    }
    if (!item.second.IsSequence() && !item.second.IsNull()) {
      reject(item.first, fmt::format("{} must be a list, such as [0, 1, 4-7]", spelled));
    }
    if (std::exchange(groups ? has_groups : has_units, true)) {
      reject(item.first, fmt::format("{} repeats an earlier list", spelled));
    }
    (groups ? resources.groups : resources.units) = read_ids(item.second);
  }
  if (!has_units && !has_groups) reject(entry, "the application lists no EUs and no groups");
}

}  // namespace

Result<std::unique_ptr<Resources>> Resources::parse(std::string_view application,
                                                    std::string_view text) try {
  if (text.ends_with('\0') && text.find('\0') == text.size() - 1) text.remove_suffix(1);
  Search search{application};
  for (const YAML::Node& document : load_yaml_documents(std::string(text))) {
    search.look_in(document, 0);
  }
  const std::vector<YAML::Node>& entries = search.found;
  if (entries.empty()) {
    return misuse(rules::resources_name_the_app, "the file has no application '{}'", application);
  }
  if (entries.size() > 1) reject(entries[1], fmt::format("'{}' appears twice", application));
  auto resources = std::make_unique<Resources>();
  read_entry(entries[0], *resources);
  return resources;
} catch (const YAML::Exception& error) {
  return misuse(rules::resources_file_is_valid, "line {}: {}", error.mark.line + 1, error.msg);
}

}  // namespace softdpu::flexio
