// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "tools/softdpu/launcher.hpp"

namespace softdpu::test {

inline constexpr const char* c_prelude = R"(#include <doca_buf_inventory.h>
#include <doca_dev.h>
#include <doca_pe.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#line 1
)";

/// Builds `name`.c in the scratch folder, as a user would, and returns the program's path.
inline std::string build_program(const std::string& name, const std::string& source,
                                 const std::string& compile = "gcc -g",
                                 const std::string& link = "") {
  write_file(scratch() / (name + ".c"), c_prelude + source);
  const Outcome built = shell(R"sh(eval "$("$0" env)"; )sh" + compile + " -w -fPIC -I'" + sdk +
                              "/include' -c " + name + ".c; gcc " + name + ".o " + link + " -o " +
                              name + " $(pkg-config --libs doca-common)");
  EXPECT_EQ(built.status, 0) << built.err;
  return scratch() / name;
}

/// Reads a report with Python's strict parser, and prints `expression` of each line `f`.
inline std::string query_report(const std::string& path, const std::string& expression) {
  const Outcome read = run({"python3", "-c",
                            "import json, sys\nfor f in map(json.loads, open(sys.argv[1], "
                            "encoding='utf-8', newline='\\n')): print(" +
                                expression + ")",
                            path},
                           {"PYTHONIOENCODING=utf-8"});
  EXPECT_EQ(read.status, 0) << read.err;
  return read.out;
}

}  // namespace softdpu::test
