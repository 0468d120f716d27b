// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace softdpu::help {

/// For a program whose flags doca_argp reads, which knows neither softdpu's version nor an example.
/// Answers --version and exits. For --help it prints `purpose_and_example` and returns true; the
/// parser then lists the flags.
inline bool introduce(const char* name, const char* purpose_and_example, int argc, char** argv) {
  const std::string_view word = argc == 2 ? argv[1] : "";
  if (word == "--version" || word == "-v") {
    std::printf("%s (softdpu) %s\n", name, SOFTDPU_VERSION);
    std::exit(EXIT_SUCCESS);
  }
  if (word != "--help" && word != "-h") return false;
  std::printf("%s\n\n", purpose_and_example);
  return true;
}

}  // namespace softdpu::help
