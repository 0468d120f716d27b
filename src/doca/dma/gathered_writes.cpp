#include "doca/dma/gathered_writes.hpp"

namespace softdpu::dma {
namespace {

constexpr auto time_between_looks = std::chrono::milliseconds(1);

}  // namespace

bool GatheredWrites::add(const std::shared_ptr<fabric::RemoteMemory>& to, uint64_t address,
                         ConstBytes bytes) {
  const auto held = lock();
  if (count_ == writes_.size() || (count_ != 0 && to != to_)) return false;
  if (!watched_ && !start_watching()) return false;
  if (count_ == 0) to_ = to;
  if (!unmade_) unmade_.emplace();
  std::byte* copy = &bytes_[std::exchange(bytes_used_, bytes_used_ + bytes.size())];
  copy_bytes(copy, bytes.data(), bytes.size());
  writes_[count_++] = {address, {copy, bytes.size()}};
  return true;
}

size_t GatheredWrites::settle() {
  const auto held = lock();
  write_directly();
  write_one_by_one();
  unmade_.reset();
  to_.reset();
  count_ = bytes_used_ = 0;
  settled_since_look_ = true;
  return std::exchange(landed_, 0);
}

void GatheredWrites::write_directly() {
  if (landed_ < count_) landed_ += to_->write_directly({&writes_[landed_], count_ - landed_});
}

void GatheredWrites::write_one_by_one() {
  for (; landed_ < count_; ++landed_) {
    const auto& [address, bytes] = writes_[landed_];
    if (to_->write(address, bytes) != fabric::AccessError::none) return;
  }
}

bool GatheredWrites::start_watching() {
  const Clock::time_point now = Clock::now();
  if (now < paused_until_) return false;
  wake_at(next_look_ = now + time_between_looks);
  settled_since_look_ = false;
  return watched_ = true;
}

bool GatheredWrites::progress() {
  if (!watched_) return false;
  const Clock::time_point now = Clock::now();
  if (now < next_look_) return false;
  watched_ = std::exchange(settled_since_look_, false) || !finish_neglected(now);
  if (watched_) wake_at(next_look_ = now + time_between_looks);
  return false;
}

/// False if it is worth trying again. A failure is left for settle() to find.
bool GatheredWrites::finish_neglected(Clock::time_point now) {
  if (landed_ == count_) return true;
  paused_until_ = now + fabric::SmallWrite::pause_after_neglect;
  write_directly();
  if (landed_ < count_) {
    const auto& [address, bytes] = writes_[landed_];
    if (to_->can_write_directly(address, bytes.size())) return false;
    // This waits for the owner, so only when the kernel has begun to refuse and there is no choice.
    if (to_->needs_owners_help()) write_one_by_one();
  }
  unmade_.reset();
  return true;
}

}  // namespace softdpu::dma
