// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "base/api/object.hpp"
#include "base/os/mutex.hpp"
#include "base/util/address_range.hpp"
#include "doca/dpa/poll_check.hpp"

namespace softdpu::core {
class Registration;
}

/// What stands behind `dpacc --check`: which memory a kernel could reach on a card.
namespace softdpu::dpa {

class Process;

/// One load or store.
struct Access {
  uint64_t address;
  uint64_t length;
  bool stores;
};

/// The host memory that a base context's kernels have taken external pointers to. One pointer
/// opens its whole mmap to all. Thread-safe.
class Windows {
 public:
  struct Window {
    Ref<core::Registration> memory;
    AddressRange range;
    std::string owner;
  };

  /// `local` is where kernels find it.
  void open(core::Registration& memory, AddressRange local);

  /// One that holds all of the bytes, and for choice is still open; else one that ends just before
  /// their end.
  std::optional<Window> near(const Access& access) const;

 private:
  mutable Mutex mutex_;
  std::map<Handle, Window> windows_ SOFTDPU_GUARDED_BY(mutex_);
};

/// Judges the accesses of one activation, but for those to its own stack.
class AccessCheck {
 public:
  explicit AccessCheck(Process& process) : process_(process) {}

  /// True if it is like a recent one, and so allowed. Takes no lock.
  bool recognises(const Access& access, CodeAddress code);
  /// A failure's text completes "the kernel ...".
  Status judge(const Access& access, CodeAddress code);

  /// The first store to host memory since the last call, if there was one.
  struct Unwritten {
    CodeAddress code;
    uint64_t address;
  };
  std::optional<Unwritten> take_unwritten() { return std::exchange(unwritten_, std::nullopt); }

  PollCheck polls;

 private:
  struct Known {
    AddressRange range;
    Ref<core::Registration> window;
  };

  void remember(const Known& known) { recent_[next_recent_++ % recent_.size()] = known; }
  void record_host_access(const Access& access, CodeAddress code, Ref<core::Registration> window);

  Process& process_;
  std::array<Known, 8> recent_{};
  size_t next_recent_ = 0;
  uint64_t frees_seen_ = 0;  // `recent_` holds while the heap's count is this
  std::optional<Unwritten> unwritten_;
};

}  // namespace softdpu::dpa
