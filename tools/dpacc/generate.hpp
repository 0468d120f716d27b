// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dpacc/entries.hpp"

/// The C sources that fill in the structures of softdpu/dpa_image.h.
namespace softdpu::dpacc::generate {

/// Describes the entries that one source defines; empty if there are none. It is compiled as a
/// continuation of that source, where their types have a meaning.
std::string entry_callers(const std::vector<Entry>& entries, size_t source);

/// The table that the image exports, and its own abort() and assert().
std::string image_table(const std::vector<Entry>& entries);

std::string host_part(const std::vector<Entry>& entries, const std::string& app_name,
                      const std::string& image_path, std::optional<uint32_t> attributes);

}  // namespace softdpu::dpacc::generate
