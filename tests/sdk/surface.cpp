// SPDX-License-Identifier: Apache-2.0
#include "surface.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <tuple>

namespace softdpu::test {
namespace {

const std::string include_folder = SOFTDPU_SOURCE_DIR "/include/";

std::string output_of(const Words& command) {
  const Outcome outcome = run(command);
  if (outcome.status != 0) throw std::runtime_error(command.front() + " failed: " + outcome.err);
  return outcome.out;
}

/// "a, void (*)(b, c)" gives "a" and "void (*)(b, c)".
Words parameter_types(const std::string& list) {
  Words types;
  int depth = 0;
  for (const std::string& piece : split(list, ", ")) {
    if (depth == 0) types.emplace_back();
    types.back() += (depth == 0 ? "" : ", ") + piece;
    for (const char c : piece) depth += (c == '(') - (c == ')');
  }
  return types;
}

}  // namespace

Words split(const std::string& text, const std::string& separator) {
  Words pieces;
  for (size_t start = 0, end = 0; start < text.size(); start = end + separator.size()) {
    end = std::min(text.find(separator, start), text.size());
    pieces.push_back(text.substr(start, end - start));
  }
  return pieces;
}

Words public_headers() {
  std::set<std::string> sorted;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(include_folder)) {
    if (entry.is_regular_file()) sorted.insert(entry.path().string().substr(include_folder.size()));
  }
  std::erase_if(sorted, is_left_out);
  return {sorted.begin(), sorted.end()};
}

bool is_left_out(const std::string& header) {
  return std::ranges::count(split(SOFTDPU_LEFT_OUT_HEADERS, " "), header) != 0;
}

// gcc's -aux-info writes each prototype on a line: "/* FILE:LINE:NC */ extern RESULT NAME (TYPES);"
std::vector<Declaration> declared_functions() {
  std::string includes;
  for (const std::string& header : public_headers()) {
    if (header != "doca_dpdk.h") includes += "#include <" + header + ">\n";
  }
  const std::string listing = scratch() / "prototypes.txt", ours = "/* " + include_folder;
  output_of({"gcc", "-fsyntax-only", "-w", "-I" + include_folder, outside_headers, "-aux-info",
             listing, write_file(scratch() / "all.c", includes)});
  std::map<std::string, Declaration> by_name;
  for (const std::string& line : split(read_file(listing), "\n")) {
    constexpr std::string_view mark = "C */ extern ";
    const size_t start = line.find(mark);
    if (!line.starts_with(ours) || start == std::string::npos) continue;
    const std::string prototype = line.substr(start + mark.size());
    const size_t list = prototype.find(" ("), name = prototype.find_last_of(" *", list - 1) + 1;
    const Declaration found{
        line.substr(ours.size(), line.find(':', ours.size()) - ours.size()),
        prototype.substr(name, list - name), prototype.substr(0, name),
        parameter_types(prototype.substr(list + 2, prototype.rfind(')') - list - 2))};
    by_name.emplace(found.name, found);
  }
  std::vector<Declaration> all;
  all.reserve(by_name.size());
  for (const auto& entry : by_name) all.push_back(entry.second);
  return all;
}

std::vector<Declaration> host_functions_with_handles() {
  std::vector<Declaration> functions = declared_functions();
  std::erase_if(functions, [](const Declaration& function) {
    const bool for_dpa_code = function.header.starts_with("doca_dpa_dev");
    return for_dpa_code || std::ranges::none_of(function.parameters, is_handle) ||
           !dlsym(RTLD_DEFAULT, function.name.c_str());
  });
  return functions;
}

bool is_handle(const std::string& type) {
  static const std::set<std::string> defined = [] {
    std::set<std::string> pointers;
    for (const std::string& header : public_headers()) {
      for (const std::string& line : split(read_file(include_folder + header), "\n")) {
        const size_t start = line.find("struct "), brace = line.find(" {");
        if (brace != std::string::npos && start < brace)
          pointers.insert(line.substr(start, brace - start) + " *");
      }
    }
    return pointers;
  }();
  const std::string plain = type.substr(type.starts_with("const ") ? 6 : 0);
  if (plain == "struct doca_dpa_app *") return false;           // the address of what dpacc emits
  if (plain == "struct doca_flow_ct_aging_ctx *") return true;  // only the library makes one
  const bool is_ours = plain.starts_with("struct doca_") || plain.starts_with("struct flexio_");
  return is_ours && plain.ends_with(" *") && !defined.contains(plain);
}

// On x86-64 and AArch64 each of the API's parameters travels as a machine word, and spare ones are
// ignored. So one function type serves for all.
doca_error_t call_blindly(const Declaration& function, const std::function<void*(size_t)>& handle) {
  void* address = dlsym(RTLD_DEFAULT, function.name.c_str());
  std::array<void*, 16> words{};
  std::array<std::array<uint64_t, 128>, words.size()> memory{};
  for (size_t place = 0; place < function.parameters.size(); ++place) {
    const std::string& type = function.parameters[place];
    const bool is_memory = type.find('*') != std::string::npos || type.starts_with("struct ");
    words.at(place) = is_memory ? memory.at(place).data() : reinterpret_cast<void*>(1);
    if (is_handle(type)) words.at(place) = handle(place);
  }
  // If the call crashes, this is the test's last line.
  std::printf("calling %s\n", function.name.c_str());
  std::fflush(stdout);
  const auto call = [&](auto... each) {
    return reinterpret_cast<doca_error_t (*)(decltype(each)...)>(address)(each...);
  };
  return std::apply(call, words);
}

std::set<std::string> exported_symbols() {
  const std::string library = SOFTDPU_SDK_DIR "/lib/libsoftdpu.so";
  const Words names = split(
      output_of({"nm", "--dynamic", "--defined-only", "--format=just-symbols", library}), "\n");
  return {names.begin(), names.end()};
}

}  // namespace softdpu::test
