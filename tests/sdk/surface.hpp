// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_error.h>

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "support/command.hpp"

/// The API's surface, as the headers and the library have it now.
namespace softdpu::test {

struct Declaration {
  std::string header, name, result;
  Words parameters;  // their types: "const struct doca_dev *"
};

/// As programs include them. Without those of a library that this build left out.
Words public_headers();
bool is_left_out(const std::string& header);

/// The compiler's flag for the headers that ours include.
inline constexpr const char* outside_headers = "-idirafter" SOFTDPU_UCX_INCLUDE "/.";

/// Every function that the headers declare but do not define. Not those of the DPDK bridge, which
/// is outside libsoftdpu; tests/dpdk calls each of them.
std::vector<Declaration> declared_functions();

/// Those of them that are exported, for the host to call, and take a handle.
std::vector<Declaration> host_functions_with_handles();

/// Whether a parameter's type is a pointer to one of our structs that no header defines.
bool is_handle(const std::string& type);

/// Calls an exported function with `handle(place)` for each handle, zeroed memory for other
/// pointers and 1 for the rest. The result means something only if the function returns a
/// doca_error_t.
doca_error_t call_blindly(const Declaration& function,
                          const std::function<void*(size_t place)>& handle);

std::set<std::string> exported_symbols();

Words split(const std::string& text, const std::string& separator);

}  // namespace softdpu::test
