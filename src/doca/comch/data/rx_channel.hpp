// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/comch/data/receive_task.hpp"
#include "doca/comch/protocol.hpp"
#include "fabric/channel/channel.hpp"
#include "fabric/progress/endpoint.hpp"

namespace softdpu::comch {

/// The consumer's end of a data channel. It copies messages into the posted receives whether or not
/// the program calls us, so that the producers' sends complete. Each call takes the fabric
/// endpoint's lock.
class RxChannel final : public fabric::Endpoint {
 public:
  /// Its receives are in `queue`, whose owner is also woken when the RxChannel shuts; never after
  /// close().
  RxChannel(std::shared_ptr<fabric::PollSet> poll_set, core::TaskQueue& queue,
            uint32_t immediate_length);

  /// `channel` is null if the peer has gone already.
  void open(std::unique_ptr<fabric::Channel> channel);

  /// Takes what has arrived, then ends the other receives as flushed.
  void close();

  void post(ReceiveTask& task);
  /// False if the task has finished.
  bool try_cancel(ReceiveTask& task);

  /// No more messages can come, and the receives that were posted by then have finished.
  bool is_shut() const;
  /// The same without the lock, and so perhaps late.
  bool seems_shut() const { return shut_.load(std::memory_order_acquire); }

 private:
  /// What a run of messages shares.
  struct Batch {
    core::MmapHold hold;
    core::TaskQueue::Finisher finisher;
  };

  bool progress() override SOFTDPU_REQUIRES(mutex_);
  bool describe(fabric::StatsEntry& entry) override SOFTDPU_REQUIRES(mutex_);
  [[gnu::noinline]] bool take_messages(size_t most) SOFTDPU_REQUIRES(mutex_);
  bool take_fragment(const fabric::Message& fragment, Batch& batch) SOFTDPU_REQUIRES(mutex_);
  ReceiveTask* begin_message(const FragmentHeader& header, ConstBytes& bytes)
      SOFTDPU_REQUIRES(mutex_);
  [[gnu::cold, gnu::noinline]] void fail_receive(ReceiveTask& task, Status why, Batch& batch)
      SOFTDPU_REQUIRES(mutex_);
  [[gnu::cold, gnu::noinline]] void refuse() SOFTDPU_REQUIRES(mutex_);
  [[gnu::cold, gnu::noinline]] void shut(doca_error_t why) SOFTDPU_REQUIRES(mutex_);
  void grant(int credits) SOFTDPU_REQUIRES(mutex_);

  core::TaskQueue& queue_;
  uint32_t immediate_length_;
  std::atomic<bool> shut_{false};  // release-stored under the lock

  std::unique_ptr<fabric::Channel> channel_ SOFTDPU_GUARDED_BY(mutex_);
  core::TaskList<ReceiveTask> posted_ SOFTDPU_GUARDED_BY(mutex_);
  uint64_t credit_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  uint64_t received_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  // the next one in the ring, for a receive
  bool message_waits_ SOFTDPU_GUARDED_BY(mutex_) = false;
  // the ring back to the producers is known to have room
  bool can_refuse_ SOFTDPU_GUARDED_BY(mutex_) = true;

  // The message that is arriving goes into `filling_`, the first of `posted_`, or is refused.
  ReceiveTask* filling_ SOFTDPU_GUARDED_BY(mutex_) = nullptr;
  Nak nak_ SOFTDPU_GUARDED_BY(mutex_){.reason = Nak::Reason::no_receive};
};

}  // namespace softdpu::comch
