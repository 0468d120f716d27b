#pragma once

#include <string>

namespace softdpu::command {

/// Throws if a fault in the settings names a function that the install at `sdk` does not have.
void check_faulted_functions(const std::string& sdk);

}  // namespace softdpu::command
