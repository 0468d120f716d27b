#pragma once

#include <vector>

#include "doca/comch/consumer.hpp"
#include "doca/core/dpa_link.hpp"
#include "doca/dpa/completion.hpp"

namespace softdpu::comch {

/// What a doca_dpa_dev_comch_consumer_completion_t names: a started consumer completion context.
/// A DPA completion context does the queueing and the activating. This adds what its entries have
/// no room for, in a ring whose places are reused exactly when the entries' are.
class ArrivalQueue final : public Object {
 public:
  static constexpr Kind kind{"DPA handle of a Comch consumer completion context"};
  static constexpr bool pinned_in_calls = true;

  /// `entries` is started, and has never had a source.
  explicit ArrivalQueue(std::unique_ptr<dpa::Completion> entries);
  ~ArrivalQueue() override;

  dpa::Completion& entries() const { return *entries_; }

  /// Makes the next entry. Only for a Source's poll(), which the entries' lock serialises.
  dpa::Element record(const ReceiveTask& receive, uint32_t user_data);

  // For kernels. The bytes stay allocated for the whole activation, whatever is destroyed.
  static Result<const uint8_t*> immediate_of(uint64_t element, uint32_t& length);
  static Result<uint32_t> producer_of(uint64_t element);

 private:
  struct Arrival {
    Immediate immediate;
    uint32_t producer_id = 0;
  };

  struct Ring {
    Ring(size_t size, const std::string& name)
        : arrivals(size), shared(std::as_bytes(std::span(arrivals)), "the messages of " + name) {}

    std::vector<Arrival> arrivals;
    core::KernelMemory shared;
  };

  static Result<const Arrival*> find(uint64_t element);

  const std::unique_ptr<dpa::Completion> entries_;
  const std::shared_ptr<Ring> ring_;
  uint64_t recorded_ = 0;
};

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

/// The power of two that `wanted` becomes. It may be 1 to `most`; `what` is a plural.
Result<uint32_t> rounded_count(const char* what, uint32_t wanted, uint32_t most);

/// For an endpoint whose data path must be on a DPA: BAD_STATE unless it is.
Result<dpa::Home> home_of(const core::Context& endpoint);

/// INVALID_VALUE unless `completion` belongs to the base context that `endpoint` is on.
Status require_same_base(const core::Context& endpoint, const dpa::Completion& completion);

}  // namespace softdpu::comch
