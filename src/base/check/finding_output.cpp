// SPDX-License-Identifier: Apache-2.0
#include "base/check/finding_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/check/check_settings.hpp"
#include "base/os/fd.hpp"
#include "base/os/scarcity.hpp"
#include "base/os/signals.hpp"
#include "base/util/text.hpp"

namespace softdpu {
namespace {

/// A pipe without a reader is refused; a full one is waited for.
int open_report(const std::string& path, int flags) {
  const int fd =
      open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags, 0666);
  if (fd >= 0) fcntl(fd, F_SETFL, O_APPEND);
  return fd;
}

/// Half a line would spoil the next one too. It stays if another process has added since.
void take_back(int fd, off_t length) {
  const off_t end = lseek(fd, 0, SEEK_CUR);
  if (length == 0 || end < length || end != lseek(fd, 0, SEEK_END)) return;
  [[maybe_unused]] const int refused = ftruncate(fd, end - length);
}

/// These return 0 or an error number.
int write_lines(int fd, std::string_view lines) {
  if (fd < 0) return errno;
  for (size_t done = 0; done < lines.size();) {
    const ssize_t written = write(fd, &lines[done], lines.size() - done);
    if (written > 0) done += written;
    if (written >= 0 || errno == EINTR) continue;
    const int error = errno;
    take_back(fd, static_cast<off_t>(done));
    return error;
  }
  return 0;
}

/// The file is opened each time, since programs close descriptors that they do not know. Running
/// out of them is a finding too.
int append_to(const std::string& path, int flags, std::string_view lines) {
  const Fd file = Fd::try_open([&] { return open_report(path, flags); });
  int error = write_lines(file.get(), lines);
  if (error == EMFILE) {
    with_a_spare_descriptor([&] { error = write_lines(open_report(path, flags), lines); });
  }
  return error;
}

bool append_or_complain(const std::string& path, int flags, const std::string& lines) {
  static std::atomic<bool> complained{false};
  const int error = append_to(path, flags, lines);
  if (error != 0 && !complained.exchange(true)) {
    write_to_stderr(fmt::format("softdpu: cannot add findings to {}: {}{}\n", printable(path),
                                std::generic_category().message(error), limits_behind(error)));
  }
  return error == 0;
}

std::atomic<pid_t> process_that_lost_a_copy{0};

}  // namespace

void write_to_stderr(const std::string& lines) {
  const WriteSignalGuard may_be_closed_or_full;
  std::fwrite(lines.data(), 1, lines.size(), stderr);
}

void append_to_reports(const std::string& lines) {
  const WriteSignalGuard may_be_closed_or_full;
  const CheckSettings& settings = check_settings();
  for (const std::string& copy : settings.report_copies) {
    if (!append_or_complain(copy, 0, lines)) process_that_lost_a_copy.store(getpid());
  }
  if (!settings.report.empty()) append_or_complain(settings.report, O_CREAT, lines);
}

bool launcher_missed_a_finding() { return process_that_lost_a_copy.load() == getpid(); }

}  // namespace softdpu
