#include "fabric/small_write.hpp"

#include "base/wait.hpp"
#include "fabric/node.hpp"

namespace softdpu::fabric {

UnmadeWrites::UnmadeWrites() : count_(Node::get().unmade_writes()) {
  count_.fetch_add(1, std::memory_order_relaxed);
}

UnmadeWrites::~UnmadeWrites() { count_.fetch_sub(1, std::memory_order_release); }

void UnmadeWrites::await_none(const Count& count) {
  const Clock::time_point give_up = Clock::now() + std::chrono::seconds(1);
  for (Backoff backoff; count.load(std::memory_order_acquire) != 0; backoff.pause()) {
    if (Clock::now() > give_up) return;
  }
}

}  // namespace softdpu::fabric
