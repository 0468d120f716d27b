// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <vector>

#include "wire/plug.hpp"

namespace softdpu::command {

/// This node's, in the profile's order.
std::vector<wire::End> all_ends();

/// Takes NAME, or K/NAME for node K. Throws with the names that there are.
wire::End find_end(const std::string& text);

/// As find_end() takes it.
std::string name_of(const wire::End& end);

/// "no program has p0, on node 0 of the fabric ...".
std::string no_program_has(const wire::End& end);

}  // namespace softdpu::command
