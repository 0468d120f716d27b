// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "support/command.hpp"

namespace softdpu::test {

using testing::HasSubstr;
using testing::Not;

/// Works in a folder of its own, whose name needs quoting.
class Toolchain : public testing::Test {
 protected:
  Toolchain() {
    std::filesystem::create_directories(folder_ / "tmp");
    std::filesystem::current_path(folder_);
  }
  ~Toolchain() override {
    std::filesystem::current_path(scratch());
    std::filesystem::remove_all(folder_);
  }

  std::string write(const std::string& name, const std::string& text) const {
    write_file(folder_ / name, text);
    return name;
  }

  Outcome dpacc(const Words& arguments, const Words& environment = {}) const {
    return run(Words{sdk_ + "/tools/dpacc"} + arguments,
               Words{"LC_ALL=C", "CFLAGS=", "TMPDIR=" + (folder_ / "tmp").string()} + environment);
  }

  /// Builds kernel.c into app.a.
  Outcome compile(const std::string& source, const Words& options = {},
                  const Words& environment = {}) const {
    return dpacc(
        Words{write("kernel.c", source), "-o", "app.a", "--app-name=app", "-hostcc", C_COMPILER} +
            options,
        environment);
  }

  /// What a program that loads this build's library must be linked with.
  static Words preset_flags() {
    return *PRESET_SANITIZERS ? Words{"-fsanitize=" PRESET_SANITIZERS} : Words{};
  }

  /// Links app.a and host/call_entry.c into ./host.
  Outcome link(const Words& flags = {}) const {
    return run(Words{C_COMPILER, HOST_OBJECT, "app.a", "-o", "host", "-Wl,--as-needed",
                     "-L" + sdk_ + "/lib", "-Wl,-rpath," + sdk_ + "/lib", "-ldoca_dpa",
                     "-ldoca_common"} +
               preset_flags() + flags);
  }

  /// What the RPC `entry` returns, if dpacc succeeded in silence; else whatever went wrong.
  std::string result_of(const Outcome& compiled) const {
    if (compiled.status != 0 || !compiled.err.empty()) return "dpacc said: " + compiled.err;
    if (const Outcome linked = link(); linked.status != 0) return linked.err;
    const Outcome ran = run({"./host"});
    return ran.status == 0 ? ran.out : "the host failed: " + ran.err;
  }

  std::filesystem::path folder_ = scratch() / "a \"project\", (new)";
  std::string sdk_ = SOFTDPU_SDK_DIR;
};

inline const std::string returns_value =
    "#include <doca_dpa_dev.h>\n__dpa_rpc__ uint64_t entry(void) { return VALUE; }\n";

}  // namespace softdpu::test
