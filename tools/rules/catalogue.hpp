// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace softdpu::catalogue {

struct Entry {
  std::string_view id;
  std::string_view code;  // its name
  std::string_view advice;
  std::string_view header;  // that declares it, from the project's root
};

/// Every rule of the library and the tools, in order of id.
const std::vector<Entry>& all_rules();

/// The id that `text` is most likely a slip for; `text` itself if it is an id.
std::string_view nearest_id(std::string_view text);

/// The text of docs/reference/rules.md.
std::string rules_page();

}  // namespace softdpu::catalogue
