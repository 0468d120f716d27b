// SPDX-License-Identifier: Apache-2.0
#include "base/trace/trace_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/api/rules.hpp"
#include "base/os/signals.hpp"

namespace softdpu {
namespace {

constexpr std::string_view trace_opening =
    R"({"otherData":{"writer":"softdpu"},"displayTimeUnit":"ns","traceEvents":[)";
constexpr std::string_view trace_closing = "\n]}\n";

}  // namespace

class TraceFile::Locked {
 public:
  explicit Locked(const TraceFile& file)
      : file_(file), held_(file.try_lock(Byte::adding, F_WRLCK)) {}
  ~Locked() {
    if (held_) file_.try_lock(Byte::adding, F_UNLCK);
  }
  explicit operator bool() const { return held_; }

 private:
  const TraceFile& file_;
  bool held_;
};

TraceFile::TraceFile(const std::string& path)
    : path_(path), file_(Fd::try_open([&] {
        return open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
      })) {
  const auto refuse = [&](const char* cause) {
    throw Failure(misuse(rules::setting_is_valid, "cannot write the trace to {}: {}", path, cause));
  };
  struct stat status {};
  if (!file_ || fstat(file_.get(), &status) != 0) refuse(std::strerror(errno));
  if (!S_ISREG(status.st_mode)) refuse("it is not a regular file");
  std::string start(trace_opening.size(), '\0');
  start.resize(std::max<ssize_t>(pread(file_.get(), start.data(), start.size(), 0), 0));
  if (!trace_opening.starts_with(start)) refuse("it holds something else; remove it first");
  if (!try_lock(Byte::present, F_RDLCK)) refuse(std::strerror(errno));
}

bool TraceFile::try_lock(Byte byte, short type) const {
  struct flock range {
    .l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(byte), .l_len = 1
  };
  return fcntl(file_.get(), F_OFD_SETLK, &range) == 0;
}

// A writer that was killed as it wrote has left part of an event, which is the last line.
off_t TraceFile::end_of_events() const {
  const auto opening = static_cast<off_t>(trace_opening.size());
  const off_t size = lseek(file_.get(), 0, SEEK_END);
  constexpr off_t longest_event = 64 << 10;
  const off_t start = std::max(size - longest_event, opening);
  std::string tail(std::max<off_t>(size - start, 0), '\0');
  tail.resize(std::max<ssize_t>(pread(file_.get(), tail.data(), tail.size(), start), 0));
  if (tail.ends_with(trace_closing)) return size - static_cast<off_t>(trace_closing.size());
  const size_t last = tail.rfind(",\n");
  return last == std::string::npos ? opening : start + static_cast<off_t>(last);
}

bool TraceFile::write_at(off_t offset, std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written = pwrite(file_.get(), text.data(), text.size(), offset);
    if (written <= 0) return false;
    text.remove_prefix(written);
    offset += written;
  }
  return true;
}

void TraceFile::restart() {
  const Locked locked(*this);
  struct flock other {
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(Byte::present),
    .l_len = 1
  };
  if (!locked || fcntl(file_.get(), F_OFD_GETLK, &other) != 0 || other.l_type != F_UNLCK) return;
  const WriteSignalGuard may_exceed_file_size_limit;
  if (ftruncate(file_.get(), 0) != 0 ||
      !write_at(0, fmt::format("{}{}", trace_opening, trace_closing))) {
    throw_errno("write the trace to " + path_);
  }
}

bool TraceFile::try_add(std::string_view events) {
  if (file_.checked() < 0) {
    throw std::system_error(EBADF, std::generic_category(),
                            "the program has closed the trace " + path_);
  }
  const Locked locked(*this);
  if (!locked) return false;
  const off_t end = end_of_events();
  const bool first = end == static_cast<off_t>(trace_opening.size());
  const auto end_with = [&](std::string_view added) {
    const std::string text =
        fmt::format("{}{}{}", first ? trace_opening : "", added, trace_closing);
    const off_t from = first ? 0 : end;
    return ftruncate(file_.get(), from) == 0 && write_at(from, text);
  };
  const WriteSignalGuard may_exceed_file_size_limit;
  if (end_with(events.substr(first))) return true;

  const int error = errno;
  end_with("");
  errno = error;
  throw_errno("add to the trace " + path_);
}

}  // namespace softdpu
