// SPDX-License-Identifier: Apache-2.0
#include "fixtures.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

enum class Path { dma, rdma, comch };
constexpr size_t message_count = 8;

/// Each sends 1, 2, 3... from one byte. With `reuses`, it writes the next number as soon as it has
/// submitted a task; otherwise once the task has completed. Each returns what arrived.
Bytes numbers_by_dma(bool reuses) {
  PieceCopier copier;
  const Buf from = copier.source(copier.mmap, 0, 1), to = copier.room(copier.mmap, 64, 64);
  copier.memory[0] = 1;
  for (size_t sent = 1; sent <= message_count; ++sent) {
    EXPECT_OK(doca_task_submit(copier.new_task(from, to)));
    if (reuses) copier.memory[0] = sent + 1;
    EXPECT_TRUE(copier.await(sent));
    copier.memory[0] = sent + 1;
  }
  return slice(copier.memory, 64, message_count);
}

Bytes numbers_by_rdma(bool reuses) {
  RdmaLink link;
  link.sender.memory[0] = 1;
  for (size_t sent = 1; sent <= message_count; ++sent) {
    link.receiver.receive(link.receiver.room(sent, 1));
    link.sender.send(link.sender.data(0, 1));
    if (reuses) link.sender.memory[0] = sent + 1;
    EXPECT_OK(link.sender.finish());
    EXPECT_OK(link.receiver.finish());
    link.sender.memory[0] = sent + 1;
  }
  return link.receiver.bytes(1, message_count);
}

Bytes numbers_by_comch(bool reuses) {
  ComchLink link;
  auto& [ends, consumer, producer] = link;
  const doca_buf* from = producer.holding("\1");
  for (size_t sent = 1; sent <= message_count; ++sent) {
    consumer.post(consumer.room(1));
    EXPECT_OK(producer.send(consumer.id, from));
    if (reuses) producer.memory[0] = static_cast<char>(sent + 1);
    EXPECT_TRUE(producer.await_endings(sent) && consumer.await_endings(sent));
    producer.memory[0] = static_cast<char>(sent + 1);
  }
  return {consumer.memory.begin(), consumer.memory.begin() + message_count};
}

SOFTDPU_PEER(number_sender) {
  const auto path = parent.receive<Path>();
  const auto reuses = parent.receive<bool>();
  const Bytes arrived = path == Path::dma    ? numbers_by_dma(reuses)
                        : path == Path::rdma ? numbers_by_rdma(reuses)
                                             : numbers_by_comch(reuses);
  parent.send(arrived == Bytes{1, 2, 3, 4, 5, 6, 7, 8});
}

bool numbers_arrive(Path path, bool reuses, const std::string& seed) {
  // The checker would name the bug, and TSan too; here it is the wrong bytes that must show.
  const Peer program(number_sender,
                     {"SOFTDPU_CHAOS=" + seed, "SOFTDPU_ALLOW=buf.rewritten-in-flight",
                      reuses ? "TSAN_OPTIONS=report_bugs=0:atexit_sleep_ms=0" : "_=_"});
  program.send(path);
  program.send(reuses);
  return program.receive<bool>();
}

struct ChaosOnAPath : testing::TestWithParam<Path> {};

TEST_P(ChaosOnAPath, ABufferReuseBugThatUsuallyHidesFailsUnderMostSeeds) {
  EXPECT_TRUE(numbers_arrive(GetParam(), true, ""));
  int failures = 0;
  for (int seed = 1; seed <= 10; ++seed) {
    failures += !numbers_arrive(GetParam(), true, std::to_string(seed));
    EXPECT_TRUE(numbers_arrive(GetParam(), false, std::to_string(seed))) << "seed " << seed;
  }
  EXPECT_GT(failures, 5);
}

INSTANTIATE_TEST_SUITE_P(Each, ChaosOnAPath, testing::Values(Path::dma, Path::rdma, Path::comch));

TEST(Chaos, UnflushedTasksAreHeldUntilEitherKindOfFlush) {
  set_variable("SOFTDPU_CHAOS", "7");
  PieceCopier copier;
  ASSERT_OK(doca_task_submit_ex(copier.task(0), DOCA_TASK_SUBMIT_FLAG_NONE));
  EXPECT_EQ(copier.engine.drain(), 0);
  EXPECT_FALSE(copier.was_copied(0));

  ASSERT_OK(doca_task_submit(copier.task(1)));
  ASSERT_OK(doca_task_submit_ex(copier.task(2), DOCA_TASK_SUBMIT_FLAG_NONE));
  ASSERT_TRUE(copier.await(2));
  EXPECT_TRUE(copier.was_copied(0) && copier.was_copied(1));
  EXPECT_FALSE(copier.was_copied(2));

  doca_ctx_flush_tasks(copier.context);
  ASSERT_TRUE(copier.await(3));
  EXPECT_TRUE(copier.was_copied(2));
}

TEST(Chaos, AStopFailsTheTasksThatWereHeld) {
  set_variable("SOFTDPU_CHAOS", "7");
  PieceCopier copier;
  ASSERT_OK(doca_task_submit_ex(copier.task(0), DOCA_TASK_SUBMIT_FLAG_NONE));
  copier.engine.stop(copier.context);

  ASSERT_EQ(copier.log.endings.size(), 1);
  EXPECT_EQ(copier.log.endings[0].status, DOCA_ERROR_IO_FAILED);
  EXPECT_FALSE(copier.was_copied(0));
}

TEST(Chaos, AnUnflushedSendWithNoReceiveStillGivesAgain) {
  set_variable("SOFTDPU_CHAOS", "7");
  ComchLink link;
  doca_task* send = link.producer.message(link.consumer.id, link.producer.holding("early"));
  EXPECT_EQ(doca_task_submit_ex(send, DOCA_TASK_SUBMIT_FLAG_NONE), DOCA_ERROR_AGAIN);
  doca_task_free(send);
}

RULE_CASE(WaitingForATaskThatWasNeverFlushed, "task.never-flushed",
          .environment = {"SOFTDPU_CHAOS=1", "SOFTDPU_STALL_AFTER=0.05"}) {
  PieceCopier copier;
  ASSERT_OK(doca_task_submit_ex(copier.task(0), DOCA_TASK_SUBMIT_FLAG_NONE));
  if (faulty) {
    EXPECT_TRUE(copier.engine.run_until([] { return was_reported("task.never-flushed"); }));
  }
  doca_ctx_flush_tasks(copier.context);
  EXPECT_TRUE(copier.await(1));
}

TEST(ChaosOption, ASeedThatIsNoNumberIsRefused) {
  const Outcome outcome = launch({"run", "--chaos", "-1", "--", "true"});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("SOFTDPU_CHAOS is '-1'"));
}

constexpr int example_seeds = std::string_view(SOFTDPU_SANITIZE).empty() ? 100 : 10;

void run_under_each_seed(const std::string& example) {
  for (int seed = 1; seed <= example_seeds; ++seed) {
    const Outcome outcome =
        launch({"run", "--strict", "--chaos", std::to_string(seed), "--", example});
    ASSERT_EQ(outcome.status, 0) << "seed " << seed << ": " << outcome.err;
  }
}

TEST(ExamplesUnderChaos, DpaInitiatorTargetPasses) { run_under_each_seed(DPA_EXAMPLE); }

TEST(ExamplesUnderChaos, ComchDpaEchoPasses) { run_under_each_seed(ECHO_EXAMPLE); }

TEST(ExamplesUnderChaos, ComchStreamPasses) {
  for (int seed = 1; seed <= example_seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    stream_a_file({"--strict", "--chaos", std::to_string(seed)}, 3'000'001);
  }
}

SOFTDPU_PEER(early_reader) {
  PieceCopier copier;
  EXPECT_OK(doca_task_submit(copier.task(0)));
  const bool was_there_early = copier.was_copied(0);
  EXPECT_TRUE(eventually([&] { return copier.was_copied(0); })) << "watching memory never ended";
  EXPECT_TRUE(copier.await(1));
  parent.send(was_there_early);
}

TEST(Chaos, ADestinationIsStaleAtFirstAndFillsWithoutProgress) {
  int early = 0;
  for (int seed = 1; seed <= 10; ++seed) {
    const Peer program(early_reader, {"SOFTDPU_CHAOS=" + std::to_string(seed),
                                      "TSAN_OPTIONS=report_bugs=0:atexit_sleep_ms=0"});
    early += program.receive<bool>();
  }
  EXPECT_LT(early, 5);
}

TEST(Chaos, AProducersUnflushedSendIsHeld) {
  set_variable("SOFTDPU_CHAOS", "7");
  ComchLink link;
  auto& [ends, consumer, producer] = link;
  consumer.post(consumer.room(8));
  ASSERT_OK(doca_task_submit_ex(producer.message(consumer.id, producer.holding("held")),
                                DOCA_TASK_SUBMIT_FLAG_NONE));
  EXPECT_EQ(producer.engine.drain() + consumer.engine.drain(), 0);

  doca_ctx_flush_tasks(producer.context);

  EXPECT_TRUE(producer.await_endings(1) && consumer.await_endings(1));
  EXPECT_EQ(std::string(consumer.memory.data(), 4), "held");
}

TEST(Chaos, ASendThatGetsAgainReleasesTheHeldOnesThatHaveItsCredit) {
  set_variable("SOFTDPU_CHAOS", "7");
  ComchLink link;
  auto& [ends, consumer, producer] = link;
  consumer.post(consumer.room(8));
  const auto submit = [](doca_task* task) {
    return doca_task_submit_ex(task, DOCA_TASK_SUBMIT_FLAG_NONE);
  };
  ASSERT_OK(submit(producer.message(consumer.id, producer.holding("first"))));
  doca_task* second = producer.message(consumer.id, producer.holding("second"));

  EXPECT_EQ(submit(second), DOCA_ERROR_AGAIN);

  EXPECT_TRUE(consumer.await_endings(1));
  doca_task_free(second);
}

}  // namespace
}  // namespace softdpu::test
