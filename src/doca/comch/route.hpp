#pragma once

#include <functional>

#include "base/chaos.hpp"
#include "doca/comch/protocol.hpp"
#include "doca/comch/send_task.hpp"
#include "fabric/agent.hpp"
#include "fabric/channel.hpp"
#include "fabric/memory_client.hpp"
#include "fabric/stall_watch.hpp"

namespace softdpu::comch {

class Route;

/// One producer's use of a Route. It must outlive the sends that name it.
struct Lane {
  std::shared_ptr<Route> route;
  uint32_t producer_id = 0;
  std::function<void()> on_news;  // called under the route's lock, when `news` becomes true
  size_t in_flight = 0;           // the producer's alone

  // Under the route's lock; `news` is also read without it, as a hint.
  core::TaskList<SendTask> ended;
  std::atomic<bool> news{false};

  std::shared_ptr<fabric::PollSet> pollers;
  ~Lane();
};

/// The producers' end of a data channel: the way to one of the peer's consumers. Producers on any
/// thread share it, and so share the consumer's credit. A send ends when the consumer has taken or
/// refused it. Each call takes the agent's lock.
class Route final : public fabric::Agent {
 public:
  explicit Route(const Greeting& greeting)
      : consumer_id_(greeting.consumer_id), immediate_length_(greeting.size_limit) {}

  uint32_t consumer_id() const { return consumer_id_; }
  uint32_t immediate_length() const { return immediate_length_; }

  void open(std::unique_ptr<fabric::Channel> channel);

  /// Has the route close soon. Takes no lock.
  void abandon();
  bool closed() const { return closed_.load(std::memory_order_relaxed); }

  /// Lets a producer's pollers run this agent.
  void serve(std::shared_ptr<fabric::PollSet> pollers);
  void stop_serving(const std::shared_ptr<fabric::PollSet>& pollers);

  /// How many posted receives no send has claimed; negative while sends wait for receives.
  int64_t spare_credit() const;

  /// A bare AGAIN without credit; a bare NOT_FOUND once the consumer has gone.
  Status send(SendTask& task, Lane& lane);
  void withdraw(SendTask& task);

  bool has_news(const Lane& lane) const;
  void collect(Lane& lane, core::TaskList<SendTask>& into);

 private:
  bool progress() override;
  bool describe(fabric::VitalsEntry& entry) override;
  bool publish_at_once(SendTask& task);
  [[gnu::noinline]] void enqueue(SendTask& task);
  [[gnu::noinline]] bool publish_queued();
  [[gnu::cold, gnu::noinline]] void close();
  [[gnu::noinline]] bool take_refusals();
  bool settle(bool over);
  [[gnu::noinline]] void look_for_stall(const SendTask& task, uint32_t producer_id);
  [[gnu::noinline]] void look_at_waiting_sends();
  void unqueue(SendTask& task);
  static void end_send(SendTask& task);

  const uint32_t consumer_id_;
  const uint32_t immediate_length_;
  std::atomic<bool> closed_{false};  // abandon() sets it without the lock, then wakes the agent

  std::unique_ptr<fabric::Channel> channel_;
  fabric::MemoryClient owners_{this};   // for the first of `queued_`, if it is in an import
  core::TaskList<SendTask> queued_;     // not yet wholly in the ring
  core::TaskList<SendTask> published_;  // in order of their last fragments
  bool mid_message_ = false;            // part of the first of `queued_` is in the ring
  Chaos chaos_{Chaos::Purpose::comch_sends};
  uint64_t sent_ = 0;
  uint64_t credit_ = 0;  // as last read

  fabric::StallWatch stall_{*this};
  uint64_t credit_at_stall_ = 0;
  bool sends_wait_ = false;  // some were sent without credit
};

}  // namespace softdpu::comch
