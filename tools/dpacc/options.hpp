// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <string_view>

#include "dpacc/system.hpp"

namespace softdpu::dpacc {

/// The command line.
struct Options {
  Words sources;
  std::string output;
  std::string app_name;
  std::string compiler = "cc";
  Words host_flags;
  Words device_flags;
  Words device_libraries;
  std::string keep_folder;
  std::string attributes_blob;
  Words allowed_rules;
  bool check = false;
  bool verbose = false;
  bool help = false;
  bool version = false;

  static Options parse(const Words& arguments);
};

extern const std::string_view usage;

/// Splits at blanks and commas. Quotes and backslashes work as in a shell, and the commas inside
/// -Wl,a,b and -fsanitize=a,b stay.
Words split_flags(std::string_view text);

}  // namespace softdpu::dpacc
