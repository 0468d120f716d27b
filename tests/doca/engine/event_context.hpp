// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "support/doca_engine.hpp"
#include "support/doca_memory.hpp"

namespace softdpu::test {

/// A sync event run as a context: the simplest one with both instant and lasting tasks.
struct EventContext {
  EventContext(const Engine& joined, OwnedSyncEvent owned, uint32_t tasks = 4)
      : engine(joined), event(std::move(owned)), context(doca_sync_event_as_ctx(event.get())) {
    engine.connect(context);
    log.listen_to(context);
    using Log = CallbackLog;
    EXPECT_OK(doca_sync_event_task_get_set_conf(get(), Log::succeeded, Log::failed, tasks));
    EXPECT_OK(doca_sync_event_task_notify_set_set_conf(get(), Log::succeeded, Log::failed, tasks));
    EXPECT_OK(doca_sync_event_task_notify_add_set_conf(get(), Log::succeeded, Log::failed, tasks));
    EXPECT_OK(doca_sync_event_task_wait_eq_set_conf(get(), Log::succeeded, Log::failed, tasks));
    EXPECT_OK(doca_sync_event_task_wait_neq_set_conf(get(), Log::succeeded, Log::failed, tasks));
  }
  ~EventContext() {
    if (event) engine.stop(context);
  }

  doca_sync_event* get() const { return event.get(); }
  void start() const { EXPECT_OK(doca_ctx_start(context)); }

  doca_task* new_set(uint64_t value, uint64_t tag = 0) const {
    doca_sync_event_task_notify_set* task = nullptr;
    EXPECT_OK(doca_sync_event_task_notify_set_alloc_init(get(), value, {.u64 = tag}, &task));
    return doca_sync_event_task_notify_set_as_doca_task(task);
  }

  doca_task* new_wait(uint64_t value, uint64_t tag = 0, uint64_t mask = UINT64_MAX) const {
    doca_sync_event_task_wait_eq* task = nullptr;
    EXPECT_OK(doca_sync_event_task_wait_eq_alloc_init(get(), value, mask, {.u64 = tag}, &task));
    return doca_sync_event_task_wait_eq_as_doca_task(task);
  }

  std::vector<uint64_t> ended_tags() const {
    std::vector<uint64_t> tags;
    tags.reserve(log.endings.size());
    for (const CallbackLog::Ending& ending : log.endings) tags.push_back(ending.user_data);
    return tags;
  }

  const Engine& engine;
  CallbackLog log;
  OwnedSyncEvent event;
  doca_ctx* context;
};

struct WithEventContext : testing::Test {
  Dev dev = open_device();
  Engine engine;
  EventContext subject{engine, configured_sync_event(dev.get())};
  doca_ctx* context = subject.context;
};

using States = std::vector<doca_ctx_states>;
using Tags = std::vector<uint64_t>;
inline constexpr doca_ctx_states idle = DOCA_CTX_STATE_IDLE, running = DOCA_CTX_STATE_RUNNING,
                                 stopping = DOCA_CTX_STATE_STOPPING;

}  // namespace softdpu::test
