// SPDX-License-Identifier: Apache-2.0
#include "base/check/locked_memory.hpp"

#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "base/api/rules.hpp"
#include "base/check/report.hpp"

namespace softdpu {
namespace {

std::atomic<uint64_t> locked_bytes{0};

/// Linux charges each registration for every page that it touches.
uint64_t bytes_in_pages_of(AddressRange range) {
  const uint64_t page = sysconf(_SC_PAGESIZE);
  return ((range.end() - 1) / page - range.start / page + 1) * page;
}

bool may_lock_any_amount() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  return geteuid() == 0 || (syscall(SYS_capget, &header, sets.data()) == 0 &&
                            (sets[0].effective & CAP_TO_MASK(CAP_IPC_LOCK)));
}

}  // namespace

LockedMemory::LockedMemory(Call where, AddressRange range) : bytes_(bytes_in_pages_of(range)) {
  static std::atomic_flag warned;
  const uint64_t total = locked_bytes += bytes_;
  rlimit limit{};
  if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || total <= limit.rlim_cur || may_lock_any_amount() ||
      warned.test_and_set()) {
    return;
  }
  report(where, misuse(rules::locked_memory_suffices,
                       "{} KiB are registered in all, and RLIMIT_MEMLOCK is {} KiB", total >> 10,
                       limit.rlim_cur >> 10));
}

LockedMemory::~LockedMemory() { locked_bytes -= bytes_; }

}  // namespace softdpu
