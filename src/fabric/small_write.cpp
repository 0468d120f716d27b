#include "fabric/small_write.hpp"

#include <atomic>

#include "base/wait.hpp"

namespace softdpu::fabric {
namespace {

std::atomic<uint32_t> unmade_batches{0};  // released once the writes are made

}  // namespace

UnmadeWrites::UnmadeWrites() { unmade_batches.fetch_add(1, std::memory_order_relaxed); }

UnmadeWrites::~UnmadeWrites() { unmade_batches.fetch_sub(1, std::memory_order_release); }

void UnmadeWrites::await_none() {
  const Clock::time_point give_up = Clock::now() + std::chrono::seconds(1);
  for (Backoff backoff; unmade_batches.load(std::memory_order_acquire) != 0; backoff.pause()) {
    if (Clock::now() > give_up) return;
  }
}

}  // namespace softdpu::fabric
