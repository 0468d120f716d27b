#pragma once

#include <cstdlib>
#include <string>

#include "support/rule_case.hpp"

namespace softdpu::test {

/// What a call returns: `error` in the faulty twin, and success, which is zero, in the other.
template <class Code>
Code if_faulty(Code error) {
  return is_faulty_twin() ? error : Code{};
}

/// Gives the card a limit that is cheap to reach. Call it before the first DOCA call.
inline void limit_card(const std::string& limit) {
  const std::string profile = "version: 1\nlimits:\n  " + limit + "\n";
  setenv("SOFTDPU_PROFILE", write_file(scratch() / "profile.yaml", profile).c_str(), 1);
}

}  // namespace softdpu::test
