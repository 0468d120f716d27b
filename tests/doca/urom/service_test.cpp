// SPDX-License-Identifier: Apache-2.0
#include <climits>

#include "rig.hpp"

namespace softdpu::test {
namespace {

using Service = WithService;
using GroupQuery = doca_urom_service_get_workers_by_gid_task;

TEST_F(Service, RunsAtOnceWithItsPluginsAndEightCpus) {
  EXPECT_EQ(state_of(host.context()), DOCA_CTX_STATE_RUNNING);
  ASSERT_EQ(host.plugins().size(), 1U);
  EXPECT_STREQ(host.plugins()[0].plugin_name, "puppet");
  EXPECT_EQ(host.plugins()[0].id, 1U);
  EXPECT_EQ(host.plugins()[0].version, uint64_t{PUPPET_VERSION});
  doca_cpu_set_t cpus;
  ASSERT_OK(doca_urom_service_get_cpuset(host.service, &cpus));
  for (int cpu = 0; cpu < 8; ++cpu) EXPECT_TRUE(doca_cpu_is_set(cpu, &cpus));
  EXPECT_FALSE(host.engine.progress());

  EXPECT_OK(doca_ctx_stop(host.context()));
  EXPECT_EQ(state_of(host.context()), DOCA_CTX_STATE_IDLE);
  EXPECT_OK(host.start());
}

TEST_F(Service, RefusesSettersAndDestructionWhileItRuns) {
  EXPECT_REFUSED(doca_urom_service_set_dev(host.service, host.device.get()), DOCA_ERROR_BAD_STATE,
                 "ctx.idle");
  EXPECT_REFUSED(doca_urom_service_set_max_workers(host.service, 2), DOCA_ERROR_BAD_STATE,
                 "ctx.idle");
  EXPECT_REFUSED(doca_urom_service_set_max_comm_msg_size(host.service, 512), DOCA_ERROR_BAD_STATE,
                 "ctx.idle");
  EXPECT_REFUSED(doca_urom_service_destroy(host.service), DOCA_ERROR_NOT_PERMITTED,
                 "urom.destroy-running");
}

TEST(IdleService, RefusesBadSettingsAndQuestions) {
  const Host host;
  constexpr doca_error_t invalid = DOCA_ERROR_INVALID_VALUE;
  EXPECT_REFUSED(doca_urom_service_create(nullptr), invalid, "argument.null");
  EXPECT_REFUSED(doca_urom_service_set_dev(host.service, nullptr), invalid, "handle.null");
  EXPECT_REFUSED(doca_urom_service_set_max_workers(host.service, 0), invalid, "urom.setting");
  EXPECT_REFUSED(doca_urom_service_set_max_workers(host.service, 3), invalid, "urom.setting");
  EXPECT_REFUSED(doca_urom_service_set_max_comm_msg_size(host.service, 32), invalid,
                 "urom.setting");
  EXPECT_REFUSED(doca_urom_service_set_max_comm_msg_size(host.service, SIZE_MAX), invalid,
                 "urom.setting");

  const doca_urom_service_plugin_info* plugins = nullptr;
  size_t count = 0;
  doca_cpu_set_t cpus;
  EXPECT_REFUSED(doca_urom_service_get_plugins_list(host.service, nullptr, &count), invalid,
                 "argument.null");
  EXPECT_REFUSED(doca_urom_service_get_plugins_list(host.service, &plugins, nullptr), invalid,
                 "argument.null");
  EXPECT_REFUSED(doca_urom_service_get_cpuset(host.service, nullptr), invalid, "argument.null");
  EXPECT_REFUSED(doca_urom_service_get_plugins_list(host.service, &plugins, &count),
                 DOCA_ERROR_BAD_STATE, "ctx.running");
  EXPECT_REFUSED(doca_urom_service_get_cpuset(host.service, &cpus), DOCA_ERROR_BAD_STATE,
                 "ctx.running");
}

TEST(IdleService, NamesTheFabricThatHasNoDaemonAndStartsOnceItHas) {
  const Host host;
  EXPECT_EQ(host.start(), DOCA_ERROR_CONNECTION_ABORTED);
  EXPECT_REPORT("urom.no-daemon", "runs on the fabric " + (scratch() / "fabric").string());
  EXPECT_EQ(state_of(host.context()), DOCA_CTX_STATE_IDLE);

  const Daemon daemon;
  EXPECT_OK(host.start());
  EXPECT_OK(doca_ctx_stop(host.context()));
}

TEST_F(Service, AnswersGroupQueriesForTheWorkersOfAllHosts) {
  const StartedHost other;
  std::deque<Worker> workers;
  for (const uint64_t id : {3, 0, 1, 2}) {
    Worker& worker = workers.emplace_back(id == 2 ? other : host, id);
    ASSERT_OK(doca_urom_worker_set_gid(worker.handle, id % 2));
    ASSERT_TRUE(worker.start());
  }
  const StartedWorker ungrouped(host, 9);

  EXPECT_THAT(host.group(0), ElementsAre(0, 2));
  EXPECT_THAT(host.group(1), ElementsAre(1, 3));
  EXPECT_THAT(host.group(7), ElementsAre());
  EXPECT_THAT(host.group(UINT32_MAX), ElementsAre());
  workers.pop_front();
  EXPECT_THAT(other.group(1), ElementsAre(1));
}

TEST_F(Service, AQueryIsSetUpFieldByFieldAndEndsInItsCallback) {
  Worker worker(host, 4);
  ASSERT_OK(doca_urom_worker_set_gid(worker.handle, 11));
  ASSERT_TRUE(worker.start());
  GroupQuery* task = nullptr;
  ASSERT_OK(doca_urom_service_get_workers_by_gid_task_allocate(host.service, &task));
  doca_task* general = doca_urom_service_get_workers_by_gid_task_as_task(task);
  EXPECT_REFUSED(doca_task_submit(general), DOCA_ERROR_INVALID_VALUE, "urom.task-callback");

  uint64_t found = 0;
  ASSERT_OK(doca_ctx_set_user_data(host.context(), {.u64 = 77}));
  doca_task_set_user_data(general, {.ptr = &found});
  doca_urom_service_get_workers_by_gid_task_set_gid(task, 11);
  doca_urom_service_get_workers_by_gid_task_set_cb(
      task, [](GroupQuery* ended, doca_data result, doca_data context) {
        EXPECT_EQ(context.u64, 77U);
        ASSERT_EQ(doca_urom_service_get_workers_by_gid_task_get_workers_count(ended), 1U);
        *static_cast<uint64_t*>(result.ptr) =
            *doca_urom_service_get_workers_by_gid_task_get_worker_ids(ended);
        EXPECT_OK(doca_urom_service_get_workers_by_gid_task_release(ended));
      });
  ASSERT_OK(doca_task_submit(general));
  EXPECT_REFUSED(doca_urom_service_get_workers_by_gid_task_release(task), DOCA_ERROR_NOT_PERMITTED,
                 "urom.task-in-flight");
  ASSERT_TRUE(eventually([&] { return host.engine.progress(); }));
  EXPECT_EQ(found, 4U);
}

TEST_F(Service, RunsOutOfQueriesAndIsBusyUntilTheyAreReleased) {
  std::vector<GroupQuery*> tasks(1024);
  for (auto& task : tasks) {
    ASSERT_OK(doca_urom_service_get_workers_by_gid_task_allocate_init(host.service, 0, Host::ignore,
                                                                      &task));
  }
  GroupQuery* extra = nullptr;
  EXPECT_REFUSED(doca_urom_service_get_workers_by_gid_task_allocate(host.service, &extra),
                 DOCA_ERROR_NO_MEMORY, "task.pool-used-up");
  doca_task* submitted = doca_urom_service_get_workers_by_gid_task_as_task(tasks[0]);
  ASSERT_OK(doca_task_submit(submitted));

  EXPECT_EQ(doca_ctx_stop(host.context()), DOCA_ERROR_IN_PROGRESS);
  EXPECT_REFUSED(doca_urom_service_destroy(host.service), DOCA_ERROR_IN_USE, "urom.destroy-busy");
  EXPECT_EQ(host.engine.drain(), 1U);
  EXPECT_EQ(doca_task_get_status(submitted), DOCA_ERROR_IO_FAILED);
  for (GroupQuery* task : tasks) ASSERT_OK(doca_urom_service_get_workers_by_gid_task_release(task));
  EXPECT_TRUE(host.engine.progress());
  EXPECT_EQ(state_of(host.context()), DOCA_CTX_STATE_IDLE);
}

class ServiceFile : public testing::Test {
 protected:
  doca_error_t start_with(const std::string& text) {
    EXPECT_OK(doca_ctx_stop(host.context()));
    write_file(path, text);
    return host.start();
  }
  static std::string machine() {
    std::array<char, HOST_NAME_MAX + 1> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
  }
  static std::string named(std::string file) {
    setenv("DOCA_UROM_SERVICE_FILE", file.c_str(), 1);
    unsetenv("UCX_NET_DEVICES");
    return file;
  }

  const std::string path = named(scratch() / "services");
  Daemon daemon;
  Host host;
};

TEST_F(ServiceFile, IsKeyedByThisHostAndTheDevice) {
  EXPECT_OK(start_with(machine() + " dpu bf1 b1:00.0 mlx5_0:1\n"));
  EXPECT_OK(start_with("localhost dpu bf1 0000:B1:00.0 a,b"));
  EXPECT_OK(start_with("127.0.0.1\tdpu  10.0.0.2 b1:00.0 a"));
  EXPECT_OK(
      start_with("\xef\xbb\xbf# all\r\n\r\nelsewhere dpu bf2 b1:00.0 a\r\nlocalhost dpu bf1 "
                 "b1:00.0 a # ours\r\n"));

  for (const char* text : {"elsewhere dpu bf1 b1:00.0 a", "192.0.2.77 dpu bf1 b1:00.0 a",
                           "localhost dpu bf1 b1:00.1 a", ""}) {
    EXPECT_EQ(start_with(text), DOCA_ERROR_NOT_FOUND) << text;
    EXPECT_REPORT("urom.service-not-listed",
                  "the host " + machine() + " and the device 0000:b1:00.0");
  }
}

TEST_F(ServiceFile, AFaultIsNamedWithItsLine) {
  for (const auto& [line, fault] : std::map<std::string, std::string>{
           {"localhost dpu bf1 b1:00.0", "has 4 fields"},
           {"localhost dpu bf1 b1:00.0 a, b", "has 6 fields"},
           {"localhost gpu bf1 b1:00.0 a", "the type is \"gpu\""},
           {"localhost dpu bf1 mlx5_0 a", "\"mlx5_0\" is not a PCI address"}}) {
    EXPECT_EQ(start_with("localhost dpu bf1 b1:00.0 a\n" + line), DOCA_ERROR_INVALID_VALUE);
    EXPECT_REPORT("urom.service-file", path + ":2: " + fault);
  }
  std::filesystem::remove(path);
  EXPECT_EQ(host.start(), DOCA_ERROR_INVALID_VALUE);
  EXPECT_REPORT("urom.service-file", "No such file");
}

TEST_F(ServiceFile, GivesWorkersThoseOfItsNetworkDevicesThatExist) {
  ASSERT_OK(start_with("localhost dpu bf1 b1:00.0 absent0:1,lo"));
  StartedWorker worker(host);
  EXPECT_THAT(worker.proc_file("environ"), HasSubstr(std::string("UCX_NET_DEVICES=lo") + '\0'));
}

}  // namespace
}  // namespace softdpu::test
