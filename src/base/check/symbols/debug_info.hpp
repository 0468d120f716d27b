// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/check/symbols/modules.hpp"
#include "base/check/symbols/stack.hpp"

namespace softdpu {

/// What a module's file, or its separate debug file, says about its code. It holds no descriptor.
/// It uses libdw without libdwfl, which may ask a debuginfod server and misses clang's units.
class DebugInfo {
 public:
  explicit DebugInfo(const Module& module);

  /// Innermost first, and at least one. Fills in the function, file and line.
  std::vector<Frame> frames_at(Dwarf_Addr offset);

 private:
  struct End {
    void operator()(Elf* elf) const { elf_end(elf); }
    void operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
  };
  using File = std::unique_ptr<Elf, End>;

  static File open(const std::string& path);
  void open_separate_file(const std::string& module_path);
  std::vector<Dwarf_Die> functions_at(Dwarf_Die& unit, Dwarf_Addr offset);

  File file_, separate_file_;
  std::unique_ptr<Dwarf, End> dwarf_;
  std::map<Dwarf_Off, std::vector<Dwarf_Die>> functions_;  // of each unit that was asked about
};

}  // namespace softdpu
