// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "base/api/status.hpp"
#include "base/os/fork.hpp"

namespace softdpu {

/// Moves a new descriptor off 0, 1 and 2, where a program that has closed those would print into
/// it. Gives -1 if it cannot, or for -1.
int above_standard_streams(int fd);

/// Owns a descriptor. In a forked child it is closed and reads as -1.
class Fd {
 public:
  Fd() = default;
  Fd(Fd&& other) noexcept { swap(other); }
  Fd& operator=(Fd other) noexcept {
    swap(other);
    return *this;
  }
  ~Fd();

  /// `open` returns a new close-on-exec descriptor or -1, without blocking. Empty if it failed.
  template <class Open>
  static Fd try_open(Open open) {
    forks::Ledger ledger;
    const int fd = above_standard_streams(open());
    return fd < 0 ? Fd() : Fd(fd, ledger.add_or_close(fd));
  }

  /// As try_open(), but throws. `doing` completes "cannot ...".
  template <class Open>
  static Fd open(const std::string& doing, Open open) {
    Fd fd = try_open(open);
    if (!fd) throw_errno(doing);
    return fd;
  }

  int get() const { return birth_.inherited() ? -1 : fd_.load(std::memory_order_relaxed); }
  explicit operator bool() const { return get() >= 0; }
  /// For whatever changes a file that has been open for a while: as get(), but -1, from now on, if
  /// the program has closed the descriptor. It may be one of the program's own files by now.
  int checked() const;
  /// The file's size, with the same check and one system call for both.
  std::optional<uint64_t> checked_size() const;

 private:
  Fd(int fd, FileIdentity identity) : fd_(fd), identity_(identity) {}
  void swap(Fd& other) noexcept;

  mutable std::atomic<int> fd_{-1};  // any thread may find it lost; it publishes nothing
  FileIdentity identity_;
  forks::Birth birth_;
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
