// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>

#include "dpacc/hooks.hpp"
#include "dpacc/options.hpp"

namespace softdpu::dpacc {

enum class CompilerFamily { gcc, clang };

/// What the device flags ask for with -MD and its relatives.
struct DependencyRequest {
  bool wanted = false;
  std::string file;  // from -MF; if empty, each source gets a file named after it
  Words flags;
};

/// The flags for each step. The user's were written for a RISC-V cross compiler.
struct Flags {
  Words device;
  Words inspection;  // give an Assembly
  Words link;
  Words host;
  bool sanitized = false;
  Hooks hooks = Hooks::none;
  DependencyRequest dependencies;

  /// The compiler's flags for counting lines, if the build asks for that anywhere.
  static Words coverage(const Options& options);
  static Flags translate(const Options& options, CompilerFamily family);

  /// Has the window told of each store. False if other instrumentation is in the way, or does it.
  bool announce_stores(CompilerFamily family);
};

}  // namespace softdpu::dpacc
