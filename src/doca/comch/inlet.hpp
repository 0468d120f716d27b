#pragma once

#include <functional>

#include "doca/comch/protocol.hpp"
#include "doca/comch/receive_task.hpp"
#include "fabric/agent.hpp"
#include "fabric/channel.hpp"

namespace softdpu::comch {

/// The consumer's end of a data channel. It copies messages into the posted receives whether or not
/// the program calls us, so that the producers' sends complete. Each call takes the agent's lock.
class Inlet final : public fabric::Agent {
 public:
  /// `on_news` is called under the lock when collect() comes to have something; never after
  /// close().
  Inlet(std::shared_ptr<fabric::PollSet> pollers, std::function<void()> on_news,
        uint32_t immediate_length);

  /// `channel` is null if the peer has gone already.
  void open(std::unique_ptr<fabric::Channel> channel);

  /// Takes what has arrived, then ends the other receives as flushed.
  void close();

  void post(ReceiveTask& task);
  void withdraw(ReceiveTask& task);

  /// A hint, read without the lock, that collect() has something.
  bool may_have_news() const { return news_.load(std::memory_order_relaxed); }
  bool has_news() const;

  /// Moves the receives that have ended to `into`. False once no more messages can come.
  bool collect(core::TaskList<ReceiveTask>& into);

 private:
  bool progress() override;
  bool describe(fabric::VitalsEntry& entry) override;
  [[gnu::noinline]] bool take_messages(size_t most);
  bool take_at_once(const fabric::Message& fragment, Scatter::Hold& hold);
  [[gnu::noinline]] bool take_fragment(const fabric::Message& fragment);
  void begin_message(const FragmentHeader& header, ConstBytes immediate);
  void fill(ConstBytes bytes);
  void end_receive(ReceiveTask& task);
  void shut(doca_error_t why);
  void grant(int credits);
  void announce();

  std::function<void()> on_news_;
  uint32_t immediate_length_;
  std::atomic<bool> news_{false};

  std::unique_ptr<fabric::Channel> channel_;
  core::TaskList<ReceiveTask> posted_;
  core::TaskList<ReceiveTask> ended_;
  uint64_t credit_ = 0;
  uint64_t received_ = 0;
  bool message_waits_ = false;  // the next one in the ring, for a receive

  // The message that is arriving goes into `filling_`, the first of `posted_`, or is refused.
  ReceiveTask* filling_ = nullptr;
  Refusal refusal_{.reason = Refusal::Reason::no_receive};
};

}  // namespace softdpu::comch
