// SPDX-License-Identifier: Apache-2.0
#include <cstdio>

#include "dpacc/build.hpp"

int main(int argc, char** argv) try {
  namespace dpacc = softdpu::dpacc;
  const auto options = dpacc::Options::parse({argv + 1, argv + argc});
  if (options.help) {
    fmt::print("{}", dpacc::usage);
  } else if (options.version) {
    fmt::print("dpacc (softdpu) {}\n", SOFTDPU_VERSION);
  } else {
    dpacc::defer_interrupts();
    dpacc::build(options);
  }
  return 0;
} catch (const softdpu::dpacc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "dpacc: error: %s\n", error.what());
  return 1;
}
