// SPDX-License-Identifier: Apache-2.0
#include "base/check/symbols/debug_info.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "base/os/fd.hpp"

namespace softdpu {
namespace {

std::string build_id(Elf* elf) {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
  std::string id;
  for (ssize_t i = 0; i < size; ++i) {
    id += fmt::format("{:02x}", static_cast<const uint8_t*>(bytes)[i]);
  }
  return id;
}

/// "void ns::work<int>(int)" becomes "ns::work": a full C++ name can fill a screen.
std::string without_types(std::string name) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (size_t at = 0; (at = name.find(anonymous)) != std::string::npos;)
    name.erase(at, anonymous.size());
  const std::string head = name.substr(0, name.find_first_of("<("));
  const bool is_whole = !head.empty() && head.find("operator") == std::string::npos &&
                        name.find(">::") == std::string::npos &&
                        name.find(")::") == std::string::npos;
  return is_whole ? head.substr(head.rfind(' ') + 1) : name;
}

std::string demangled(const char* symbol) {
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), &std::free);
  return name ? without_types(name.get()) : symbol;
}

std::string symbol_at(Elf* elf, Dwarf_Addr offset) {
  for (Elf_Scn* section = nullptr; elf && (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header)) continue;
    if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* table = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(table, index, &symbol); ++index) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      if (offset - symbol.st_value >= symbol.st_size) continue;
      if (const char* name = elf_strptr(elf, header.sh_link, symbol.st_name))
        return demangled(name);
    }
  }
  return "";
}

bool covers(Dwarf_Die& entry, Dwarf_Addr offset) {
  Dwarf_Addr base = 0, start = 0, end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
    // The linker leaves the code that it discarded at 0.
    if (start != 0 && start <= offset && offset < end) return true;
  }
  return false;
}

std::optional<Dwarf_Die> unit_at(Dwarf* dwarf, Dwarf_Addr offset) {
  Dwarf_Die entry;
  for (Dwarf_CU* unit = nullptr;
       dwarf && dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;) {
    if (covers(entry, offset)) return entry;
  }
  return std::nullopt;
}

void collect_functions(Dwarf_Die& parent, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) == DW_TAG_subprogram &&
        (dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges))) {
      functions.push_back(child);
    }
    collect_functions(child, functions);
  }
}

void collect_inlined(Dwarf_Die scope, Dwarf_Addr offset, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die child;
  for (int end = dwarf_child(&scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    if (!covers(child, offset)) continue;
    if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) functions.push_back(child);
    return collect_inlined(child, offset, functions);
  }
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
  return value;
}

std::string or_empty(const char* text) { return text ? text : ""; }

Frame line_at(Dwarf_Die& unit, Dwarf_Addr offset) {
  Frame frame;
  if (Dwarf_Line* line = dwarf_getsrc_die(&unit, offset)) {
    frame.file = or_empty(dwarf_linesrc(line, nullptr, nullptr));
    dwarf_lineno(line, &frame.line);
  }
  return frame;
}

Frame call_of(Dwarf_Die& unit, Dwarf_Die& inlined) {
  Frame frame;
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&unit, &files, nullptr) == 0) {
    frame.file =
        or_empty(dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr));
    frame.line = static_cast<int>(number_of(inlined, DW_AT_call_line));
  }
  return frame;
}

}  // namespace

DebugInfo::DebugInfo(const Module& module) : file_(open(module.readable)) {
  if (!file_) return;
  dwarf_.reset(dwarf_begin_elf(file_.get(), DWARF_C_READ, nullptr));
  if (!dwarf_) open_separate_file(module.path);
}

DebugInfo::File DebugInfo::open(const std::string& path) {
  elf_version(EV_CURRENT);
  const Fd fd = Fd::try_open([&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); });
  File file(fd ? elf_begin(fd.get(), ELF_C_READ_MMAP_PRIVATE, nullptr) : nullptr);
  if (file && elf_cntl(file.get(), ELF_C_FDREAD) != 0) file.reset();
  return file;
}

/// Looks where gdb does.
void DebugInfo::open_separate_file(const std::string& module_path) {
  const std::string id = build_id(file_.get());
  std::vector<std::string> paths;
  if (id.size() > 2) {
    paths.push_back(
        fmt::format("/usr/lib/debug/.build-id/{}/{}.debug", id.substr(0, 2), id.substr(2)));
  }
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(file_.get(), &checksum)) {
    const std::string folder = module_path.substr(0, module_path.rfind('/') + 1);
    paths.insert(paths.end(),
                 {folder + link, folder + ".debug/" + link, "/usr/lib/debug" + folder + link});
  }
  for (const std::string& path : paths) {
    File file = open(path);
    if (!file || build_id(file.get()) != id) continue;
    separate_file_ = std::move(file);
    dwarf_.reset(dwarf_begin_elf(separate_file_.get(), DWARF_C_READ, nullptr));
    if (dwarf_) return;
  }
}

/// Outermost first.
std::vector<Dwarf_Die> DebugInfo::functions_at(Dwarf_Die& unit, Dwarf_Addr offset) {
  const auto [known, first_time] = functions_.try_emplace(dwarf_dieoffset(&unit));
  if (first_time) collect_functions(unit, known->second);
  for (Dwarf_Die& function : known->second) {
    if (!covers(function, offset)) continue;
    std::vector<Dwarf_Die> functions{function};
    collect_inlined(function, offset, functions);
    return functions;
  }
  return {};
}

std::vector<Frame> DebugInfo::frames_at(Dwarf_Addr offset) {
  std::vector<Frame> frames(1);
  if (std::optional<Dwarf_Die> unit = unit_at(dwarf_.get(), offset)) {
    frames.back() = line_at(*unit, offset);
    std::vector<Dwarf_Die> functions = functions_at(*unit, offset);
    for (; !functions.empty(); functions.pop_back()) {
      frames.back().function = or_empty(dwarf_diename(&functions.back()));
      if (functions.size() > 1) frames.push_back(call_of(*unit, functions.back()));
    }
  }
  std::string& outermost = frames.back().function;
  if (outermost.empty()) outermost = symbol_at(file_.get(), offset);
  if (outermost.empty()) outermost = symbol_at(separate_file_.get(), offset);
  return frames;
}

}  // namespace softdpu
