// SPDX-License-Identifier: Apache-2.0
#include <doca_mmap_advise.h>

#include <functional>

#include "event_context.hpp"

namespace softdpu::test {
namespace {

struct Context : WithEventContext {
  /// Has `action` run in place of the log, as the callback of notify-set tasks.
  void on_set(std::function<void(doca_task*)> action) {
    static std::function<void(doca_task*)> current;
    current = std::move(action);
    const auto callback = [](doca_sync_event_task_notify_set* task, doca_data, doca_data) {
      current(doca_sync_event_task_notify_set_as_doca_task(task));
    };
    EXPECT_OK(doca_sync_event_task_notify_set_set_conf(subject.get(), callback, callback, 4));
  }

  void on_state(std::function<void(doca_ctx_states)> action) {
    static std::function<void(doca_ctx_states)> current;
    current = std::move(action);
    EXPECT_OK(doca_ctx_set_state_changed_cb(context, [](doca_data, doca_ctx*, doca_ctx_states,
                                                        doca_ctx_states next) { current(next); }));
  }
};

TEST_F(Context, AQuietContextStartsAndStopsInsideTheCalls) {
  EXPECT_OK(doca_ctx_start(context));
  EXPECT_EQ(subject.log.states, States({running}));
  EXPECT_REFUSED(doca_ctx_start(context), DOCA_ERROR_BAD_STATE, "ctx.idle");
  EXPECT_OK(doca_ctx_stop(context));
  EXPECT_OK(doca_ctx_stop(context));
  EXPECT_EQ(subject.log.states, States({running, idle}));
  EXPECT_FALSE(engine.progress());

  doca_data data{};
  EXPECT_OK(doca_ctx_get_user_data(context, &data));
  EXPECT_EQ(data.ptr, &subject.log);
}

TEST_F(Context, ItJoinsOneEngineWhileIdleAndNeedsOneToStart) {
  const Engine other;
  const OwnedSyncEvent loose = configured_sync_event(dev.get());
  doca_ctx* unconnected = doca_sync_event_as_ctx(loose.get());
  EXPECT_REFUSED(doca_ctx_start(unconnected), DOCA_ERROR_NOT_CONNECTED, "ctx.needs-engine");
  EXPECT_REFUSED(doca_ctx_stop(unconnected), DOCA_ERROR_NOT_CONNECTED, "ctx.needs-engine");
  EXPECT_REFUSED(doca_pe_connect_ctx(other.get(), context), DOCA_ERROR_NOT_PERMITTED,
                 "ctx.one-engine");
  subject.start();
  EXPECT_REFUSED(doca_pe_connect_ctx(other.get(), context), DOCA_ERROR_BAD_STATE, "ctx.idle");
  EXPECT_REFUSED(doca_pe_destroy(engine.get()), DOCA_ERROR_IN_USE, "pe.in-use");
  EXPECT_REFUSED(doca_sync_event_destroy(subject.get()), DOCA_ERROR_BAD_STATE,
                 "ctx.destroy-when-idle");
}

TEST_F(Context, StopFlushesWaitingTasksAndIsIdleOnlyOnceAllAreFreed) {
  subject.start();
  doca_task* kept = subject.new_set(1);
  EXPECT_OK(doca_task_submit(subject.new_wait(5, 1)));
  EXPECT_OK(doca_task_submit(subject.new_wait(6, 2)));
  EXPECT_EQ(tasks_in_flight(context), 2);

  EXPECT_EQ(doca_ctx_stop(context), DOCA_ERROR_IN_PROGRESS);
  EXPECT_REFUSED(doca_task_submit(kept), DOCA_ERROR_BAD_STATE, "ctx.running");
  EXPECT_EQ(engine.drain(), 2);
  EXPECT_EQ(subject.ended_tags(), Tags({1, 2}));
  EXPECT_EQ(subject.log.endings[0].status, DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(state_of(context), stopping);

  doca_task_free(kept);
  EXPECT_EQ(engine.drain(), 1);
  EXPECT_EQ(subject.log.states, States({running, stopping, idle}));
}

TEST_F(Context, StopInsideACallbackIsAsynchronousEvenWithNothingLeft) {
  on_set([&](doca_task* task) {
    doca_task_free(task);
    EXPECT_EQ(doca_ctx_stop(context), DOCA_ERROR_IN_PROGRESS);
  });
  subject.start();
  EXPECT_OK(doca_task_submit(subject.new_set(1)));
  EXPECT_TRUE(engine.progress());
  EXPECT_EQ(state_of(context), stopping);
  EXPECT_TRUE(engine.progress());
  EXPECT_EQ(state_of(context), idle);
}

TEST_F(Context, AProgramMayLiveInItsStateCallback) {
  on_state([&](doca_ctx_states next) {
    EXPECT_EQ(state_of(context), next);
    if (next == running) {
      EXPECT_OK(doca_task_submit(subject.new_set(7, 1)));
      EXPECT_EQ(doca_ctx_stop(context), DOCA_ERROR_IN_PROGRESS);
    } else if (next == idle) {
      subject.event.reset();
    }
  });
  EXPECT_OK(doca_ctx_start(context));
  EXPECT_EQ(engine.drain(), 2);
  EXPECT_EQ(subject.ended_tags(), Tags({1}));
  EXPECT_EQ(subject.event, nullptr);
}

TEST_F(Context, EachProgressCallDeliversOneThingAndContextsTakeTurns) {
  EventContext second(engine, configured_sync_event(dev.get()));
  subject.start();
  second.start();
  for (uint64_t tag = 0; tag < 3; ++tag) EXPECT_OK(doca_task_submit(subject.new_set(1, tag)));
  EXPECT_OK(doca_task_submit_ex(second.new_set(1), DOCA_TASK_SUBMIT_FLAG_NONE));
  doca_ctx_flush_tasks(second.context);
  size_t in_flight = 0;
  EXPECT_OK(doca_pe_get_num_inflight_tasks(engine.get(), &in_flight));
  EXPECT_EQ(in_flight, 4);
  EXPECT_TRUE(subject.log.endings.empty());

  EXPECT_TRUE(engine.progress());
  EXPECT_TRUE(engine.progress());
  EXPECT_EQ(subject.log.endings.size(), 1);
  EXPECT_EQ(second.log.endings.size(), 1);
  EXPECT_EQ(engine.drain(), 2);
  EXPECT_EQ(subject.ended_tags(), Tags({0, 1, 2}));
}

TEST_F(Context, ATaskThatResubmitsItselfStarvesNoOther) {
  int runs = 0;
  on_set([&](doca_task* task) {
    ++runs;
    if (!subject.log.endings.empty()) return doca_task_free(task);
    EXPECT_OK(doca_task_submit(task));
  });
  subject.start();
  EXPECT_OK(doca_task_submit(subject.new_wait(9)));
  EXPECT_OK(doca_task_submit(subject.new_set(9)));
  for (int call = 0; call < 5; ++call) engine.progress();
  EXPECT_EQ(subject.log.endings.size(), 1);
  EXPECT_EQ(tasks_in_flight(context), 0);
  EXPECT_GE(runs, 2);
}

TEST_F(Context, ProgressIsNotReentrant) {
  on_set([&](doca_task* task) {
    doca_task_free(task);
    EXPECT_FALSE(engine.progress());
    EXPECT_EQ(take_broken_rule(), "pe.reentered");
    EXPECT_REFUSED(doca_pe_set_event_mode(engine.get(), DOCA_PE_EVENT_MODE_PROGRESS_ALL),
                   DOCA_ERROR_BAD_STATE, "pe.reentered");
  });
  subject.start();
  EXPECT_OK(doca_task_submit(subject.new_set(1)));
  EXPECT_TRUE(engine.progress());
}

TEST_F(Context, APoolGivesItsNumberOfTasksAndOnlyWhileRunning) {
  doca_sync_event_task_notify_set* task = nullptr;
  const auto allocate = [&] {
    return doca_sync_event_task_notify_set_alloc_init(subject.get(), 0, {}, &task);
  };
  EXPECT_REFUSED(allocate(), DOCA_ERROR_BAD_STATE, "ctx.running");
  EXPECT_REFUSED(doca_sync_event_task_get_set_conf(subject.get(), nullptr, CallbackLog::failed, 1),
                 DOCA_ERROR_INVALID_VALUE, "argument.null");
  subject.start();
  EXPECT_REFUSED(doca_sync_event_task_get_set_conf(subject.get(), CallbackLog::succeeded,
                                                   CallbackLog::failed, 1),
                 DOCA_ERROR_NOT_PERMITTED, "ctx.configure-when-idle");

  const std::array tasks{subject.new_set(0), subject.new_set(0), subject.new_set(0),
                         subject.new_set(0)};
  EXPECT_REFUSED(allocate(), DOCA_ERROR_NO_MEMORY, "task.pool-used-up");
  for (doca_task* each : tasks) doca_task_free(each);
  doca_task_free(subject.new_set(0));
}

TEST_F(Context, AFreedTaskCanBeReadButNotUsed) {
  subject.start();
  doca_task* task = subject.new_set(1, 5);
  doca_task_set_user_data(task, {.u64 = 6});
  doca_task_free(task);

  EXPECT_EQ(doca_task_get_user_data(task).u64, 6);
  EXPECT_EQ(doca_task_get_ctx(task), context);
  EXPECT_REFUSED(doca_task_submit(task), DOCA_ERROR_INVALID_VALUE, "task.freed");
  doca_task_free(task);
  EXPECT_EQ(take_broken_rule(), "task.freed");
}

TEST_F(Context, ASubmittedTaskCannotBeSubmittedOrChanged) {
  subject.start();
  doca_sync_event_task_wait_eq* wait = nullptr;
  EXPECT_OK(doca_sync_event_task_wait_eq_alloc_init(subject.get(), 1, UINT64_MAX, {}, &wait));
  doca_task* task = doca_sync_event_task_wait_eq_as_doca_task(wait);
  EXPECT_REFUSED(doca_task_submit_ex(task, 8), DOCA_ERROR_INVALID_VALUE, "task.flags");
  EXPECT_OK(doca_task_try_submit(task));
  EXPECT_REFUSED(doca_task_submit(task), DOCA_ERROR_IN_USE, "task.submitted");
  doca_sync_event_task_wait_eq_set_wait_val(wait, 0);
  EXPECT_EQ(take_broken_rule(), "task.submitted");
  EXPECT_EQ(doca_sync_event_task_wait_eq_get_wait_val(wait), 1);
}

TEST_F(Context, FreeingASubmittedTaskCancelsItWithOneWarning) {
  subject.start();
  doca_task* waiting = subject.new_wait(3, 1);
  doca_task* finished = subject.new_set(2, 2);
  EXPECT_OK(doca_task_submit(waiting));
  EXPECT_OK(doca_task_submit(finished));
  doca_task_free(waiting);
  doca_task_free(finished);
  EXPECT_EQ(take_broken_rule(), "task.freed-in-flight");
  EXPECT_EQ(tasks_in_flight(context), 0);

  EXPECT_OK(doca_sync_event_update_set(subject.get(), 3));
  EXPECT_EQ(engine.drain(), 0);
  EXPECT_OK(doca_ctx_stop(context));
}

TEST_F(Context, WhatNeedsOtherHardwareIsRefused) {
  uint32_t vectors = 0;
  EXPECT_OK(doca_ctx_cap_get_num_completion_vectors(doca_dev_as_devinfo(dev.get()), &vectors));
  EXPECT_OK(doca_ctx_set_completion_vector(context, vectors - 1));
  EXPECT_REFUSED(doca_ctx_set_completion_vector(context, vectors), DOCA_ERROR_INVALID_VALUE,
                 "ctx.completion-vector");
  EXPECT_REFUSED(doca_ctx_set_datapath_on_dpa(context, nullptr), DOCA_ERROR_INVALID_VALUE,
                 "handle.null");

  EXPECT_EQ(doca_ctx_set_datapath_on_gpu(context, nullptr), DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(take_broken_rule(), "hardware.not-modelled");
}

TEST_F(Context, CacheInvalidationChecksItsBufferAndKeepsTheBytes) {
  const doca_devinfo* devinfo = doca_dev_as_devinfo(dev.get());
  uint64_t largest = 0;
  EXPECT_OK(doca_mmap_advise_cap_task_cache_invalidate_is_supported(devinfo));
  EXPECT_OK(doca_mmap_advise_task_cache_invalidate_get_max_buf_size(devinfo, &largest));
  EXPECT_GE(largest, 4096);

  std::vector<uint8_t> memory(4096, 7);
  const Mmap mmap = started_mmap(dev.get(), memory);
  const Inventory inventory = started_inventory();
  const Buf buf = full_buf(inventory.get(), mmap.get(), 0, memory.size());
  doca_mmap_advise* advise = nullptr;
  ASSERT_OK(doca_mmap_advise_create(dev.get(), &advise));
  doca_ctx* advising = doca_mmap_advise_as_ctx(advise);
  CallbackLog log{.frees_tasks = false};
  log.listen_to(advising);
  engine.connect(advising);
  doca_mmap_advise_task_invalidate_cache* invalidate = nullptr;
  const auto allocate = [&] {
    return doca_mmap_advise_task_invalidate_cache_alloc_init(advise, nullptr, {}, &invalidate);
  };
  EXPECT_OK(doca_ctx_start(advising));
  EXPECT_REFUSED(allocate(), DOCA_ERROR_BAD_STATE, "task.configured");
  EXPECT_OK(doca_ctx_stop(advising));
  EXPECT_OK(doca_mmap_advise_task_invalidate_cache_set_conf(advise, CallbackLog::succeeded,
                                                            CallbackLog::failed, 1));
  EXPECT_OK(doca_ctx_start(advising));

  ASSERT_OK(allocate());
  doca_task* task = doca_mmap_advise_task_invalidate_cache_as_doca_task(invalidate);
  EXPECT_REFUSED(doca_task_try_submit(task), DOCA_ERROR_INVALID_VALUE, "handle.null");
  doca_mmap_advise_task_invalidate_cache_set_buf(invalidate, buf.get());
  EXPECT_EQ(doca_mmap_advise_task_invalidate_cache_get_buf(invalidate), buf.get());
  EXPECT_OK(doca_task_submit(task));
  EXPECT_EQ(engine.drain(), 1);
  EXPECT_OK(log.endings.at(0).status);
  EXPECT_EQ(memory, std::vector<uint8_t>(4096, 7));

  doca_task_free(task);
  EXPECT_OK(doca_ctx_stop(advising));
  EXPECT_OK(doca_mmap_advise_destroy(advise));
}

}  // namespace
}  // namespace softdpu::test
