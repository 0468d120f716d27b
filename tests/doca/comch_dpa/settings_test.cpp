// SPDX-License-Identifier: Apache-2.0
#include "fixture.hpp"

namespace softdpu::test {
namespace {

constexpr auto bad_state = DOCA_ERROR_BAD_STATE, invalid = DOCA_ERROR_INVALID_VALUE;

struct Settings : testing::Test, Card {
  uint32_t read(decltype(&doca_comch_consumer_completion_get_max_num_recv) getter) const {
    uint32_t value = 12345;
    EXPECT_OK(getter(completion, &value));
    return value;
  }

  void start_completion() const {
    EXPECT_OK(doca_comch_consumer_completion_set_dpa_thread(completion, thread.get()));
    EXPECT_OK(doca_comch_consumer_completion_start(completion));
  }

  OwnedConsumer consumer_on(doca_dpa* context) const {
    OwnedConsumer consumer = consumer_of(queue);
    EXPECT_OK(doca_ctx_set_datapath_on_dpa(doca_comch_consumer_as_ctx(consumer.get()), context));
    return consumer;
  }

  ConsumerCompletion held = created<ConsumerCompletion>(doca_comch_consumer_completion_create);
  doca_comch_consumer_completion* completion = held.get();
  MsgQ queue = msgq(dpa, dpa);
  uint64_t handle = 0;
};

TEST_F(Settings, AMsgQIsSetWhileStoppedAndUsedWhileStarted) {
  doca_comch_msgq* q = queue.get();
  EXPECT_REFUSED(doca_comch_msgq_set_dpa_consumer(q, dpa), bad_state, "comch.must-be-stopped");
  EXPECT_REFUSED(doca_comch_msgq_set_dpa_producer(q, dpa), bad_state, "comch.must-be-stopped");
  EXPECT_REFUSED(doca_comch_msgq_set_max_num_consumers(q, 1), bad_state, "comch.must-be-stopped");
  EXPECT_REFUSED(doca_comch_msgq_set_max_num_producers(q, 1), bad_state, "comch.must-be-stopped");

  ASSERT_OK(doca_comch_msgq_stop(q));
  doca_comch_consumer* consumer = nullptr;
  doca_comch_producer* producer = nullptr;
  EXPECT_REFUSED(doca_comch_msgq_consumer_create(q, &consumer), bad_state, "comch.must-be-started");
  EXPECT_REFUSED(doca_comch_msgq_producer_create(q, &producer), bad_state, "comch.must-be-started");
  EXPECT_REFUSED(doca_comch_msgq_set_max_num_consumers(q, 0), invalid, "comch.bad-setting");
  EXPECT_REFUSED(doca_comch_msgq_set_max_num_producers(q, 1025), invalid, "comch.bad-setting");
  const Card other(counting_thread, 1);
  EXPECT_REFUSED(doca_comch_msgq_set_dpa_consumer(q, other.dpa), invalid,
                 "comch.dpa-on-other-device");

  ASSERT_OK(doca_comch_msgq_set_max_num_consumers(q, 1));
  ASSERT_OK(doca_comch_msgq_set_max_num_producers(q, 2));
  ASSERT_OK(doca_comch_msgq_start(q));
  consumer_of(queue).reset();  // gives its place back
  const OwnedConsumer only = consumer_of(queue);
  const OwnedProducer first = producer_of(queue), second = producer_of(queue);
  EXPECT_REFUSED(doca_comch_msgq_consumer_create(q, &consumer), DOCA_ERROR_NO_MEMORY,
                 "comch.too-many-endpoints");
  EXPECT_REFUSED(doca_comch_msgq_producer_create(q, &producer), DOCA_ERROR_NO_MEMORY,
                 "comch.too-many-endpoints");
}

TEST_F(Settings, AMsgQCannotStopWhileItHasEitherKindOfEndpoint) {
  {
    const OwnedConsumer consumer = consumer_of(queue);
    EXPECT_REFUSED(doca_comch_msgq_stop(queue.get()), DOCA_ERROR_IN_USE, "comch.has-endpoints");
    EXPECT_THAT(last_report(), testing::HasSubstr("- Comch consumer #1, made at "));
  }
  const OwnedProducer producer = producer_of(queue);
  EXPECT_REFUSED(doca_comch_msgq_destroy(queue.get()), DOCA_ERROR_IN_USE, "comch.has-endpoints");
  EXPECT_REFUSED(doca_dpa_destroy(dpa), DOCA_ERROR_IN_USE, "dpa.context-in-use");
}

TEST_F(Settings, AnEndpointStartsOnlyWhereItsMsgQPutIt) {
  const Engine engine;
  const OwnedProducer on_cpu = producer_of(queue);
  engine.connect(doca_comch_producer_as_ctx(on_cpu.get()));
  EXPECT_REFUSED(doca_ctx_start(doca_comch_producer_as_ctx(on_cpu.get())), bad_state,
                 "comch.msgq-placement");

  const MsgQ cpu_queue = msgq(nullptr, nullptr);
  const OwnedConsumer on_dpa = consumer_of(cpu_queue);
  doca_ctx* context = doca_comch_consumer_as_ctx(on_dpa.get());
  ASSERT_OK(doca_ctx_set_datapath_on_dpa(context, dpa));
  EXPECT_REFUSED(doca_ctx_start(context), bad_state, "comch.msgq-placement");
  EXPECT_THAT(last_report(), HasSubstr("has its consumers on the CPU"));
}

TEST_F(Settings, CompletionCountsRoundUpAndBadValuesChangeNothing) {
  EXPECT_EQ(read(doca_comch_consumer_completion_get_max_num_consumers), 1024);
  EXPECT_EQ(read(doca_comch_consumer_completion_get_max_num_recv), 1024);
  EXPECT_EQ(read(doca_comch_consumer_completion_get_imm_data_len), 0);
  for (const auto& [asked, given] : {std::pair{1U, 1U}, {3U, 4U}, {64U, 64U}, {65U, 128U}}) {
    EXPECT_OK(doca_comch_consumer_completion_set_max_num_consumers(completion, asked));
    EXPECT_OK(doca_comch_consumer_completion_set_max_num_recv(completion, asked));
    EXPECT_EQ(read(doca_comch_consumer_completion_get_max_num_consumers), given);
    EXPECT_EQ(read(doca_comch_consumer_completion_get_max_num_recv), given);
  }
  EXPECT_OK(doca_comch_consumer_completion_set_imm_data_len(completion, 21));

  for (const uint32_t bad : {0U, UINT32_MAX}) {
    EXPECT_REFUSED(doca_comch_consumer_completion_set_max_num_consumers(completion, bad), invalid,
                   "comch.bad-setting");
    EXPECT_REFUSED(doca_comch_consumer_completion_set_max_num_recv(completion, bad), invalid,
                   "dpa.value-in-range");
  }
  EXPECT_REFUSED(doca_comch_consumer_completion_set_imm_data_len(completion, 65), invalid,
                 "comch.bad-setting");
  EXPECT_EQ(read(doca_comch_consumer_completion_get_max_num_consumers), 128);
  EXPECT_EQ(read(doca_comch_consumer_completion_get_max_num_recv), 128);
  EXPECT_EQ(read(doca_comch_consumer_completion_get_imm_data_len), 21);
}

TEST_F(Settings, ACompletionNeedsAStartedThread) {
  EXPECT_REFUSED(doca_comch_consumer_completion_start(completion), bad_state,
                 "comch.completion-needs-thread");
  DpaThread unstarted = new_dpa_thread(dpa, counting_thread, 0);
  ASSERT_OK(doca_comch_consumer_completion_set_dpa_thread(completion, unstarted.get()));
  EXPECT_REFUSED(doca_comch_consumer_completion_start(completion), bad_state,
                 "dpa.must-be-started");
  unstarted.reset();
  EXPECT_REFUSED(doca_comch_consumer_completion_start(completion), bad_state, "dpa.thread-exists");
}

TEST_F(Settings, ACompletionIsSetWhileStoppedAndJoinedWhileStarted) {
  const OwnedConsumer consumer = consumer_on(dpa);
  start_completion();
  EXPECT_REFUSED(doca_comch_consumer_completion_set_dpa_thread(completion, thread.get()), bad_state,
                 "comch.must-be-stopped");
  const auto setters = {doca_comch_consumer_completion_set_max_num_consumers,
                        doca_comch_consumer_completion_set_max_num_recv,
                        doca_comch_consumer_completion_set_imm_data_len};
  for (const auto set : setters)
    EXPECT_REFUSED(set(completion, 2), bad_state, "comch.must-be-stopped");

  ASSERT_OK(doca_comch_consumer_completion_stop(completion));
  for (const auto set : setters) EXPECT_OK(set(completion, 2));
  EXPECT_REFUSED(doca_comch_consumer_completion_get_dpa_handle(completion, &handle), bad_state,
                 "comch.must-be-started");
  EXPECT_REFUSED(doca_comch_consumer_set_completion(consumer.get(), completion, 0), bad_state,
                 "comch.must-be-started");
}

TEST_F(Settings, ACompletionHoldsItsRoundedNumberOfConsumersAndCannotStopWithAny) {
  ASSERT_OK(doca_comch_consumer_completion_set_max_num_consumers(completion, 3));
  start_completion();
  const Inbox elsewhere(*this);
  std::vector<OwnedConsumer> consumers;
  for (int count = 0; count < 4; ++count) {
    EXPECT_OK(doca_comch_consumer_set_completion(consumers.emplace_back(consumer_on(dpa)).get(),
                                                 completion, 0));
  }
  EXPECT_OK(doca_comch_consumer_set_completion(consumers[0].get(), completion, 1));
  doca_comch_consumer* fifth = consumers.emplace_back(consumer_on(dpa)).get();
  EXPECT_REFUSED(doca_comch_consumer_set_completion(fifth, completion, 0), DOCA_ERROR_NO_MEMORY,
                 "comch.too-many-consumers");
  EXPECT_OK(doca_comch_consumer_set_completion(consumers[0].get(), elsewhere.owned.get(), 0));
  EXPECT_OK(doca_comch_consumer_set_completion(fifth, completion, 0));

  EXPECT_REFUSED(doca_comch_consumer_completion_stop(completion), DOCA_ERROR_IN_USE,
                 "comch.has-endpoints");
  EXPECT_THAT(last_report(), testing::HasSubstr("- Comch consumer #2 and "));
  EXPECT_REFUSED(doca_comch_consumer_completion_destroy(completion), DOCA_ERROR_IN_USE,
                 "comch.has-endpoints");
  consumers.clear();
  EXPECT_OK(doca_comch_consumer_completion_stop(completion));
}

TEST_F(Settings, AConsumerMustSuitItsCompletionWhenItJoinsAndWhenItStarts) {
  ASSERT_OK(doca_comch_consumer_completion_set_imm_data_len(completion, 8));
  start_completion();
  const Card other;
  const OwnedConsumer owner = consumer_of(queue);
  doca_comch_consumer* consumer = owner.get();
  doca_ctx* context = doca_comch_consumer_as_ctx(consumer);
  EXPECT_REFUSED(doca_comch_consumer_set_completion(consumer, completion, 0), bad_state,
                 "comch.not-on-dpa");
  EXPECT_REFUSED(doca_comch_consumer_get_dpa_handle(consumer, &handle), bad_state,
                 "comch.not-on-dpa");
  ASSERT_OK(doca_ctx_set_datapath_on_dpa(context, other.dpa));
  EXPECT_REFUSED(doca_comch_consumer_set_completion(consumer, completion, 0), invalid,
                 "dpa.same-base-context");

  ASSERT_OK(doca_ctx_set_datapath_on_dpa(context, dpa));
  EXPECT_REFUSED(doca_comch_consumer_get_dpa_handle(consumer, &handle), bad_state, "ctx.running");
  EXPECT_REFUSED(doca_ctx_start(context), bad_state, "comch.consumer-needs-completion");
  EXPECT_REFUSED(doca_comch_consumer_set_completion(consumer, completion, 1 << 24), invalid,
                 "dpa.value-in-range");
  EXPECT_REFUSED(doca_comch_consumer_set_dev_max_num_recv(consumer, 0), invalid,
                 "comch.bad-setting");

  ASSERT_OK(doca_comch_consumer_set_completion(consumer, completion, 0));
  ASSERT_OK(doca_comch_consumer_set_imm_data_len(consumer, 9));
  EXPECT_REFUSED(doca_comch_consumer_set_completion(consumer, completion, 0), invalid,
                 "comch.completion-immediate");
  EXPECT_REFUSED(doca_ctx_start(context), invalid, "comch.completion-immediate");
  EXPECT_THAT(last_report(), testing::ContainsRegex("accepts 9 bytes .* holds 8"));

  ASSERT_OK(doca_comch_consumer_set_imm_data_len(consumer, 8));
  ASSERT_OK(doca_ctx_start(context));
  EXPECT_REFUSED(doca_comch_consumer_set_completion(consumer, completion, 0), bad_state,
                 "ctx.idle");
  EXPECT_REFUSED(doca_comch_consumer_set_dev_max_num_recv(consumer, 1), bad_state, "ctx.idle");
  EXPECT_OK(doca_ctx_stop(context));
}

TEST_F(Settings, AProducerNeedsItsCompletionStartedAndOnItsOwnDpa) {
  const Card other;
  auto results = created<DpaCompletion>(doca_dpa_completion_create, dpa, 4U);
  const OwnedProducer owner = producer_of(queue);
  doca_comch_producer* producer = owner.get();
  doca_ctx* context = doca_comch_producer_as_ctx(producer);
  EXPECT_REFUSED(doca_comch_producer_dpa_completion_attach(producer, results.get()), bad_state,
                 "comch.not-on-dpa");
  EXPECT_REFUSED(doca_comch_producer_get_dpa_handle(producer, &handle), bad_state,
                 "comch.not-on-dpa");
  ASSERT_OK(doca_ctx_set_datapath_on_dpa(context, other.dpa));
  EXPECT_REFUSED(doca_comch_producer_dpa_completion_attach(producer, results.get()), invalid,
                 "dpa.same-base-context");

  ASSERT_OK(doca_ctx_set_datapath_on_dpa(context, dpa));
  EXPECT_REFUSED(doca_comch_producer_get_dpa_handle(producer, &handle), bad_state, "ctx.running");
  EXPECT_REFUSED(doca_comch_producer_set_dev_max_num_send(producer, 65537), invalid,
                 "comch.bad-setting");
  ASSERT_OK(doca_comch_producer_dpa_completion_attach(producer, results.get()));
  EXPECT_REFUSED(doca_ctx_start(context), bad_state, "dpa.must-be-started");

  ASSERT_OK(doca_dpa_completion_start(results.get()));
  ASSERT_OK(doca_ctx_start(context));
  EXPECT_REFUSED(doca_comch_producer_dpa_completion_attach(producer, results.get()), bad_state,
                 "ctx.idle");
  EXPECT_REFUSED(doca_comch_producer_set_dev_max_num_send(producer, 1), bad_state, "ctx.idle");
  results.reset();
  EXPECT_OK(doca_ctx_stop(context));
  EXPECT_REFUSED(doca_ctx_start(context), invalid, "handle.destroyed");
}

TEST_F(Settings, NullArgumentsAreRefused) {
  const OwnedConsumer consumer = consumer_of(queue);
  const OwnedProducer producer = producer_of(queue);
  uint32_t value = 0;
  for (const auto get : {doca_comch_consumer_completion_get_max_num_consumers,
                         doca_comch_consumer_completion_get_max_num_recv,
                         doca_comch_consumer_completion_get_imm_data_len}) {
    EXPECT_REFUSED(get(nullptr, &value), invalid, "handle.null");
    EXPECT_REFUSED(get(completion, nullptr), invalid, "argument.null");
  }
  EXPECT_REFUSED(doca_comch_consumer_completion_set_imm_data_len(nullptr, 1), invalid,
                 "handle.null");
  EXPECT_REFUSED(doca_comch_consumer_completion_set_dpa_thread(completion, nullptr), invalid,
                 "handle.null");
  EXPECT_REFUSED(doca_comch_consumer_completion_create(nullptr), invalid, "argument.null");
  EXPECT_REFUSED(doca_comch_msgq_create(dev.get(), nullptr), invalid, "argument.null");
  EXPECT_REFUSED(doca_comch_consumer_get_dpa_handle(nullptr, &handle), invalid, "handle.null");
  EXPECT_REFUSED(doca_comch_producer_get_dpa_handle(nullptr, &handle), invalid, "handle.null");
  EXPECT_REFUSED(doca_comch_consumer_get_dpa_handle(consumer.get(), nullptr), invalid,
                 "argument.null");
  EXPECT_REFUSED(doca_comch_producer_get_dpa_handle(producer.get(), nullptr), invalid,
                 "argument.null");
}

}  // namespace
}  // namespace softdpu::test
