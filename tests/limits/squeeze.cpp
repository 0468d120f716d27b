// SPDX-License-Identifier: Apache-2.0
#include "squeeze.hpp"

#include <gtest/gtest.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

#include <filesystem>
#include <new>
#include <system_error>

#include "support/command.hpp"

namespace softdpu::test {
namespace {

void require_call(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), call);
}

rlim_t limit_leaving(int resource, unsigned room, pid_t process) {
  const std::string facts = "/proc/" + std::to_string(process);
  // None stays none, even if another thread is about to free something.
  if (room == 0) return resource == RLIMIT_NOFILE ? STDERR_FILENO + 1 : 0;
  if (resource == RLIMIT_NPROC) return room;
  const rlim_t bytes = rlim_t{4096} << std::min(room, 40U);
  if (resource == RLIMIT_FSIZE) return bytes;
  if (resource == RLIMIT_AS)
    return std::stoull(read_file(facts + "/statm")) * getpagesize() + bytes;
  rlim_t descriptor = 0;
  while (std::filesystem::is_symlink(facts + "/fd/" + std::to_string(descriptor)) || room-- > 0) {
    ++descriptor;
  }
  return descriptor;
}

}  // namespace

Squeeze::Squeeze(int resource, unsigned room, pid_t process)
    : resource_(resource), process_(process) {
  const auto which = static_cast<__rlimit_resource>(resource);
  require_call(prlimit(process, which, nullptr, &before_) == 0, "prlimit");
  const rlimit tight{limit_leaving(resource, room, process), before_.rlim_max};
  require_call(prlimit(process, which, &tight, nullptr) == 0, "prlimit");
}

Squeeze::~Squeeze() {
  EXPECT_EQ(prlimit(process_, static_cast<__rlimit_resource>(resource_), &before_, nullptr), 0);
}

void keep_slack_in_the_heap() {
#ifndef LIMITS_TEST_SANITIZED
  constexpr int slack = 16 << 20;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TRIM_THRESHOLD, 4 * slack);
  mallopt(M_MMAP_THRESHOLD, 2 * slack);
  void* volatile block = std::malloc(slack);
  std::free(block);
#endif
}

SmallDisk::SmallDisk(std::string place) : path(std::move(place)) {
  std::filesystem::create_directories(path);
  require_call(unshare(CLONE_NEWNS) == 0, "unshare");
  require_call(mount("none", "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0, "mount");
  require_call(mount("small", path.c_str(), "tmpfs", 0, "size=1m,nr_inodes=100") == 0, "mount");
}

SmallDisk::~SmallDisk() { umount2(path.c_str(), MNT_DETACH); }

void SmallDisk::fill() const { write_file(path + "/filling", std::string(1 << 20, '.')); }

void SmallDisk::make_room() const { std::filesystem::remove(path + "/filling"); }

void SmallDisk::leave_inodes(unsigned room) const {
  struct statvfs disk {};
  require_call(statvfs(path.c_str(), &disk) == 0, "statvfs");
  const std::string option = "nr_inodes=" + std::to_string(disk.f_files - disk.f_ffree + room);
  require_call(mount("small", path.c_str(), "tmpfs", MS_REMOUNT, option.c_str()) == 0, "mount");
}

}  // namespace softdpu::test

// A sanitizer has its own operators, and ends the process when they fail.
#ifndef LIMITS_TEST_SANITIZED
namespace {
thread_local int64_t allocations_until_failure = -1;
}

softdpu::test::FailingAllocation::FailingAllocation(unsigned room) {
  allocations_until_failure = room;
}
softdpu::test::FailingAllocation::~FailingAllocation() { allocations_until_failure = -1; }

void* operator new(size_t size) {
  const bool fails = allocations_until_failure >= 0 && allocations_until_failure-- == 0;
  if (void* memory = fails ? nullptr : std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
#endif
