// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gmock/gmock.h>

#include "support/command.hpp"

namespace softdpu::test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

inline void PrintTo(const Outcome& outcome, std::ostream* stream) {
  *stream << "status " << outcome.status << ", having printed:\n" << outcome.out << outcome.err;
}

inline const std::string sdk = std::filesystem::canonical(SOFTDPU_SDK_DIR);
inline const std::string launcher = sdk + "/bin/softdpu";

inline Outcome launch(Words words, const Words& environment = {}) {
  words.insert(words.begin(), launcher);
  return run(words, environment);
}

/// Runs a shell script in the scratch folder, with the softdpu command as "$0".
inline Outcome shell(const std::string& script, const Words& environment = {}) {
  return run({"sh", "-ec", "cd \"$SOFTDPU_TEST_SCRATCH\"; " + script, launcher}, environment);
}

}  // namespace softdpu::test
