// SPDX-License-Identifier: Apache-2.0
#include "profile/yaml_entry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/util/yaml.hpp"

namespace softdpu::yaml {
namespace {

std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

/// Deals with the two characters that look like spaces, which the parser's messages would not name.
std::vector<YAML::Node> read_documents(std::string text) {
  constexpr std::string_view no_break_space = "\xc2\xa0";
  for (size_t at = 0; (at = text.find(no_break_space, at)) != std::string::npos;) {
    text.replace(at, no_break_space.size(), " ");
  }
  try {
    return load_yaml_documents(text);
  } catch (const YAML::ParserException& error) {
    const bool has_tab = text.find('\t') != std::string::npos;
    reject(error.mark, "this is not valid YAML: " + error.msg +
                           (has_tab ? "; indent with spaces, not tabs" : ""));
  }
}

}  // namespace

void reject(const YAML::Mark& where, const std::string& cause) {
  throw YAML::Exception(where, cause);
}

std::string explain(const std::string& path, const YAML::Exception& error) {
  return fmt::format("{}:{}: {}", path, std::max(error.mark.line, 0) + 1, error.msg);
}

std::string Entry::text() const {
  if (!value.IsScalar() || value.Scalar().empty()) reject(where, key + " needs a single value");
  return value.Scalar();
}

std::vector<Entry> Entry::items() const {
  if (!value.IsSequence()) reject(where, key + " must be a list");
  std::vector<Entry> all;
  for (const YAML::Node& item : value) {
    all.push_back({"an item of " + key, item.IsNull() ? where : item.Mark(), item});
  }
  return all;
}

std::map<std::string, Entry> Entry::fields(const std::vector<std::string>& known) const {
  std::map<std::string, Entry> all;
  for (const Entry& pair : pairs()) {
    const std::string& name = pair.key;
    if (std::ranges::find(known, name) == known.end()) {
      std::string choices;
      for (const std::string& choice : known) choices += (choices.empty() ? "" : ", ") + choice;
      reject(pair.where, fmt::format("unknown key '{}'; {} takes {}", name, key, choices));
    }
    all.emplace(name, pair);
  }
  return all;
}

uint64_t Entry::number(uint64_t least, uint64_t largest) const {
  const std::string written = lower_case(text());
  const bool hex = written.starts_with("0x");
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(written.data() + (hex ? 2 : 0),
                                            written.data() + written.size(), count, hex ? 16 : 10);
  const std::string_view unit = *end == ' ' ? end + 1 : end;
  const int shift = unit == "kib" ? 10 : unit == "mib" ? 20 : unit == "gib" ? 30 : 0;
  if (error == std::errc::invalid_argument || (shift == 0 && !unit.empty())) {
    reject(where,
           fmt::format("{} is '{}', which is not a whole number such as 4096, 0x1000 or 4 KiB", key,
                       text()));
  }
  if (error != std::errc{} || count > largest >> shift || count << shift < least) {
    reject(where, fmt::format("{} is {}, but must be from {} to {}", key, text(), least, largest));
  }
  return count << shift;
}

size_t Entry::choice(const std::vector<std::string>& words, const char* described) const {
  const auto found = std::ranges::find(words, lower_case(text()));
  if (found != words.end()) return found - words.begin();
  reject(where, fmt::format("{} is '{}', but must be {}", key, text(), described));
}

std::string Entry::identifier(size_t longest) const {
  std::string name = text();
  const auto plain = [](char c) { return c > ' ' && c <= '~' && c != '/' && c != ','; };
  if (name.size() <= longest && std::ranges::all_of(name, plain)) return name;
  reject(where,
         fmt::format(
             "{} is '{}', but must be at most {} ASCII characters, with no space, comma or slash",
             key, name, longest));
}

std::vector<Entry> Entry::pairs() const {
  if (!value.IsMap()) reject(where, key + " must consist of `key: value` lines");
  std::vector<Entry> all;
  std::set<std::string> seen;
  for (const auto& pair : value) {
    const std::string& name = pair.first.Scalar();
    if (!seen.insert(name).second) reject(pair.first.Mark(), name + " is given twice");
    all.push_back({name, pair.first.Mark(), pair.second});
  }
  return all;
}

Entry read_top(const std::string& text, const std::string& kind, uint64_t version,
               const std::string& least) {
  const std::vector<YAML::Node> documents = read_documents(text);
  if (documents.empty() || documents[0].IsNull())
    reject({}, "the file is empty; it needs at least " + least);
  for (size_t i = 1; i < documents.size(); ++i) {
    if (!documents[i].IsNull())
      reject(documents[i].Mark(), fmt::format("a {} is a single YAML document", kind));
  }
  Entry top{"a " + kind, documents[0].Mark(), documents[0]};
  // The version comes first, as a later format's keys would otherwise be blamed.
  if (top.value.IsMap() && top.value["version"]) {
    const Entry given{"version", top.value["version"].Mark(), top.value["version"]};
    if (given.number(0, UINT64_MAX) != version) {
      reject(given.where, fmt::format("this is a version {} {}, and this softdpu reads version {}",
                                      given.text(), kind, version));
    }
  }
  return top;
}

}  // namespace softdpu::yaml
