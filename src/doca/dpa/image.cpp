// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/image.hpp"

#include <dlfcn.h>
#include <link.h>
#include <softdpu/dpa_check.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/os/scarcity.hpp"
#include "base/os/signals.hpp"
#include "base/os/write_all.hpp"
#include "doca/dpa/profiler_copy.hpp"
#include "doca/dpa/rules.hpp"
#include "fabric/memory/page_protection.hpp"
#include "fabric/memory/region.hpp"

namespace softdpu::dpa {
namespace {

Fd copy_to_memory_file(const doca_dpa_app& app) {
  Fd file = Fd::open("make a file for the device code",
                     [] { return memfd_create("softdpu-dpa-image", MFD_CLOEXEC); });
  const WriteSignalGuard may_exceed_file_size_limit;
  if (!write_all(file.get(), {reinterpret_cast<const char*>(app.image), app.image_size})) {
    throw_errno("write the device code to a memory file");
  }
  return file;
}

/// A debugger opens this path too, so it cannot go through /proc/self. Nor will getpid() do, as
/// /proc may belong to another PID namespace.
std::string path_for_any_process(const Fd& file) {
  std::array<char, 32> pid{};
  const bool known = readlink("/proc/self", pid.data(), pid.size() - 1) > 0;
  return fmt::format("/proc/{}/fd/{}", known ? pid.data() : "self", file.get());
}

dl_phdr_info find_loaded(const std::string& path) {
  struct Search {
    const std::string& path;
    dl_phdr_info found{};
  } search{path};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* data) {
        auto& search = *static_cast<Search*>(data);
        if (search.path != library->dlpi_name) return 0;
        search.found = *library;
        return 1;
      },
      &search);
  return search.found;
}

std::vector<AddressRange> writable_segments(const dl_phdr_info& library) {
  const std::span headers(library.dlpi_phdr, library.dlpi_phnum);
  uint64_t read_only_until = 0;  // the loader protects the first part once it has relocated it
  for (const auto& header : headers) {
    if (header.p_type == PT_GNU_RELRO) read_only_until = header.p_vaddr + header.p_memsz;
  }
  std::vector<AddressRange> segments;
  for (const auto& header : headers) {
    const uint64_t start = std::max<uint64_t>(header.p_vaddr, read_only_until);
    const uint64_t end = header.p_vaddr + header.p_memsz;
    if (header.p_type == PT_LOAD && (header.p_flags & PF_W) && start < end) {
      segments.push_back({library.dlpi_addr + start, end - start});
    }
  }
  return segments;
}

const char* annotation(uint32_t kind) {
  return kind == SOFTDPU_DPA_ENTRY_RPC ? "__dpa_rpc__" : "__dpa_global__";
}

}  // namespace

Status check_app(const doca_dpa_app* app) {
  const auto range = AddressRange::checked(address_of(app), sizeof *app);
  const bool readable =
      app && range && range->start % alignof(doca_dpa_app) == 0 && fabric::is_mapped(*range);
  if (!readable || app->magic != SOFTDPU_DPA_APP_MAGIC) {
    return misuse(rules::dpa_app_from_dpacc, "{:#x} is not a DPA app", address_of(app));
  }
  if (app->version != SOFTDPU_DPA_IMAGE_VERSION) {
    return misuse(rules::dpa_app_from_dpacc, "the app has format {}, but this library reads {}",
                  app->version, SOFTDPU_DPA_IMAGE_VERSION);
  }
  return {};
}

Image::Image(const doca_dpa_app& app) : app_(app), file_(copy_to_memory_file(app)) {
  const std::string path = path_for_any_process(file_);
  library_.reset(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
  if (!library_) {
    // The loader does not say that it was address space which it lacked.
    throw Failure(misuse(rules::dpa_app_loads, "cannot load {}: {}{}", app.name, dlerror(),
                         limits_behind(ENOMEM)));
  }
  table_ = static_cast<const softdpu_dpa_image*>(dlsym(library_.get(), SOFTDPU_DPA_IMAGE_SYMBOL));
  if (!table_ || table_->version != app.version || table_->entry_count != app.entry_count) {
    throw Failure(misuse(rules::dpa_app_from_dpacc,
                         "the device code of {} does not match its host stubs", app.name));
  }
  checked_ = dlsym(library_.get(), SOFTDPU_DPA_CHECKED_SYMBOL) != nullptr;
  const dl_phdr_info loaded = find_loaded(path);
  show_to_profilers(app, loaded);
  globals_ = writable_segments(loaded);
  for (const auto& header : std::span(loaded.dlpi_phdr, loaded.dlpi_phnum)) {
    if (header.p_type == PT_LOAD)
      segments_.push_back({loaded.dlpi_addr + header.p_vaddr, header.p_memsz});
    if (header.p_type == PT_TLS) thread_locals_size_ = header.p_memsz;
  }
}

void Image::Unload::operator()(void* library) const { dlclose(library); }

Result<const Entry*> Image::find(doca_dpa_func_t* stub, softdpu_dpa_entry_kind kind) const {
  for (uint32_t index = 0; index < app_.entry_count; ++index) {
    if (app_.stubs[index] != stub) continue;
    const Entry* entry = table_->entries[index];
    if (entry->kind == kind) return entry;
    return misuse(rules::dpa_function_kind, "{}() is marked {}, not {}", entry->name,
                  annotation(entry->kind), annotation(kind));
  }
  return misuse(rules::dpa_function_in_app, "{:#x} is not a device function of {}",
                reinterpret_cast<uintptr_t>(stub), app_.name);
}

bool Image::holds(uint64_t address, uint64_t length) const {
  for (const AddressRange& segment : globals_) {
    if (segment.contains(address, length)) return true;
  }
  return false;
}

std::optional<AddressRange> Image::part_with(uint64_t address, uint64_t length) const {
  for (const AddressRange& segment : segments_) {
    if (segment.contains(address, length)) return segment;
  }
  void* thread_locals = nullptr;
  if (thread_locals_size_ != 0) dlinfo(library_.get(), RTLD_DI_TLS_DATA, &thread_locals);
  const AddressRange own{address_of(thread_locals), thread_locals_size_};
  if (thread_locals && own.contains(address, length)) return own;
  return std::nullopt;
}

Arguments::Arguments(const Entry& entry, va_list arguments) : entry_(entry) {
  size_t room = entry.block_size + entry.block_alignment;
  if (room > usual_size) {
    large_.resize(room);
    block_ = large_.data();
  }
  std::align(entry.block_alignment, entry.block_size, block_, room);
  entry.pack(block_, arguments);
}

}  // namespace softdpu::dpa
