// SPDX-License-Identifier: Apache-2.0
#include "base/os/scarcity.hpp"

#include <fmt/format.h>
#include <linux/close_range.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/os/thread.hpp"

namespace softdpu {

std::string limits_behind(int error) {
  struct Suspect {
    int error, resource;
    const char *name, *unit;
  };
  // A thread is refused with EAGAIN also when there is no room for its stack.
  constexpr std::array<Suspect, 7> suspects{{{EMFILE, RLIMIT_NOFILE, "RLIMIT_NOFILE", ""},
                                             {EFBIG, RLIMIT_FSIZE, "RLIMIT_FSIZE", " bytes"},
                                             {ENOMEM, RLIMIT_AS, "RLIMIT_AS", " bytes"},
                                             {ENOMEM, RLIMIT_DATA, "RLIMIT_DATA", " bytes"},
                                             {EAGAIN, RLIMIT_NPROC, "RLIMIT_NPROC", ""},
                                             {EAGAIN, RLIMIT_AS, "RLIMIT_AS", " bytes"},
                                             {EAGAIN, RLIMIT_DATA, "RLIMIT_DATA", " bytes"}}};
  std::string text;
  for (const Suspect& suspect : suspects) {
    rlimit limit{};
    if (suspect.error != error || getrlimit(suspect.resource, &limit) != 0) continue;
    if (limit.rlim_cur == RLIM_INFINITY) continue;
    text += fmt::format("{}{} is {}{}", text.empty() ? " (" : ", ", suspect.name, limit.rlim_cur,
                        suspect.unit);
  }
  return text.empty() ? text : text + ")";
}

std::string with_limits(const std::system_error& failure) {
  return failure.what() + limits_behind(failure.code().value());
}

bool with_a_spare_descriptor(const std::function<void()>& body) try {
  bool has_run = false;
  start_thread("softdpu-spare", [&] {
    has_run = syscall(SYS_close_range, 0, 0, CLOSE_RANGE_UNSHARE) == 0;
    if (has_run) body();
  }).join();
  return has_run;
} catch (const std::system_error&) {
  return false;
}

}  // namespace softdpu
