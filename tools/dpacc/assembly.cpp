// SPDX-License-Identifier: Apache-2.0
#include "dpacc/assembly.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>

#include "dpacc/tokens.hpp"

namespace softdpu::dpacc {
namespace {

/// Removes the text up to the first of `separators`, and that one, and returns the text.
std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::string_view taken = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::string_view take_word(std::string_view& line) {
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
  return take_until(line, " \t");
}

size_t number_in(std::string_view word, int base = 10) {
  size_t number = 0;
  std::from_chars(word.data(), word.data() + word.size(), number, base);
  return number;
}

/// Removes the next quoted string, and returns it without its escapes.
std::string take_string(std::string_view& line) {
  std::string text;
  take_until(line, "\"");
  while (!line.empty() && line[0] != '"') {
    const bool escape = line[0] == '\\' && line.size() > 1;
    const bool octal = escape && std::isdigit(static_cast<unsigned char>(line[1]));
    text += octal ? static_cast<char>(number_in(line.substr(1, 3), 8)) : line[escape ? 1 : 0];
    line.remove_prefix(std::min<size_t>(line.size(), octal ? 4 : escape ? 2 : 1));
  }
  take_until(line, "\"");
  return text;
}

/// A .file directive gives a name, or a folder and a name.
std::string path_in(std::string_view directive) {
  std::string first = take_string(directive), second = take_string(directive);
  if (second.empty()) return first;
  return second.starts_with('/') || is_same_file(first, ".") ? second : first + "/" + second;
}

/// The function in the source, for a symbol such as `sum.constprop.0` or `sum@PLT`.
std::string source_name(std::string_view symbol) { return std::string(take_until(symbol, ".@:")); }

/// Moves do not count: compilers also copy integers through these registers.
bool computes_with_floats(std::string_view mnemonic) {
  for (const std::string_view prefix :
       {"cvt",   "comis", "ucomis", "fadd",  "fsub",  "fmul",  "fdiv",
        "fcom",  "fucom", "fild",   "fist",  "fchs",  "fabs",  "fneg",
        "fsqrt", "fcmp",  "fcvt",   "fmadd", "fmsub", "scvtf", "ucvtf"}) {
    if (mnemonic.starts_with(prefix)) return true;
  }
  if (mnemonic.size() < 5 || !is_among(mnemonic.substr(mnemonic.size() - 2), "ss sd ps pd ")) {
    return false;
  }
  return is_among(mnemonic.substr(0, 3), "add sub mul div min max sqr cmp ");
}

/// The compiler's own routines for the types that the CPU lacks, such as __addtf3.
bool is_float_routine(std::string_view name) {
  return name.starts_with("__float") || name.starts_with("__fix") ||
         (name.starts_with("__") && (name.ends_with("tf2") || name.ends_with("tf3")));
}

class AssemblyReader {
 public:
  /// Each line is `file:line[:column]:name`, a tab, and the bytes.
  void read_frame(std::string_view line) {
    const std::string_view place = take_until(line, "\t");
    const std::string name = source_name(place.substr(place.rfind(':') + 1));
    frame_sizes_[name] = std::max(frame_sizes_[name], number_in(line));
  }

  void read_code(std::string_view line) {
    const std::string_view word = take_word(line);
    if (word == ".file") {
      if (const size_t file = number_in(take_word(line))) files_[file] = path_in(line);
    } else if (word == ".loc") {
      const size_t file = number_in(take_word(line)), number = number_in(take_word(line));
      if (number != 0) move_to(fmt::format("{}:{}", files_[file], number));
    } else if (word.ends_with(':')) {
      const auto frame = frame_sizes_.find(source_name(word));
      if (frame != frame_sizes_.end()) {
        assembly_.functions.push_back({frame->first, "", frame->second});
      }
    } else if (is_among(word, "call callq bl ") && !assembly_.functions.empty()) {
      const std::string callee = source_name(take_word(line));
      if (is_float_routine(callee)) record_floating_point();
      assembly_.functions.back().callees.push_back(callee);
    } else if (computes_with_floats(word)) {
      record_floating_point();
    }
  }

  const Assembly& assembly() const { return assembly_; }

 private:
  void move_to(std::string position) {
    position_ = std::move(position);
    if (!assembly_.functions.empty() && assembly_.functions.back().position.empty()) {
      assembly_.functions.back().position = position_;
    }
  }

  void record_floating_point() {
    Words& positions = assembly_.floating_point_positions;
    if (positions.empty() || positions.back() != position_) positions.push_back(position_);
  }

  Assembly assembly_;
  std::map<std::string, size_t> frame_sizes_;
  std::map<size_t, std::string> files_;
  std::string position_;
};

}  // namespace

Assembly Assembly::read(std::string_view code, std::string_view stack_usage) {
  AssemblyReader reader;
  while (!stack_usage.empty()) reader.read_frame(take_until(stack_usage, "\n"));
  while (!code.empty()) reader.read_code(take_until(code, "\n"));
  return reader.assembly();
}

}  // namespace softdpu::dpacc
