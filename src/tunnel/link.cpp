// SPDX-License-Identifier: Apache-2.0
#include "tunnel/link.hpp"

namespace softdpu::tunnel {
namespace {

constexpr int most_silent_ticks = 14;

}  // namespace

Link::Link(fabric::Endpoint& endpoint, Meeting meeting)
    : meeting_(std::move(meeting)),
      relay_(endpoint, meeting_.carrier->outbox, meeting_.has_listened),
      take_batch_([this](ConstBytes batch) {
        has_batch_ = true;
        silent_ticks_ = 0;
        for_each_frame(batch,
                       [this](const Frame& frame, ConstBytes payload) { take(frame, payload); });
      }) {}

void Link::take(const Frame& frame, ConstBytes payload) {
  if (frame.kind == Frame::Kind::goodbye) return finish("the far side has closed it", true);
  if (frame.kind != Frame::Kind::routes) return relay_.take(frame, payload);
  Adverts adverts = read_adverts(payload);
  has_news_ |= adverts != meeting_.adverts;
  meeting_.adverts = std::move(adverts);
}

bool Link::progress() try {
  if (end_) return false;
  Carrier& carrier = *meeting_.carrier;
  bool worked = !carrier.is_congested() && relay_.collect();
  has_spoken_last_ |= worked;
  worked |= carrier.progress(take_batch_);
  has_spoken_last_ &= !has_batch_;
  if (std::exchange(has_batch_, false)) relay_.flush();
  return worked;
} catch (const ProtocolError& error) {
  finish(std::string("the far side broke the protocol: ") + error.what());
  return true;
} catch (const std::exception& error) {
  finish(error.what());
  return true;
}

void Link::tick() {
  if (!meeting_.carrier->is_congested()) advertised_.reset();
  // A goodbye may still be on its way, behind the hang-up.
  if (++silent_ticks_ > 2 && meeting_.socket.is_readable()) finish("the far side hung up");
  if (silent_ticks_ > most_silent_ticks) finish("the far side has gone silent");
}

void Link::advertise(const Adverts& ours) {
  if (advertised_ == ours) return;
  advertised_ = ours;
  meeting_.carrier->outbox.add(Frame::Kind::routes, 0, std::as_bytes(std::span(ours)));
}

void Link::say_goodbye() {
  if (std::exchange(is_leaving_, true)) return;
  relay_.collect();
  meeting_.carrier->outbox.add(Frame::Kind::goodbye, 0, {});
}

void Link::finish(std::string cause, bool is_orderly) {
  if (end_) return;
  end_ = is_leaving_ ? End{"this side has closed it", true} : End{std::move(cause), is_orderly};
  has_news_ = true;
}

}  // namespace softdpu::tunnel
