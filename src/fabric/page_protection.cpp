#include "fabric/page_protection.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <string>

#include "base/fd.hpp"

namespace softdpu::fabric {

std::optional<uint64_t> first_protected_address(AddressRange range, bool writing) {
  const Fd maps = Fd::try_open([] { return open("/proc/self/maps", O_RDONLY | O_CLOEXEC); });
  std::array<char, 4096> chunk{};
  std::string line;
  for (ssize_t size = 0; maps && (size = read(maps.get(), chunk.data(), chunk.size())) > 0;) {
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
      const bool allowed = writing ? writable == 'w' : readable == 'r' || writable == 'w';
      if (end > range.start && !allowed) return std::max(start, range.start);
      line.clear();
    }
  }
  return std::nullopt;
}

bool is_mapped(AddressRange range) {
  const uint64_t slack = range.start % static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  return syscall(SYS_msync, range.start - slack, range.length + slack, MS_ASYNC) == 0;
}

}  // namespace softdpu::fabric
