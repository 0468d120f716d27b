// SPDX-License-Identifier: Apache-2.0
// doca_task_batch_*, on a library of the test's own whose tasks double a number when flushed.

#include <gmock/gmock.h>

#include "base/api/api.hpp"
#include "doca/core/engine/task_batch.hpp"
#include "support/doca_engine.hpp"

namespace softdpu::test {
namespace {

using testing::ElementsAre;

struct DoublingTask final : core::Task {
  static constexpr Kind kind{"doubling task", &Task::kind};
  using Opaque = doca_task;
  explicit DoublingTask(core::TaskPoolBase& pool) : Task(kind, pool) {}

  Status validate() override { return number < 0 ? DOCA_ERROR_INVALID_VALUE : DOCA_SUCCESS; }
  Status post(uint32_t flags) override;

  int number = 0;
};

struct Doubler final : core::Context {
  static constexpr Kind kind{"doubler", &Context::kind};
  Doubler() : Context(kind) {}

  Status on_start() override { return {}; }
  /// Newest first, to show that a batch does not depend on the order.
  void flush() override {
    flushes.push_back(waiting.size());
    while (DoublingTask* task = waiting.pop_back())
      complete(*task, (task->number *= 2) == 0 ? DOCA_ERROR_IO_FAILED : DOCA_SUCCESS);
  }

  core::TaskPool<DoublingTask> tasks{*this};
  core::TaskList<DoublingTask> waiting;
  std::vector<size_t> flushes;
};

Status DoublingTask::post(uint32_t) {
  SOFTDPU_TRY(validate());
  owner<Doubler>().waiting.push_back(*this);
  return {};
}

struct DoublingBatch final : core::TaskBatch {
  static constexpr Kind kind{"doubling batch", &TaskBatch::kind};
  DoublingBatch(std::vector<core::Task*> members, std::vector<std::vector<int>>& log)
      : TaskBatch(kind, std::move(members)), results(log) {}

  /// A failure is logged as minus its code.
  void call_back() override {
    results.emplace_back();
    for (const core::Task* task : tasks()) {
      const int code = task->status();
      results.back().push_back(code ? -code : static_cast<const DoublingTask*>(task)->number);
    }
  }

  std::vector<std::vector<int>>& results;
};

struct TaskBatch : testing::Test {
  TaskBatch() {
    engine.connect(context);
    EXPECT_TRUE(doubler.tasks.configure(4).ok());
    EXPECT_OK(doca_ctx_start(context));
  }
  ~TaskBatch() override { EXPECT_OK(doca_ctx_stop(context)); }

  doca_task_batch* allocate(std::initializer_list<int> numbers) {
    std::vector<core::Task*> members;
    for (const int number : numbers) {
      DoublingTask* task = *doubler.tasks.allocate({});
      task->number = number;
      members.push_back(task);
    }
    return handles::adopt(std::make_unique<DoublingBatch>(members, results))
        .handle_as<doca_task_batch*>();
  }

  Engine engine;
  Doubler doubler;
  doca_ctx* context = doubler.handle_as<doca_ctx*>();
  std::vector<std::vector<int>> results;
};

TEST_F(TaskBatch, IsFlushedOnceEndsInOneCallbackAndMayBeSubmittedAgain) {
  doca_task_batch* batch = allocate({1, 2, 3});
  for (int run = 0; run < 2; ++run) {
    EXPECT_OK(doca_task_batch_submit(batch));
    EXPECT_EQ(tasks_in_flight(context), 3);
    engine.drain();
    EXPECT_OK(doca_task_batch_get_status(batch));
  }
  EXPECT_THAT(doubler.flushes, ElementsAre(3, 3));
  EXPECT_THAT(results, ElementsAre(ElementsAre(2, 4, 6), ElementsAre(4, 8, 12)));
  doca_task_batch_free(batch);
}

TEST_F(TaskBatch, KnowsItsSizeItsContextAndItsData) {
  doca_task_batch* batch = allocate({1, 2});
  doca_task_batch_set_user_data(batch, {.u64 = 7});
  EXPECT_OK(doca_ctx_set_user_data(context, {.u64 = 9}));
  EXPECT_EQ(doca_task_batch_get_tasks_num(batch), 2);
  EXPECT_EQ(doca_task_batch_get_ctx(batch), context);
  EXPECT_EQ(doca_task_batch_get_user_data(batch).u64, 7);
  EXPECT_EQ(doca_task_batch_get_ctx_user_data(batch).u64, 9);
  doca_task_batch_free(batch);
  EXPECT_REFUSED(doca_task_batch_submit(batch), DOCA_ERROR_INVALID_VALUE, "handle.destroyed");
}

TEST_F(TaskBatch, ATaskThatFailsOrIsRefusedFailsTheBatch) {
  doca_task_batch* batch = allocate({0, 5, -1, 6});
  EXPECT_OK(doca_task_batch_submit(batch));
  engine.drain();
  EXPECT_THAT(results, ElementsAre(ElementsAre(-DOCA_ERROR_IO_FAILED, 10, -DOCA_ERROR_INVALID_VALUE,
                                               -DOCA_ERROR_INVALID_VALUE)));
  EXPECT_EQ(doca_task_batch_get_status(batch), DOCA_ERROR_INVALID_VALUE);
  doca_task_batch_free(batch);
}

TEST_F(TaskBatch, NothingIsSubmittedIfTheFirstIsRefusedOrATryFindsAFault) {
  doca_task_batch *bad_first = allocate({-1, 1}), *bad_last = allocate({1, -1});
  EXPECT_EQ(doca_task_batch_submit(bad_first), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_task_batch_try_submit(bad_last), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(tasks_in_flight(context), 0);
  doca_task_batch_free(bad_first);
  doca_task_batch_free(bad_last);
}

TEST_F(TaskBatch, OneInFlightIsNeitherSubmittedNorFreed) {
  doca_task_batch* batch = allocate({1});
  EXPECT_OK(doca_task_batch_try_submit(batch));
  EXPECT_NE(doca_task_batch_submit(batch), DOCA_SUCCESS);
  doca_task_batch_free(batch);
  for (int call = 0; call < 2; ++call) EXPECT_EQ(take_broken_rule(), "task.submitted");
  engine.drain();
  EXPECT_THAT(results, ElementsAre(ElementsAre(2)));
  doca_task_batch_free(batch);
}

}  // namespace
}  // namespace softdpu::test
