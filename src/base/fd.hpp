#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "base/fork.hpp"
#include "base/status.hpp"

namespace softdpu {

/// Owns a descriptor. In a forked child it is closed and reads as -1.
class Fd {
 public:
  Fd() = default;
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)), generation_(other.generation_) {}
  Fd& operator=(Fd other) noexcept {
    std::swap(fd_, other.fd_);
    std::swap(generation_, other.generation_);
    return *this;
  }
  ~Fd();

  /// `open` returns a new close-on-exec descriptor or -1, without blocking. Empty if it failed.
  template <class Open>
  static Fd try_open(Open open) {
    forks::Ledger ledger;
    const int fd = open();
    if (fd >= 0) ledger.add_or_close(fd);
    return Fd(fd);
  }

  /// As try_open(), but throws. `doing` completes "cannot ...".
  template <class Open>
  static Fd open(const std::string& doing, Open open) {
    Fd fd = try_open(open);
    if (!fd) throw_errno(doing);
    return fd;
  }

  int get() const { return generation_ == forks::generation() ? fd_ : -1; }
  explicit operator bool() const { return get() >= 0; }

 private:
  explicit Fd(int fd) : fd_(fd), generation_(forks::generation()) {}

  int fd_ = -1;
  uint32_t generation_ = 0;
};

/// A descriptor that is readable from raise() until clear(). Never blocks.
class EventFd {
 public:
  EventFd();
  int get() const { return fd_.get(); }
  void raise() const;
  void clear() const;

 private:
  Fd fd_;
};

/// A zero-filled memory file whose size nobody can change, so no peer can make a mapping fault.
Fd make_memory_file(const char* name, size_t size);

/// Owns a shared, writable mapping of a memory file.
class Mapping {
 public:
  /// Throws unless `file` is sealed and has exactly `size` bytes.
  Mapping(const Fd& file, size_t size);
  ~Mapping();
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  /// `Layout` must be valid when zero-filled.
  template <class Layout>
  Layout& as() const {
    return *static_cast<Layout*>(address_);
  }

 private:
  void* address_;
  size_t size_;
};

}  // namespace softdpu
