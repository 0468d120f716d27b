// SPDX-License-Identifier: Apache-2.0
// The rules of contexts, tasks and progress engines.

#include <dlfcn.h>
#include <doca_dma.h>
#include <doca_mmap_advise.h>
#include "doca/engine/event_context.hpp"
#include "twins.hpp"

namespace softdpu::test {
namespace {

RULE_CASE_F(WithEventContext, StartingAContextTwice, "ctx.idle") {
  if (faulty) subject.start();
  FAILS_IF_FAULTY(doca_ctx_start(context));
}

RULE_CASE_F(WithEventContext, ConfiguringTasksAfterStart, "ctx.configure-when-idle") {
  if (faulty) subject.start();
  FAILS_IF_FAULTY(doca_sync_event_task_get_set_conf(subject.get(), CallbackLog::succeeded,
                                                    CallbackLog::failed, 16));
}

/// Allocates a task, and frees it again.
doca_error_t try_a_set_task(doca_sync_event* event) {
  doca_sync_event_task_notify_set* task = nullptr;
  const doca_error_t outcome = doca_sync_event_task_notify_set_alloc_init(event, 1, {}, &task);
  if (task) doca_task_free(doca_sync_event_task_notify_set_as_doca_task(task));
  return outcome;
}

RULE_CASE_F(WithEventContext, AllocatingATaskBeforeStart, "ctx.running") {
  if (!faulty) subject.start();
  FAILS_IF_FAULTY(try_a_set_task(subject.get()));
}

RULE_CASE_F(WithEventContext, StartingAContextWithoutAnEngine, "ctx.needs-engine") {
  const OwnedSyncEvent event = configured_sync_event(dev.get());
  doca_ctx* loose = doca_sync_event_as_ctx(event.get());
  if (!faulty) engine.connect(loose);
  FAILS_IF_FAULTY(doca_ctx_start(loose));
  if (state_of(loose) == running) engine.stop(loose);
}

RULE_CASE(ConnectingAContextToTwoEngines, "ctx.one-engine") {
  const Engine first, second;
  const OwnedSyncEvent event = new_sync_event();
  if (faulty) first.connect(doca_sync_event_as_ctx(event.get()));
  FAILS_IF_FAULTY(doca_pe_connect_ctx(second.get(), doca_sync_event_as_ctx(event.get())));
}

RULE_CASE_F(WithEventContext, DestroyingARunningContext, "ctx.destroy-when-idle") {
  subject.start();
  if (faulty) FAILS_IF_FAULTY(doca_sync_event_destroy(subject.get()));
  engine.stop(context);
  subject.event.reset();
}

RULE_CASE_F(WithEventContext, CountingCompletionVectorsFromOne, "ctx.completion-vector") {
  const uint32_t count =
      ask(doca_ctx_cap_get_num_completion_vectors, doca_dev_as_devinfo(dev.get()));
  FAILS_IF_FAULTY(doca_ctx_set_completion_vector(context, faulty ? count : count - 1));
}

RULE_CASE_F(WithEventContext, AllocatingATaskThatWasNotConfigured, "task.configured") {
  const OwnedSyncEvent event = configured_sync_event(dev.get());
  doca_ctx* bare = doca_sync_event_as_ctx(event.get());
  engine.connect(bare);
  if (!faulty) {
    doca_sync_event_task_notify_set_set_conf(event.get(), CallbackLog::succeeded,
                                             CallbackLog::failed, 1);
  }
  ASSERT_OK(doca_ctx_start(bare));
  FAILS_IF_FAULTY(try_a_set_task(event.get()));
  engine.stop(bare);
}

RULE_CASE_F(MemoryTest, ConfiguringMoreTasksThanTheDeviceHas, "task.count") {
  Held<doca_dma, doca_dma_destroy> dma;
  ASSERT_OK(doca_dma_create(dev.get(), Into(dma)));
  const uint32_t count = faulty ? UINT32_MAX : ask(doca_dma_cap_get_max_num_tasks, dma);
  FAILS_IF_FAULTY(
      doca_dma_task_memcpy_set_conf(dma.get(), CallbackLog::succeeded, CallbackLog::failed, count));
}

/// The context is running, and its callback frees the task.
struct WithTask : WithEventContext {
  WithTask() {
    subject.start();
    task = subject.new_set(1);
  }
  void await_callback() {
    EXPECT_TRUE(engine.run_until([&] { return !subject.log.endings.empty(); }));
  }
  doca_task* task = nullptr;
};

RULE_CASE_F(WithTask, SubmittingATaskThatItsCallbackFreed, "task.freed") {
  ASSERT_OK(doca_task_submit(task));
  await_callback();
  if (!faulty) task = subject.new_set(1);
  FAILS_IF_FAULTY(doca_task_submit(task));
}

RULE_CASE_F(WithTask, SubmittingATaskAgainBeforeItsCallback, "task.submitted") {
  subject.log.frees_tasks = false;
  ASSERT_OK(doca_task_submit(task));
  if (!faulty) await_callback();
  FAILS_IF_FAULTY(doca_task_submit(task));
  subject.log.frees_tasks = true;
}

RULE_CASE_F(WithTask, FreeingATaskBeforeItsCallback, "task.freed-in-flight") {
  subject.log.frees_tasks = false;
  ASSERT_OK(doca_task_submit(task));
  if (!faulty) await_callback();
  doca_task_free(task);
}

RULE_CASE_F(WithTask, SubmittingWithAllFlagBits, "task.flags") {
  FAILS_IF_FAULTY(doca_task_submit_ex(task, faulty ? ~0 : DOCA_TASK_SUBMIT_FLAG_FLUSH));
  if (faulty) doca_task_free(task);
}

RULE_CASE_F(MemoryTest, InvalidatingMoreThanTheDeviceCan, "task.invalid") {
  const uint64_t limit =
      ask(doca_mmap_advise_task_cache_invalidate_get_max_buf_size, doca_dev_as_devinfo(dev.get()));
  const Pages pages(faulty ? limit + 1 : limit, PROT_READ | PROT_WRITE);
  const Mmap mmap = started_mmap(dev.get(), pages.start, pages.size);
  const Inventory inventory = started_inventory();
  const Buf buf = full_buf(inventory.get(), mmap.get(), 0, pages.size);
  const Engine engine;
  CallbackLog log;
  Held<doca_mmap_advise, doca_mmap_advise_destroy> advise;
  ASSERT_OK(doca_mmap_advise_create(dev.get(), Into(advise)));
  doca_ctx* context = doca_mmap_advise_as_ctx(advise.get());
  engine.connect(context);
  log.listen_to(context);
  ASSERT_OK(doca_mmap_advise_task_invalidate_cache_set_conf(advise.get(), CallbackLog::succeeded,
                                                            CallbackLog::failed, 1));
  ASSERT_OK(doca_ctx_start(context));

  doca_mmap_advise_task_invalidate_cache* invalidate = nullptr;
  ASSERT_OK(
      doca_mmap_advise_task_invalidate_cache_alloc_init(advise.get(), buf.get(), {}, &invalidate));
  doca_task* task = doca_mmap_advise_task_invalidate_cache_as_doca_task(invalidate);
  FAILS_IF_FAULTY(doca_task_try_submit(task));
  if (faulty) doca_task_free(task);
  engine.stop(context);
}

RULE_CASE(DestroyingAnEngineBeforeItsContext, "pe.in-use") {
  const Engine engine;
  OwnedSyncEvent event = new_sync_event();
  engine.connect(doca_sync_event_as_ctx(event.get()));
  if (faulty) FAILS_IF_FAULTY(doca_pe_destroy(engine.get()));
  event.reset();
}

RULE_CASE_F(WithEventContext, ProgressingFromACallback, "pe.reentered") {
  const auto on_end = [](doca_sync_event_task_notify_set* task, doca_data engine, doca_data) {
    doca_task_free(doca_sync_event_task_notify_set_as_doca_task(task));
    if (engine.ptr) doca_pe_progress(static_cast<doca_pe*>(engine.ptr));
  };
  ASSERT_OK(doca_sync_event_task_notify_set_set_conf(subject.get(), on_end, on_end, 1));
  subject.start();
  doca_task* task = subject.new_set(1);
  if (faulty) doca_task_set_user_data(task, {.ptr = engine.get()});
  ASSERT_OK(doca_task_submit(task));
  EXPECT_TRUE(engine.run_until([&] { return tasks_in_flight(context) == 0; }));
}

RULE_CASE(GivingAnUnknownEventMode, "pe.event-mode") {
  // C lets an enum hold any int and C++ does not, so this calls the function as C sees it.
  const auto set_mode = reinterpret_cast<doca_error_t (*)(doca_pe*, int)>(
      dlsym(RTLD_DEFAULT, "doca_pe_set_event_mode"));
  const Engine engine;
  FAILS_IF_FAULTY(set_mode(engine.get(), faulty ? 2 : DOCA_PE_EVENT_MODE_PROGRESS_ALL));
}

RULE_CASE(AllocatingMoreTasksThanThePoolWithNoneInFlight, "task.pool-used-up") {
  const Dev dev = open_device();
  const Engine engine;
  const OwnedSyncEvent event = configured_sync_event(dev.get());
  doca_ctx* context = doca_sync_event_as_ctx(event.get());
  engine.connect(context);
  ASSERT_OK(doca_sync_event_task_notify_set_set_conf(event.get(), CallbackLog::succeeded,
                                                     CallbackLog::failed, faulty ? 1 : 2));
  ASSERT_OK(doca_ctx_start(context));
  std::array<doca_sync_event_task_notify_set*, 2> tasks{};
  ASSERT_OK(doca_sync_event_task_notify_set_alloc_init(event.get(), 1, {}, tasks.data()));
  FAILS_IF_FAULTY(doca_sync_event_task_notify_set_alloc_init(event.get(), 1, {}, &tasks[1]));
  for (auto* task : tasks) {
    if (task) doca_task_free(doca_sync_event_task_notify_set_as_doca_task(task));
  }
  engine.stop(context);
}

}  // namespace
}  // namespace softdpu::test
