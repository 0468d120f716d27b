// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "dpacc/system.hpp"

namespace softdpu::dpacc {

/// The words that stand for __dpa_global__ and __dpa_rpc__ in the text that is scanned.
inline constexpr std::string_view global_marker = "__softdpu_global_marker";
inline constexpr std::string_view rpc_marker = "__softdpu_rpc_marker";

enum class EntryKind { global, rpc };

/// A device function that the host can name.
struct Entry {
  std::string name;
  EntryKind kind;
  std::string position;   // of its definition, as file:line
  size_t source;          // the index of the source that defines it
  Words parameter_types;  // as C spells them, but "void*" for any that is declared as a pointer
};

/// The annotated functions that an app's sources define, given each source's preprocessed text.
/// The annotation may be on any declaration of a function, in any source.
std::vector<Entry> find_entries(const Words& preprocessed_sources);

}  // namespace softdpu::dpacc
