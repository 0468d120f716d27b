#include "fabric/agent.hpp"

#include <algorithm>
#include <stdexcept>

#include "fabric/channel.hpp"
#include "fabric/node.hpp"
#include "fabric/poll_set.hpp"
#include "fabric/vitals.hpp"

namespace softdpu::fabric {

Agent::Agent() : watched_lines_{this, this, this, this}, scheduler_(Node::get().scheduler()) {}

Agent::~Agent() {
  if (bell_ != 0) scheduler_.forget(bell_);
}

void Agent::adopt(Channel& channel) {
  if (weak_from_this().expired()) throw std::logic_error("an agent must be owned by a shared_ptr");
  if (bell_ == 0) bell_ = scheduler_.enrol(weak_from_this());
  channels_.push_back(&channel);
}

void Agent::join(std::shared_ptr<PollSet> set) {
  if (const auto known = std::ranges::find(sets_, set); known != sets_.end()) {
    ++joins_[known - sets_.begin()];
    return;
  }
  joins_.reserve(joins_.size() + 1);
  sets_.push_back(std::move(set));
  joins_.push_back(1);
  if (bell_ != 0) scheduler_.ring(bell_);  // it may be in its other sets' lists already
}

void Agent::leave(const std::shared_ptr<PollSet>& set) {
  const auto index = std::ranges::find(sets_, set) - sets_.begin();
  if (--joins_[index] != 0) return;
  set->remove(shared_from_this());
  sets_.erase(sets_.begin() + index);
  joins_.erase(joins_.begin() + index);
}

void Agent::wake() { scheduler_.wake(weak_from_this(), Clock::time_point::min()); }

void Agent::wake_at(Clock::time_point when) { scheduler_.wake(weak_from_this(), when); }

bool Agent::has_reached(Clock::time_point when) {
  if (Clock::now() >= when) return true;
  if (std::exchange(awaited_, when) != when) wake_at(when);
  return false;
}

std::optional<VitalsEntry> Agent::vitals() {
  const auto locked = lock();
  if (channels_.empty()) return std::nullopt;
  VitalsEntry entry{.peer = channels_.front()->peer_address(), .id = bell_};
  entry.name = channels_.front()->port();
  for (Channel* channel : channels_) {
    entry.sent += channel->out().published();
    entry.queued += channel->out().published() - channel->out().consumed();
    entry.received += channel->in().consumed();
    entry.sent_bytes += channel->out().payload_bytes();
    entry.received_bytes += channel->in().payload_bytes();
  }
  return describe(entry) ? std::optional(entry) : std::nullopt;
}

bool Agent::run_locked() {
  const bool worked = progress();
  for (Channel* channel : channels_) channel->flush();
  worked_ |= worked;
  return worked;
}

[[gnu::noinline]] bool Agent::run() {
  constexpr int most_passes = 8;
  const auto locked = lock();
  for (int pass = 0; pass < most_passes; ++pass) {
    if (!run_locked()) return pass > 0;
  }
  wake();  // no bell would ring for what is left
  return true;
}

bool Agent::run_for_poller() {
  const std::unique_lock locked(mutex_, std::try_to_lock);
  if (!locked) return false;
  const bool worked = progress();
  for (Channel* channel : channels_) channel->flush_for_poller();
  if (!worked) return false;
  for (size_t i = 0; i < std::min(channels_.size(), watched_lines_.size() / 2); ++i) {
    watched_lines_[2 * i].store(channels_[i]->in().watched_line(), std::memory_order_relaxed);
    watched_lines_[2 * i + 1].store(channels_[i]->out().watched_line(), std::memory_order_relaxed);
  }
  return worked_ = true;
}

bool Agent::arm_and_run() {
  for (Channel* channel : channels_) channel->ask_for(Channel::Attention::bell);
  full_fence();
  catch_up();
  return run_locked();
}

void Agent::catch_up() {
  for (Channel* channel : channels_) channel->out().catch_up();
}

}  // namespace softdpu::fabric
