// SPDX-License-Identifier: Apache-2.0
#include "domain_rig.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

RULE_CASE_F(WithService, UromServiceWithoutADevice, "urom.not-configured") {
  doca_urom_service* service = nullptr;
  ASSERT_OK(doca_urom_service_create(&service));
  doca_ctx* context = doca_urom_service_as_ctx(service);
  host.engine.connect(context);
  if (!faulty) doca_urom_service_set_dev(service, host.device.get());
  EXPECT_EQ(doca_ctx_start(context), faulty ? DOCA_ERROR_BAD_STATE : DOCA_SUCCESS);
  doca_ctx_stop(context);
  doca_urom_service_destroy(service);
}

RULE_CASE(UromThreeWorkers, "urom.setting") {
  doca_urom_service_set_max_workers(Host().service, faulty ? 3 : 4);
}

RULE_CASE(UromOnADpuDevice, "urom.host-device", .environment = {"SOFTDPU_SIDE=both"}) {
  EXPECT_EQ(doca_urom_service_set_dev(Host().service, open_device(faulty ? 2 : 1).get()),
            faulty ? DOCA_ERROR_NOT_SUPPORTED : DOCA_SUCCESS);
}

RULE_CASE_F(WithService, UromDestroyingARunningService, "urom.destroy-running") {
  if (!faulty) doca_ctx_stop(host.context());
  if (doca_urom_service_destroy(host.service) == DOCA_SUCCESS) host.service = nullptr;
}

RULE_CASE_F(WithWorker, UromDestroyingAStoppingWorker, "urom.destroy-busy") {
  doca_ctx_stop(worker.context());
  if (faulty) doca_urom_worker_destroy(worker.handle);
}

RULE_CASE(UromWithoutADaemon, "urom.no-daemon") {
  std::optional<Daemon> daemon;
  if (!faulty) daemon.emplace();
  Host().start();
}

void start_with_service_file(const std::string& text) {
  setenv("DOCA_UROM_SERVICE_FILE", write_file(scratch() / "services", text).c_str(), 1);
  const Daemon daemon;
  Host().start();
}

RULE_CASE(UromShortServiceLine, "urom.service-file") {
  start_with_service_file(faulty ? "localhost dpu b1:00.0" : "localhost dpu bf b1:00.0 lo");
}

RULE_CASE(UromServiceLineForAnotherDevice, "urom.service-not-listed") {
  start_with_service_file(faulty ? "localhost dpu bf 03:00.0 lo" : "localhost dpu bf b1:00.0 lo");
}

RULE_CASE(UromDaemonWithoutPlugins, "urom.no-plugins") {
  const Daemon daemon({}, faulty ? Words{"UROM_PLUGIN_PATH="} : Words{});
  const doca_urom_service_plugin_info* plugins = nullptr;
  size_t count = 0;
  doca_urom_service_get_plugins_list(StartedHost().service, &plugins, &count);
}

RULE_CASE_F(WithService, UromPluginIndexForItsId, "urom.unknown-plugin") {
  doca_urom_worker_set_plugins(Worker(host).handle, faulty ? 0 : host.plugin());
}

RULE_CASE_F(WithService, UromOneWorkerTooMany, "urom.too-many-workers") {
  const Host small;
  ASSERT_OK(doca_urom_service_set_max_workers(small.service, faulty ? 1 : 2));
  ASSERT_OK(small.start());
  const StartedWorker first(small);
  doca_ctx_start(Worker(small).context());
}

RULE_CASE_F(WithWorker, UromEnvironmentForARunningWorker, "urom.worker-start") {
  const Worker second(host, faulty ? 5 : 6);
  ASSERT_OK(second.set_env({"A=b"}));
  second.start();
}

RULE_CASE_F(WithWorker, UromPluginThatExits, "urom.worker-ended") {
  daemon.expects_errors = faulty;
  worker.ask({faulty ? PUPPET_EXIT : PUPPET_ECHO});
}

void submit_or_release(doca_urom_worker_cmd_task* task) {
  if (Worker::submit(task) != DOCA_SUCCESS) doca_urom_worker_cmd_task_release(task);
}

RULE_CASE_F(WithWorker, UromTaskWithoutACallback, "urom.task-callback") {
  doca_urom_worker_cmd_task* task = worker.prepare({PUPPET_ECHO});
  if (faulty) doca_urom_worker_cmd_task_set_cb(task, nullptr);
  submit_or_release(task);
}

RULE_CASE_F(WithWorker, UromReleasingASubmittedTask, "urom.task-in-flight") {
  doca_urom_worker_cmd_task* task = worker.prepare({PUPPET_ECHO});
  ASSERT_OK(Worker::submit(task));
  if (faulty) doca_urom_worker_cmd_task_release(task);
}

RULE_CASE_F(WithWorker, UromReleasingThePayload, "urom.payload") {
  doca_urom_worker_cmd_task* task = worker.prepare({PUPPET_ECHO});
  if (faulty) release_buf(doca_urom_worker_cmd_task_get_payload(task));
  submit_or_release(task);
}

RULE_CASE_F(WithWorker, UromResponseAsLongAsTheMessage, "urom.message-size") {
  daemon.expects_errors = faulty;
  worker.ask({PUPPET_FILL, faulty ? 4096 : 4096 - sizeof(urom_worker_notify)});
}

RULE_CASE_F(WithWorker, UromPluginThatAnswersTwice, "urom.stray-notification") {
  worker.ask({faulty ? PUPPET_ECHO_TWICE : PUPPET_ECHO});
  worker.ask({PUPPET_ECHO});
}

RULE_CASE(UromBufferBeforeItsCount, "urom.buffer-count") {
  const Engine engine;
  const Domain domain(engine);
  if (!faulty) domain.count(1);
  domain.add(0x1000, 8);
}

RULE_CASE(UromOneBufferTooMany, "urom.too-many-buffers") {
  const Engine engine;
  const Domain domain(engine);
  domain.count(faulty ? 1 : 2);
  domain.add(0x1000, 8);
  domain.add(0x2000, 8);
}

RULE_CASE_F(WithWorker, UromMembersWithOneId, "urom.domain-start") {
  const StartedWorker other(host);
  Board board(2);
  const Domain first(worker, 0, board.seat(0)), second(other, faulty ? 0 : 1, board.seat(1));
  first.begin();
  second.start();
  first.settle();
}

RULE_CASE_F(WithWorker, UromCommandThatIsNeverAnswered, "urom.command-unanswered",
            .environment = {"SOFTDPU_STALL_AFTER=1"}, .says = {"puppet"}) {
  worker.tell({PUPPET_HOLD});
  if (faulty) {
    EXPECT_TRUE(host.engine.run_until([] { return was_reported("urom.command-unanswered"); }));
  }
  EXPECT_EQ(worker.ask({PUPPET_RELEASE}), success());
  EXPECT_EQ(worker.next(), success());
}

RULE_CASE_F(WithWorker, UromAnswerToAMadeUpHost, "urom.unknown-destination") {
  EXPECT_EQ(worker.ask({faulty ? PUPPET_MISDIRECT : PUPPET_ECHO}), success());
}

}  // namespace
}  // namespace softdpu::test
