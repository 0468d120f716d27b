// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/comch/dpa/arrival_queue.hpp"

namespace softdpu::comch {

class Consumer;

/// A doca_comch_consumer_completion: its settings, and the consumers that keep it started.
class ConsumerCompletion final : public Object {
 public:
  static constexpr Kind kind{"Comch consumer completion context"};

  /// A consumer's place in a started context. Consumers on any thread may take and drop one.
  class Seat {
   public:
    explicit Seat(ConsumerCompletion& completion) : completion_(completion) {}
    ~Seat() { --completion_.seated_; }
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;

    ConsumerCompletion& completion() const { return completion_; }

   private:
    ConsumerCompletion& completion_;
  };

  ConsumerCompletion();

  Status set_thread(dpa::Thread& thread);
  uint32_t max_consumers() const { return max_consumers_; }
  Status set_max_consumers(uint32_t count);
  uint32_t max_receives() const { return max_receives_; }
  Status set_max_receives(uint32_t count);
  uint32_t immediate_length() const { return immediate_length_; }
  Status set_immediate_length(uint32_t length);

  Status start();
  Status stop();
  Status prepare_destroy() { return stop(); }
  Result<uint64_t> device_handle() const;

  /// Whether `consumer`, which is on a DPA, can be served as it is set up now.
  Status require_suits(const Consumer& consumer) const;
  Result<std::unique_ptr<Seat>> take_seat();

  /// A consumer that asked for `receives` starts, or stops. Claiming too many only warns.
  void claim(uint32_t receives);
  void release(uint32_t receives) { claimed_ -= receives; }

  /// While started.
  ArrivalQueue& queue() const { return *queue_; }

 private:
  Status require_stopped() const;
  Status require_started() const;

  Ref<dpa::Thread> thread_;
  uint32_t max_consumers_;
  uint32_t max_receives_ = 1024;
  uint32_t immediate_length_ = 0;

  std::unique_ptr<ArrivalQueue> queue_;  // while started
  std::atomic<uint32_t> seated_{0};
  std::atomic<uint64_t> claimed_{0};
};

}  // namespace softdpu::comch
