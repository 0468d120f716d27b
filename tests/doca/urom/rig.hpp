// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_urom.h>
#include <gmock/gmock.h>

#include <csignal>
#include <cstring>
#include <deque>
#include <functional>
#include <optional>

#include "puppet.h"
#include "support/command.hpp"
#include "support/doca_engine.hpp"
#include "support/doca_memory.hpp"
#include "support/pattern.hpp"
#include "support/peer.hpp"

namespace softdpu::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

inline constexpr const char* daemon_program = SOFTDPU_SDK_DIR "/bin/doca_urom_daemon";

inline std::string plugin_folder() { return scratch() / "plugins"; }

/// Copies one of the tests' libraries to `folder`/`name`.so.
inline void install_plugin(const std::string& name, const std::string& library = "puppet",
                           const std::filesystem::path& folder = plugin_folder()) {
  std::filesystem::create_directories(folder);
  std::filesystem::copy_file(UROM_TEST_PLUGINS "/" + library + ".so", folder / (name + ".so"),
                             std::filesystem::copy_options::skip_existing);
}

/// A zombie counts as ended: an orphan waits for whoever adopts it.
inline bool has_ended(pid_t pid) {
  const std::string status = read_file("/proc/" + std::to_string(pid) + "/status");
  return status.empty() || status.find("\nState:\tZ") != std::string::npos;
}

/// A running daemon, with the plugin "puppet" among any others that were installed.
class Daemon {
 public:
  explicit Daemon(const Words& flags = {}, const Words& environment = {})
      : command_(Words{daemon_program} + flags, prepare() + environment) {
    EXPECT_TRUE(says("ready on the fabric")) << log();
  }

  ~Daemon() {
    if (!running_) return;
    const Outcome outcome = end(SIGTERM);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr("Sanitizer")));
    if (!expects_errors) {
      EXPECT_THAT(outcome.err, Not(HasSubstr("[ERR]")));
    }
  }

  pid_t pid() const { return command_.pid(); }
  std::string log() const { return command_.output(); }

  [[nodiscard]] bool says(const std::string& text) const {
    const auto said = [&] { return log().find(text) != std::string::npos; };
    return patiently([&] { return said() || has_ended(pid()); }) && said();
  }

  Outcome end(int signal) {
    running_ = false;
    kill(pid(), signal);
    return command_.wait();
  }

  bool expects_errors = false;

 private:
  static Words prepare() {
    install_plugin("puppet");
    return {"SOFTDPU_SIDE=dpu", "UROM_PLUGIN_PATH=" + plugin_folder()};
  }

  Command command_;
  bool running_ = true;
};

/// An engine, and an idle service on it that has a device.
class Host {
 public:
  Host() {
    EXPECT_OK(doca_urom_service_create(&service));
    engine.connect(context());
    EXPECT_OK(doca_urom_service_set_dev(service, device.get()));
  }
  ~Host() {
    if (!service) return;
    EXPECT_OK(doca_ctx_stop(context()));
    EXPECT_OK(doca_urom_service_destroy(service));
  }

  doca_ctx* context() const { return doca_urom_service_as_ctx(service); }
  doca_error_t start() const { return doca_ctx_start(context()); }

  std::vector<doca_urom_service_plugin_info> plugins() const {
    const doca_urom_service_plugin_info* first = nullptr;
    size_t count = 0;
    EXPECT_OK(doca_urom_service_get_plugins_list(service, &first, &count));
    return {first, first + count};
  }
  uint64_t plugin(const std::string& name = "puppet") const {
    for (const auto& info : plugins()) {
      if (info.plugin_name == name) return info.id;
    }
    return 0;
  }

  std::vector<uint64_t> group(uint32_t gid) const {
    doca_urom_service_get_workers_by_gid_task* task = nullptr;
    EXPECT_OK(doca_urom_service_get_workers_by_gid_task_allocate_init(service, gid, ignore, &task));
    EXPECT_OK(doca_task_submit(doca_urom_service_get_workers_by_gid_task_as_task(task)));
    EXPECT_TRUE(engine.sleep_until([&] { return tasks_in_flight(context()) == 0; }));
    EXPECT_OK(doca_task_get_status(doca_urom_service_get_workers_by_gid_task_as_task(task)));
    const uint64_t* first = doca_urom_service_get_workers_by_gid_task_get_worker_ids(task);
    std::vector<uint64_t> ids(
        first, first + doca_urom_service_get_workers_by_gid_task_get_workers_count(task));
    EXPECT_OK(doca_urom_service_get_workers_by_gid_task_release(task));
    return ids;
  }
  static void ignore(doca_urom_service_get_workers_by_gid_task*, doca_data, doca_data) {}

  Dev device = open_device();
  Engine engine;
  doca_urom_service* service = nullptr;
};

struct StartedHost : Host {
  StartedHost() { EXPECT_OK(start()); }
};

/// How a command ended.
struct Answer {
  doca_error_t status;
  std::optional<std::string> response;
  bool operator==(const Answer&) const = default;
};

inline std::ostream& operator<<(std::ostream& out, const Answer& answer) {
  return out << doca_error_get_name(answer.status) << ", "
             << testing::PrintToString(answer.response).substr(0, 200);
}

inline Answer success(const std::string& response = "") { return {DOCA_SUCCESS, response}; }

/// A worker context for the puppet, idle at first. It takes the context's user data.
class Worker {
 public:
  explicit Worker(const Host& host, uint64_t id = DOCA_UROM_WORKER_ID_ANY,
                  const Engine* own = nullptr)
      : engine(own ? *own : host.engine), plugin(host.plugin()) {
    EXPECT_OK(doca_urom_worker_create(&handle));
    engine.connect(context());
    EXPECT_OK(doca_ctx_set_user_data(context(), {.ptr = this}));
    EXPECT_OK(doca_urom_worker_set_service(handle, host.service));
    EXPECT_OK(doca_urom_worker_set_id(handle, id));
    EXPECT_OK(doca_urom_worker_set_plugins(handle, plugin));
  }
  ~Worker() {
    stop();
    EXPECT_OK(doca_urom_worker_destroy(handle));
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  doca_ctx* context() const { return doca_urom_worker_as_ctx(handle); }
  doca_ctx_states state() const { return state_of(context()); }

  doca_error_t set_env(Words entries) const {
    std::vector<char*> pointers;
    for (std::string& entry : entries) pointers.push_back(entry.data());
    return doca_urom_worker_set_env(handle, pointers.data(), pointers.size());
  }

  /// Whether it got to RUNNING.
  bool start() const {
    EXPECT_EQ(doca_ctx_start(context()), DOCA_ERROR_IN_PROGRESS);
    EXPECT_TRUE(engine.sleep_until([&] { return state() != DOCA_CTX_STATE_STARTING; }));
    return state() == DOCA_CTX_STATE_RUNNING;
  }
  void stop() const {
    doca_ctx_stop(context());
    await_idle();
  }
  void await_idle() const {
    EXPECT_TRUE(engine.sleep_until([&] { return state() == DOCA_CTX_STATE_IDLE; }));
  }

  /// A task whose callback adds to `answers` and releases it.
  doca_urom_worker_cmd_task* prepare(const puppet_order& order,
                                     const std::string& more = "") const {
    doca_urom_worker_cmd_task* task = nullptr;
    EXPECT_OK(doca_urom_worker_cmd_task_allocate_init(handle, plugin, &task));
    doca_urom_worker_cmd_task_set_cb(task, record);
    doca_buf* payload = doca_urom_worker_cmd_task_get_payload(task);
    void* data = nullptr;
    EXPECT_OK(doca_buf_get_data(payload, &data));
    if (doca_buf_set_data(payload, data, sizeof order + more.size()) != DOCA_SUCCESS) return task;
    std::memcpy(data, &order, sizeof order);
    more.copy(static_cast<char*>(data) + sizeof order, more.size());
    return task;
  }
  static doca_error_t submit(doca_urom_worker_cmd_task* task) {
    return doca_task_submit(doca_urom_worker_cmd_task_as_task(task));
  }
  void tell(const puppet_order& order, const std::string& more = "") const {
    EXPECT_OK(submit(prepare(order, more)));
  }
  Answer next() {
    if (!engine.sleep_until([&] { return !answers.empty(); })) return {DOCA_ERROR_TIME_OUT};
    Answer first = std::move(answers.front());
    answers.pop_front();
    return first;
  }
  Answer ask(const puppet_order& order, const std::string& more = "") {
    tell(order, more);
    return next();
  }

  puppet_identity identity() {
    puppet_identity identity{};
    ask({PUPPET_IDENTIFY})
        .response.value_or("")
        .copy(reinterpret_cast<char*>(&identity), sizeof identity);
    return identity;
  }
  pid_t pid() { return static_cast<pid_t>(identity().pid); }
  std::string proc_file(const std::string& name) {
    return read_file("/proc/" + std::to_string(pid()) + "/" + name);
  }

  static Answer answer_of(doca_urom_worker_cmd_task* task) {
    Answer answer{doca_task_get_status(doca_urom_worker_cmd_task_as_task(task))};
    if (doca_buf* response = doca_urom_worker_cmd_task_get_response(task)) {
      void* data = nullptr;
      size_t length = 0;
      EXPECT_OK(doca_buf_get_data(response, &data));
      EXPECT_OK(doca_buf_get_data_len(response, &length));
      answer.response.emplace(static_cast<char*>(data), length);
    }
    return answer;
  }

  const Engine& engine;
  uint64_t plugin;
  doca_urom_worker* handle = nullptr;
  std::deque<Answer> answers;

 private:
  static void record(doca_urom_worker_cmd_task* task, doca_data, doca_data self) {
    static_cast<Worker*>(self.ptr)->answers.push_back(answer_of(task));
    EXPECT_OK(doca_urom_worker_cmd_task_release(task));
  }
};

struct StartedWorker : Worker {
  explicit StartedWorker(const Host& host, uint64_t id = DOCA_UROM_WORKER_ID_ANY)
      : Worker(host, id) {
    EXPECT_TRUE(start());
  }
};

/// The next report is of `rule`, and holds `text`.
#define EXPECT_REPORT(rule, text)                \
  do {                                           \
    EXPECT_EQ(take_broken_rule(), rule);         \
    EXPECT_THAT(last_report(), HasSubstr(text)); \
  } while (false)

struct WithService : testing::Test {
  Daemon daemon;
  StartedHost host;
};

struct WithWorker : WithService {
  StartedWorker worker{host, 5};
};

}  // namespace softdpu::test
