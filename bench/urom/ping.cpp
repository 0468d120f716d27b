// SPDX-License-Identifier: Apache-2.0
#include <doca_buf.h>
#include <doca_urom.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "cases.hpp"
#include "doca/device.hpp"

namespace softdpu::bench {
namespace {

/// The follower's part. The daemon and its worker inherit its core.
void run_urom_daemon(Run& run) {
  std::array<int, 2> log{};
  if (pipe2(log.data(), O_CLOEXEC) != 0) fail_with_errno("make a pipe");
  const pid_t daemon = fork();
  if (daemon < 0) fail_with_errno("fork");
  if (daemon == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(log[1], STDOUT_FILENO);
    setenv("SOFTDPU_SIDE", "dpu", 1);
    setenv("UROM_PLUGIN_PATH", UROM_PLUGIN_FOLDER, 1);
    execl(UROM_DAEMON, UROM_DAEMON, nullptr);
    fail_with_errno("run " UROM_DAEMON);
  }
  close(log[1]);
  for (std::string said; said.find("ready on the fabric") == std::string::npos;) {
    if (read(log[0], &said.append(1, '\0').back(), 1) != 1) fail("the UROM daemon ended: " + said);
  }
  run.meet();
  run.meet();
  kill(daemon, SIGTERM);
  int status = 0;
  if (waitpid(daemon, &status, 0) != daemon || status != 0) fail("the UROM daemon failed");
}

std::span<std::byte> data_of(const doca_buf* buffer) {
  void* bytes = nullptr;
  size_t length = 0;
  MUST(doca_buf_get_data(buffer, &bytes));
  MUST(doca_buf_get_data_len(buffer, &length));
  return {static_cast<std::byte*>(bytes), length};
}

/// One command task, resubmitted from its callback.
class Commander {
 public:
  Commander(Run& run, doca_urom_worker* worker, uint64_t plugin) : run_(run) {
    MUST(doca_urom_worker_cmd_task_allocate_init(worker, plugin, Into(task_)));
    doca_urom_worker_cmd_task_set_cb(task_.get(), on_answer);
    doca_task_set_user_data(as_task(), {.ptr = this});
    doca_buf* payload = doca_urom_worker_cmd_task_get_payload(task_.get());
    MUST(doca_buf_set_data_len(payload, run.settings.size));
    payload_ = data_of(payload);
  }

  void ping(const Device& device, uint64_t count) {
    goal_ += count;
    submit();
    while (answered_ < goal_) device.poll();
  }

 private:
  doca_task* as_task() const { return doca_urom_worker_cmd_task_as_task(task_.get()); }

  void submit() {
    if (run_.settings.verify) run_.fill(payload_, answered_);
    MUST(doca_task_submit(as_task()));
  }

  static void on_answer(doca_urom_worker_cmd_task* task, doca_data task_data, doca_data) {
    auto& self = *static_cast<Commander*>(task_data.ptr);
    require_success(doca_task_get_status(self.as_task()), "a command");
    if (self.run_.settings.verify) {
      const auto answer = data_of(doca_urom_worker_cmd_task_get_response(task));
      if (answer.size() != self.payload_.size()) fail("an answer has the wrong length");
      self.run_.check(answer, self.answered_);
    }
    if (++self.answered_ < self.goal_) self.submit();
  }

  Run& run_;
  Owned<doca_urom_worker_cmd_task, doca_urom_worker_cmd_task_release> task_;
  std::span<std::byte> payload_;
  uint64_t goal_ = 0, answered_ = 0;
};

void command_urom_worker(Run& run) {
  const Device device(Side::host);
  Owned<doca_urom_service, doca_urom_service_destroy> service;
  MUST(doca_urom_service_create(Into(service)));
  MUST(doca_urom_service_set_dev(service.get(), device.get()));
  MUST(doca_urom_service_set_max_workers(service.get(), 1));
  device.start(doca_urom_service_as_ctx(service.get()));
  const doca_urom_service_plugin_info* echo = nullptr;
  size_t plugins = 0;
  MUST(doca_urom_service_get_plugins_list(service.get(), &echo, &plugins));

  Owned<doca_urom_worker, doca_urom_worker_destroy> worker;
  MUST(doca_urom_worker_create(Into(worker)));
  MUST(doca_urom_worker_set_service(worker.get(), service.get()));
  MUST(doca_urom_worker_set_id(worker.get(), DOCA_UROM_WORKER_ID_ANY));
  MUST(doca_urom_worker_set_plugins(worker.get(), echo->id));
  MUST(doca_urom_worker_set_max_inflight_tasks(worker.get(), 1));
  device.start(doca_urom_worker_as_ctx(worker.get()));
  {
    Commander commander(run, worker.get(), echo->id);
    run.measure([&](uint64_t count) { commander.ping(device, count); });
  }
  device.stop(doca_urom_worker_as_ctx(worker.get()));
  device.stop(doca_urom_service_as_ctx(service.get()));
}

}  // namespace

void urom_ping(Run& run) {
  if (!run.leads()) return run_urom_daemon(run);
  run.meet();  // the daemon is ready
  command_urom_worker(run);
  run.meet();
}

}  // namespace softdpu::bench
