// SPDX-License-Identifier: Apache-2.0
#include "fabric/memory/page_protection.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cinttypes>
#include <cstdio>
#include <string>

#include "base/os/fd.hpp"

namespace softdpu::fabric {
namespace {

/// Linux's struct procmap_query, which the headers of before 6.11 lack.
struct MappingQuery {
  static constexpr uint64_t readable = 1, writable = 2;
  uint64_t size = sizeof(MappingQuery), query_flags = 0, address = 0;
  uint64_t start = 0, end = 0, flags = 0;
  std::array<uint64_t, 7> rest{};
};
constexpr unsigned long query_mapping = _IOWR('f', 17, MappingQuery);

bool permits(bool readable, bool writable, bool writing) {
  return writable || (readable && !writing);
}

AddressRange whole_pages_of(AddressRange range) {
  const uint64_t slack = range.start % static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  return {range.start - slack, range.length + slack};
}

/// Faults a short range in, as pinning it would.
bool is_short_and_usable(AddressRange range, bool writing) {
  constexpr uint64_t longest = 1 << 20;
  const auto [start, length] = whole_pages_of(range);
  return range.length <= longest &&
         madvise(pointer_to(start), length, writing ? MADV_POPULATE_WRITE : MADV_POPULATE_READ) ==
             0;
}

/// Takes as long as there are mappings below the range, and each connection has one.
std::optional<uint64_t> search_listing(const Fd& maps, AddressRange range, bool writing) {
  std::array<char, 4096> chunk{};
  std::string line;
  for (ssize_t size = 0; (size = read(maps.get(), chunk.data(), chunk.size())) > 0;) {
    for (const char letter : std::string_view(chunk.data(), size)) {
      if (letter != '\n') {
        line += letter;
        continue;
      }
      uint64_t start = 0, end = 0;
      char readable = 0, writable = 0;
      const int fields = std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %c%c", &start, &end,
                                     &readable, &writable);
      if (fields != 4 || start >= range.end()) return std::nullopt;  // mappings come in order
      if (end > range.start && !permits(readable == 'r', writable == 'w', writing))
        return std::max(start, range.start);
      line.clear();
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint64_t> first_protected_address(AddressRange range, bool writing) {
  const Fd maps = Fd::try_open([] { return open("/proc/self/maps", O_RDONLY | O_CLOEXEC); });
  for (uint64_t address = range.start; maps && address < range.end();) {
    MappingQuery mapping{.address = address};
    if (ioctl(maps.get(), query_mapping, &mapping) != 0) {
      return is_short_and_usable(range, writing) ? std::nullopt
                                                 : search_listing(maps, range, writing);
    }
    if (!permits(mapping.flags & MappingQuery::readable, mapping.flags & MappingQuery::writable,
                 writing))
      return address;
    address = mapping.end;
  }
  return std::nullopt;
}

bool is_mapped(AddressRange range) {
  const auto [start, length] = whole_pages_of(range);
  return syscall(SYS_msync, start, length, MS_ASYNC) == 0;
}

}  // namespace softdpu::fabric
