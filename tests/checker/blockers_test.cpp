// SPDX-License-Identifier: Apache-2.0
// What keeps an object from stopping or being destroyed, and who else is using an engine.

#include <thread>

#include "doca/comch/connected.hpp"
#include "doca/dma/copier.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;

struct Blockers : testing::Test, Copier {
  Bytes memory = Bytes(4096);
  Mmap mmap = started_mmap(dev.get(), memory);
};

std::string made_on(int line) { return "blockers_test.cpp:" + std::to_string(line) + ")\n"; }

TEST_F(Blockers, AnMmapAndAnInventoryListTheirBuffersByWhereTheyWereTaken) {
  room(mmap, 0, 8).reset();
  std::array<doca_buf*, 3> taken{};
  const int line = __LINE__ + 2;
  for (doca_buf*& buf : taken) {
    doca_buf_inventory_buf_get_by_addr(inventory.get(), mmap.get(), memory.data(), 8, &buf);
  }
  const auto lists_them =
      AllOf(ContainsRegex("- buffer #. and 2 more, made at TestBody "), HasSubstr(made_on(line)));

  EXPECT_REFUSED(doca_mmap_stop(mmap.get()), DOCA_ERROR_NOT_PERMITTED, "mmap.buffers-remain");
  EXPECT_THAT(last_report(), lists_them);
  EXPECT_REFUSED(doca_buf_inventory_destroy(inventory.get()), DOCA_ERROR_IN_USE,
                 "buffers.still-taken");
  EXPECT_THAT(last_report(), lists_them);
  for (doca_buf* buf : taken) EXPECT_OK(release_buf(buf));
}

TEST_F(Blockers, AContextListsItsTasksAndAnEngineItsContexts) {
  const Buf from = source(mmap, 0, 8), to = room(mmap, 8, 8);
  ASSERT_OK(doca_task_submit(new_task(from, to)));
  doca_dma_task_memcpy* held = nullptr;
  const int line = __LINE__ + 1;
  doca_dma_task_memcpy_alloc_init(dma, from.get(), to.get(), {}, &held);
  ASSERT_EQ(doca_ctx_stop(context), DOCA_ERROR_IN_PROGRESS);

  EXPECT_REFUSED(doca_dma_destroy(dma), DOCA_ERROR_IN_USE, "dma.destroy-when-idle");
  EXPECT_THAT(last_report(), AllOf(HasSubstr("- DMA copy task #1, in flight, made at new_task ("),
                                   HasSubstr("- DMA copy task #2, not freed, made at TestBody ("),
                                   HasSubstr(made_on(line))));
  EXPECT_REFUSED(doca_pe_destroy(engine.get()), DOCA_ERROR_IN_USE, "pe.in-use");
  EXPECT_THAT(last_report(), HasSubstr("- DMA context #1, made at Copier ("));
  doca_task_free(doca_dma_task_memcpy_as_task(held));
  engine.drain();
}

TEST_F(Connected, AConnectionListsTheEndpointsThatKeepItOpen) {
  const ComchConsumer idle(server);
  const ComchProducer started(server), elsewhere(client);
  EXPECT_REFUSED(doca_comch_server_disconnect(server.server, server.connection), DOCA_ERROR_IN_USE,
                 "comch.connection-in-use");
  EXPECT_THAT(last_report(), ContainsRegex("\\)\n  - Comch producer #1, made at [^\n]*\n  rule"));
}

RULE_CASE_F(Blockers, PollingAStopThatWaitsForAnUnusedTask, "ctx.stuck-stopping",
            .environment = {"SOFTDPU_STALL_AFTER=0.02"},
            .says = {"DMA context #1 is stopping", "- DMA copy task #1, not freed, made at"}) {
  doca_task* unused = new_task({}, {});
  ASSERT_EQ(doca_ctx_stop(context), DOCA_ERROR_IN_PROGRESS);
  if (faulty) {
    EXPECT_TRUE(engine.run_until([] { return was_reported("ctx.stuck-stopping"); }));
  }
  doca_task_free(unused);
}

/// A second thread makes a call while the first is in a callback, or once that has returned.
struct TwoThreads : Blockers {
  void call_on_second_thread(bool at_once, const std::function<void()>& call) {
    const auto on_other_thread = [&] { std::thread(call).join(); };
    std::function<void()> in_callback = [&] { return at_once ? on_other_thread() : void(); };
    const auto run = [](doca_dma_task_memcpy* task, doca_data action, doca_data) {
      doca_task_free(doca_dma_task_memcpy_as_task(task));
      if (action.ptr) (*static_cast<std::function<void()>*>(action.ptr))();
    };
    engine.stop(context);
    ASSERT_OK(doca_dma_task_memcpy_set_conf(dma, run, run, 2));
    ASSERT_OK(doca_ctx_start(context));
    ASSERT_OK(doca_task_submit(new_task(from, to, reinterpret_cast<uintptr_t>(&in_callback))));
    ASSERT_TRUE(engine.progress());
    if (!at_once) on_other_thread();
    engine.drain();
  }

  Buf from = source(mmap, 0, 8), to = room(mmap, 8, 16);
};

RULE_CASE_F(TwoThreads, ProgressingFromTwoThreads, "pe.two-threads",
            .says = {"softdpu: doca_pe_progress: warning", "- it called at progress ("}) {
  call_on_second_thread(faulty, [&] { EXPECT_FALSE(engine.progress()); });
}

RULE_CASE_F(TwoThreads, SubmittingWhileAnotherThreadProgresses, "pe.two-threads",
            .says = {"softdpu: doca_task_submit: warning"}) {
  call_on_second_thread(faulty, [&] { EXPECT_OK(doca_task_submit(new_task(from, to))); });
}

}  // namespace
}  // namespace softdpu::test
