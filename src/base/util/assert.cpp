// SPDX-License-Identifier: Apache-2.0
#include "base/util/assert.hpp"

#include <cstdio>
#include <cstdlib>

namespace softdpu {

void fail_assertion(const char* claim, const char* file, int line) {
  std::fprintf(stderr, "softdpu: a bug of ours, at %s:%d: %s does not hold\n", file, line, claim);
  std::abort();
}

}  // namespace softdpu
