#pragma once

#include <array>
#include <memory>
#include <optional>

#include "fabric/agent.hpp"
#include "fabric/remote_memory.hpp"

namespace softdpu::dma {

/// Copies of a context's latest small writes to one import, to be made with one system call.
/// The engine's thread settles them. If that stops calling, the service thread makes them within
/// 2 ms. All is under the agent's lock.
class GatheredWrites final : public fabric::Agent {
 public:
  /// False if there is no room, if the others are for another import, or if gathering has paused.
  bool add(const std::shared_ptr<fabric::RemoteMemory>& to, uint64_t address, ConstBytes bytes);

  /// Makes and forgets them all. Says how many have landed; the next one, if any, has failed.
  size_t settle();

 private:
  bool progress() override;
  [[gnu::noinline]] bool start_watching();
  bool finish_neglected(Clock::time_point now);
  void write_directly();
  void write_one_by_one();

  std::shared_ptr<fabric::RemoteMemory> to_;
  std::array<fabric::SmallWrite, fabric::SmallWrite::most_at_once> writes_{};
  fabric::SmallWrite::Staging bytes_{};
  size_t count_ = 0, landed_ = 0, bytes_used_ = 0;
  std::optional<fabric::UnmadeWrites> unmade_;

  bool watched_ = false;  // the service thread will look at `next_look_`
  bool settled_since_look_ = false;
  Clock::time_point next_look_, paused_until_;
};

}  // namespace softdpu::dma
