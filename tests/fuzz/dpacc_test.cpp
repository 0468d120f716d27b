// SPDX-License-Identifier: Apache-2.0
// What dpacc reads from the compiler: preprocessed C, and assembly with its stack usage.

#include <set>

#include "dpacc/assembly.hpp"
#include "dpacc/entries.hpp"
#include "fuzz/target.hpp"

namespace softdpu::test {
namespace {

/// A form feed divides an input in two.
std::pair<std::string, std::string> halves_of(Input input) {
  const std::string first(input.take(input.rest().find('\f')));
  input.take(1);
  return {first, std::string(input.rest())};
}

/// In an input, @ and ` stand for the two annotations, whose markers are too long to guess.
std::string with_markers(std::string_view source) {
  std::string text;
  for (const char letter : source) {
    if (letter != '@' && letter != '`') {
      text += letter;
    } else {
      text += fmt::format(" {} ", letter == '@' ? dpacc::global_marker : dpacc::rpc_marker);
    }
  }
  return text;
}

TEST_F(Fuzz, dpacc_entries) {
  const auto run = [](Input input) {
    const auto [first, second] = halves_of(input);
    const dpacc::Words sources{with_markers(first), with_markers(second)};
    std::vector<dpacc::Entry> entries;
    try {
      entries = dpacc::find_entries(sources);
    } catch (const dpacc::Error&) {
      return false;
    }
    // Names and types go into generated C, a line each.
    std::set<std::string> names;
    for (const dpacc::Entry& entry : entries) {
      INVARIANT(names.insert(entry.name).second);
      INVARIANT(sources.at(entry.source).find(entry.name) != std::string::npos);
      INVARIANT(!entry.name.empty() && entry.name.find_first_of(" \"(;") == std::string::npos);
      for (const std::string& type : entry.parameter_types) {
        INVARIANT(type.find('\n') == std::string::npos);
      }
    }
    return !entries.empty();
  };
  drive({run,
         {"# 1 \"kernel.c\"\n#pragma once\ntypedef unsigned long u64;\nstruct s { int a[2]; };\n"
          "@ void kernel(u64 a, const struct s b, register int (c), char *d[4]) { f(\"}\\\"\", "
          "'{'); }",
          "extern ` u64 call(void) __attribute__((used)), other(int);\nint t[] = {1'000};\n"
          "\f[[maybe_unused]] u64 (call)(void) { return 0; }",
          "static @ void k(__typeof__(1 + 1) a, enum { one } b, _Atomic(int) c, void (*f)(int)) "
          "{}"}});
}

TEST_F(Fuzz, dpacc_assembly) {
  const auto run = [](Input input) {
    const auto [stack_usage, code] = halves_of(input);
    const dpacc::Assembly assembly = dpacc::Assembly::read(code, stack_usage);
    for (const dpacc::Assembly::Function& function : assembly.functions) {
      INVARIANT(stack_usage.find(function.name) != std::string::npos);
      INVARIANT(code.find(function.name) != std::string::npos);
      for (const std::string& callee : function.callees) {
        INVARIANT(code.find(callee) != std::string::npos);
      }
    }
    const dpacc::Words& positions = assembly.floating_point_positions;
    INVARIANT(std::adjacent_find(positions.begin(), positions.end()) == positions.end());
    return !assembly.functions.empty() && !positions.empty();
  };
  drive({run,
         {"k.c:3:6:sum.part.0\t48\tstatic\n\f\t.file 1 \"src\" \"k\\303\\\".c\"\nsum.part.0:\n"
          "\t.loc 1 4 2\n\taddsd %xmm0, %xmm1\n\tcall helper@PLT\n",
          "k.c:9:mean\t16\tstatic\n\f\t.file 2 \"k.c\"\nmean:\n\t.loc 2 10\n\tbl __addtf3\n"}});
}

}  // namespace
}  // namespace softdpu::test
