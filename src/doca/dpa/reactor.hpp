// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <thread>

#include "base/api/object.hpp"
#include "base/os/fd.hpp"

namespace softdpu::dpa {

/// Waits on the descriptors of all sleeping DPA threads, so that each needs none of its own.
class Reactor {
 public:
  Reactor();
  ~Reactor();
  Reactor(const Reactor&) = delete;
  Reactor& operator=(const Reactor&) = delete;

  /// Pokes the Thread `thread`, once, when `descriptor` is readable. Either may go first.
  void watch(int descriptor, Handle thread) const;

 private:
  void serve() const;

  Fd epoll_;
  EventFd closing_;
  std::thread thread_;
};

}  // namespace softdpu::dpa
