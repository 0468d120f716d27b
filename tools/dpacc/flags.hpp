#pragma once

#include <string>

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
  DependencyRequest dependencies;

  /// The compiler's flags for counting lines, if the build asks for that anywhere.
  static Words coverage(const Options& options);
  static Flags translate(const Options& options, CompilerFamily family);
};

}  // namespace softdpu::dpacc
