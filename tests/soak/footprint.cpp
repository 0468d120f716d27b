// SPDX-License-Identifier: Apache-2.0
#include "soak/footprint.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <cinttypes>
#include <sstream>

#include "soak/gauge.h"

namespace softdpu::test::soak {
namespace {

using std::filesystem::directory_iterator;

int64_t count_entries(const std::filesystem::path& folder) {
  return std::distance(directory_iterator(folder), {});
}

/// A sanitizer maps private memory as it pleases, so then only what is shared counts.
int64_t mapped_bytes_of(const std::filesystem::path& folder) {
  std::istringstream maps(read_file(folder / "maps"));
  int64_t total = 0;
  for (std::string line; std::getline(maps, line);) {
    uint64_t start = 0, end = 0;
    char sharing = 0;
    std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %*3c%c", &start, &end, &sharing);
    if (line.ends_with("[heap]") || line.ends_with("[stack]")) continue;
    if (sharing == 's' || !SOAK_SANITIZED) total += static_cast<int64_t>(end - start);
  }
  return total;
}

int64_t threads_named(const std::filesystem::path& folder, std::string_view start) {
  int64_t count = 0;
  for (const auto& thread : directory_iterator(folder / "task"))
    count += read_file(thread.path() / "comm").starts_with(start);
  return count;
}

int64_t mapped_for_a_thread() {
  pthread_attr_t usual;
  size_t stack = 0;
  pthread_attr_init(&usual);
  pthread_attr_getstacksize(&usual, &stack);
  return SOAK_SANITIZED ? 0 : static_cast<int64_t>(stack) + getpagesize();
}

}  // namespace

Footprint Footprint::of(const Process& process) {
  const std::optional<uint64_t> heap = process.heap_in_use();
  if (!heap) throw std::runtime_error("a survivor does not tell the size of its heap");
  const std::filesystem::path folder = TaskState::folder_of(process.pid());
  // The kernel lends threads to io_uring. The drive starts a few whenever the disk is slow.
  const int64_t of_drive = std::min<int64_t>(threads_named(folder, "softdpu-nvme"), 64);
  return {count_entries(folder / "fd"), mapped_bytes_of(folder) - of_drive * mapped_for_a_thread(),
          static_cast<int64_t>(*heap),
          threads_named(folder, "") - threads_named(folder, "iou-") - of_drive,
          std::ssize(children_of(process.pid()))};
}

Words Footprint::environment() {
  // With these, malloc keeps all its memory in [heap], and the C library caches nothing.
  return {
      "GLIBC_TUNABLES=glibc.malloc.arena_max=1:glibc.malloc.mmap_max=0:"
      "glibc.malloc.tcache_count=0:glibc.pthread.stack_cache_size=0",
      "LD_PRELOAD=" SOAK_GAUGE, "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=1",
      GAUGE_PARENT "=" + std::to_string(getpid())};
}

std::string Footprint::growth_since(const Footprint& baseline) const {
  std::string text;
  const auto compare = [&](const char* name, int64_t Footprint::*figure, int64_t allowance = 0) {
    if (this->*figure <= baseline.*figure + allowance) return;
    text += fmt::format(" {} {}, up from {};", this->*figure, name, baseline.*figure);
  };
  compare("descriptors", &Footprint::descriptors);
  compare("mapped bytes", &Footprint::mapped_bytes);
  compare("heap bytes", &Footprint::heap_bytes, heap_allowance);
  compare("threads", &Footprint::threads);
  compare("children", &Footprint::children);
  return text;
}

bool is_asleep(const Process& process) {
  for (const auto& thread : directory_iterator(TaskState::folder_of(process.pid()) / "task")) {
    if (TaskState::read(thread.path()).letter != 'S') return false;
  }
  return true;
}

std::set<std::string> scratch_files() {
  std::set<std::string> names;
  std::error_code vanished;
  for (std::filesystem::recursive_directory_iterator entry(scratch()), end; entry != end;
       entry.increment(vanished)) {
    // TSan makes and removes this as a process starts, and a disruption can fall in between.
    if (entry->path().filename().string().starts_with("tsan.rodata.")) continue;
    names.insert(entry->path().lexically_relative(scratch()));
  }
  return names;
}

}  // namespace softdpu::test::soak
