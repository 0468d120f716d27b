// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/kernel_queue.hpp"

#include <algorithm>

#include "doca/dpa/rules.hpp"

namespace softdpu::doca_verbs {

size_t UnreadEntries::take(std::span<dpa::Element> room) {
  size_t count = 0;
  for (; count < room.size() && !entries_.empty(); entries_.pop_front())
    room[count++] = entries_.front();
  return count;
}

Status UnreadEntries::require_room(const Object& queue) const {
  constexpr size_t most = 1 << 18;
  if (entries_.size() < most) return {};
  return misuse(rules::dpa_queue_has_room, "{} completions of {} are unread", most, queue.name());
}

Result<uint64_t> KernelQueue::handle_for(const dpa::Context& dpa) const {
  SOFTDPU_TRY(dpa::require_same_base(*this, home_, dpa, dpa.home()));
  return handle_as<uint64_t>();
}

}  // namespace softdpu::doca_verbs
