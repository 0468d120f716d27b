// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>

#include "doca/comch/data/tx_channel_cache.hpp"
#include "doca/comch/dpa/dpa_path.hpp"

namespace softdpu::comch {

class Producer;

/// What a doca_dpa_dev_comch_producer_t names. Its sends are tasks with no buffer, which the
/// program never sees. They complete in the order of their posts, since one entry may stand for
/// the unreported sends before it.
class DpaProducer final : public DpaPath {
 public:
  static constexpr Kind kind{"DPA handle of a Comch producer", &DpaPath::kind};

  struct Copy {
    doca_dpa_dev_mmap_t to_mmap = 0;
    uint64_t to = 0;
    doca_dpa_dev_mmap_t from_mmap = 0;
    uint64_t from = 0;
    uint64_t length = 0;
  };

  struct Message {
    const char* function;  // for reports
    uint32_t consumer_id;
    const uint8_t* immediate;
    uint32_t immediate_length;
    uint32_t flags;
    Copy copy;
  };

  DpaProducer(Producer& producer, const dpa::Home& home, uint32_t depth);
  /// Waits for the kernels that are in a call here.
  ~DpaProducer() override;

  /// Without a completion context, results are dropped.
  Status open(Link& link, dpa::Completion* completion);

  // For kernels.
  Status post(const Message& message);
  Result<int> is_consumer_empty(uint32_t consumer_id);

 private:
  struct Post {
    SendTask* send;  // null once it has ended
    dpa::Element element;
    bool reports_success;
  };

  size_t poll(std::span<dpa::Element> room) override;
  Result<TxChannel*> await_tx_channel(uint32_t consumer_id);
  Status require_room(const TxChannel& route) const;
  dpa::Syndrome start_send(const Message& message, SendTask& send, const Result<TxChannel*>& found);
  void end(SendTask& send, dpa::Syndrome syndrome);
  void collect();

  Producer& producer_;
  bool reports_ = false;

  // Under the mutex. A send's user data is its position, which counts posts.
  TxChannelCache tx_channels_;
  std::deque<SendTask> sends_;
  core::TaskList<SendTask> spare_;
  std::deque<Post> posts_;
  uint64_t first_position_ = 0;  // that of the first of `posts_`
  std::deque<dpa::Element> results_;
};

/// The host's side of a producer whose data path is, or may be put, on the DPA.
class ProducerOnDpa {
 public:
  explicit ProducerOnDpa(Producer& producer) : producer_(producer) {}

  Status set_depth(uint32_t sends);
  Status set_completion(dpa::Completion& completion);

  Status start(Link& link);
  void stop() { path_.reset(); }
  Result<uint64_t> device_handle() const;

 private:
  Producer& producer_;
  uint32_t depth_ = 0;  // until set
  Ref<dpa::Completion> completion_;
  std::unique_ptr<DpaProducer> path_;  // while started
};

}  // namespace softdpu::comch
