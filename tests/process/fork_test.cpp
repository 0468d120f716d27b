// SPDX-License-Identifier: Apache-2.0
// A forked child may use none of its parent's objects, and may make its own.

#include <infiniband/verbs.h>
#include <sys/wait.h>

#include "doca/comch/connected.hpp"
#include "doca/dma/copier.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

/// Runs `body` in a forked child, whose failures fail the test.
template <class Body>
void in_child(Body body) {
  const pid_t child = fork();
  if (child == 0) {
    body();
    _exit(testing::Test::HasFailure() ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  EXPECT_EQ(wait_for(child), 0);
}

struct Forking : testing::Test, Copier {
  Bytes memory = pattern(128, 1);
  Mmap mmap = started_mmap(dev.get(), memory);
};

RULE_CASE_F(Forking, SubmittingTheParentsTask, "object.inherited", .says = {"doca_task_submit"}) {
  const Buf from = source(mmap, 0, 64), to = room(mmap, 64, 64);
  doca_task* task = new_task(from, to);
  in_child([&] {
    if (!faulty) return;
    EXPECT_EQ(doca_task_submit(task), DOCA_ERROR_BAD_STATE);
    EXPECT_EQ(doca_pe_progress(engine.get()), 0);
    EXPECT_EQ(doca_ctx_stop(context), DOCA_ERROR_BAD_STATE);
    EXPECT_EQ(doca_mmap_destroy(mmap.get()), DOCA_ERROR_BAD_STATE);
  });
  ASSERT_OK(doca_task_submit(task));
  EXPECT_EQ(engine.drain(), 1);
  EXPECT_EQ(slice(memory, 64, 64), slice(memory, 0, 64));
}

RULE_CASE_F(Connected, SendingOnTheParentsConnection, "object.inherited") {
  doca_task* task = client.message("hello");
  in_child([&] { EXPECT_TRUE(!faulty || doca_task_submit(task) == DOCA_ERROR_BAD_STATE); });
  ASSERT_OK(doca_task_submit(task));
  EXPECT_TRUE(server.await_events(1));
  EXPECT_EQ(server.events, Events{"hello"});
}

RULE_CASE(PollingTheParentsCompletionQueue, "object.inherited") {
  ibv_device** devices = ibv_get_device_list(nullptr);
  ibv_context* device = ibv_open_device(devices[0]);
  ibv_free_device_list(devices);
  ibv_cq* queue = ibv_create_cq(device, 4, nullptr, nullptr, 0);
  ibv_wc completion{};
  in_child([&] { EXPECT_TRUE(!faulty || ibv_poll_cq(queue, 1, &completion) < 0); });
  EXPECT_EQ(ibv_poll_cq(queue, 1, &completion), 0);
  EXPECT_EQ(ibv_destroy_cq(queue), 0);
  EXPECT_EQ(ibv_close_device(device), 0);
}

#if !defined(__SANITIZE_THREAD__)  // which lets no child of a threaded process start a thread
TEST_F(Forking, AChildsOwnObjectsWork) {
  in_child([&] {
    Copier own;
    const Mmap mapped = started_mmap(own.dev.get(), memory);
    EXPECT_OK(own.copy(own.source(mapped, 0, 64), own.room(mapped, 64, 64)));
    EXPECT_EQ(slice(memory, 64, 64), slice(memory, 0, 64));
  });
}
#endif

}  // namespace
}  // namespace softdpu::test
