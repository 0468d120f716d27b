// SPDX-License-Identifier: Apache-2.0
#include <gmock/gmock.h>

#include "surface.hpp"

namespace softdpu::test {
namespace {

void expect_each_header_compiles_alone(const char* compiler, const char* standard,
                                       const char* suffix) {
  Words command{compiler,  standard,  "-fsyntax-only", "-Wall",
                "-Wextra", "-Werror", outside_headers};
  command.emplace_back("-I" SOFTDPU_SOURCE_DIR "/include");
  for (const std::string& header : public_headers()) {
    const std::string line = "#include <" + header + ">\n";
    command.push_back(write_file(scratch() / (header + suffix), line + line));
  }
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Headers, EachCompilesAloneAsC11) {
  expect_each_header_compiles_alone(SOFTDPU_CC, "-std=c11", ".c");
}

TEST(Headers, EachCompilesAloneAsCxx11) {
  expect_each_header_compiles_alone(SOFTDPU_CXX, "-std=c++11", ".cpp");
}

TEST(Exports, AreExactlyWhatTheHeadersDeclare) {
  std::set<std::string> undeclared = exported_symbols();
  Words unexported;
  for (const Declaration& function : declared_functions()) {
    if (undeclared.erase(function.name) == 0) unexported.push_back(function.name);
  }
  // Earlier releases declare these, and the Flow tests build a program for each release.
  for (const char* name : {"doca_flow_pipe_add_entry", "doca_flow_pipe_update_entry"})
    EXPECT_EQ(undeclared.erase(name), 1U) << name;
  // The way in for our own preload library and DPA images.
  std::erase_if(undeclared, [](const std::string& name) { return name.starts_with("softdpu_"); });
  EXPECT_THAT(unexported, testing::IsEmpty());
  EXPECT_THAT(undeclared, testing::IsEmpty());
}

}  // namespace
}  // namespace softdpu::test
