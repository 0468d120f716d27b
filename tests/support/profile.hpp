// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdlib>
#include <string>

#include "support/command.hpp"

/// Cards with a limit that is cheap to reach, such as "dpa_max_threads: 3".
namespace softdpu::test {

inline std::string save_limit(const std::string& limit) {
  return write_file(scratch() / "profile.yaml", "version: 1\nlimits:\n  " + limit + "\n");
}

/// For a peer's environment.
inline std::string profile_with(const std::string& limit) {
  return "SOFTDPU_PROFILE=" + save_limit(limit);
}

/// For this process, before its first DOCA call.
inline void limit_card(const std::string& limit) {
  setenv("SOFTDPU_PROFILE", save_limit(limit).c_str(), 1);
}

}  // namespace softdpu::test
