// SPDX-License-Identifier: Apache-2.0
#include <cstring>
#include <thread>

#include "connected.hpp"
#include "support/peer.hpp"

// Four producers in one process send to four consumers in another, each on a thread of its own.
// The size and bytes of a message follow from the seed, its producer, its consumer and its number,
// so a consumer knows what must come next from each producer.
namespace softdpu::test {
namespace {

constexpr uint64_t stress_seed = 0x5eed;
constexpr uint32_t parties = 4;
constexpr uint64_t per_pair = STRESS_MESSAGES / (parties * parties);
constexpr size_t window = 256, largest = 100'000, pool_size = 1 << 20;

struct Slice {
  size_t offset, size;
};

Slice slice_for(uint32_t producer, uint32_t consumer, uint64_t number) {
  uint64_t mixed =
      stress_seed + ((number * parties + producer) * parties + consumer) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
  mixed ^= mixed >> 31;
  const uint64_t band = mixed % 1000;  // in the ring's slot, in its data, in several fragments
  const size_t most = band < 400 ? 32 : band < 900 ? 512 : band < 998 ? 8192 : largest;
  return {(mixed >> 10) % (pool_size - largest), (mixed >> 32) % (most + 1)};
}

const std::string& byte_pool() {
  static const std::string pool = patterned(pool_size, stress_seed);
  return pool;
}

class StressConsumer {
 public:
  explicit StressConsumer(const ComchEnd& end) : endpoint_(end, window * largest) {
    EXPECT_OK(doca_comch_consumer_set_imm_data_len(endpoint_.consumer, sizeof(uint64_t)));
    EXPECT_OK(doca_comch_consumer_task_post_recv_set_conf(endpoint_.consumer, received, received,
                                                          window));
    EXPECT_OK(doca_ctx_set_state_changed_cb(endpoint_.context, nullptr));
    EXPECT_OK(doca_ctx_set_user_data(endpoint_.context, {.ptr = this}));
    endpoint_.start();
    for (size_t count = 0; count < window; ++count) endpoint_.post(endpoint_.room(largest));
  }

  /// Half of the consumers poll, and half sleep.
  void run() {
    const auto done = [this] { return count_ == per_pair * parties || wrong_ != 0; };
    if (endpoint_.id % 2 == 0) {
      EXPECT_TRUE(endpoint_.engine.sleep_until(done));
    }
    while (!done()) endpoint_.engine.progress();
    EXPECT_THAT(next_, testing::Each(per_pair));
    endpoint_.engine.stop(endpoint_.context);
    EXPECT_EQ(wrong_, 0);
  }

 private:
  static void received(doca_comch_consumer_task_post_recv* receive, doca_data, doca_data self) {
    static_cast<StressConsumer*>(self.ptr)->take(receive);
  }

  void take(doca_comch_consumer_task_post_recv* receive) {
    doca_task* task = doca_comch_consumer_task_post_recv_as_task(receive);
    if (doca_task_get_status(task) != DOCA_SUCCESS) {
      wrong_ += count_ < per_pair * parties;
      return doca_task_free(task);
    }
    const uint32_t producer = doca_comch_consumer_task_post_recv_get_producer_id(receive) - 1;
    const uint64_t number = next_.at(producer)++;
    const Slice slice = slice_for(producer, endpoint_.id - 1, number);
    doca_buf* buf = doca_comch_consumer_task_post_recv_get_buf(receive);
    void* data = nullptr;
    size_t size = 0;
    doca_buf_get_data(buf, &data);
    doca_buf_get_data_len(buf, &size);
    const uint8_t* immediate = doca_comch_consumer_task_post_recv_get_imm_data(receive);
    wrong_ += size != slice.size || std::memcmp(data, pool_ + slice.offset, size) != 0 ||
              !immediate || std::memcmp(immediate, &number, sizeof number) != 0 ||
              number >= per_pair;
    ++count_;
    doca_buf_reset_data_len(buf);
    if (doca_task_submit(task) == DOCA_SUCCESS) return;
    ++wrong_;
    doca_task_free(task);
  }

  ComchConsumer endpoint_;
  const char* pool_ = byte_pool().data();
  std::array<uint64_t, parties> next_{};
  uint64_t count_ = 0, wrong_ = 0;
};

class StressProducer {
 public:
  explicit StressProducer(const ComchEnd& end) : endpoint_(end, pool_size) {
    byte_pool().copy(endpoint_.memory.data(), pool_size);
    EXPECT_OK(doca_ctx_stop(endpoint_.context));
    EXPECT_OK(doca_comch_producer_task_send_set_conf(endpoint_.producer, sent, sent, window));
    EXPECT_OK(doca_ctx_set_state_changed_cb(endpoint_.context, nullptr));
    EXPECT_OK(doca_ctx_set_user_data(endpoint_.context, {.ptr = this}));
    EXPECT_OK(doca_ctx_start(endpoint_.context));
    idle_.resize(window);
    for (auto*& task : idle_) {
      const doca_buf* buf =
          endpoint_.keep(empty_buf(endpoint_.inventory.get(), endpoint_.mmap.get(), 0, pool_size));
      EXPECT_OK(
          doca_comch_producer_task_send_alloc_init(endpoint_.producer, buf, nullptr, 0, 0, &task));
    }
  }

  void run() {
    for (uint64_t number = 0; number < per_pair && failures_ == 0; ++number) {
      for (uint32_t consumer = 0; consumer < parties; ++consumer) send(consumer, number);
    }
    EXPECT_TRUE(endpoint_.engine.sleep_until([this] { return idle_.size() == window; }));
    EXPECT_EQ(failures_, 0);
    for (auto* task : idle_) doca_task_free(doca_comch_producer_task_send_as_task(task));
  }

 private:
  static void sent(doca_comch_producer_task_send* task, doca_data, doca_data data) {
    auto& self = *static_cast<StressProducer*>(data.ptr);
    self.failures_ +=
        doca_task_get_status(doca_comch_producer_task_send_as_task(task)) != DOCA_SUCCESS;
    self.idle_.push_back(task);
  }

  void send(uint32_t consumer, uint64_t number) {
    while (idle_.empty()) endpoint_.engine.progress();
    doca_comch_producer_task_send* task = idle_.back();
    const Slice slice = slice_for(endpoint_.id - 1, consumer, number);
    doca_buf_set_data(const_cast<doca_buf*>(doca_comch_producer_task_send_get_buf(task)),
                      &endpoint_.memory[slice.offset], slice.size);
    doca_comch_producer_task_send_set_consumer_id(task, consumer + 1);
    doca_comch_producer_task_send_set_imm_data(task, reinterpret_cast<uint8_t*>(&number),
                                               sizeof number);
    doca_error_t submitted = DOCA_ERROR_AGAIN;
    while (submitted == DOCA_ERROR_AGAIN)
      submitted = doca_task_submit(doca_comch_producer_task_send_as_task(task));
    if (submitted == DOCA_SUCCESS) return idle_.pop_back();
    ++failures_;
  }

  ComchProducer endpoint_;
  std::vector<doca_comch_producer_task_send*> idle_;
  uint64_t failures_ = 0;
};

/// Each endpoint is made, used and destroyed on its own thread.
template <class Party>
void run_parties(const ComchEnd& end) {
  std::vector<std::thread> threads(parties);
  for (std::thread& thread : threads) thread = std::thread([&] { Party(end).run(); });
  for (std::thread& thread : threads) thread.join();
}

SOFTDPU_PEER(stress_producers) {
  ComchClient client;
  client.connect();
  ASSERT_TRUE(client.await_events(parties));
  run_parties<StressProducer>(client);
  parent.meet();
}

TEST(Stress, NoMessageIsLostRepeatedOrReorderedBetweenFourProducersAndFourConsumers) {
  ComchServer server;
  server.start();
  const Peer peer(stress_producers);
  ASSERT_TRUE(server.await_events(1));
  run_parties<StressConsumer>(server);
  peer.meet();
}

}  // namespace
}  // namespace softdpu::test
