// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/inject/chaos.hpp"
#include "doca/comch/data/send_task.hpp"
#include "doca/comch/protocol.hpp"
#include "fabric/channel/channel.hpp"
#include "fabric/progress/endpoint.hpp"
#include "fabric/progress/stall_watch.hpp"

namespace softdpu::comch {

/// The producers' end of a data channel: the way to one of the peer's consumers. Producers on any
/// thread share it, and so share the consumer's credit. A send ends when the consumer has taken or
/// refused it. Each call takes the fabric endpoint's lock.
class TxChannel final : public fabric::Endpoint {
 public:
  explicit TxChannel(const PrivateData& private_data)
      : consumer_id_(private_data.consumer_id), immediate_length_(private_data.size_limit) {}

  uint32_t consumer_id() const { return consumer_id_; }
  uint32_t immediate_length() const { return immediate_length_; }

  void open(std::unique_ptr<fabric::Channel> channel);

  /// Has the TxChannel close soon. Takes no lock.
  void abandon();
  bool closed() const { return closed_.load(std::memory_order_relaxed); }

  /// Lets a producer's pollers run this endpoint.
  void serve(std::shared_ptr<fabric::PollSet> poll_set);
  void stop_serving(const std::shared_ptr<fabric::PollSet>& poll_set);

  /// How many posted receives no send has claimed; negative while sends wait for receives.
  int64_t spare_credit() const;

  /// A bare AGAIN without credit; a bare NOT_FOUND once the consumer has gone.
  /// Without `flushes`, a consumer that sleeps is not woken until flush().
  Status send(SendTask& task, bool flushes);
  void flush();
  /// Under --chaos, sends without FLUSH wait for this, or for another producer's send with it.
  void release_held();
  /// False if the task has finished.
  bool try_cancel(SendTask& task);

 private:
  [[gnu::cold, gnu::noinline]] void delay(SendTask& task, bool flushes) SOFTDPU_REQUIRES(mutex_);
  void stop_holding() SOFTDPU_REQUIRES(mutex_);
  bool progress() override SOFTDPU_REQUIRES(mutex_);
  bool describe(fabric::StatsEntry& entry) override SOFTDPU_REQUIRES(mutex_);
  bool publish_fragment(SendTask& task, uint64_t offset, core::MmapHold* hold)
      SOFTDPU_REQUIRES(mutex_);
  [[gnu::noinline]] bool publish_the_rest() SOFTDPU_REQUIRES(mutex_);
  [[gnu::cold, gnu::noinline]] bool fail(SendTask& task, Status why) SOFTDPU_REQUIRES(mutex_);
  [[gnu::noinline]] Status find_credit(const SendTask& task) SOFTDPU_REQUIRES(mutex_);
  [[gnu::cold, gnu::noinline]] void close() SOFTDPU_REQUIRES(mutex_);
  [[gnu::noinline]] bool take_naks() SOFTDPU_REQUIRES(mutex_);
  bool settle(bool over) SOFTDPU_REQUIRES(mutex_);
  [[gnu::noinline]] void look_for_stall(const SendTask& task) SOFTDPU_REQUIRES(mutex_);
  [[gnu::noinline]] void look_at_waiting_sends() SOFTDPU_REQUIRES(mutex_);
  void remove(SendTask& task) SOFTDPU_REQUIRES(mutex_);

  const uint32_t consumer_id_;
  const uint32_t immediate_length_;
  std::atomic<bool> closed_{false};  // abandon() sets it without the lock, then wakes the endpoint

  std::unique_ptr<fabric::Channel> channel_ SOFTDPU_GUARDED_BY(mutex_);
  core::TaskList<SendTask> sends_ SOFTDPU_GUARDED_BY(mutex_);  // oldest first
  // the first of those that is not wholly in the ring
  SendTask* unpublished_ SOFTDPU_GUARDED_BY(mutex_) = nullptr;
  uint64_t offset_ SOFTDPU_GUARDED_BY(mutex_) = 0;  // how much of that one is
  core::ImportReader imports_ SOFTDPU_GUARDED_BY(mutex_){
      this};  // for that one, if it is in an import
  Chaos chaos_ SOFTDPU_GUARDED_BY(mutex_){Chaos::Purpose::comch_sends};
  uint64_t sent_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  uint64_t credit_ SOFTDPU_GUARDED_BY(mutex_) = 0;  // as last read

  fabric::StallWatch stall_ SOFTDPU_GUARDED_BY(mutex_){*this};
  uint64_t credit_at_stall_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  bool sends_wait_ SOFTDPU_GUARDED_BY(mutex_) = false;  // some were sent without credit
};

}  // namespace softdpu::comch
