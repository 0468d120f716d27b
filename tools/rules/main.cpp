// SPDX-License-Identifier: Apache-2.0
// Writes docs/reference/rules.md.

#include <cstdio>
#include <fstream>

#include "rules/catalogue.hpp"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: write_rules_doc FILE\n", stderr);
    return 2;
  }
  if (std::ofstream(argv[1]) << softdpu::catalogue::rules_page() << std::flush) return 0;
  std::perror(argv[1]);
  return 1;
}
