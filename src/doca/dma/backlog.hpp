#pragma once

#include <deque>
#include <vector>

#include "doca/core/notifier.hpp"
#include "doca/core/registration.hpp"
#include "fabric/agent.hpp"
#include "fabric/memory_client.hpp"

namespace softdpu::dma {

/// A context's copies from the first that needs the owner of an import, which a submit must not
/// wait for. They go on in order, whether or not the program polls. Each call takes the agent's
/// lock.
class Backlog final : public fabric::Agent {
 public:
  /// Bytes that are contiguous on both sides.
  struct Move {
    Ref<const core::Registration> to, from;
    uint64_t to_address, from_address, length;
  };

  Backlog(std::shared_ptr<fabric::PollSet> pollers, std::shared_ptr<core::Notifier> notifier);

  /// With no moves, the copy ends as `refusal` in its turn.
  void add(std::span<const Move> copy, Status refusal);
  /// How the oldest copy has ended, if it has. Those after a failure end as a bare IO_FAILED.
  std::optional<Status> take_outcome();
  bool has_outcome() const;
  void close();

 private:
  struct Step {
    Move move;
    Status refusal;
    bool ends_copy;
  };

  bool progress() override;
  bool describe(fabric::VitalsEntry&) override { return false; }
  bool end_posted_write();
  bool start_next();
  Status relay(const Move& move, const core::Registration& to, const core::Registration& from);
  void end_oldest(const Status& outcome);

  const std::shared_ptr<core::Notifier> notifier_;
  fabric::MemoryClient client_{this};
  std::deque<Step> steps_;
  size_t posted_ = 0;  // how many of the oldest are writes that their owner has been sent
  std::vector<std::byte> staging_;  // on its way between two imports, once `staged_`
  bool staged_ = false;
  bool halted_ = false;
  bool copy_has_ended_ = false;  // in failure, with some of its steps still here
  std::deque<Status> outcomes_;
};

}  // namespace softdpu::dma
