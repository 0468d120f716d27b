// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <yaml-cpp/yaml.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

/// Reads the YAML files that users write. Each mistake throws a YAML::Exception with its place.
namespace softdpu::yaml {

[[noreturn]] void reject(const YAML::Mark& where, const std::string& cause);

/// "FILE:LINE: cause".
std::string explain(const std::string& path, const YAML::Exception& error);

/// A value, with the key that leads to it. An empty value has no place of its own in the file.
struct Entry {
  std::string key;
  YAML::Mark where;
  YAML::Node value;

  std::string text() const;
  std::vector<Entry> items() const;
  /// Of a mapping whose keys the user chooses, in the file's order.
  std::vector<Entry> pairs() const;
  std::map<std::string, Entry> fields(const std::vector<std::string>& known) const;
  /// Decimal or hexadecimal, with an optional binary unit.
  uint64_t number(uint64_t least, uint64_t largest) const;
  /// The position of the value among `words`.
  size_t choice(const std::vector<std::string>& words, const char* described) const;
  std::string identifier(size_t longest) const;
};

/// The one document of a file of this `kind`, if it names no other version. `least` is what an
/// empty file is told that it needs.
Entry read_top(const std::string& text, const std::string& kind, uint64_t version,
               const std::string& least);

}  // namespace softdpu::yaml
