// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>

#include "doca/comch/data/link.hpp"
#include "doca/comch/data/rx_channel.hpp"
#include "doca/comch/dpa/consumer_completion.hpp"
#include "doca/comch/dpa/dpa_path.hpp"

namespace softdpu::comch {

/// What a doca_dpa_dev_comch_consumer_t names. Its receives are tasks with no buffer, which the
/// program never sees.
class DpaConsumer final : public DpaPath {
 public:
  static constexpr Kind kind{"DPA handle of a Comch consumer", &DpaPath::kind};

  DpaConsumer(Consumer& consumer, const dpa::Home& home, uint32_t depth, ArrivalQueue& queue,
              uint32_t user_data);
  /// Waits for the kernels that are in a call here.
  ~DpaConsumer() override;

  Status open(Link& link);

  /// For kernels.
  Status post_receives(uint32_t count);

 private:
  size_t poll(std::span<dpa::Element> room) override;
  void collect();
  uint64_t posted() const { return tasks_.submitted() - tasks_.delivered(); }

  Consumer& consumer_;
  ArrivalQueue& queue_;
  const uint32_t user_data_;
  const std::shared_ptr<RxChannel> rx_;

  // Under the mutex. Each receive is spare, posted to the RxChannel, or arrived.
  std::deque<ReceiveTask> receives_;
  core::TaskList<ReceiveTask> spare_;
  core::TaskList<ReceiveTask> arrived_;
};

/// The host's side of a consumer whose data path is, or may be put, on the DPA.
class ConsumerOnDpa {
 public:
  explicit ConsumerOnDpa(Consumer& consumer) : consumer_(consumer) {}

  Status set_depth(uint32_t receives);
  Status set_completion(ConsumerCompletion& completion, uint32_t user_data);

  Status start(Link& link);
  void stop();
  Result<uint64_t> device_handle() const;

  bool sits_in(const ConsumerCompletion& completion) const {
    return seat_ && &seat_->completion() == &completion;
  }

 private:
  Consumer& consumer_;
  uint32_t depth_ = 0;  // until set
  uint32_t user_data_ = 0;
  std::unique_ptr<ConsumerCompletion::Seat> seat_;
  std::unique_ptr<DpaConsumer> path_;  // while started
};

}  // namespace softdpu::comch
