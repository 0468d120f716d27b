// SPDX-License-Identifier: Apache-2.0
#include "relay.hpp"

namespace softdpu::command {

Relay::Relay(HubWatch& watch, wire::End end, Attachment& attachment)
    : watch_(watch),
      attachment_(attachment),
      client_(watch, std::move(end), [this](wire::Octets frame) { take(frame); }) {}

void Relay::take(wire::Octets frame) {
  constexpr size_t most_waiting_bytes = 16 << 20;
  if (waiting_bytes_ > most_waiting_bytes) {
    ++lost_to_slowness_;
    return;
  }
  waiting_.emplace_back(frame.begin(), frame.end());
  waiting_bytes_ += frame.size();
}

/// Says whether there may be more to pass at once.
bool Relay::pass_to_port() {
  constexpr int burst = 64;
  wire::Plug& plug = client_.plug();
  int count = 0;
  for (; count < burst && !plug.holds_back_output(); ++count) {
    const std::optional<wire::Octets> frame = attachment_.receive();
    if (!frame) break;
    // What is cut here is still too long for the port, which counts it.
    plug.send(wire::Kind::frame, frame->first(std::min(frame->size(), wire::longest_frame + 1)));
  }
  plug.flush_links();
  return count == burst;
}

void Relay::pass_to_attachment() {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    const Attachment::Sent sent = attachment_.send(waiting_.front());
    if (sent == Attachment::Sent::no_room) return;
    if (sent == Attachment::Sent::nobody_there) ++lost_to_absence_;
    waiting_bytes_ -= waiting_.front().size();
  }
}

void Relay::run(const std::function<bool()>& is_over, int alarm) {
  std::array<pollfd, 3> watched{};
  const auto pass_frames = [&] {
    const bool has_more = pass_to_port();
    pass_to_attachment();
    watched = {{{client_.plug().holds_back_output() ? -1 : attachment_.input(), POLLIN, 0},
                {waiting_.empty() ? -1 : attachment_.output(), POLLOUT, 0},
                {alarm, POLLIN, 0}}};
    return has_more;
  };
  while (!is_over()) watch_.sleep_unless(pass_frames, watched);

  // What came just before the end still goes to the port. A sender that never stops is cut off.
  const auto is_passed = [&] { return !pass_frames() && !client_.plug().holds_back_output(); };
  const Clock::time_point deadline = Clock::now() + wire::Hub::patience;
  for (bool is_done = false; !is_done && Clock::now() < deadline;) {
    watch_.sleep_unless(
        [&] {
          is_done = is_passed();
          return !client_.plug().holds_back_output();
        },
        {}, deadline);
  }

  client_.take_last_frames();
  const Lock lock(wire::Hub::get().mutex());
  pass_to_attachment();
  if (const uint64_t unread = lost_to_slowness_ + waiting_.size(); unread != 0)
    fmt::print(stderr, "softdpu: {} of the port's frames were not read in time\n", unread);
  if (lost_to_absence_ != 0)
    fmt::print(stderr, "softdpu: {} of the port's frames found nobody to take them\n",
               lost_to_absence_);
}

}  // namespace softdpu::command
