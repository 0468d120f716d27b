// SPDX-License-Identifier: Apache-2.0
#include <deque>
#include <set>

#include "fixture.hpp"

namespace softdpu::test {
namespace {

using DpaThreads = DpaTest;

/// A running group whose threads each have a notification context.
struct Crowd {
  /// Rank r gets the argument `first + r * stride`.
  Crowd(doca_dpa* context, unsigned size, doca_dpa_func_t* function, uint64_t first,
        uint64_t stride = 0)
      : dpa(context), handles(dpa, size * sizeof(uint64_t)), group(new_group(dpa, size)) {
    for (unsigned rank = 0; rank < size; ++rank) {
      doca_dpa_thread* thread =
          threads.emplace_back(new_dpa_thread(dpa, function, first + rank * stride)).get();
      EXPECT_OK(doca_dpa_thread_group_set_thread(group.get(), thread, rank));
      EXPECT_OK(doca_dpa_thread_start(thread));
      notifications.push_back(started_notification(dpa, thread));
      handles.store(dpa_handle(notifications.back().get()), rank * sizeof(uint64_t));
    }
    EXPECT_OK(doca_dpa_thread_group_start(group.get()));
    for (const DpaThread& thread : threads) EXPECT_OK(doca_dpa_thread_run(thread.get()));
  }

  void notify() const { rpc(dpa, notify_each, handles.address(), threads.size()); }

  doca_dpa* dpa;
  DpaMemory handles;
  Group group;
  std::vector<DpaThread> threads;
  std::vector<DpaNotification> notifications;
};

TEST_F(DpaThreads, SettingsAreKeptAndAreFixedOnceStarted) {
  doca_dpa_thread* thread = nullptr;
  ASSERT_OK(doca_dpa_thread_create(dpa, &thread));
  const DpaThread owned(thread);
  const Affinity affinity = new_affinity(dpa);
  EXPECT_REFUSED(doca_dpa_thread_start(thread), DOCA_ERROR_BAD_STATE, "dpa.function-before-start");
  EXPECT_OK(doca_dpa_thread_set_func_arg(thread, scripted_thread, 11));
  EXPECT_OK(doca_dpa_thread_set_local_storage(thread, 22));
  EXPECT_OK(doca_dpa_thread_set_affinity(thread, affinity.get()));
  EXPECT_OK(doca_dpa_thread_start(thread));

  for (const doca_error_t code : {doca_dpa_thread_set_func_arg(thread, returning_thread, 1),
                                  doca_dpa_thread_set_local_storage(thread, 2),
                                  doca_dpa_thread_set_affinity(thread, affinity.get())}) {
    EXPECT_REFUSED(code, DOCA_ERROR_BAD_STATE, "dpa.must-be-stopped");
  }

  doca_dpa_func_t* function = nullptr;
  uint64_t argument = 0, storage = 0;
  const doca_dpa_eu_affinity* kept = nullptr;
  EXPECT_OK(doca_dpa_thread_get_func_arg(thread, &function, &argument));
  EXPECT_OK(doca_dpa_thread_get_local_storage(thread, &storage));
  EXPECT_OK(doca_dpa_thread_get_affinity(thread, &kept));
  EXPECT_EQ(function, &scripted_thread);
  EXPECT_EQ(argument, 11);
  EXPECT_EQ(storage, 22);
  EXPECT_EQ(kept, affinity.get());
}

TEST_F(DpaThreads, WhatUsesAThreadNeedsItStarted) {
  DpaThread thread = new_dpa_thread(dpa, scripted_thread, 0);
  doca_dpa_completion* completion = nullptr;
  doca_dpa_notification_completion* notification = nullptr;
  ASSERT_OK(doca_dpa_completion_create(dpa, 1, &completion));
  ASSERT_OK(doca_dpa_notification_completion_create(dpa, thread.get(), &notification));
  const DpaCompletion owned_completion(completion);
  const DpaNotification owned_notification(notification);
  EXPECT_OK(doca_dpa_completion_set_thread(completion, thread.get()));
  uint32_t id = 0;
  uint64_t handle = 0;

  for (const doca_error_t code :
       {doca_dpa_thread_run(thread.get()), doca_dpa_thread_get_id(thread.get(), &id),
        doca_dpa_completion_start(completion), doca_dpa_notification_completion_start(notification),
        doca_dpa_completion_get_dpa_handle(completion, &handle),
        doca_dpa_notification_completion_get_dpa_handle(notification, &handle)}) {
    EXPECT_REFUSED(code, DOCA_ERROR_BAD_STATE, "dpa.must-be-started");
  }

  doca_dpa_thread *of_completion = nullptr, *of_notification = nullptr;
  EXPECT_OK(doca_dpa_completion_get_thread(completion, &of_completion));
  EXPECT_OK(doca_dpa_notification_completion_get_thread(notification, &of_notification));
  EXPECT_EQ(of_completion, thread.get());
  EXPECT_EQ(of_notification, thread.get());
  thread.reset();
  EXPECT_REFUSED(doca_dpa_completion_start(completion), DOCA_ERROR_BAD_STATE, "dpa.thread-exists");
}

TEST_F(DpaThreads, AThreadOfAnotherBaseContextIsRefused) {
  const Dpa other = started_dpa(dev.get(), dpa_test_app);
  const DpaThread foreign = new_dpa_thread(other.get(), scripted_thread, 0);
  doca_dpa_notification_completion* notification = nullptr;
  EXPECT_REFUSED(doca_dpa_notification_completion_create(dpa, foreign.get(), &notification),
                 DOCA_ERROR_INVALID_VALUE, "dpa.same-base-context");
  EXPECT_REFUSED(doca_dpa_thread_group_set_thread(new_group(dpa, 1).get(), foreign.get(), 0),
                 DOCA_ERROR_INVALID_VALUE, "dpa.same-base-context");
}

TEST_F(DpaThreads, AThreadCopiesItsExecutionUnitWhichMustBeAvailable) {
  const Affinity affinity = new_affinity(dpa);
  const DpaThread last = new_dpa_thread(dpa, scripted_thread, 0);
  const DpaThread beyond = new_dpa_thread(dpa, scripted_thread, 0);
  unsigned unit = 0;

  EXPECT_OK(doca_dpa_eu_affinity_set(affinity.get(), 191));
  EXPECT_OK(doca_dpa_thread_set_affinity(last.get(), affinity.get()));
  EXPECT_OK(doca_dpa_eu_affinity_set(affinity.get(), 192));
  EXPECT_OK(doca_dpa_thread_set_affinity(beyond.get(), affinity.get()));
  EXPECT_REFUSED(doca_dpa_eu_affinity_set(affinity.get(), 256), DOCA_ERROR_INVALID_VALUE,
                 "dpa.value-in-range");
  EXPECT_OK(doca_dpa_eu_affinity_get(affinity.get(), &unit));
  EXPECT_EQ(unit, 192);
  EXPECT_OK(doca_dpa_thread_start(last.get()));
  EXPECT_REFUSED(doca_dpa_thread_start(beyond.get()), DOCA_ERROR_DRIVER, "dpa.eu-available");

  EXPECT_OK(doca_dpa_eu_affinity_clear(affinity.get()));
  EXPECT_REFUSED(doca_dpa_eu_affinity_get(affinity.get(), &unit), DOCA_ERROR_INVALID_VALUE,
                 "dpa.eu-is-set");
  EXPECT_OK(doca_dpa_thread_set_affinity(beyond.get(), affinity.get()));
  EXPECT_OK(doca_dpa_thread_start(beyond.get()));
}

SOFTDPU_PEER(few_threads) {
  const Bench bench;
  std::deque<DpaThread> threads;
  std::set<uint32_t> ids;
  for (int i = 0; i < 3; ++i) threads.push_back(started_dpa_thread(bench.dpa, scripted_thread, 0));
  threads.push_back(new_dpa_thread(bench.dpa, scripted_thread, 0));

  EXPECT_REFUSED(doca_dpa_thread_start(threads.back().get()), DOCA_ERROR_DRIVER,
                 "dpa.too-many-threads");
  threads.pop_front();
  EXPECT_OK(doca_dpa_thread_start(threads.back().get()));

  for (const DpaThread& thread : threads)
    ids.insert(fetch_dpa_handle<uint32_t>(doca_dpa_thread_get_id, thread.get()));
  EXPECT_EQ(ids.size(), 3);
}

TEST(DpaThreadLimit, StartedThreadsHaveDistinctIdsUpToTheProfilesNumber) {
  EXPECT_EQ(Peer(few_threads, {profile_with("dpa_max_threads: 3")}).join(), 0);
}

TEST_F(DpaThreads, AGroupStartsOnlyWithAStartedThreadAtEveryRank) {
  const Group owned = new_group(dpa, 2), other = new_group(dpa, 1);
  doca_dpa_tg* group = owned.get();
  const DpaThread first = new_dpa_thread(dpa, scripted_thread, 0);
  const DpaThread second = new_dpa_thread(dpa, scripted_thread, 0);
  const DpaThread started = started_dpa_thread(dpa, scripted_thread, 0);
  const auto set = doca_dpa_thread_group_set_thread;
  EXPECT_EQ(fetch_dpa_handle<unsigned>(doca_dpa_thread_group_get_num_threads, group), 2);

  EXPECT_REFUSED(set(group, first.get(), 2), DOCA_ERROR_INVALID_VALUE, "dpa.value-in-range");
  EXPECT_REFUSED(set(group, started.get(), 0), DOCA_ERROR_BAD_STATE, "dpa.must-be-stopped");
  EXPECT_OK(set(group, first.get(), 0));
  EXPECT_REFUSED(set(other.get(), first.get(), 0), DOCA_ERROR_BAD_STATE, "dpa.one-group");
  EXPECT_REFUSED(set(group, second.get(), 0), DOCA_ERROR_BAD_STATE, "dpa.one-group");
  EXPECT_OK(doca_dpa_thread_start(first.get()));
  EXPECT_REFUSED(doca_dpa_thread_group_start(group), DOCA_ERROR_BAD_STATE, "dpa.group-complete");
  EXPECT_OK(set(group, second.get(), 1));
  EXPECT_REFUSED(doca_dpa_thread_group_start(group), DOCA_ERROR_BAD_STATE, "dpa.group-complete");
  EXPECT_OK(doca_dpa_thread_start(second.get()));
  EXPECT_OK(doca_dpa_thread_group_start(group));
  EXPECT_REFUSED(set(group, started.get(), 1), DOCA_ERROR_BAD_STATE, "dpa.must-be-stopped");
  EXPECT_OK(doca_dpa_thread_group_stop(group));
}

TEST_F(DpaThreads, AGroupGivesItsThreadsTheirRank) {
  const DpaMemory scripts(dpa, 3 * sizeof(script));
  for (size_t rank = 0; rank < 3; ++rank)
    scripts.store(script{.done = name(done)}, rank * sizeof(script));
  const Crowd crowd(dpa, 3, scripted_thread, scripts.address(), sizeof(script));
  crowd.notify();
  await_value(done.get(), 3);
  for (size_t rank = 0; rank < 3; ++rank) {
    const identity seen = scripts.load<script>(rank * sizeof(script)).identity;
    EXPECT_EQ(seen.rank, rank);
    EXPECT_EQ(seen.thread_count, 3);
  }
}

TEST_F(DpaThreads, RunningActivatesNothingAndEachNotificationActivatesOnce) {
  const ScriptedThread thread(dpa, {.done = name(done)});
  thread.run();
  EXPECT_EQ(settled_count(), 0);
  for (uint64_t round = 1; round <= 1000; ++round) {
    thread.notify();  // often before the last activation has rescheduled
    await_value(done.get(), round);
  }
  EXPECT_EQ(settled_count(), 1000);
  EXPECT_EQ(thread.notes().ran_past_the_end, 0);
  EXPECT_EQ(thread.notes().identity.thread_count, 1);
}

TEST_F(DpaThreads, EventsBeforeRunYieldOneActivationAfterIt) {
  const ScriptedThread thread(dpa, {.done = name(done)});
  thread.notify();
  thread.notify();
  EXPECT_EQ(settled_count(), 0);
  thread.run();
  EXPECT_EQ(settled_count(), 1);
}

TEST_F(DpaThreads, EventsDuringAnActivationYieldOneMoreAfterIt) {
  const ScriptedThread thread(dpa,
                              {.entered = name(entered), .gate = name(gate), .done = name(done)});
  const DpaNotification second = started_notification(dpa, thread.thread.get());
  thread.run();
  thread.notify();
  await_value(entered.get(), 1);

  thread.notify();
  rpc(dpa, notify_one, dpa_handle(second.get()));
  settle();
  EXPECT_EQ(value_of(entered.get()), 1);
  open_gate();

  EXPECT_EQ(settled_count(), 2);
  EXPECT_EQ(thread.notes().overlaps, 0);
}

TEST_F(DpaThreads, NothingActivatesAFinishedThreadUntilItIsStartedAgain) {
  const ScriptedThread thread(dpa, {.done = name(done), .finishes = 1});
  thread.run();
  thread.notify();
  await_value(done.get(), 1);
  thread.notify();
  thread.run();
  EXPECT_EQ(settled_count(), 1);
  EXPECT_EQ(thread.notes().ran_past_the_end, 0);

  EXPECT_OK(doca_dpa_thread_stop(thread.thread.get()));
  EXPECT_OK(doca_dpa_thread_start(thread.thread.get()));
  thread.run();
  EXPECT_EQ(settled_count(), 1);
  thread.notify();
  EXPECT_EQ(settled_count(), 2);
}

TEST_F(DpaThreads, ReturningFinishesAThreadWithOneWarning) {
  const Crowd crowd(dpa, 2, returning_thread, name(done));
  crowd.notify();
  await_value(done.get(), 2);
  crowd.notify();
  EXPECT_EQ(settled_count(), 2);
  EXPECT_EQ(take_broken_rule(), "dpa.thread-returned");
}

TEST_F(DpaThreads, AThreadMayTakeNoArgumentAndUseLocalStorage) {
  const DpaThread thread = new_dpa_thread(dpa, thread_without_argument, 0);
  EXPECT_OK(doca_dpa_thread_set_local_storage(thread.get(), name(done)));
  EXPECT_OK(doca_dpa_thread_start(thread.get()));
  const DpaNotification notification = started_notification(dpa, thread.get());
  EXPECT_OK(doca_dpa_thread_run(thread.get()));
  rpc(dpa, notify_one, dpa_handle(notification.get()));
  EXPECT_EQ(settled_count(), 1);
}

TEST_F(DpaThreads, NotifyingThroughAStoppedContextFaults) {
  const ScriptedThread thread(dpa, {.done = name(done)});
  const uint64_t handle = dpa_handle(thread.notification.get());
  thread.run();
  EXPECT_OK(doca_dpa_notification_completion_stop(thread.notification.get()));
  EXPECT_FAULT("dpa.must-be-started", dpa, notify_one, handle);
  EXPECT_EQ(settled_count(), 0);
}

TEST_F(DpaThreads, NotifyingWithoutItsAttributeWarns) {
  const Dpa plain = started_dpa(dev.get(), dpa_plain_app);
  const OwnedSyncEvent event = dpa_sync_event(dev.get(), plain.get());
  const Crowd crowd(plain.get(), 1, plain_thread, dpa_handle(event.get(), plain.get()));
  rpc(plain.get(), plain_notify, dpa_handle(crowd.notifications[0].get()));
  await_value(event.get(), 1);
  EXPECT_EQ(take_broken_rule(), "dpa.notify-attribute");
}

SOFTDPU_PEER(spinning_threads) {
  keep_to_one_core();
  const Bench bench;
  const DpaMemory shared(bench.dpa, sizeof(script));
  shared.store(script{.done = bench.name(bench.done)});
  const Crowd crowd(bench.dpa, 256, meeting_thread, shared.address());
  crowd.notify();
  await_value(bench.done.get(), 256);
}

TEST(DpaOnOneCore, TwoHundredFiftySixThreadsThatSpinWithoutACallAllMeet) {
  EXPECT_EQ(Peer(spinning_threads).join(), 0);
}

SOFTDPU_PEER(polling_launch) {
  keep_to_one_core();
  const Bench bench;
  EXPECT_OK(doca_dpa_kernel_launch_update_set(bench.dpa, nullptr, 0, bench.done.get(), 1, 256,
                                              count_down, bench.name(bench.gate)));
  EXPECT_EQ(rpc(bench.dpa, next_count), 1);
  await_value(bench.done.get(), 1);
  EXPECT_EQ(value_of(bench.gate.get()), 256);
}

TEST(DpaOnOneCore, TwoHundredFiftySixPollingRanksTakeTurnsFromTheLast) {
  EXPECT_EQ(Peer(polling_launch).join(), 0);
}

TEST_F(DpaThreads, ThoseThatWaitUseNoCpuAndNoDescriptor) {
  constexpr unsigned count = 128;
  const auto descriptors = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const DpaMemory scripts(dpa, count * sizeof(script));
  for (unsigned rank = 0; rank < count; ++rank) {
    // Half will sleep between activations, and half inside one.
    const script steps{
        .entered = name(entered), .gate = rank % 2 ? name(gate) : 0, .done = name(done)};
    scripts.store(steps, rank * sizeof steps);
  }
  const auto descriptors_before = descriptors();
  const Crowd crowd(dpa, count, scripted_thread, scripts.address(), sizeof(script));
  crowd.notify();
  EXPECT_EQ(settled_count(), count / 2);

  const OtherThreads before = OtherThreads::look("dpa-");
  std::this_thread::sleep_for(std::chrono::milliseconds(200));  // the time that is observed
  const OtherThreads after = OtherThreads::look("dpa-");

  EXPECT_GE(before.switches, count);
  EXPECT_EQ(after.switches, before.switches);
  EXPECT_TRUE(after.all_asleep);
  EXPECT_EQ(descriptors(), descriptors_before);
  open_gate();
  await_value(done.get(), count);
}

}  // namespace
}  // namespace softdpu::test
