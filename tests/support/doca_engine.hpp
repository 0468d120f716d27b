// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_ctx.h>
#include <doca_pe.h>
#include <doca_sync_event.h>
#include <poll.h>

#include <memory>
#include <vector>

#include "support/broken_rules.hpp"
#include "support/eventually.hpp"

namespace softdpu::test {

inline doca_ctx_states state_of(const doca_ctx* context) {
  doca_ctx_states state{};
  EXPECT_OK(doca_ctx_get_state(context, &state));
  return state;
}

inline size_t tasks_in_flight(const doca_ctx* context) {
  size_t count = 0;
  EXPECT_OK(doca_ctx_get_num_inflight_tasks(context, &count));
  return count;
}

/// A progress engine. Declare it before its contexts, so that it outlives them.
class Engine {
 public:
  Engine() { EXPECT_OK(doca_pe_create(&engine_)); }
  ~Engine() { EXPECT_OK(doca_pe_destroy(engine_)); }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  doca_pe* get() const { return engine_; }
  void connect(doca_ctx* context) const { EXPECT_OK(doca_pe_connect_ctx(engine_, context)); }

  bool progress() const { return doca_pe_progress(engine_) != 0; }

  /// Progresses until a call delivers nothing, and returns how many did.
  size_t drain() const {
    size_t delivered = 0;
    while (progress()) ++delivered;
    return delivered;
  }

  /// Polls. False only after a minute.
  template <class Done>
  [[nodiscard]] bool run_until(Done done) const {
    return eventually([&] {
      while (!done()) {
        if (!progress()) return false;
      }
      return true;
    });
  }

  /// The same, asleep on the notification handle whenever there is nothing to do. False if a
  /// wake-up was lost.
  template <class Done>
  [[nodiscard]] bool sleep_until(Done done) const {
    while (!done()) {
      if (progress()) continue;
      EXPECT_OK(doca_pe_request_notification(engine_));
      if (!readable(60'000)) return false;
      EXPECT_OK(doca_pe_clear_notification(engine_, handle()));
    }
    return true;
  }

  int handle() const {
    doca_notification_handle_t descriptor = doca_event_invalid_handle;
    EXPECT_OK(doca_pe_get_notification_handle(engine_, &descriptor));
    return descriptor;
  }

  bool readable(int milliseconds = 0) const {
    pollfd watched{handle(), POLLIN, 0};
    return poll(&watched, 1, milliseconds) == 1;
  }

  /// Stops a context and progresses until it is idle. Its callbacks must free its tasks.
  void stop(doca_ctx* context) const {
    const doca_error_t stopping = doca_ctx_stop(context);
    EXPECT_TRUE(stopping == DOCA_SUCCESS || stopping == DOCA_ERROR_IN_PROGRESS) << stopping;
    EXPECT_TRUE(run_until([&] { return state_of(context) == DOCA_CTX_STATE_IDLE; }));
  }

 private:
  doca_pe* engine_ = nullptr;
};

/// Records what a context's callbacks were told. It takes the context's user data.
///
///   log.listen_to(context);
///   doca_dma_task_memcpy_set_conf(dma, CallbackLog::succeeded, CallbackLog::failed, 8);
struct CallbackLog {
  struct Ending {
    doca_task* task;
    uint64_t user_data;
    doca_error_t status;
  };

  void listen_to(doca_ctx* context) {
    EXPECT_OK(doca_ctx_set_user_data(context, {.ptr = this}));
    EXPECT_OK(doca_ctx_set_state_changed_cb(
        context, [](doca_data log, doca_ctx*, doca_ctx_states, doca_ctx_states next) {
          static_cast<CallbackLog*>(log.ptr)->states.push_back(next);
        }));
  }

  template <class Task>
  static void succeeded(Task* task, doca_data user_data, doca_data log) {
    EXPECT_OK(static_cast<CallbackLog*>(log.ptr)->record(task, user_data));
  }
  template <class Task>
  static void failed(Task* task, doca_data user_data, doca_data log) {
    EXPECT_NE(static_cast<CallbackLog*>(log.ptr)->record(task, user_data), DOCA_SUCCESS);
  }

  std::vector<doca_ctx_states> states;
  std::vector<Ending> endings;
  bool frees_tasks = true;

 private:
  /// In softdpu, a task's typed handle is also its doca_task.
  doca_error_t record(void* typed, doca_data user_data) {
    auto* task = static_cast<doca_task*>(typed);
    endings.push_back({task, user_data.u64, doca_task_get_status(task)});
    if (frees_tasks) doca_task_free(task);
    return endings.back().status;
  }
};

struct DestroySyncEvent {
  void operator()(doca_sync_event* event) const { EXPECT_OK(doca_sync_event_destroy(event)); }
  void operator()(doca_sync_event_remote_net* event) const {
    EXPECT_OK(doca_sync_event_remote_net_destroy(event));
  }
};
using OwnedSyncEvent = std::unique_ptr<doca_sync_event, DestroySyncEvent>;
using OwnedRemoteSyncEvent = std::unique_ptr<doca_sync_event_remote_net, DestroySyncEvent>;

/// Not started, and with no locations.
inline OwnedSyncEvent new_sync_event() {
  doca_sync_event* event = nullptr;
  EXPECT_OK(doca_sync_event_create(&event));
  return OwnedSyncEvent(event);
}

/// Not started. The CPU publishes and subscribes, and it may be exported either way.
inline OwnedSyncEvent configured_sync_event(doca_dev* device) {
  OwnedSyncEvent event = new_sync_event();
  EXPECT_OK(doca_sync_event_add_publisher_location_cpu(event.get(), device));
  EXPECT_OK(doca_sync_event_add_publisher_location_remote_pci(event.get()));
  EXPECT_OK(doca_sync_event_add_publisher_location_remote_net(event.get()));
  EXPECT_OK(doca_sync_event_add_subscriber_location_cpu(event.get(), device));
  return event;
}

inline OwnedSyncEvent started_sync_event(doca_dev* device) {
  OwnedSyncEvent event = configured_sync_event(device);
  EXPECT_OK(doca_sync_event_start(event.get()));
  return event;
}

inline uint64_t value_of(doca_sync_event* event) {
  uint64_t value = 0;
  EXPECT_OK(doca_sync_event_get(event, &value));
  return value;
}

}  // namespace softdpu::test
