// SPDX-License-Identifier: Apache-2.0
// How a requester reads and writes its peer's memory without the peer's help.

#include <array>

#include "fabric/memory/direct_access.hpp"
#include "verbs/device/requester.hpp"

namespace softdpu::verbs::device {

using protocol::Op;

namespace {

// From this size, a peer that polls copies faster than the kernel would.
constexpr uint32_t ring_beats_direct = 1024, worth_a_kick = 8192;

}  // namespace

// Only the oldest request may go this way, as it would overtake what is still in the channel.
[[gnu::flatten]] bool Requester::try_directly(Work& work) {
  const bool reads = work.op == Op::read;
  if (sent_ > 0 || offset_ > 0 || requests.client.is_busy() || work.length == 0 ||
      work.has_immediate || (!reads && work.op != Op::write)) {
    return false;
  }
  const protocol::ResponderState responder = responder_state();
  if (!(responder.access & (reads ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE)) ||
      channel_->ended() || (work.length >= ring_beats_direct && channel_->peer_is_polling())) {
    return false;
  }
  std::array<iovec, max_sge> pieces;
  size_t count = 0;
  if (work.is_inline()) {
    pieces[count++] = {inline_data_of(work), work.length};
  } else {
    for (const ibv_sge& sge : list_of(work)) {
      if (sge.length == 0) continue;
      const fabric::Access wanted =
          reads ? fabric::Access::local_write : fabric::Access::local_read;
      std::byte* memory =
          holder_.access(sge.lkey, {sge.addr, sge.length}, domain_, wanted).memory();
      if (!memory) return false;
      pieces[count++] = {memory, sge.length};
    }
  }
  const bool done = fabric::access_directly(
      *channel_, reads ? fabric::Direction::read : fabric::Direction::write,
      {work.key, responder.domain, work.remote_address}, {pieces.data(), count});
  if (done && work.length >= worth_a_kick) kick_polling_owner();
  return done;
}

// Large accesses are faster through the ring, but only while the owner polls this queue pair.
// Direct accesses show the owner no traffic, so it would never start. Doorbells do: the owner's
// service thread moves the queue pair to polled mode if the program polls between two of them.
void Requester::kick_polling_owner() {
  const Clock::time_point now = Clock::now();
  if (now < next_kick_) return;
  next_kick_ = now + std::chrono::milliseconds(1);
  channel_->notify();
}

bool Requester::is_small_write(const Work& work) const {
  return work.op == Op::write && !work.has_immediate && work.length != 0 &&
         work.length <= std::min<size_t>(fabric::SmallWrite::longest, longest_message_) &&
         (work.is_inline() || work.sge_count == 1);
}

bool Requester::takes_direct_writes(protocol::ResponderState responder) const {
  return (responder.access & IBV_ACCESS_REMOTE_WRITE) && offset_ == 0 && !injects_ &&
         !channel_->is_traced() && !channel_->ended();
}

[[gnu::flatten]] bool Requester::write_several() {
  if (!is_small_write(queue_.front())) return false;
  const protocol::ResponderState responder = responder_state();
  if (!takes_direct_writes(responder)) return false;

  const fabric::Key key = queue_.front().key;
  std::array<fabric::SmallWrite, fabric::SmallWrite::most_in_a_call> writes;
  size_t count = 0;
  for (; count < std::min<size_t>(queue_.size(), writes.size()); ++count) {
    Work& work = queue_[count];
    if (!is_small_write(work) || work.key != key) break;
    const std::byte* bytes = inline_data_of(work);
    if (!work.is_inline()) {
      const ibv_sge& sge = list_of(work).front();
      bytes = holder_.access(sge.lkey, {sge.addr, sge.length}, domain_, fabric::Access::local_read)
                  .memory();
    }
    if (!bytes) break;
    writes[count] = {work.remote_address, {bytes, work.length}};
  }
  const size_t landed =
      fabric::write_directly(*channel_, key, responder.domain, {writes.data(), count});
  for (size_t index = 0; index < landed; ++index) complete(IBV_WC_SUCCESS);
  return landed != 0;
}

}  // namespace softdpu::verbs::device
