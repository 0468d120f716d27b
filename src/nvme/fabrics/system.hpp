// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <unistd.h>

#include <fcntl.h>
#include <cerrno>
#include <chrono>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

namespace softdpu::nvmf {

using Clock = std::chrono::steady_clock;

/// `doing` completes "cannot ...".
[[noreturn]] inline void throw_system_error(const std::string& doing, int error = errno) {
  throw std::system_error(error, std::generic_category(), "cannot " + doing);
}

/// What poll() takes as its timeout to wake no earlier than `time`.
inline int milliseconds_until(Clock::time_point time) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now()).count();
  constexpr int an_hour = 3'600'000;
  return left < 0 ? 0 : left > an_hour ? an_hour : static_cast<int>(left);
}

template <auto release>
struct Releaser {
  template <class Object>
  void operator()(Object* object) const {
    static_cast<void>(release(object));
  }
};

/// Owns an object of a C library.
template <class Object, auto release>
using Owned = std::unique_ptr<Object, Releaser<release>>;

class Descriptor {
 public:
  /// Takes what a call such as open() returned, and throws if it failed.
  Descriptor(int fd, const std::string& doing) : fd_(fd) {
    if (fd >= 0 && fd <= STDERR_FILENO) {  // where a closed standard stream would print into it
      fd_ = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
      close(fd);
    }
    if (fd_ < 0) throw_system_error(doing);
  }
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  int get() const { return fd_; }

 private:
  int fd_;
};

}  // namespace softdpu::nvmf
