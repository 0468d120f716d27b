// SPDX-License-Identifier: Apache-2.0
// The rules for Comch producers and consumers on the CPU.

#include "doca/comch/connected.hpp"
#include "rules/network/twins.hpp"

namespace softdpu::test {
namespace {

/// A producer of the client, and an idle consumer of the server.
struct Streaming : Connected {
  /// How the task ends, or why it was not submitted.
  doca_error_t deliver(uint32_t to, const doca_buf* buf, const std::string& immediate = "") const {
    const size_t before = producer.endings.size();
    const doca_error_t submitted = producer.send(to, buf, immediate);
    if (submitted != DOCA_SUCCESS) return submitted;
    return producer.await_endings(before + 1) ? producer.endings.back().status
                                              : DOCA_ERROR_TIME_OUT;
  }

  ComchConsumer consumer{server};
  ComchProducer producer{client};
};

RULE_CASE_F(Streaming, ConsumingIntoAnImportedMmap, "comch.imported-mmap") {
  const Mmap imported =
      import_mmap(server.dev.get(), export_pci(producer.mmap.get(), client.dev.get()));
  doca_comch_consumer* made = nullptr;
  EXPECT_EQ(doca_comch_consumer_create(server.connection,
                                       faulty ? imported.get() : consumer.mmap.get(), &made),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
  const Held<doca_comch_consumer, doca_comch_consumer_destroy> second(made);
}

RULE_CASE_F(Streaming, PostingAnotherConsumersBuffer, "comch.buffer-outside-mmap") {
  ComchConsumer other(server);
  consumer.start();
  doca_comch_consumer_task_post_recv* receive = nullptr;
  EXPECT_EQ(doca_comch_consumer_task_post_recv_alloc_init(
                consumer.consumer, faulty ? other.room(16) : consumer.room(16), &receive),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
  if (receive) doca_task_free(doca_comch_consumer_task_post_recv_as_task(receive));
}

RULE_CASE_F(Streaming, SendingTooLongAList, "comch.buffer-too-big") {
  const uint32_t most = capability(doca_comch_producer_cap_get_max_buf_list_len, client);
  consumer.start();
  consumer.post(consumer.room(64));
  doca_buf* list = producer.holding("header");
  for (uint32_t more = faulty ? most : most - 1; more > 0; --more) {
    chain(list, producer.loose_holding("x"));
  }
  EXPECT_EQ(deliver(consumer.id, list), if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE_F(Streaming, SendingImmediateDataThatWasNotAskedFor, "comch.immediate-too-long",
            .says = {"has 5 bytes"}) {
  if (!faulty) {
    ASSERT_OK(doca_comch_consumer_set_imm_data_len(consumer.consumer, 8));
  }
  consumer.start();
  consumer.post(consumer.room(16));
  EXPECT_EQ(deliver(consumer.id, producer.holding("data"), "label"),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE_F(Streaming, GuessingThatConsumersCountFromZero, "comch.no-such-consumer",
            .says = {"no consumer 0; it runs 1"}) {
  consumer.start();
  consumer.post(consumer.room(16));
  EXPECT_EQ(deliver(faulty ? 0 : consumer.id, producer.holding("data")),
            if_faulty(DOCA_ERROR_NOT_FOUND));
}

RULE_CASE_F(Streaming, PostingAFullBufferAgain, "comch.no-room", .says = {"posted room for 0"}) {
  consumer.start();
  doca_buf* room = consumer.room(4);
  consumer.post(room);
  ASSERT_OK(deliver(consumer.id, producer.holding("ping")));
  ASSERT_TRUE(consumer.await_endings(1));
  if (!faulty) {
    ASSERT_OK(doca_buf_reset_data_len(room));
  }
  consumer.post(room);
  EXPECT_EQ(deliver(consumer.id, producer.holding("pong")), if_faulty(DOCA_ERROR_TOO_BIG));
}

RULE_CASE_F(Streaming, FreeingAReceiveThatTheProducerCountsOn, "comch.receive-withdrawn",
            .also = {"task.freed-in-flight"}) {
  consumer.start();
  consumer.post(consumer.room(16));
  doca_comch_consumer_task_post_recv* second = consumer.post(consumer.room(16));
  ASSERT_OK(deliver(consumer.id, producer.holding("first")));
  if (faulty) doca_task_free(doca_comch_consumer_task_post_recv_as_task(second));
  EXPECT_EQ(deliver(consumer.id, producer.holding("second")), if_faulty(DOCA_ERROR_IO_FAILED));
}

}  // namespace
}  // namespace softdpu::test
