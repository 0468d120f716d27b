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
  write_the_rest();
  to_.reset();
  count_ = bytes_used_ = 0;
  settled_since_look_ = true;
  return std::exchange(landed_, 0);
}

void GatheredWrites::write_the_rest() {
  if (landed_ < count_) landed_ += to_->write_directly({&writes_[landed_], count_ - landed_});
  for (; landed_ < count_; ++landed_) {  // the owner's help is needed after all
    if (to_->write(writes_[landed_].address, writes_[landed_].bytes) != fabric::AccessError::none)
      break;
  }
  unmade_.reset();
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
  if (std::exchange(settled_since_look_, false)) {
    wake_at(next_look_ = now + time_between_looks);
    return false;
  }
  if (landed_ < count_) paused_until_ = now + fabric::SmallWrite::pause_after_neglect;
  write_the_rest();
  watched_ = false;
  return false;
}

}  // namespace softdpu::dma
