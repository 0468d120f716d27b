// SPDX-License-Identifier: Apache-2.0
#include "base/os/thread_state.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <string_view>

#include "base/os/fd.hpp"

namespace softdpu {

ThreadState state_of_thread(pid_t process, pid_t thread) {
  const std::string path = fmt::format("/proc/{}/task/{}/stat", process, thread);
  const Fd file = Fd::try_open([&] {
    return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path.c_str(), O_RDONLY | O_CLOEXEC));
  });
  if (!file) return errno == ENOENT || errno == ESRCH ? ThreadState::resting : ThreadState::unknown;
  std::array<char, 128> buffer{};
  const long size = syscall(SYS_read, file.get(), buffer.data(), buffer.size());
  const std::string_view text(buffer.data(), std::max(size, 0L));
  const size_t name_end = text.rfind(") ");
  if (name_end == std::string_view::npos || name_end + 2 == text.size())
    return ThreadState::resting;
  const char letter = text[name_end + 2];
  if (letter == 'R' || letter == 'D') return ThreadState::running;
  return letter == 'T' || letter == 't' ? ThreadState::stopped : ThreadState::resting;
}

}  // namespace softdpu
