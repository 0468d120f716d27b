// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/reactor.hpp"

#include <sys/epoll.h>

#include <array>
#include <cerrno>

#include "base/os/thread.hpp"
#include "doca/dpa/thread.hpp"

namespace softdpu::dpa {

Reactor::Reactor()
    : epoll_(Fd::open("make an epoll descriptor", [] { return epoll_create1(EPOLL_CLOEXEC); })) {
  watch(closing_.get(), Handle::null);
  thread_ = start_thread("dpa-reactor", [this] { serve(); });
}

Reactor::~Reactor() {
  closing_.raise();
  thread_.join();
}

void Reactor::watch(int descriptor, Handle thread) const {
  epoll_event event{EPOLLIN | EPOLLONESHOT, {.u64 = static_cast<uint64_t>(thread)}};
  if (epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, descriptor, &event) == 0) return;
  if (errno == ENOENT && epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, descriptor, &event) == 0) return;
  throw_errno("watch a completion channel");
}

void Reactor::serve() const {
  std::array<epoll_event, 64> events{};
  for (;;) {
    const int ready = epoll_wait(epoll_.get(), events.data(), events.size(), -1);
    if (ready < 0 && errno != EINTR) return;
    for (int index = 0; index < ready; ++index) {
      const Handle handle{events[index].data.u64};
      if (handle == Handle::null) return;
      if (const Pin<Thread> thread{handle}) thread->runner()->poke();
    }
  }
}

}  // namespace softdpu::dpa
