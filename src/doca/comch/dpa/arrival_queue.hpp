// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <vector>

#include "doca/comch/data/receive_task.hpp"
#include "doca/core/memory/kernel_memory.hpp"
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

}  // namespace softdpu::comch
