// SPDX-License-Identifier: Apache-2.0
#include <thread>

#include "event_context.hpp"

namespace softdpu::test {
namespace {

struct Notification : WithEventContext {
  Notification() { subject.start(); }
  void request() const { EXPECT_OK(doca_pe_request_notification(engine.get())); }
  void clear() const { EXPECT_OK(doca_pe_clear_notification(engine.get(), 0)); }
};

TEST_F(Notification, TheHandleIsReadableFromTheFirstWorkAfterARequestUntilItIsCleared) {
  EXPECT_OK(doca_task_submit(subject.new_wait(1)));
  request();
  EXPECT_FALSE(engine.readable());
  EXPECT_OK(doca_sync_event_update_set(subject.get(), 1));
  EXPECT_TRUE(engine.readable());
  clear();
  EXPECT_FALSE(engine.readable());

  EXPECT_OK(doca_task_submit(subject.new_set(2)));
  EXPECT_FALSE(engine.readable());
  EXPECT_EQ(engine.drain(), 2);
}

TEST_F(Notification, ARequestWithWorkPendingFiresAtOnce) {
  EXPECT_OK(doca_task_submit(subject.new_set(1)));
  request();
  EXPECT_TRUE(engine.readable());
}

TEST_F(Notification, TheProgramsOwnCallsAfterARequestFireIt) {
  request();
  EXPECT_OK(doca_task_submit(subject.new_set(1)));
  EXPECT_TRUE(engine.readable());
  clear();
  engine.drain();

  doca_task* last = subject.new_set(1);
  EXPECT_EQ(doca_ctx_stop(context), DOCA_ERROR_IN_PROGRESS);
  request();
  EXPECT_FALSE(engine.readable());
  doca_task_free(last);
  EXPECT_TRUE(engine.readable());
}

TEST_F(Notification, InProgressAllModeARequestClearsTheLastOne) {
  EXPECT_OK(doca_pe_set_event_mode(engine.get(), DOCA_PE_EVENT_MODE_PROGRESS_ALL));
  request();
  EXPECT_OK(doca_task_submit(subject.new_set(1)));
  engine.drain();
  EXPECT_TRUE(engine.readable());
  request();
  EXPECT_FALSE(engine.readable());
}

TEST_F(Notification, NoWakeUpFromAnotherThreadIsLost) {
  constexpr uint64_t rounds = 2000;
  std::thread answerer([&] {
    for (uint64_t asked = 1; asked < 2 * rounds; asked += 2) {
      EXPECT_OK(doca_sync_event_wait_eq(subject.get(), asked, UINT64_MAX));
      EXPECT_OK(doca_sync_event_update_set(subject.get(), asked + 1));
    }
  });
  for (uint64_t round = 1; round <= rounds; ++round) {
    EXPECT_OK(doca_task_submit(subject.new_wait(2 * round)));
    EXPECT_OK(doca_sync_event_update_set(subject.get(), 2 * round - 1));
    EXPECT_TRUE(engine.sleep_until([&] { return subject.log.endings.size() == round; }));
  }
  answerer.join();
}

}  // namespace
}  // namespace softdpu::test
