// SPDX-License-Identifier: Apache-2.0
#include "fixture.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

constexpr uint32_t sent = DOCA_DPA_DEV_COMP_SEND, send_failed = DOCA_DPA_DEV_COMP_SEND_ERR;

TEST(CpuToCpu, AMsgQCarriesBuffersAndImmediateData) {
  const Card card;
  std::vector<uint8_t> from = pattern(100'000, 1), to(from.size());
  const Mmap from_mmap = started_mmap(card.dev.get(), from),
             to_mmap = started_mmap(card.dev.get(), to);
  const Inventory inventory = started_inventory();
  const Buf source = full_buf(inventory.get(), from_mmap.get(), 0, from.size());
  const Buf room = empty_buf(inventory.get(), to_mmap.get(), 0, to.size());
  const MsgQ queue = card.msgq(nullptr, nullptr);
  HostProducer producer(producer_of(queue));
  HostConsumer consumer(consumer_of(queue));
  EXPECT_EQ(consumer.id, 1);

  EXPECT_EQ(producer.send(1, "early"), DOCA_ERROR_AGAIN);
  consumer.post(room.get());
  EXPECT_OK(producer.send(1, "label", source.get()));
  EXPECT_THAT(consumer.take(), FieldsAre("label", producer.id, 0));
  EXPECT_EQ(data_length(room.get()), from.size());
  EXPECT_TRUE(to == from);

  EXPECT_REFUSED(producer.send(2, ""), DOCA_ERROR_NOT_FOUND, "comch.no-such-consumer");
  consumer.engine.stop(consumer.context);
  EXPECT_REFUSED(producer.send(1, ""), DOCA_ERROR_NOT_FOUND, "comch.no-such-consumer");
}

struct CpuToDpa : testing::Test, Card {
  MsgQ queue = msgq(nullptr, dpa);
  Inbox inbox{*this, 8};
  KernelConsumer consumer{consumer_of(queue), inbox, 3, 0xabcdef};
  HostProducer producer{producer_of(queue)};
};

TEST_F(CpuToDpa, EachPostedReceiveTakesOneMessageOfAnyLength) {
  const std::vector<uint8_t> bytes = pattern(64, 2);
  for (int length = 0; length <= 32; ++length) {
    const std::string text(&bytes[length], &bytes[length] + length);
    EXPECT_EQ(producer.send(1, text), DOCA_ERROR_AGAIN);
    consumer.post(1);
    EXPECT_OK(producer.send(1, text));
    EXPECT_THAT(inbox.take(), FieldsAre(text, producer.id, 0xabcdef));
  }
  EXPECT_EQ(inbox.try_read(), 0);
}

TEST_F(CpuToDpa, ConsumersShareACompletionAndMessagesNameBothEnds) {
  const KernelConsumer second(consumer_of(queue), inbox, 4, 7);
  HostProducer other(producer_of(queue));
  consumer.post(1);
  second.post(1);
  EXPECT_OK(producer.send(second.id, "to the second"));
  EXPECT_THAT(inbox.take(), FieldsAre("to the second", 1, 7));
  EXPECT_OK(other.send(consumer.id, "to the first"));
  EXPECT_THAT(inbox.take(), FieldsAre("to the first", 2, 0xabcdef));

  const KernelConsumer one_too_many(consumer_of(queue), inbox, 1);
  EXPECT_EQ(take_broken_rule(), "comch.completion-too-small");
}

TEST_F(CpuToDpa, UnacknowledgedMessagesKeepTheirBytesAndHoldBackLaterOnes) {
  for (char letter = 'a'; letter <= 'j'; ++letter) {
    consumer.post(1);
    EXPECT_OK(producer.send(1, {letter}));
  }
  std::vector<uint64_t> elements;
  while (const uint64_t element = inbox.try_read()) elements.push_back(element);
  std::string letters;
  for (const uint64_t element : elements)
    letters += static_cast<char>(rpc(dpa, first_byte_of, element));
  EXPECT_EQ(letters, "abcdefgh");

  inbox.free(8);
  EXPECT_EQ(inbox.take().immediate, "i");
  EXPECT_EQ(inbox.take().immediate, "j");
}

TEST_F(CpuToDpa, APayloadIsRefusedAndLeavesTheReceivePosted) {
  std::vector<uint8_t> bytes(10);
  const Mmap mmap = started_mmap(dev.get(), bytes);
  const Inventory inventory = started_inventory();
  const Buf source = full_buf(inventory.get(), mmap.get(), 0, bytes.size());
  consumer.post(1);
  EXPECT_REFUSED(producer.send(1, "with", source.get()), DOCA_ERROR_TOO_BIG, "comch.no-room");
  EXPECT_OK(producer.send(1, "without"));
  EXPECT_EQ(inbox.take().immediate, "without");
}

TEST_F(CpuToDpa, MoreReceivesThanTheRoundedLimitAreAFault) {
  consumer.post(4);
  EXPECT_FAULT("comch.too-many-receives", dpa, post_receives, consumer.handle, 1U);
}

TEST_F(CpuToDpa, ARestartedConsumerHasNoReceivesAndANewHandle) {
  consumer.post(4);
  const uint64_t old_handle = consumer.handle;
  ASSERT_OK(doca_ctx_stop(consumer.context));
  consumer.start();
  EXPECT_EQ(producer.send(1, "early"), DOCA_ERROR_AGAIN);
  consumer.post(4);
  EXPECT_OK(producer.send(1, "again"));
  EXPECT_EQ(inbox.take().immediate, "again");
  EXPECT_FAULT("handle.destroyed", dpa, post_receives, old_handle, 1U);
}

TEST_F(CpuToDpa, TheThreadIsActivatedOnceForEachArming) {
  consumer.post(4);
  EXPECT_OK(producer.send(1, "before run"));
  EXPECT_EQ(activations(), 0);
  run_thread();
  EXPECT_EQ(activations(), 1);

  EXPECT_OK(producer.send(1, "while disarmed"));
  EXPECT_EQ(inbox.take().immediate, "before run");
  EXPECT_EQ(activations(), 1);
  inbox.arm();  // with a message unread
  EXPECT_EQ(activations(), 2);

  EXPECT_EQ(inbox.take().immediate, "while disarmed");
  inbox.arm();  // with none
  EXPECT_EQ(activations(), 2);
  EXPECT_OK(producer.send(1, "while armed"));
  EXPECT_EQ(activations(), 3);
}

struct DpaToCpu : testing::Test, Card {
  MsgQ queue = msgq(dpa, nullptr);
  HostConsumer consumer{consumer_of(queue)};
  KernelProducer producer{producer_of(queue), dpa, 3, thread.get()};
};

TEST_F(DpaToCpu, TheConsumerIsEmptyWhileEveryReceiveIsClaimed) {
  EXPECT_TRUE(producer.finds_empty(1));
  consumer.post();
  EXPECT_FALSE(producer.finds_empty(1));
  EXPECT_TRUE(producer.finds_empty(2));
  producer.send(1, "hello");
  EXPECT_TRUE(producer.finds_empty(1));
  EXPECT_THAT(consumer.take(), FieldsAre("hello", producer.id, 0));
  EXPECT_THAT(producer.result(), FieldsAre(sent, 1, 0, 0));
}

TEST_F(DpaToCpu, SendsWaitForReceivesWithoutCpuAndOneEntryCoversTheUnreported) {
  run_thread();
  producer.send(1, "one", unreported);
  producer.send(1, "two", unreported);
  producer.send(1, "three");
  for (const char* text : {"one", "two", "three"}) {
    EXPECT_EQ(activations(), 0);  // returns only once every thread sleeps
    consumer.post();
    EXPECT_EQ(consumer.take().immediate, text);
  }
  EXPECT_EQ(activations(), 1);
  EXPECT_THAT(producer.result(), FieldsAre(sent, 1, 2, 0));
  EXPECT_EQ(producer.try_read(), 0);
}

RULE_CASE_F(DpaToCpu, AKernelsSendThatFindsNoReceive, "comch.send-stalled",
            .environment = {"SOFTDPU_STALL_AFTER=0.02"}) {
  if (!faulty) consumer.post();
  producer.send(1, "one");
  if (faulty) {
    ASSERT_TRUE(eventually([] { return was_reported("comch.send-stalled"); }));
    consumer.post();
  }
  EXPECT_EQ(consumer.take().immediate, "one");
}

TEST_F(DpaToCpu, UnreportedSendsNeverFillTheQueue) {
  constexpr int count = 1000;
  for (int number = 0; number < count; ++number) consumer.post();
  for (int number = 0; number < count; ++number)
    producer.send(1, std::to_string(number), unreported);
  for (int number = 0; number < count; ++number)
    ASSERT_EQ(consumer.take().immediate, std::to_string(number));
  EXPECT_EQ(producer.try_read(), 0);
}

TEST_F(DpaToCpu, MoreWaitingSendsThanTheRoundedLimitAreAFault) {
  for (int count = 0; count < 4; ++count) producer.send(1, "waits");
  EXPECT_FAULT("comch.too-many-sends", dpa, send_immediate, producer.handle, 1U, uint64_t{0}, 0U,
               reported);
}

TEST_F(DpaToCpu, BadSendsFailInOrderAndLaterOnesGoOn) {
  producer.send(1, "waits");
  producer.send(9, "to nobody", unreported);
  EXPECT_EQ(take_broken_rule(), "comch.no-such-consumer");
  producer.send(1, std::string(17, 'x'), unreported);
  EXPECT_EQ(take_broken_rule(), "comch.immediate-too-long");
  EXPECT_THAT(last_report(), HasSubstr("has 17 bytes; consumer 1 accepts 16"));
  producer.send(1, "flushed");
  EXPECT_EQ(producer.try_read(), 0);

  consumer.post();
  EXPECT_EQ(consumer.take().immediate, "waits");
  consumer.engine.stop(consumer.context);
  EXPECT_THAT(producer.result(), FieldsAre(sent, 1, 0, 0));
  EXPECT_THAT(producer.result(), FieldsAre(send_failed, 9, 1, 0x12));
  EXPECT_THAT(producer.result(), FieldsAre(send_failed, 1, 2, 0x01));
  EXPECT_THAT(producer.result(), FieldsAre(send_failed, 1, 3, 0x22));
}

TEST_F(DpaToCpu, ACopyLandsBeforeItsMessageAndABadOneSendsNothing) {
  const std::vector<uint8_t> bytes = pattern(70'001, 3);
  const DpaMemory heap(dpa, bytes.size());
  heap.write(bytes);
  std::vector<uint8_t> host(bytes.size());
  const Mmap from = heap.started_mmap(), to = started_mmap(dev.get(), host);
  const auto copy = [&](uint64_t offset) {
    rpc(dpa, copy_and_send, producer.handle, 1U, dpa_handle(to.get(), dev.get()),
        as_address(host.data()) + offset, dpa_handle(from.get(), dev.get()), heap.address(),
        uint64_t{bytes.size()});
  };
  consumer.post();

  copy(1);
  EXPECT_THAT(take_broken_rule(), HasSubstr("range"));
  EXPECT_THAT(producer.result(), FieldsAre(send_failed, 1, 0, 0x04));
  EXPECT_FALSE(producer.finds_empty(1));
  EXPECT_TRUE(host == std::vector<uint8_t>(bytes.size()));

  copy(0);
  EXPECT_EQ(consumer.take().immediate, "copied");
  EXPECT_TRUE(host == bytes);
  EXPECT_THAT(producer.result(), FieldsAre(sent, 1, 1, 0));
}

TEST_F(DpaToCpu, ASendsElementIsNotAMessage) {
  consumer.post();
  producer.send(1, "x");
  uint64_t element = 0;
  ASSERT_TRUE(eventually([&] { return (element = producer.try_read()) != 0; }));
  EXPECT_FAULT("comch.not-a-message", dpa, first_byte_of, element);
}

TEST(DpaToDpa, AMsgQJoinsTwoContextsWhoseKernelsKeepToTheirOwnEnds) {
  const Card near, far;
  const MsgQ queue = near.msgq(near.dpa, far.dpa);
  Inbox inbox(far);
  const KernelConsumer consumer(consumer_of(queue), inbox, 8, 5);
  KernelProducer producer(producer_of(queue), near.dpa);
  far.run_thread();

  producer.send(1, "between kernels");
  EXPECT_EQ(far.activations(), 0);
  consumer.post(1);
  EXPECT_EQ(far.activations(), 1);
  EXPECT_THAT(inbox.take(), FieldsAre("between kernels", 1, 5));
  EXPECT_THAT(producer.result(), FieldsAre(sent, 1, 0, 0));
  EXPECT_FAULT("dpa.same-base-context", near.dpa, post_receives, consumer.handle, 1U);
}

}  // namespace
}  // namespace softdpu::test
