// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdio>
#include <string>

#include "base/api/status.hpp"
#include "base/os/scarcity.hpp"
#include "base/util/text.hpp"

namespace softdpu::command {

/// Writes to the standard output at once. Throws if that fails, as on a full disk.
inline void print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw_errno("write the output");
  }
}

/// An error's message, then its rule as the library would print it, if it has one.
inline std::string explanation_of(const std::exception& error) {
  const auto* failure = dynamic_cast<const Failure*>(&error);
  const Status::Breach* breach = failure ? failure->status().breach() : nullptr;
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  return printable(system ? with_limits(*system) : error.what()) + '\n' +
         (breach ? fmt::format("  rule {}: {}\n", breach->rule.id, breach->rule.advice) : "");
}

}  // namespace softdpu::command
