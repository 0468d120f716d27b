// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_buf_array.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <optional>
#include <string>

#include "kernels.h"
#include "support/command.hpp"
#include "support/doca_dpa.hpp"
#include "support/other_threads.hpp"
#include "support/pattern.hpp"
#include "support/peer.hpp"
#include "support/profile.hpp"

extern "C" {
extern doca_dpa_app *dpa_test_app, *dpa_plain_app;

// clang-format off
doca_dpa_func_t
  // call_kernels.c
  next_count, counter_address, weigh, invert_bytes, rank_and_count, local_storage_in_rpc,
  reschedule_in_rpc, notify_each, notify_one, log_each_level, log_padded, trace_times, flush_trace,
  table_add, table_remove, table_find, set_add_and_get, wait_in_rpc, read_entry, counter_of,
  acknowledge, arm, choose_and_arm, post_copy, buffer_at, aim_at_end, post_buffer_copy,
  post_wait_gt, post_wait_ne, swap_external, swap_in_buffer, read_clocks, fixed_reciprocal,
  fixed_power, fixed_logarithm,
  // thread_kernels.c
  scripted_thread, returning_thread, thread_without_argument, lingering_thread, polling_thread,
  endless_thread, meeting_thread, empty_kernel, record_identity, append_digit, count_down,
  wait_masked, finish_in_launch, post_inbox, post_room, send_bytes, serve, trusting_thread,
  one_by_one_thread, rally_thread, interleave,
  // plain_kernels.c
  plain_notify, plain_thread;
// clang-format on
}

namespace softdpu::test {

using testing::ElementsAre;
using testing::HasSubstr;

using Group = Held<doca_dpa_tg, doca_dpa_thread_group_destroy>;
using Affinity = Held<doca_dpa_eu_affinity, doca_dpa_eu_affinity_destroy>;
using BufferArray = Held<doca_buf_arr, doca_buf_arr_destroy>;
using HashTable = Held<doca_dpa_hash_table, doca_dpa_hash_table_destroy>;

inline Group new_group(doca_dpa* dpa, unsigned size) {
  doca_dpa_tg* group = nullptr;
  EXPECT_OK(doca_dpa_thread_group_create(dpa, size, &group));
  return Group(group);
}

inline Affinity new_affinity(doca_dpa* dpa) {
  doca_dpa_eu_affinity* affinity = nullptr;
  EXPECT_OK(doca_dpa_eu_affinity_create(dpa, &affinity));
  return Affinity(affinity);
}

inline HashTable new_hash_table(doca_dpa* dpa, unsigned size) {
  doca_dpa_hash_table* table = nullptr;
  EXPECT_OK(doca_dpa_hash_table_create(dpa, size, &table));
  return HashTable(table);
}

inline BufferArray started_buffer_array(doca_dpa* dpa, doca_mmap* mmap, size_t count, size_t size) {
  doca_buf_arr* array = nullptr;
  EXPECT_OK(doca_buf_arr_create(count, &array));
  EXPECT_OK(doca_buf_arr_set_params(array, mmap, size, 0));
  EXPECT_OK(doca_buf_arr_set_target_dpa(array, dpa));
  EXPECT_OK(doca_buf_arr_start(array));
  return BufferArray(array);
}

/// A started context, and three events.
struct Bench {
  explicit Bench(const std::string& log_path = "", doca_dpa_app* app = dpa_test_app)
      : owned(new_dpa(dev.get(), app)) {
    if (!log_path.empty()) {
      EXPECT_OK(doca_dpa_log_file_set_path(dpa, log_path.c_str()));
      EXPECT_OK(doca_dpa_trace_file_set_path(dpa, log_path.c_str()));
    }
    EXPECT_OK(doca_dpa_start(dpa));
    for (OwnedSyncEvent* event : {&entered, &gate, &done}) *event = dpa_sync_event(dev.get(), dpa);
  }

  uint64_t name(const OwnedSyncEvent& event) const { return dpa_handle(event.get(), dpa); }
  void open_gate() const { EXPECT_OK(doca_sync_event_update_set(gate.get(), 1)); }

  /// How many activations have ended, once no more are coming.
  uint64_t settled_count() const {
    settle();
    return value_of(done.get());
  }

  /// The oldest unread entry, if there is one.
  std::optional<entry> read(doca_dpa_completion* completion) const {
    const DpaMemory memory(dpa, sizeof(entry));
    if (!rpc(dpa, read_entry, dpa_handle(completion), memory.address())) return std::nullopt;
    return memory.load<entry>();
  }

  entry await_entry(doca_dpa_completion* completion) const {
    std::optional<entry> found;
    EXPECT_TRUE(eventually([&] { return (found = read(completion)).has_value(); }));
    return found.value_or(entry{});
  }

  Dev dev = open_device();
  Dpa owned;
  doca_dpa* dpa = owned.get();
  OwnedSyncEvent entered, gate, done;
};

/// A started thread whose argument is a script, with a notification context.
struct ScriptedThread {
  ScriptedThread(doca_dpa* context, const script& steps,
                 doca_dpa_func_t* function = scripted_thread)
      : dpa(context),
        memory(dpa, sizeof steps),
        thread(started_dpa_thread(dpa, function, memory.address())),
        notification(started_notification(dpa, thread.get())) {
    memory.store(steps);
  }

  void run() const { EXPECT_OK(doca_dpa_thread_run(thread.get())); }
  void notify() const { rpc(dpa, notify_one, dpa_handle(notification.get())); }
  script notes() const { return memory.load<script>(); }

  doca_dpa* dpa;
  DpaMemory memory;
  DpaThread thread;
  DpaNotification notification;
};

struct DpaTest : testing::Test, Bench {};

}  // namespace softdpu::test
