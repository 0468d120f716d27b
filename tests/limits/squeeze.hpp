// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <string>

/// Ways to leave a process short of something. In each, `room` counts up from 0, which is none.
namespace softdpu::test {

/// While one exists, the process can get little more of an RLIMIT_* resource than it has.
class Squeeze {
 public:
  Squeeze(int resource, unsigned room, pid_t process = getpid());
  ~Squeeze();
  Squeeze(const Squeeze&) = delete;
  Squeeze& operator=(const Squeeze&) = delete;

 private:
  int resource_;
  pid_t process_;
  rlimit before_{};
};

/// Lets small allocations succeed under RLIMIT_AS, on any thread. Call it before one starts.
void keep_slack_in_the_heap();

#ifndef LIMITS_TEST_SANITIZED
/// While one exists, `new` fails once on this thread, after `room` successes.
struct FailingAllocation {
  explicit FailingAllocation(unsigned room);
  ~FailingAllocation();
};
#endif

/// A small tmpfs that only this thread and its children see. It needs root.
class SmallDisk {
 public:
  explicit SmallDisk(std::string place);
  ~SmallDisk();
  SmallDisk(const SmallDisk&) = delete;
  SmallDisk& operator=(const SmallDisk&) = delete;

  void fill() const;
  void make_room() const;
  void leave_inodes(unsigned room) const;

  const std::string path;
};

}  // namespace softdpu::test
