// SPDX-License-Identifier: Apache-2.0
#include "fabric/progress/endpoint.hpp"

#include <algorithm>
#include <stdexcept>

#include "fabric/channel/channel.hpp"
#include "fabric/process/local_process.hpp"
#include "fabric/process/stats.hpp"
#include "fabric/progress/poll_set.hpp"

namespace softdpu::fabric {

Endpoint::Endpoint()
    : watched_lines_{this, this, this, this}, scheduler_(LocalProcess::get().scheduler()) {}

Endpoint::~Endpoint() {
  if (doorbell_ != 0) scheduler_.forget(doorbell_);
}

void Endpoint::adopt(Channel& channel) {
  if (weak_from_this().expired())
    throw std::logic_error("an endpoint must be owned by a shared_ptr");
  if (doorbell_ == 0) doorbell_ = scheduler_.enrol(weak_from_this());
  channels_.push_back(&channel);
}

void Endpoint::join(std::shared_ptr<PollSet> set) {
  if (const auto known = std::ranges::find(sets_, set); known != sets_.end()) {
    ++joins_[known - sets_.begin()];
    return;
  }
  joins_.reserve(joins_.size() + 1);
  sets_.push_back(std::move(set));
  joins_.push_back(1);
  if (doorbell_ != 0) scheduler_.notify(doorbell_);  // it may be in its other sets' lists already
}

void Endpoint::leave(const std::shared_ptr<PollSet>& set) {
  const auto index = std::ranges::find(sets_, set) - sets_.begin();
  if (--joins_[index] != 0) return;
  set->remove(shared_from_this());
  sets_.erase(sets_.begin() + index);
  joins_.erase(joins_.begin() + index);
}

void Endpoint::wake() { scheduler_.wake(weak_from_this(), Clock::time_point::min()); }

void Endpoint::wake_at(Clock::time_point when) { scheduler_.wake(weak_from_this(), when); }

bool Endpoint::has_reached(Clock::time_point when) {
  const Clock::time_point now = Clock::now();
  if (now >= when) return true;
  // An earlier alarm runs the endpoint, which then asks for this one again.
  if (when < awaited_ || awaited_ <= now) wake_at(awaited_ = when);
  return false;
}

std::optional<StatsEntry> Endpoint::stats() {
  const Lock locked(mutex_);
  if (channels_.empty() && !has_stats_without_channels()) return std::nullopt;
  StatsEntry entry{.id = doorbell_};
  if (!channels_.empty()) {
    entry.peer = channels_.front()->peer_address();
    entry.name = channels_.front()->port();
  }
  for (Channel* channel : channels_) {
    entry.sent += channel->out().published();
    entry.queued += channel->out().published() - channel->out().consumed();
    entry.received += channel->in().consumed();
    entry.sent_bytes += channel->out().payload_bytes();
    entry.received_bytes += channel->in().payload_bytes();
  }
  return describe(entry) ? std::optional(entry) : std::nullopt;
}

bool Endpoint::run_locked() {
  const bool worked = progress();
  for (Channel* channel : channels_) channel->flush();
  worked_ |= worked;
  return worked;
}

[[gnu::noinline]] bool Endpoint::run() {
  constexpr int most_passes = 8;
  const Lock locked(mutex_);
  for (int pass = 0; pass < most_passes; ++pass) {
    if (!run_locked()) return pass > 0;
  }
  wake();  // no doorbell would ring for what is left
  return true;
}

bool Endpoint::run_polled() {
  const Lock locked(mutex_, std::try_to_lock);
  if (!locked) return false;
  const bool worked = progress();
  for (Channel* channel : channels_) channel->flush_polled();
  if (!worked) return false;
  for (size_t i = 0; i < std::min(channels_.size(), watched_lines_.size() / 2); ++i) {
    watched_lines_[2 * i].store(channels_[i]->in().watched_line(), std::memory_order_relaxed);
    watched_lines_[2 * i + 1].store(channels_[i]->out().watched_line(), std::memory_order_relaxed);
  }
  return worked_ = true;
}

bool Endpoint::arm_and_run() {
  for (Channel* channel : channels_) channel->ask_for(Channel::Attention::doorbell);
  full_fence();
  catch_up();
  return run_locked();
}

void Endpoint::catch_up() {
  for (Channel* channel : channels_) channel->out().catch_up();
}

}  // namespace softdpu::fabric
