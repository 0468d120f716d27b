// SPDX-License-Identifier: Apache-2.0
// The rules for MsgQs, consumer completion contexts, and endpoints on the DPA.

#include "doca/comch_dpa/fixture.hpp"
#include "rules/network/twins.hpp"

namespace softdpu::test {
namespace {

struct NewMsgQ : testing::Test, Card {
  MsgQ queue = created<MsgQ>(doca_comch_msgq_create, dev.get());
};

RULE_CASE_F(NewMsgQ, ConfiguringAStartedMsgQ, "comch.must-be-stopped") {
  if (faulty) {
    ASSERT_OK(doca_comch_msgq_start(queue.get()));
  }
  EXPECT_EQ(doca_comch_msgq_set_dpa_consumer(queue.get(), dpa), if_faulty(DOCA_ERROR_BAD_STATE));
}

RULE_CASE_F(NewMsgQ, MakingAConsumerOfAStoppedMsgQ, "comch.must-be-started") {
  if (!faulty) {
    ASSERT_OK(doca_comch_msgq_start(queue.get()));
  }
  doca_comch_consumer* made = nullptr;
  EXPECT_EQ(doca_comch_msgq_consumer_create(queue.get(), &made), if_faulty(DOCA_ERROR_BAD_STATE));
  const OwnedConsumer consumer(made);
}

RULE_CASE_F(NewMsgQ, StoppingAMsgQBeforeItsProducer, "comch.has-endpoints") {
  ASSERT_OK(doca_comch_msgq_start(queue.get()));
  OwnedProducer producer = producer_of(queue);
  if (!faulty) producer.reset();
  EXPECT_EQ(doca_comch_msgq_stop(queue.get()), if_faulty(DOCA_ERROR_IN_USE));
}

RULE_CASE_F(NewMsgQ, MakingOneProducerTooMany, "comch.too-many-endpoints") {
  ASSERT_OK(doca_comch_msgq_set_max_num_producers(queue.get(), faulty ? 1 : 2));
  ASSERT_OK(doca_comch_msgq_start(queue.get()));
  const OwnedProducer first = producer_of(queue);
  doca_comch_producer* made = nullptr;
  EXPECT_EQ(doca_comch_msgq_producer_create(queue.get(), &made), if_faulty(DOCA_ERROR_NO_MEMORY));
  const OwnedProducer second(made);
}

RULE_CASE_F(NewMsgQ, GivingAMsgQAnotherDevicesDpa, "comch.dpa-on-other-device") {
  const Card other(counting_thread, 1);
  EXPECT_EQ(doca_comch_msgq_set_dpa_consumer(queue.get(), faulty ? other.dpa : dpa),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
}

/// A consumer of a MsgQ that has its consumers on the DPA, and a completion context. Neither is
/// set up.
struct NewConsumer : testing::Test, Card {
  void start_completion() const {
    EXPECT_OK(doca_comch_consumer_completion_set_dpa_thread(completion.get(), thread.get()));
    EXPECT_OK(doca_comch_consumer_completion_start(completion.get()));
  }
  void move_to_dpa(const OwnedConsumer& which) const {
    EXPECT_OK(doca_ctx_set_datapath_on_dpa(doca_comch_consumer_as_ctx(which.get()), dpa));
  }
  doca_error_t attach(const OwnedConsumer& which) const {
    return doca_comch_consumer_set_completion(which.get(), completion.get(), 0);
  }

  ConsumerCompletion completion =
      created<ConsumerCompletion>(doca_comch_consumer_completion_create);
  MsgQ queue = msgq(nullptr, dpa);
  OwnedConsumer consumer = consumer_of(queue);
};

RULE_CASE(PuttingOnlyTheProducerOnTheDpa, "comch.msgq-placement",
          .says = {"has its producers on the CPU"}) {
  const Card card;
  const MsgQ queue = card.msgq(faulty ? nullptr : card.dpa, nullptr);
  const DpaCompletion results = started_completion(card.dpa, 8);
  const OwnedProducer producer = producer_of(queue);
  doca_ctx* context = doca_comch_producer_as_ctx(producer.get());
  ASSERT_OK(doca_ctx_set_datapath_on_dpa(context, card.dpa));
  ASSERT_OK(doca_comch_producer_dpa_completion_attach(producer.get(), results.get()));
  EXPECT_EQ(doca_ctx_start(context), if_faulty(DOCA_ERROR_BAD_STATE));
  EXPECT_OK(doca_ctx_stop(context));
}

RULE_CASE_F(NewConsumer, AttachingAConsumerBeforeChoosingTheDpa, "comch.not-on-dpa") {
  start_completion();
  if (!faulty) move_to_dpa(consumer);
  EXPECT_EQ(attach(consumer), if_faulty(DOCA_ERROR_BAD_STATE));
}

RULE_CASE_F(NewConsumer, StartingACompletionWithNoThread, "comch.completion-needs-thread") {
  if (!faulty) {
    ASSERT_OK(doca_comch_consumer_completion_set_dpa_thread(completion.get(), thread.get()));
  }
  EXPECT_EQ(doca_comch_consumer_completion_start(completion.get()),
            if_faulty(DOCA_ERROR_BAD_STATE));
}

RULE_CASE_F(NewConsumer, StartingAConsumerWithNoCompletion, "comch.consumer-needs-completion") {
  start_completion();
  move_to_dpa(consumer);
  if (!faulty) {
    ASSERT_OK(attach(consumer));
  }
  doca_ctx* context = doca_comch_consumer_as_ctx(consumer.get());
  EXPECT_EQ(doca_ctx_start(context), if_faulty(DOCA_ERROR_BAD_STATE));
  EXPECT_OK(doca_ctx_stop(context));
}

RULE_CASE_F(NewConsumer, AttachingOneConsumerTooMany, "comch.too-many-consumers") {
  ASSERT_OK(doca_comch_consumer_completion_set_max_num_consumers(completion.get(), faulty ? 1 : 2));
  start_completion();
  const OwnedConsumer second = consumer_of(queue);
  move_to_dpa(consumer);
  move_to_dpa(second);
  ASSERT_OK(attach(consumer));
  EXPECT_EQ(attach(second), if_faulty(DOCA_ERROR_NO_MEMORY));
}

RULE_CASE_F(NewConsumer, AllowingImmediateDataOnlyOnTheConsumer, "comch.completion-immediate",
            .says = {"accepts 16 bytes"}) {
  ASSERT_OK(doca_comch_consumer_set_imm_data_len(consumer.get(), 16));
  if (!faulty) {
    ASSERT_OK(doca_comch_consumer_completion_set_imm_data_len(completion.get(), 16));
  }
  start_completion();
  move_to_dpa(consumer);
  EXPECT_EQ(attach(consumer), if_faulty(DOCA_ERROR_INVALID_VALUE));
}

/// A MsgQ with both kinds of endpoint on the DPA.
struct KernelMsgQ : testing::Test, Card {
  MsgQ queue = msgq(dpa, dpa);
};

RULE_CASE_F(KernelMsgQ, SizingACompletionForOneOfTwoConsumers, "comch.completion-too-small",
            .says = {"may post 16 receives; it holds 8"}) {
  const Inbox inbox(*this, faulty ? 8 : 16);
  const KernelConsumer first(consumer_of(queue), inbox, 8), second(consumer_of(queue), inbox, 8);
}

// A kernel's fault ends the RPC that ran it.
RULE_CASE_F(KernelMsgQ, PostingMoreReceivesThanAConsumerHolds, "comch.too-many-receives",
            .also = {"dpa.rpc-ended-early"}) {
  const Inbox inbox(*this);
  const KernelConsumer consumer(consumer_of(queue), inbox, faulty ? 8 : 16);
  EXPECT_EQ(failing_rpc(dpa, post_receives, consumer.handle, 16U), if_faulty(DOCA_ERROR_DRIVER));
}

RULE_CASE_F(KernelMsgQ, SendingOnToAConsumerThatPostsNothing, "comch.too-many-sends",
            .also = {"dpa.rpc-ended-early"}) {
  const Inbox inbox(*this);
  const KernelConsumer consumer(consumer_of(queue), inbox);
  const KernelProducer producer(producer_of(queue), dpa, 1);
  if (!faulty) consumer.post(2);
  const auto send = [&] {
    return failing_rpc(dpa, send_immediate, producer.handle, consumer.id, uint64_t{0}, 0U,
                       unreported);
  };
  ASSERT_OK(send());
  EXPECT_EQ(send(), if_faulty(DOCA_ERROR_DRIVER));
}

RULE_CASE_F(KernelMsgQ, ReadingASendsCompletionAsAMessage, "comch.not-a-message",
            .also = {"dpa.rpc-ended-early"}) {
  Inbox inbox(*this);
  const KernelConsumer consumer(consumer_of(queue), inbox);
  KernelProducer producer(producer_of(queue), dpa);
  consumer.post(1);
  producer.send(consumer.id, "hello");
  uint64_t element = 0;
  ASSERT_TRUE(eventually([&] {
    element = faulty ? producer.try_read() : inbox.try_read();
    return element != 0;
  }));
  EXPECT_EQ(failing_rpc(dpa, first_byte_of, element), if_faulty(DOCA_ERROR_DRIVER));
}

RULE_CASE_F(KernelMsgQ, SendingMoreImmediateDataThanABlueField3, "comch.post-exceeds-card",
            .environment = {"SOFTDPU_CARD=bf3"}, .says = {"the immediate data has 33 bytes"}) {
  const Inbox inbox(*this, 64, 64);
  const KernelConsumer consumer(consumer_of(queue), inbox);
  const KernelProducer producer(producer_of(queue), dpa);
  const DpaMemory bytes(dpa, 64);
  consumer.post(1);
  rpc(dpa, send_immediate, producer.handle, consumer.id, bytes.address(), faulty ? 33U : 32U,
      unreported);
}

}  // namespace
}  // namespace softdpu::test
