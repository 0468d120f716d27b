// SPDX-License-Identifier: Apache-2.0
#include "diagnosis.hpp"

#include <sstream>

namespace softdpu::command {
namespace {

/// What follows the `count`th ": ", or all of the line if it has fewer.
std::string after_colons(const std::string& line, int count) {
  size_t at = 0;
  while (count-- > 0) {
    at = line.find(": ", at);
    if (at == std::string::npos) return line;
    at += 2;
  }
  return line.substr(at);
}

}  // namespace

Diagnosis Diagnosis::of_failure(Grade grade, const Probe::Outcome& outcome, std::string advice) {
  Diagnosis diagnosis{grade, "it failed, and printed nothing", std::move(advice)};
  std::istringstream lines(outcome.output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("  rule ")) {
      diagnosis.advice = after_colons(line, 1);
      break;
    }
    if (line.empty() || line.starts_with(' ')) continue;
    // A finding begins "softdpu: CALL: DOCA_ERROR_CODE: ".
    const int prefixes = line.find(": DOCA_ERROR_") == std::string::npos ? 1 : 3;
    diagnosis.found = line.starts_with("softdpu: ") ? after_colons(line, prefixes) : line;
  }
  return diagnosis;
}

}  // namespace softdpu::command
