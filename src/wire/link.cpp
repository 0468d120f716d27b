// SPDX-License-Identifier: Apache-2.0
#include "wire/link.hpp"

#include "fabric/process/stats.hpp"

namespace softdpu::wire {

void Plug::Link::end_message() {
  if (std::exchange(records_, 0) == 0) return;
  const Octets message(message_.data(), std::exchange(filled_, 0));
  if (backlog_.empty() && channel->try_send(kind_, std::as_bytes(message))) return;
  backlog_.emplace_back(kind_, std::vector(message.begin(), message.end()));
  backlog_bytes_ += message.size() + sizeof backlog_.back();
  if (backlog_.size() != 1) return;
  give_up_ = Clock::now() + Hub::patience;
  is_stalled_ = false;
  Hub::get().notice_congestion();
}

void Plug::Link::flush() {
  end_message();
  channel->flush();
}

bool Plug::Link::send_backlog(Hub& hub) {
  const size_t before = backlog_.size();
  for (; !backlog_.empty(); backlog_.pop_front()) {
    const auto& [kind, bytes] = backlog_.front();
    if (!channel->try_send(kind, std::as_bytes(Octets(bytes)))) break;
    backlog_bytes_ -= bytes.size() + sizeof backlog_.front();
  }
  if (backlog_.size() != before) give_up_ = std::max(give_up_, hub.now() + Hub::patience);
  const bool was_stalled =
      std::exchange(is_stalled_, !backlog_.empty() && hub.has_passed(give_up_));
  if (was_stalled && holds_back()) hub.notice_congestion();
  return backlog_.size() != before;
}

bool Plug::Link::read(Hub& hub, const Take& take) {
  // Endpoint::run() makes 8 passes, which must empty a ring.
  constexpr size_t most_bytes = sizeof(fabric::Ring::Storage) / 8;
  fabric::RingReader& in = channel->in();
  const uint64_t before = taken_;
  const fabric::Message* message = nullptr;
  for (size_t bytes = 0; bytes < most_bytes && (message = in.peek());
       bytes += cache_line + message->payload.size()) {
    const Kind kind = message->header<Kind>();
    const Octets records(reinterpret_cast<const uint8_t*>(message->payload.data()),
                         message->payload.size());
    const auto must_wait = [&] { return kind == Kind::paced_frame && hub.is_congested(); };
    if (must_wait()) break;
    for (size_t line = read_at_; line < records.size(); line += cache_line)
      __builtin_prefetch(&records[line]);
    for (uint16_t length = 0; read_at_ + sizeof length <= records.size(); ++taken_) {
      if (must_wait()) return taken_ != before;
      std::memcpy(&length, &records[read_at_], sizeof length);
      const Octets rest = records.subspan(read_at_ + sizeof length);
      read_at_ += sizeof length + length;
      take(kind, rest.first(std::min<size_t>(length, rest.size())), *this);
    }
    read_at_ = 0;
    in.consume();
  }
  return taken_ != before;
}

void Plug::Link::add_to_stats(fabric::StatsEntry& entry) const {
  entry.sent += sent_;
  entry.received += taken_;
  entry.queued += unread();
}

}  // namespace softdpu::wire
