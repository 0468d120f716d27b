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

  bool progress() override;
  bool describe(fabric::StatsEntry& entry) override;
  [[gnu::noinline]] bool take_messages(size_t most);
  bool take_fragment(const fabric::Message& fragment, Batch& batch);
  ReceiveTask* begin_message(const FragmentHeader& header, ConstBytes& bytes);
  [[gnu::cold, gnu::noinline]] void fail_receive(ReceiveTask& task, Status why, Batch& batch);
  [[gnu::cold, gnu::noinline]] void refuse();
  [[gnu::cold, gnu::noinline]] void shut(doca_error_t why);
  void grant(int credits);

  core::TaskQueue& queue_;
  uint32_t immediate_length_;
  std::atomic<bool> shut_{false};  // release-stored under the lock

  std::unique_ptr<fabric::Channel> channel_;
  core::TaskList<ReceiveTask> posted_;
  uint64_t credit_ = 0;
  uint64_t received_ = 0;
  bool message_waits_ = false;  // the next one in the ring, for a receive
  bool can_refuse_ = true;      // the ring back to the producers is known to have room

  // The message that is arriving goes into `filling_`, the first of `posted_`, or is refused.
  ReceiveTask* filling_ = nullptr;
  Nak nak_{.reason = Nak::Reason::no_receive};
};

}  // namespace softdpu::comch
