// SPDX-License-Identifier: Apache-2.0

#include "rig.hpp"
#include "support/other_threads.hpp"

namespace softdpu::test {
namespace {

using Commands = WithWorker;
using CommandTask = doca_urom_worker_cmd_task;

constexpr size_t most_echoed = 4096 - sizeof(urom_worker_cmd) - sizeof(puppet_order);

TEST_F(Commands, CarryEverySizeThereAndBackBetweenProcesses) {
  for (const size_t size :
       {size_t{0}, size_t{1}, size_t{32}, size_t{33}, size_t{1000}, most_echoed}) {
    EXPECT_EQ(worker.ask({PUPPET_ECHO}, noise(size, size)), success(noise(size, size)));
  }
  const puppet_identity identity = worker.identity();
  EXPECT_EQ(identity.type, worker.plugin);
  EXPECT_EQ(identity.len, sizeof(puppet_order));
  EXPECT_TRUE(identity.opened_as_given);
}

TEST_F(Commands, AFreshPayloadIsFullAndSoIsAReusedOne) {
  for (int use = 0; use < 2; ++use) {
    CommandTask* task = nullptr;
    ASSERT_OK(doca_urom_worker_cmd_task_allocate(worker.handle, &task));
    EXPECT_EQ(data_length(doca_urom_worker_cmd_task_get_payload(task)), 4096U - 24);
    EXPECT_EQ(doca_urom_worker_cmd_task_get_response(task), nullptr);
    ASSERT_OK(doca_urom_worker_cmd_task_release(task));
    EXPECT_EQ(worker.ask({PUPPET_ECHO}), success());
  }
}

TEST_F(Commands, KeepScratchAndUserDataApartAndCanBeSubmittedAgain) {
  CommandTask* task = worker.prepare({PUPPET_ECHO}, "again");
  const std::string scratch = noise(32);
  int calls = 0;
  scratch.copy(static_cast<char*>(doca_urom_worker_cmd_task_get_user_data(task)), 32);
  doca_task_set_user_data(doca_urom_worker_cmd_task_as_task(task), {.ptr = &calls});
  doca_urom_worker_cmd_task_set_plugin(task, worker.plugin);
  doca_urom_worker_cmd_task_set_cb(task, [](CommandTask* ended, doca_data count, doca_data) {
    EXPECT_EQ(Worker::answer_of(ended), success("again"));
    void* response = nullptr;
    ASSERT_OK(doca_buf_get_data(doca_urom_worker_cmd_task_get_response(ended), &response));
    std::memset(response, 0, 5);
    if (++*static_cast<int*>(count.ptr) < 3) {
      EXPECT_OK(Worker::submit(ended));
    }
  });
  ASSERT_OK(Worker::submit(task));
  ASSERT_TRUE(host.engine.run_until([&] { return calls == 3; }));
  EXPECT_EQ(std::string(static_cast<char*>(doca_urom_worker_cmd_task_get_user_data(task)), 32),
            scratch);
  EXPECT_OK(doca_urom_worker_cmd_task_release(task));
  EXPECT_REFUSED(doca_urom_worker_cmd_task_release(task), DOCA_ERROR_INVALID_VALUE, "task.freed");
}

TEST_F(Commands, EndOneToAProgressCallInTheOrderOfTheirNotifications) {
  for (const char* text : {"a", "b", "c"}) worker.tell({PUPPET_HOLD}, text);
  worker.tell({PUPPET_RELEASE}, "d");
  EXPECT_TRUE(worker.answers.empty());
  for (size_t count = 1; count <= 4; ++count) {
    ASSERT_TRUE(eventually([&] { return host.engine.progress(); }));
    EXPECT_EQ(worker.answers.size(), count);
  }
  EXPECT_THAT(worker.answers, ElementsAre(success("c"), success("b"), success("a"), success("d")));
}

TEST_F(Commands, TakeTheNotificationsStatusAndKeepItsResponse) {
  EXPECT_EQ(worker.ask({PUPPET_ECHO, DOCA_ERROR_DRIVER}, "why"),
            (Answer{DOCA_ERROR_DRIVER, "why"}));
  EXPECT_EQ(worker.ask({PUPPET_ECHO, 12345}).status, DOCA_ERROR_UNKNOWN);
  EXPECT_EQ(worker.state(), DOCA_CTX_STATE_RUNNING);
}

TEST_F(Commands, ResponsesAreWhatThePluginPacksUpToTheLimit) {
  daemon.expects_errors = true;
  EXPECT_EQ(worker.ask({PUPPET_FILL, 4096 - 32}), success(std::string(4096 - 32, 'f')));
  for (const uint64_t size : {uint64_t{4096 - 31}, uint64_t{1} << 40}) {
    EXPECT_EQ(worker.ask({PUPPET_FILL, size}), Answer{DOCA_ERROR_TOO_BIG});
    EXPECT_REPORT("urom.message-size",
                  std::to_string(size) + " bytes after its header, and there is room for 4064");
  }
  EXPECT_EQ(worker.ask({PUPPET_FAIL_PACK}), Answer{DOCA_ERROR_INITIALIZATION});
  EXPECT_THAT(daemon.log(),
              HasSubstr("the notif_pack hook of puppet gave DOCA_ERROR_INITIALIZATION"));
}

TEST_F(Commands, APayloadCannotOutgrowTheMessageSize) {
  CommandTask* task = worker.prepare({PUPPET_ECHO}, noise(most_echoed + 1));
  EXPECT_EQ(take_broken_rule(), "buf.data-outside-buffer");
  EXPECT_THAT(last_report(), testing::ContainsRegex("4073 bytes .* buffer of 4072 bytes"));
  EXPECT_OK(doca_urom_worker_cmd_task_release(task));
}

TEST_F(Commands, OfAMegabyteTravelInPieces) {
  worker.ask({PUPPET_ECHO});
  worker.stop();
  ASSERT_OK(doca_ctx_stop(host.context()));
  ASSERT_OK(doca_urom_service_set_max_comm_msg_size(host.service, 2 << 20));
  ASSERT_OK(host.start());
  ASSERT_TRUE(worker.start());
  const std::array<size_t, 4> sizes{1 << 20, 3, (32 << 10) - sizeof(puppet_order), 32 << 10};
  for (const size_t size : sizes) worker.tell({PUPPET_ECHO}, noise(size, size));
  for (const size_t size : sizes) EXPECT_EQ(worker.next(), success(noise(size, size)));
}

TEST_F(Commands, MoreThanTheChannelHoldsWaitTheirTurn) {
  const pid_t pid = worker.pid();
  kill(pid, SIGSTOP);
  for (int index = 0; index < 1024; ++index) worker.tell({PUPPET_ECHO}, noise(index, index));
  CommandTask* extra = nullptr;
  EXPECT_EQ(doca_urom_worker_cmd_task_allocate(worker.handle, &extra), DOCA_ERROR_NO_MEMORY);
  kill(pid, SIGCONT);
  for (int index = 0; index < 1024; ++index) ASSERT_EQ(worker.next(), success(noise(index, index)));
}

TEST_F(Commands, AreLimitedToTheWorkersMaximum) {
  worker.stop();
  ASSERT_OK(doca_urom_worker_set_max_inflight_tasks(worker.handle, 2));
  ASSERT_TRUE(worker.start());
  worker.tell({PUPPET_ECHO});
  CommandTask *second = worker.prepare({PUPPET_ECHO}), *third = nullptr;
  EXPECT_EQ(doca_urom_worker_cmd_task_allocate_init(worker.handle, 1, &third),
            DOCA_ERROR_NO_MEMORY);
  ASSERT_OK(Worker::submit(second));
  EXPECT_REFUSED(doca_urom_worker_cmd_task_release(second), DOCA_ERROR_NOT_PERMITTED,
                 "urom.task-in-flight");
  EXPECT_EQ(worker.next(), success());
  worker.tell({PUPPET_ECHO});
}

TEST_F(Commands, ForAPluginThatTheWorkerLacksAreRefused) {
  CommandTask* task = worker.prepare({PUPPET_ECHO});
  for (const uint64_t plugin : {0, 2, 3}) {
    doca_urom_worker_cmd_task_set_plugin(task, plugin);
    EXPECT_EQ(Worker::submit(task), DOCA_ERROR_INVALID_VALUE);
    EXPECT_REPORT("urom.unknown-plugin", "worker 5 runs 0x1 (puppet)");
  }
  doca_urom_worker_cmd_task_set_plugin(task, 1);
  ASSERT_OK(doca_task_try_submit(doca_urom_worker_cmd_task_as_task(task)));
  EXPECT_EQ(worker.next(), success());
}

TEST_F(Commands, ThatThePluginRefusesEndOnceAndTheRestGoOn) {
  worker.tell({PUPPET_DEFER, 2000}, "late");  // the others pile up behind it
  worker.tell({PUPPET_REFUSE, DOCA_ERROR_NO_MEMORY});
  worker.tell({PUPPET_REFUSE_ALOUD, DOCA_ERROR_NO_MEMORY}, "why");
  CommandTask* empty = worker.prepare({});
  ASSERT_OK(doca_buf_reset_data_len(doca_urom_worker_cmd_task_get_payload(empty)));
  worker.tell({PUPPET_ECHO}, "fine");

  EXPECT_EQ(worker.next(), success("late"));
  EXPECT_EQ(worker.next(), Answer{DOCA_ERROR_NO_MEMORY});
  EXPECT_EQ(worker.next(), (Answer{DOCA_ERROR_DRIVER, "why"}));
  EXPECT_EQ(worker.next(), success("fine"));
  ASSERT_OK(Worker::submit(empty));
  EXPECT_EQ(worker.next(), Answer{DOCA_ERROR_UNEXPECTED});
  EXPECT_EQ(worker.ask({PUPPET_ECHO}, "last"), success("last"));
  EXPECT_THAT(daemon.log(), HasSubstr("the worker_cmd hook of puppet gave DOCA_ERROR_NO_MEMORY"));
}

TEST_F(Commands, SurviveAPluginsOtherMistakes) {
  daemon.expects_errors = true;
  EXPECT_EQ(worker.ask({PUPPET_ECHO_TWICE}, "one"), success("one"));
  EXPECT_EQ(worker.ask({PUPPET_MISDIRECT}, "two"), success("two"));
  EXPECT_EQ(take_broken_rule(), "urom.stray-notification");
  EXPECT_EQ(worker.ask({PUPPET_FAIL_POLL}, "three"), success("three"));
  EXPECT_THAT(daemon.log(), HasSubstr("dest_id 0xbad, which no command had"));
  EXPECT_THAT(daemon.log(), HasSubstr("the progress hook of puppet gave DOCA_ERROR_DRIVER"));
}

TEST_F(Commands, ThatWaitAreFlushedByAStop) {
  worker.tell({PUPPET_HOLD});
  worker.tell({PUPPET_HOLD});
  worker.stop();
  EXPECT_THAT(worker.answers,
              ElementsAre(Answer{DOCA_ERROR_IO_FAILED}, Answer{DOCA_ERROR_IO_FAILED}));
}

TEST_F(Commands, AFreedOnesAnswerDoesNotReachItsSuccessor) {
  CommandTask* task = worker.prepare({PUPPET_HOLD}, "stale");
  ASSERT_OK(Worker::submit(task));
  doca_task_free(doca_urom_worker_cmd_task_as_task(task));
  EXPECT_EQ(take_broken_rule(), "task.freed-in-flight");
  EXPECT_EQ(worker.ask({PUPPET_RELEASE}, "fresh"), success("fresh"));
}

TEST_F(Commands, GetTheirBuffersBackAfterTheProgramReleasedThem) {
  CommandTask* task = worker.prepare({PUPPET_ECHO});
  doca_urom_worker_cmd_task_set_cb(task, [](CommandTask*, doca_data, doca_data) {});
  ASSERT_OK(Worker::submit(task));
  ASSERT_TRUE(eventually([&] { return host.engine.progress(); }));
  ASSERT_OK(release_buf(doca_urom_worker_cmd_task_get_payload(task)));
  ASSERT_OK(release_buf(doca_urom_worker_cmd_task_get_response(task)));
  EXPECT_REFUSED(Worker::submit(task), DOCA_ERROR_INVALID_VALUE, "urom.payload");
  ASSERT_OK(doca_urom_worker_cmd_task_release(task));
  EXPECT_EQ(worker.ask({PUPPET_ECHO}, "whole"), success("whole"));
}

TEST(OneCore, IsEnoughForAPollingHostAndItsWorker) {
  keep_to_one_core();
  const Daemon daemon;
  const StartedHost host;
  StartedWorker worker(host);
  for (int round = 0; round < 200; ++round) {
    worker.tell({PUPPET_ECHO}, noise(8, round));
    while (!host.engine.progress()) continue;
    ASSERT_EQ(worker.next(), success(noise(8, round)));
  }
}

}  // namespace
}  // namespace softdpu::test
