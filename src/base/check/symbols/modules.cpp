// SPDX-License-Identifier: Apache-2.0
#include "base/check/symbols/modules.hpp"

#include <link.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include "base/util/address_range.hpp"

namespace softdpu {
namespace {

/// Calls `visit(module, range)` for each piece of loaded code. It must not throw.
template <class Visit>
void visit_code(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* data) {
        for (const auto& header : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (header.p_type != PT_LOAD || !(header.p_flags & PF_X)) continue;
          (*static_cast<Visit*>(data))(
              *module, AddressRange{module->dlpi_addr + header.p_vaddr, header.p_memsz});
        }
        return 0;
      },
      &visit);
}

bool is_runtime_library(std::string_view path) {
  constexpr std::array names{"libsoftdpu.so", "libsoftdpu_verbs.so", "libc.so",    "libpthread.so",
                             "libstdc++.so",  "libgcc_s.so",         "libasan.so", "libtsan.so",
                             "libibverbs.so", "librdmacm.so",        "ld-linux",   "linux-vdso"};
  return std::ranges::any_of(names,
                             [&](const char* name) { return file_name(path).starts_with(name); });
}

/// The names of a module's dynamic symbols, each ended by a null.
std::string_view dynamic_strings(const dl_phdr_info& module) {
  uintptr_t start = 0, size = 0;
  for (const auto& header : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    if (header.p_type != PT_DYNAMIC) continue;
    const auto* entry = pointer_to<const ElfW(Dyn)>(module.dlpi_addr + header.p_vaddr);
    for (; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == DT_STRTAB) start = entry->d_un.d_ptr;
      if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
    }
  }
  // The loader relocates the entry only where it can write to it.
  if (start < module.dlpi_addr) start += module.dlpi_addr;
  return {pointer_to<const char>(start), size};
}

using RuntimeCode = std::array<AddressRange, 24>;

RuntimeCode find_runtime_code() {
  RuntimeCode code{};
  size_t count = 0;
  const auto here = reinterpret_cast<uintptr_t>(&find_runtime_code);
  visit_code([&](const dl_phdr_info& module, AddressRange range) {
    const bool wanted = range.contains(here, 1) || is_runtime_library(module.dlpi_name);
    if (wanted && count < code.size()) code[count++] = range;
  });
  return code;
}

}  // namespace

std::optional<Module> module_at(CodeAddress address) {
  std::optional<dl_phdr_info> found;
  visit_code([&](const dl_phdr_info& module, AddressRange range) {
    if (range.contains(static_cast<uintptr_t>(address), 1)) found = module;
  });
  if (!found) return std::nullopt;
  Module module{found->dlpi_name, found->dlpi_name, found->dlpi_addr, found->dlpi_subs};
  if (module.readable.empty()) module.readable = "/proc/self/exe";
  if (module.readable.starts_with("/proc/")) {
    std::error_code unreadable;
    module.path = std::filesystem::read_symlink(module.readable, unreadable);
    constexpr std::string_view deleted = " (deleted)";
    if (module.path.ends_with(deleted)) module.path.resize(module.path.size() - deleted.size());
    if (unreadable) module.path = module.readable;
  }
  return module;
}

bool program_imports(std::string_view prefix) noexcept {
  bool found = false;
  const auto here = reinterpret_cast<uintptr_t>(&dynamic_strings);
  visit_code([&](const dl_phdr_info& module, AddressRange range) {
    if (range.contains(here, 1) || is_runtime_library(module.dlpi_name)) return;
    found = found || dynamic_strings(module).find(prefix) != std::string_view::npos;
  });
  return found;
}

bool in_runtime_module(CodeAddress address) noexcept {
  static const RuntimeCode code = find_runtime_code();
  return std::ranges::any_of(code, [&](const AddressRange& range) {
    return range.contains(static_cast<uintptr_t>(address), 1);
  });
}

}  // namespace softdpu
