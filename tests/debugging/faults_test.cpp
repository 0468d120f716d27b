// SPDX-License-Identifier: Apache-2.0
#include <thread>

#include "fixtures.hpp"

namespace softdpu::test {
namespace {

using Codes = std::vector<doca_error_t>;
constexpr doca_error_t fine = DOCA_SUCCESS;

Codes codes_of_making_mmaps(size_t count) {
  Codes codes;
  while (codes.size() < count) {
    doca_mmap* mmap = nullptr;
    codes.push_back(doca_mmap_create(&mmap));
    EXPECT_EQ(mmap != nullptr, codes.back() == DOCA_SUCCESS);
    const Mmap destroyed(mmap);
  }
  return codes;
}

Codes codes_of(const CallbackLog& log) {
  Codes codes;
  for (const CallbackLog::Ending& ending : log.endings) codes.push_back(ending.status);
  return codes;
}

TEST(CallFaults, TheNthCallFailsWithTheCodeAndDoesNothing) {
  set_variable("SOFTDPU_FAULT", "call=doca_mmap_create,nth=2,code=NO_MEMORY");
  EXPECT_EQ(codes_of_making_mmaps(3), Codes({fine, DOCA_ERROR_NO_MEMORY, fine}));
}

TEST(CallFaults, RulesTakeRangesPatternsAndProgramsHoweverTheyAreSpaced) {
  set_variable("SOFTDPU_FAULT",
               " call=doca_mmap_cr*, nth=2-3 ;call=doca_mmap_create,nth=5-,code=doca_error_again;"
               "call=*,program=another\n");
  EXPECT_EQ(codes_of_making_mmaps(6), Codes({fine, DOCA_ERROR_DRIVER, DOCA_ERROR_DRIVER, fine,
                                             DOCA_ERROR_AGAIN, DOCA_ERROR_AGAIN}));
}

TEST(CallFaults, ABadVariableFailsEveryCallAndSaysWhy) {
  set_variable("SOFTDPU_FAULT", "call=doca_mmap_create,nth=0");
  EXPECT_EQ(codes_of_making_mmaps(1), Codes{DOCA_ERROR_INITIALIZATION});
  expect_report("setting.invalid", "nth is '0'");
}

TEST(TaskFault, FreeingTheTaskAheadOfAFailingOneWakesTheProgram) {
  set_variable("SOFTDPU_FAULT", "task=doca_rdma_task_receive,nth=2");
  RdmaLink link;
  std::array<doca_rdma_task_receive*, 2> tasks{};
  for (doca_rdma_task_receive*& task : tasks) {
    ASSERT_OK(doca_rdma_task_receive_allocate_init(link.receiver.rdma, nullptr, no_data, &task));
    ASSERT_OK(doca_task_submit(doca_rdma_task_receive_as_task(task)));
  }
  ASSERT_OK(doca_pe_request_notification(link.receiver.engine.get()));
  doca_task_free(doca_rdma_task_receive_as_task(tasks[0]));
  EXPECT_EQ(take_broken_rule(), "task.freed-in-flight");

  EXPECT_TRUE(link.receiver.engine.readable());
  EXPECT_EQ(link.receiver.finish(), DOCA_ERROR_IO_FAILED);
}

TEST(FaultOption, SaysWhatItStruckAndIsNoFinding) {
  const Outcome struck =
      launch({"run", "--strict", "--fault", "call=doca_dpa_start", "--", DPA_EXAMPLE});
  EXPECT_NE(struck.status, 0);
  EXPECT_THAT(struck.err, HasSubstr("the fault 'call=doca_dpa_start' strikes doca_dpa_start"));

  const Outcome missed = launch({"run", "--strict", "--fault", "call=doca_dpa_start,nth=99",
                                 "--fault", "task=nothing", "--", DPA_EXAMPLE});
  EXPECT_EQ(missed.status, 0) << missed.err;
  EXPECT_THAT(missed.err, AllOf(HasSubstr("'call=doca_dpa_start,nth=99' never struck"),
                                HasSubstr("'task=nothing' never struck")));
}

TEST(FaultOption, ABadRuleIsRefusedWithItsCauseBeforeTheProgramRuns) {
  const std::vector<std::pair<std::string, std::string>> rules{
      {"doca_mmap_start", "must begin with call=FUNCTION"},
      {"call=", "must begin with call=FUNCTION"},
      {"call=doca_mmap_strat", "softdpu has no function doca_mmap_strat"},
      {"call=doca_task_free", "returns no error code"},
      {"call=doca_mmap_start,code=SUCCESS", "'SUCCESS' is no error"},
      {"call=doca_mmap_start,nth=5-2", "nth is '5-2'"},
      {"call=doca_mmap_start,nth=99999999999999999999", "nth is '9999"},
      {"call=doca_mmap_start,nth=1,nth=2", "'nth' is given twice"},
      {"call=doca_mmap_start,delay=1ms", "'delay' is none of nth, program, node, code"},
      {"task=*,delay=5", "delay is '5'"},
      {"task=*,delay=3601s", "up to an hour"},
      {"task=*,fatal=no", "fatal takes no value"},
      {"send=tcp", "must be rdma or comch"},
      {"send=comch,\x1b[2J", "'\\x1b[2J' is none of"}};
  for (const auto& [rule, cause] : rules) {
    const Outcome outcome = launch({"run", "--fault", rule, "--", "echo", "ran"});
    EXPECT_NE(outcome.status, 0) << rule;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST(TaskFaults, TheNthTaskFailsInItsTurnAndMovesNothing) {
  set_variable("SOFTDPU_FAULT", "task=doca_dma_task_memcpy,nth=3,code=TIME_OUT");
  PieceCopier copier;
  for (size_t index = 0; index < 4; ++index) ASSERT_OK(doca_task_submit(copier.task(index)));

  ASSERT_TRUE(copier.await(4));
  EXPECT_EQ(codes_of(copier.log), Codes({fine, fine, DOCA_ERROR_TIME_OUT, fine}));
  for (size_t index = 0; index < 4; ++index) {
    EXPECT_EQ(copier.log.endings[index].user_data, index);
    EXPECT_EQ(copier.was_copied(index), index != 2);
  }
  EXPECT_EQ(state_of(copier.context), DOCA_CTX_STATE_RUNNING);
}

TEST(TaskFaults, TheDelaysOfTasksInFlightOverlap) {
  set_variable("SOFTDPU_FAULT", "task=*,delay=20ms");
  PieceCopier copier;
  for (size_t index = 0; index < 8; ++index) ASSERT_OK(doca_task_submit(copier.task(index)));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(copier.engine.drain(), 8);
}

TEST(TaskFaults, AProgramThatAsksThenDrainsThenSleepsIsWokenForEachDelay) {
  set_variable("SOFTDPU_FAULT", "task=*,nth=1,delay=5ms;task=*,nth=2,delay=200ms");
  PieceCopier copier;
  for (size_t index = 0; index < 2; ++index) ASSERT_OK(doca_task_submit(copier.task(index)));
  copier.engine.drain();
  ASSERT_OK(doca_pe_request_notification(copier.engine.get()));
  ASSERT_TRUE(copier.engine.run_until([&] { return !copier.log.endings.empty(); }));
  copier.engine.drain();
  EXPECT_TRUE(copier.log.endings.size() == 2 || copier.engine.readable(60'000));
  EXPECT_TRUE(copier.await(2));
}

TEST(TaskFaults, AFatalOneStopsTheContext) {
  set_variable("SOFTDPU_FAULT", "task=*,nth=1,fatal");
  PieceCopier copier;
  ASSERT_OK(doca_task_submit(copier.task(0)));

  EXPECT_TRUE(
      copier.engine.sleep_until([&] { return state_of(copier.context) == DOCA_CTX_STATE_IDLE; }));
  EXPECT_EQ(codes_of(copier.log), Codes{DOCA_ERROR_IO_FAILED});
}

TEST(TaskFaults, ADelayedCompletionComesNoSoonerAndWakesASleeper) {
  set_variable("SOFTDPU_FAULT", "task=*,nth=1,delay=50ms");
  PieceCopier copier;
  const auto start = std::chrono::steady_clock::now();
  for (size_t index = 0; index < 2; ++index) ASSERT_OK(doca_task_submit(copier.task(index)));

  size_t looks = 0;
  ASSERT_TRUE(copier.engine.sleep_until([&] { return ++looks, !copier.log.endings.empty(); }));
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(50));
  EXPECT_LT(looks, 10) << "it did not sleep";
  ASSERT_TRUE(copier.await(2));
  EXPECT_EQ(codes_of(copier.log), Codes({fine, fine}));
  EXPECT_EQ(copier.log.endings[0].user_data, 0);
}

TEST(TaskFaults, ASubmissionThatGivesAgainIsNotCounted) {
  set_variable("SOFTDPU_FAULT", "task=doca_comch_producer_task_send,nth=2");
  ComchLink link;
  auto& [ends, consumer, producer] = link;
  for (int attempt = 0; attempt < 3; ++attempt) {
    ASSERT_EQ(producer.send(consumer.id, producer.holding("too soon")), DOCA_ERROR_AGAIN);
  }
  const std::array rooms{consumer.room(8), consumer.room(8)};
  for (doca_buf* room : rooms) consumer.post(room);
  for (const char* text : {"first", "lost", "third"}) {
    ASSERT_OK(producer.send(consumer.id, producer.holding(text)));
  }

  ASSERT_TRUE(producer.await_endings(3) && consumer.await_endings(2));
  EXPECT_EQ(codes_of(producer), Codes({fine, DOCA_ERROR_IO_FAILED, fine}));
  EXPECT_EQ(text_of(rooms[0]) + text_of(rooms[1]), "firstthird");
}

TEST(SendFaults, AnRdmaConnectionBreaksAtTheNthSend) {
  set_variable("SOFTDPU_FAULT", "send=rdma,nth=2,disconnect");
  RdmaLink link;
  link.sender.put(0, pattern(24, 1));
  for (size_t at = 0; at < 24; at += 8) {
    link.receiver.receive(link.receiver.room(at, 8));
    link.sender.send(link.sender.data(at, 8));
  }

  EXPECT_OK(link.sender.finish());
  EXPECT_NE(link.sender.finish(), DOCA_SUCCESS);
  EXPECT_NE(link.sender.finish(), DOCA_SUCCESS);
  expect_report("rdma.peer-gone");
  EXPECT_OK(link.receiver.finish());
  EXPECT_EQ(link.receiver.bytes(0, 8), link.sender.bytes(0, 8));
  EXPECT_EQ(link.receiver.bytes(8, 16), Bytes(16));
}

TEST(SendFaults, AnRdmaSendIsDelayedThoughItsSenderNeverCallsAgain) {
  set_variable("SOFTDPU_FAULT", "send=rdma,delay=50ms");
  RdmaLink link;
  link.sender.put(0, pattern(8, 1));
  link.receiver.receive(link.receiver.room(0, 8));
  const auto start = std::chrono::steady_clock::now();
  link.sender.send(link.sender.data(0, 8));

  EXPECT_OK(link.receiver.finish());
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(50));
  EXPECT_EQ(link.receiver.bytes(0, 8), pattern(8, 1));
  EXPECT_OK(link.sender.finish());
}

TEST(SendFaults, BothEndsOfAComchConnectionLearnThatItBroke) {
  set_variable("SOFTDPU_FAULT", "send=comch,nth=2");
  ComchLink::Ends ends("test service");
  const std::string first = "arrives", second = "does not";
  ends.client.send(first);
  ends.client.send(second);

  ASSERT_TRUE(ends.client.await_state(DOCA_CTX_STATE_IDLE));
  EXPECT_EQ(codes_of(ends.client), Codes({fine, DOCA_ERROR_CONNECTION_RESET}));
  ASSERT_TRUE(ends.server.await_events(3));
  EXPECT_EQ(ends.server.events, Events({"connected", first, "disconnected"}));
  for (int end = 0; end < 2; ++end) expect_report("comch.peer-ended");
}

TEST(SendFaults, AProducersSendBreaksItsComchConnection) {
  set_variable("SOFTDPU_FAULT", "send=comch,nth=1");
  ComchLink link;
  link.consumer.post(link.consumer.room(8));
  ASSERT_OK(link.producer.send(link.consumer.id, link.producer.holding("lost")));

  ASSERT_TRUE(link.producer.await_endings(1) && link.consumer.await_endings(1));
  EXPECT_EQ(codes_of(link.producer), Codes{DOCA_ERROR_CONNECTION_RESET});
  EXPECT_EQ(codes_of(link.consumer), Codes{DOCA_ERROR_CONNECTION_RESET});
}

}  // namespace
}  // namespace softdpu::test
