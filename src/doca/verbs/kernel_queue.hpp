// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <span>

#include "base/os/light_mutex.hpp"
#include "doca/dpa/completion.hpp"
#include "doca/dpa/context.hpp"
#include "doca/dpa/resource.hpp"
#include "doca/verbs/work_ring.hpp"

namespace softdpu::doca_verbs {

/// The entries that wait for room in a completion context, or for a kernel to look.
class UnreadEntries {
 public:
  bool empty() const { return entries_.empty(); }
  void add(const dpa::Element& element) { entries_.push_back(element); }
  /// As dpa::Source::poll().
  size_t take(std::span<dpa::Element> room);
  /// Without a limit, a kernel that never reads would use up the machine's memory.
  Status require_room(const Object& queue) const;

 private:
  std::deque<dpa::Element> entries_;
};

/// What the handle of a queue names in a kernel. The host may destroy it during a kernel's call, so
/// its owner retires it first.
class KernelQueue : public Object {
 public:
  static constexpr bool pinned_in_calls = true;

  /// The handle, for kernels of `dpa`.
  Result<uint64_t> handle_for(const dpa::Context& dpa) const;

  /// The body of a device call that posts to `ring`.
  template <class Request>
  Result<uint32_t> post(WorkRing& ring, const Request& request, CodeAddress place) {
    SOFTDPU_TRY(require_usable());
    const Lock lock(mutex_);
    return ring.post(request, place);
  }

 protected:
  KernelQueue(const Kind& kind, dpa::Context& dpa) : Object(kind), dpa_(dpa), home_(dpa.home()) {}

  Status require_usable() const { return dpa::Activation::current().may_use(*this, home_); }

  // Guards the derived class's rings and entries. It comes after a completion context's lock, and
  // before the device's and the wire's.
  LightMutex mutex_;

 private:
  const core::DpaLink::Use dpa_;
  const dpa::Home home_;
};

}  // namespace softdpu::doca_verbs
