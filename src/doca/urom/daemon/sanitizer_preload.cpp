// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/daemon/sanitizer_preload.hpp"

#include <fcntl.h>
#include <gelf.h>

#include <memory>

#include "base/os/environment.hpp"

namespace softdpu::urom {
namespace {

/// gcc names its runtime among a library's dependencies. clang names none, and gcc's serves for it.
std::string asan_runtime_of(const std::string& plugin) {
  const Fd file =
      Fd::try_open([&] { return open(plugin.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK); });
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(file.get(), ELF_C_READ, nullptr),
                                                     elf_end);
  std::string runtime;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section));) {
    GElf_Shdr header;
    Elf_Data* const data = gelf_getshdr(section, &header) ? elf_getdata(section, nullptr) : nullptr;
    if (!data) continue;
    const auto name_at = [&](size_t offset) {
      const char* name = elf_strptr(elf.get(), header.sh_link, offset);
      return std::string_view(name ? name : "");
    };
    GElf_Dyn entry;
    for (int i = 0; header.sh_type == SHT_DYNAMIC && gelf_getdyn(data, i, &entry); ++i) {
      if (entry.d_tag == DT_NEEDED && name_at(entry.d_un.d_val).starts_with("libasan.so"))
        return std::string(name_at(entry.d_un.d_val));
    }
    GElf_Sym symbol;
    for (int i = 0; header.sh_type == SHT_DYNSYM && gelf_getsym(data, i, &symbol); ++i) {
      if (name_at(symbol.st_name) == "__asan_init") runtime = "libasan.so.8";
    }
  }
  return runtime;
}

}  // namespace

Words sanitizer_preload(const Words& plugins) {
  const std::string preloaded(environment_variable("LD_PRELOAD"));
  if (preloaded.find("asan") != std::string::npos) return {};
  for (const std::string& plugin : plugins) {
    if (const std::string runtime = asan_runtime_of(plugin); !runtime.empty())
      return {"LD_PRELOAD=" + runtime + (preloaded.empty() ? "" : ":" + preloaded)};
  }
  return {};
}

}  // namespace softdpu::urom
