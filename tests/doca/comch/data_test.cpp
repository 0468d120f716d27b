// SPDX-License-Identifier: Apache-2.0
#include "connected.hpp"
#include "support/other_threads.hpp"
#include "support/profile.hpp"

namespace softdpu::test {
namespace {

constexpr size_t mebibyte = 1 << 20;

struct DataPath : Connected {
  DataPath() {
    EXPECT_OK(doca_comch_consumer_set_imm_data_len(consumer.consumer, 8));
    consumer.start();
  }

  doca_error_t send(const std::string& text) {
    return producer.send(consumer.id, producer.holding(text));
  }

  ComchConsumer consumer{server, 5 * mebibyte};
  ComchProducer producer{client, 5 * mebibyte};
};

std::string immediate_of(const doca_comch_consumer_task_post_recv* task) {
  const uint8_t* data = doca_comch_consumer_task_post_recv_get_imm_data(task);
  return {data, data + doca_comch_consumer_task_post_recv_get_imm_data_len(task)};
}

TEST_F(DataPath, EachSendFillsTheOldestReceiveAndGivesAgainWhenThereIsNone) {
  EXPECT_EQ(consumer.states, States({DOCA_CTX_STATE_STARTING, DOCA_CTX_STATE_RUNNING}));
  EXPECT_EQ(producer.states, States({DOCA_CTX_STATE_RUNNING}));
  EXPECT_EQ(send("too soon"), DOCA_ERROR_AGAIN);

  // More than a ring holds, with no progress call on any engine.
  std::vector<doca_buf*> rooms(1000);
  for (doca_buf*& room : rooms) consumer.post(room = consumer.room(16));
  for (size_t index = 0; index < rooms.size(); ++index) EXPECT_OK(send(std::to_string(index)));
  EXPECT_EQ(send("one too many"), DOCA_ERROR_AGAIN);

  ASSERT_TRUE(producer.await_endings(rooms.size()));
  EXPECT_EQ(count_endings(producer, DOCA_SUCCESS), rooms.size());
  EXPECT_EQ(consumer.engine.drain(), rooms.size());
  for (size_t index = 0; index < rooms.size(); ++index)
    EXPECT_EQ(text_of(rooms[index]), std::to_string(index));
}

TEST_F(DataPath, UnflushedSendsReachASleeperAtTheFlush) {
  const std::array rooms{consumer.room(8), consumer.room(8)};
  for (doca_buf* room : rooms) consumer.post(room);
  EXPECT_OK(doca_pe_request_notification(consumer.engine.get()));
  for (const char* text : {"one", "two"})
    EXPECT_OK(doca_task_submit_ex(producer.message(consumer.id, producer.holding(text)),
                                  DOCA_TASK_SUBMIT_FLAG_NONE));
  doca_ctx_flush_tasks(producer.context);

  EXPECT_TRUE(consumer.engine.readable(60'000));
  ASSERT_TRUE(consumer.await_endings(2));
  EXPECT_EQ(text_of(rooms[0]) + text_of(rooms[1]), "onetwo");
  EXPECT_TRUE(producer.await_endings(2));
}

/// The stall check's timer would flush too, in the end.
struct NoStallCheck {
  NoStallCheck() { setenv("SOFTDPU_STALL_AFTER", "0", 1); }
};
struct UnwatchedDataPath : NoStallCheck, DataPath {};

TEST_F(UnwatchedDataPath, ASubmitThatGivesAgainFlushesTheSendsThatHoldTheCredit) {
  consumer.post(consumer.room(8));
  settle();
  EXPECT_OK(doca_pe_request_notification(consumer.engine.get()));
  EXPECT_OK(doca_task_submit_ex(producer.message(consumer.id, producer.holding("one")),
                                DOCA_TASK_SUBMIT_FLAG_NONE));
  EXPECT_EQ(send("two"), DOCA_ERROR_AGAIN);

  EXPECT_TRUE(consumer.engine.readable(60'000));
  EXPECT_TRUE(consumer.await_endings(1) && producer.await_endings(1));
}

TEST_F(DataPath, ContextsThatHaveLongBeenQuietStillHearEverything) {
  const auto poll_in_vain = [&] {
    for (const Engine* engine :
         {&server.engine, &client.engine, &producer.engine, &consumer.engine}) {
      for (int poll = 0; poll < 5000; ++poll) engine->progress();
    }
  };
  doca_buf* room = consumer.room(8);
  consumer.post(room);
  poll_in_vain();
  EXPECT_OK(send("data"));
  ASSERT_TRUE(consumer.engine.run_until([&] { return consumer.endings.size() == 1; }));
  ASSERT_TRUE(producer.engine.run_until([&] { return producer.endings.size() == 1; }));
  EXPECT_EQ(text_of(room), "data");

  poll_in_vain();
  client.send("control");
  ASSERT_TRUE(server.await_events(1));
  EXPECT_EQ(server.events, Events{"control"});

  consumer.post(consumer.room(8));
  poll_in_vain();
  consumer.engine.stop(consumer.context);
  EXPECT_EQ(consumer.endings.size(), 2);
}

TEST_F(DataPath, AMessageIsAppendedAndListsMayBeSplitDifferently) {
  doca_buf* first = consumer.room(70'000);
  consumer.post(first);
  EXPECT_OK(send("old"));
  ASSERT_TRUE(consumer.await_endings(1));

  doca_buf* second = chain(first, consumer.loose_room(2 * mebibyte));
  const std::string bytes = patterned(mebibyte + 5, 1);
  doca_buf* source = producer.holding(bytes.substr(0, 3));
  chain(source, producer.loose_room(10));
  chain(source, producer.loose_holding(bytes.substr(3)));
  consumer.post(first);
  EXPECT_OK(producer.send(consumer.id, source));
  ASSERT_TRUE(consumer.await_endings(2));
  EXPECT_EQ(data_length(first), 70'000);
  EXPECT_TRUE(text_of(first) + text_of(second) == "old" + bytes);
}

TEST_F(DataPath, ImmediateDataAndTheProducersIdComeWithTheMessage) {
  consumer.frees_tasks = false;
  ComchProducer other(client);
  EXPECT_NE(other.id, producer.id);
  doca_buf* room = consumer.room(100'000);
  const std::array tasks{consumer.post(room), consumer.post(nullptr),
                         consumer.post(consumer.room(8))};
  EXPECT_EQ(doca_comch_consumer_task_post_recv_get_producer_id(tasks[0]), 0);

  EXPECT_REFUSED(other.send(consumer.id, nullptr, "nine more"), DOCA_ERROR_INVALID_VALUE,
                 "comch.immediate-too-long");
  EXPECT_THAT(last_report(), HasSubstr("has 9 bytes; consumer 1 accepts 8"));
  const std::string bytes = patterned(100'000, 2);
  EXPECT_OK(producer.send(consumer.id, producer.holding(bytes), "12345678"));
  EXPECT_OK(other.send(consumer.id, nullptr, "alone"));
  EXPECT_OK(send("plain"));
  ASSERT_TRUE(consumer.await_endings(3));

  EXPECT_TRUE(text_of(room) == bytes);
  EXPECT_EQ(immediate_of(tasks[0]), "12345678");
  EXPECT_EQ(immediate_of(tasks[1]), "alone");
  EXPECT_EQ(doca_comch_consumer_task_post_recv_get_imm_data(tasks[2]), nullptr);
  EXPECT_EQ(doca_comch_consumer_task_post_recv_get_producer_id(tasks[0]), producer.id);
  EXPECT_EQ(doca_comch_consumer_task_post_recv_get_producer_id(tasks[1]), other.id);
  for (auto* task : tasks) doca_task_free(doca_comch_consumer_task_post_recv_as_task(task));
}

TEST_F(DataPath, TasksAreAimedAgainThroughTheirSetters) {
  doca_comch_consumer_task_post_recv* receive = nullptr;
  EXPECT_OK(
      doca_comch_consumer_task_post_recv_alloc_init(consumer.consumer, consumer.room(1), &receive));
  doca_buf* room = consumer.room(8);
  doca_comch_consumer_task_post_recv_set_buf(receive, room);
  EXPECT_EQ(doca_comch_consumer_task_post_recv_get_buf(receive), room);
  EXPECT_OK(doca_task_try_submit(doca_comch_consumer_task_post_recv_as_task(receive)));

  doca_comch_producer_task_send* task = nullptr;
  EXPECT_OK(
      doca_comch_producer_task_send_alloc_init(producer.producer, nullptr, nullptr, 0, 0, &task));
  EXPECT_EQ(doca_comch_producer_task_send_get_imm_data(task), nullptr);
  const doca_buf* source = producer.holding("aimed");
  uint8_t immediate = 'i';
  doca_comch_producer_task_send_set_buf(task, source);
  doca_comch_producer_task_send_set_consumer_id(task, consumer.id);
  doca_comch_producer_task_send_set_imm_data(task, &immediate, 1);
  immediate = 0;
  EXPECT_EQ(doca_comch_producer_task_send_get_buf(task), source);
  EXPECT_EQ(doca_comch_producer_task_send_get_consumer_id(task), consumer.id);
  EXPECT_EQ(*doca_comch_producer_task_send_get_imm_data(task), 'i');
  EXPECT_EQ(doca_comch_producer_task_send_get_imm_data_len(task), 1);
  EXPECT_OK(doca_task_try_submit(doca_comch_producer_task_send_as_task(task)));

  ASSERT_TRUE(consumer.await_endings(1));
  EXPECT_EQ(text_of(room), "aimed");
  EXPECT_EQ(immediate_of(receive), "i");
}

TEST_F(DataPath, AMessageLargerThanTheRoomFailsWithBothSizesAndSparesTheReceive) {
  doca_buf* room = consumer.room(100);
  consumer.post(room);
  EXPECT_OK(send(std::string(100'000, 'x')));
  ASSERT_TRUE(producer.await_endings(1));
  EXPECT_REFUSED(producer.endings[0].status, DOCA_ERROR_TOO_BIG, "comch.no-room");
  EXPECT_THAT(last_report(), HasSubstr("has 100000 bytes; consumer 1 posted room for 100"));

  EXPECT_OK(send("fits"));
  ASSERT_TRUE(consumer.await_endings(1));
  EXPECT_EQ(text_of(room), "fits");
  EXPECT_EQ(consumer.memory[4], 0);
}

TEST_F(DataPath, ThePeerHearsOfConsumersInOrderWithMessagesAndCannotSendToOthers) {
  server.send("between");
  consumer.post(consumer.room(8));
  EXPECT_REFUSED(producer.send(7, nullptr), DOCA_ERROR_NOT_FOUND, "comch.no-such-consumer");
  EXPECT_THAT(last_report(), HasSubstr("no consumer 7; it runs 1"));
  EXPECT_OK(send("before"));

  consumer.engine.stop(consumer.context);
  EXPECT_REFUSED(send("expired"), DOCA_ERROR_NOT_FOUND, "comch.no-such-consumer");
  consumer.start();
  doca_buf* room = consumer.room(8);
  consumer.post(room);
  EXPECT_OK(send("again"));
  ASSERT_TRUE(consumer.await_endings(2));
  EXPECT_EQ(text_of(room), "again");

  ASSERT_TRUE(client.await_events(4));
  EXPECT_EQ(client.events, Events({"+1", "between", "-1", "+1"}));
}

TEST_F(DataPath, StoppingAConsumerFlushesItsReceivesButNotTheSendsThatFilledOne) {
  for (int count = 0; count < 3; ++count) consumer.post(consumer.room(8));
  EXPECT_OK(send("last"));
  EXPECT_EQ(doca_ctx_stop(consumer.context), DOCA_ERROR_IN_PROGRESS);
  EXPECT_EQ(consumer.engine.drain(), 4);
  EXPECT_OK(consumer.endings.at(0).status);
  EXPECT_EQ(count_endings(consumer, DOCA_ERROR_IO_FAILED), 2);
  EXPECT_EQ(state_of(consumer.context), DOCA_CTX_STATE_IDLE);
  ASSERT_TRUE(producer.await_endings(1));
  EXPECT_OK(producer.endings[0].status);
}

TEST_F(DataPath, AMessageOutlivesItsProducerAndItsMemory) {
  doca_buf* room = consumer.room(mebibyte);
  consumer.post(room);
  const std::string bytes = patterned(mebibyte, 3);
  {
    ComchProducer brief(client, mebibyte);
    EXPECT_OK(brief.send(consumer.id, brief.holding(bytes)));
    brief.engine.stop(brief.context);
    EXPECT_EQ(count_endings(brief, DOCA_SUCCESS), 1);
  }
  EXPECT_TRUE(consumer.engine.progress());
  EXPECT_TRUE(text_of(room) == bytes);
}

TEST_F(DataPath, AFreedReceiveIsNeverWrittenOrCalledBack) {
  doca_buf* kept = consumer.room(8);
  consumer.post(kept);
  auto* freed = consumer.post(consumer.room(8));
  EXPECT_OK(send("kept"));  // the producer has now seen both
  doca_task_free(doca_comch_consumer_task_post_recv_as_task(freed));
  EXPECT_EQ(take_broken_rule(), "task.freed-in-flight");

  EXPECT_OK(send("homeless"));
  ASSERT_TRUE(producer.await_endings(2));
  EXPECT_REFUSED(producer.endings[1].status, DOCA_ERROR_IO_FAILED, "comch.receive-withdrawn");
  EXPECT_EQ(send("no credit"), DOCA_ERROR_AGAIN);
  EXPECT_EQ(consumer.engine.drain(), 1);
  EXPECT_EQ(consumer.memory[8], 0);
  EXPECT_OK(doca_ctx_stop(consumer.context));
}

/// Takes the number of messages that go first: after a few dozen, the library takes short cuts.
struct DataPathAfter : DataPath, testing::WithParamInterface<size_t> {};
INSTANTIATE_TEST_SUITE_P(Messages, DataPathAfter, testing::Values(0, 40));

TEST_P(DataPathAfter, EachSmallLengthArrivesWholeAndOneByteTooManyIsRefused) {
  constexpr size_t longest = 70;
  for (size_t count = 0; count < GetParam(); ++count) {
    consumer.post(consumer.room(8));
    EXPECT_OK(send("first"));
  }
  const std::string text =
      "The quick brown fox jumps over the lazy dog, 0123456789 times over, in all.";
  std::vector<doca_buf*> rooms;
  for (size_t length = 1; length <= longest; ++length) {
    consumer.post(rooms.emplace_back(consumer.room(length)));
    EXPECT_OK(send(text.substr(0, length)));
  }
  ASSERT_TRUE(consumer.await_endings(GetParam() + longest));
  for (size_t length = 1; length <= longest; ++length) {
    EXPECT_EQ(text_of(rooms[length - 1]), text.substr(0, length));
  }

  consumer.post(consumer.room(8));
  EXPECT_OK(send("123456789"));
  ASSERT_TRUE(producer.await_endings(GetParam() + longest + 1));
  EXPECT_REFUSED(producer.endings.back().status, DOCA_ERROR_TOO_BIG, "comch.no-room");
}

TEST_P(DataPathAfter, AReceiveWhoseMmapHasStoppedFailsWithItsSend) {
  doca_mmap* mmap = nullptr;
  EXPECT_OK(doca_mmap_create(&mmap));
  const Mmap owned(mmap);
  std::vector<char> memory(8);
  EXPECT_OK(doca_mmap_enable_thread_safety(mmap));
  EXPECT_OK(doca_mmap_add_dev(mmap, server.dev.get()));
  EXPECT_OK(doca_mmap_set_permissions(mmap, pci_access));
  EXPECT_OK(doca_mmap_set_memrange(mmap, memory.data(), memory.size()));
  EXPECT_OK(doca_mmap_start(mmap));
  const Buf room = empty_buf(consumer.inventory.get(), mmap, 0, 8);

  ComchConsumer second(server, memory.size(), mmap);
  second.start();
  for (size_t count = 1; count <= GetParam(); ++count) {
    second.post(room.get());
    EXPECT_OK(producer.send(second.id, producer.holding(std::string(8, '\0'))));
    ASSERT_TRUE(second.await_endings(count));
    EXPECT_OK(doca_buf_reset_data_len(room.get()));
  }
  second.post(room.get());

  EXPECT_OK(doca_mmap_stop(mmap));
  EXPECT_OK(producer.send(second.id, producer.holding("late")));
  ASSERT_TRUE(second.await_endings(GetParam() + 1));
  EXPECT_REFUSED(second.endings.back().status, DOCA_ERROR_INVALID_VALUE, "buf.released-in-use");
  ASSERT_TRUE(producer.await_endings(GetParam() + 1));
  EXPECT_REFUSED(producer.endings.back().status, DOCA_ERROR_IO_FAILED, "comch.receive-withdrawn");
  EXPECT_EQ(memory, std::vector<char>(8));
}

TEST_F(DataPath, AProducerSendsFromAnImportedMmap) {
  std::vector<char> far{'f', 'a', 'r'};
  const Mmap exported = started_mmap(server.dev.get(), far, pci_access);
  const Mmap imported = import_mmap(client.dev.get(), export_pci(exported.get(), server.dev.get()));
  const Buf source = full_buf(producer.inventory.get(), imported.get(), 0, far.size());
  doca_buf* room = consumer.room(8);
  consumer.post(room);
  EXPECT_OK(producer.send(consumer.id, source.get()));
  ASSERT_TRUE(consumer.await_endings(1));
  EXPECT_EQ(text_of(room), "far");
  ASSERT_TRUE(producer.await_endings(1));

  doca_comch_consumer* refused = nullptr;
  EXPECT_REFUSED(doca_comch_consumer_create(client.connection, imported.get(), &refused),
                 DOCA_ERROR_INVALID_VALUE, "comch.imported-mmap");
}

TEST_F(DataPath, BadArgumentsGiveTheDocumentedErrors) {
  constexpr doca_error_t invalid = DOCA_ERROR_INVALID_VALUE;
  doca_comch_consumer* no_consumer = nullptr;
  doca_comch_producer* no_producer = nullptr;
  uint32_t number = 0;
  EXPECT_REFUSED(doca_comch_consumer_create(nullptr, consumer.mmap.get(), &no_consumer), invalid,
                 "handle.null");
  EXPECT_REFUSED(doca_comch_consumer_create(server.connection, nullptr, &no_consumer), invalid,
                 "handle.null");
  EXPECT_REFUSED(doca_comch_consumer_create(server.connection, consumer.mmap.get(), nullptr),
                 invalid, "argument.null");
  EXPECT_REFUSED(doca_comch_producer_create(nullptr, &no_producer), invalid, "handle.null");
  EXPECT_REFUSED(doca_comch_consumer_destroy(nullptr), invalid, "handle.null");
  EXPECT_REFUSED(doca_comch_producer_destroy(nullptr), invalid, "handle.null");
  EXPECT_REFUSED(doca_comch_consumer_get_id(nullptr, &number), invalid, "handle.null");
  EXPECT_REFUSED(doca_comch_consumer_get_imm_data_len(consumer.consumer, nullptr), invalid,
                 "argument.null");
  EXPECT_EQ(doca_comch_consumer_as_ctx(nullptr), nullptr);
  EXPECT_EQ(take_broken_rule(), "handle.null");
  EXPECT_REFUSED(doca_comch_consumer_get_gpu_handle(consumer.consumer, nullptr),
                 DOCA_ERROR_NOT_SUPPORTED, "hardware.not-modelled");
  EXPECT_REFUSED(doca_comch_producer_get_gpu_handle(producer.producer, nullptr),
                 DOCA_ERROR_NOT_SUPPORTED, "hardware.not-modelled");

  for (const auto query :
       {doca_comch_consumer_cap_is_supported, doca_comch_producer_cap_is_supported}) {
    EXPECT_OK(query(doca_dev_as_devinfo(server.dev.get())));
    EXPECT_REFUSED(query(nullptr), invalid, "handle.null");
  }
  for (const auto query :
       {doca_comch_consumer_cap_get_max_num_tasks, doca_comch_consumer_cap_get_max_buf_size,
        doca_comch_consumer_cap_get_max_buf_list_len, doca_comch_consumer_cap_get_max_consumers,
        doca_comch_consumer_cap_get_max_imm_data_len, doca_comch_producer_cap_get_max_num_tasks,
        doca_comch_producer_cap_get_max_buf_size, doca_comch_producer_cap_get_max_buf_list_len,
        doca_comch_producer_cap_get_max_producers}) {
    EXPECT_GT(capability(query, server), 0);
    EXPECT_REFUSED(query(nullptr, &number), invalid, "handle.null");
  }
}

TEST_F(DataPath, SettingsAreForIdleEndpointsAndWithinTheCapabilities) {
  constexpr doca_error_t invalid = DOCA_ERROR_INVALID_VALUE, bad_state = DOCA_ERROR_BAD_STATE;
  const auto configure = [](doca_comch_consumer* target, uint32_t count) {
    return doca_comch_consumer_task_post_recv_set_conf(target, CallbackLog::succeeded,
                                                       CallbackLog::failed, count);
  };
  EXPECT_REFUSED(configure(consumer.consumer, 1), bad_state, "ctx.idle");
  EXPECT_REFUSED(doca_comch_consumer_set_imm_data_len(consumer.consumer, 4), bad_state, "ctx.idle");
  EXPECT_REFUSED(doca_comch_producer_task_send_set_conf(producer.producer, CallbackLog::succeeded,
                                                        CallbackLog::failed, 1),
                 bad_state, "ctx.idle");
  EXPECT_REFUSED(doca_comch_consumer_destroy(consumer.consumer), bad_state,
                 "ctx.destroy-when-idle");

  ComchConsumer other(server);
  const uint32_t longest = capability(doca_comch_consumer_cap_get_max_imm_data_len, server);
  EXPECT_REFUSED(doca_comch_consumer_set_imm_data_len(other.consumer, longest + 1), invalid,
                 "comch.bad-setting");
  EXPECT_OK(doca_comch_consumer_set_imm_data_len(other.consumer, longest));
  uint32_t length = 0;
  EXPECT_OK(doca_comch_consumer_get_imm_data_len(other.consumer, &length));
  EXPECT_EQ(length, longest);
  EXPECT_REFUSED(
      configure(other.consumer, capability(doca_comch_consumer_cap_get_max_num_tasks, server) + 1),
      invalid, "task.count");
  EXPECT_REFUSED(doca_comch_consumer_task_post_recv_set_conf(other.consumer, nullptr, nullptr, 1),
                 invalid, "argument.null");
  EXPECT_OK(configure(other.consumer, 1));
  other.start();

  doca_comch_consumer_task_post_recv* receive = nullptr;
  EXPECT_REFUSED(
      doca_comch_consumer_task_post_recv_alloc_init(other.consumer, consumer.room(1), &receive),
      invalid, "comch.buffer-outside-mmap");
  other.post(other.room(1));
  EXPECT_EQ(doca_comch_consumer_task_post_recv_alloc_init(other.consumer, other.room(1), &receive),
            DOCA_ERROR_NO_MEMORY);

  std::vector<uint8_t> immediate(longest + 1);
  doca_comch_producer_task_send* task = nullptr;
  EXPECT_REFUSED(doca_comch_producer_task_send_alloc_init(
                     producer.producer, nullptr, immediate.data(), longest + 1, other.id, &task),
                 invalid, "comch.immediate-too-long");
  EXPECT_REFUSED(doca_comch_producer_task_send_alloc_init(producer.producer, nullptr, nullptr, 1,
                                                          other.id, &task),
                 invalid, "argument.null");
  doca_buf* list = producer.holding("x");
  for (uint32_t count = capability(doca_comch_producer_cap_get_max_buf_list_len, client); count > 0;
       --count) {
    chain(list, producer.loose_holding("x"));
  }
  EXPECT_REFUSED(producer.send(other.id, list), invalid, "comch.buffer-too-big");
}

void expect_immediate_to_arrive(uint32_t length) {
  ComchServer server;
  ComchClient client;
  server.start();
  client.connect();
  ASSERT_TRUE(server.await_events(1));
  ComchConsumer consumer(server);
  ASSERT_OK(doca_comch_consumer_set_imm_data_len(consumer.consumer, length));
  consumer.start();
  const ComchProducer producer(client);
  consumer.frees_tasks = false;
  auto* receive = consumer.post(consumer.room(8));
  ASSERT_OK(producer.send(consumer.id, nullptr, patterned(length, 1)));
  ASSERT_TRUE(consumer.await_endings(1) && producer.await_endings(1));
  EXPECT_EQ(immediate_of(receive), patterned(length, 1));
  doca_task_free(doca_comch_consumer_task_post_recv_as_task(receive));
}

TEST(ImmediateData, Of64BytesArrives) { expect_immediate_to_arrive(64); }

TEST(ImmediateData, Of256BytesArrivesIfTheProfileAllowsIt) {
  limit_card("comch_max_immediate_length: 256");
  expect_immediate_to_arrive(256);
}

TEST_F(DataPath, AConnectionHasItsNumberOfConsumersAndNoMore) {
  std::vector<doca_comch_consumer*> made(
      capability(doca_comch_consumer_cap_get_max_consumers, server) - 1);
  for (auto*& each : made)
    EXPECT_OK(doca_comch_consumer_create(server.connection, consumer.mmap.get(), &each));
  doca_comch_consumer* extra = nullptr;
  EXPECT_REFUSED(doca_comch_consumer_create(server.connection, consumer.mmap.get(), &extra),
                 DOCA_ERROR_NO_MEMORY, "comch.too-many-endpoints");
  for (auto* each : made) EXPECT_OK(doca_comch_consumer_destroy(each));
  EXPECT_EQ(ComchConsumer(server).id, made.size() + 2);
}

}  // namespace
}  // namespace softdpu::test
