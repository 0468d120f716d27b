// SPDX-License-Identifier: Apache-2.0
#include <unistd.h>
#include <csignal>

#include "event_context.hpp"
#include "support/other_threads.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

constexpr uint64_t whole = UINT64_MAX;

/// A call that is blocked, on a thread of its own.
class Waiter {
 public:
  template <class Call>
  explicit Waiter(Call call) : sleeper_([this, call] { result_ = call(); }) {
    EXPECT_FALSE(sleeper_.returned);
  }

  doca_error_t result() {
    sleeper_.join();
    return result_;
  }

 private:
  doca_error_t result_ = DOCA_ERROR_UNKNOWN;
  Sleeper sleeper_;
};

uint64_t add_to(doca_sync_event* event, uint64_t amount) {
  uint64_t before = 0;
  EXPECT_OK(doca_sync_event_update_add(event, amount, &before));
  return before;
}

std::string pci_blob(doca_sync_event* event, doca_dev* dev) {
  const uint8_t* data = nullptr;
  size_t size = 0;
  EXPECT_OK(doca_sync_event_export_to_remote_pci(event, dev, &data, &size));
  return {data, data + size};
}

doca_error_t try_import(doca_dev* dev, const std::string& blob, doca_sync_event** event) {
  return doca_sync_event_create_from_export(dev, reinterpret_cast<const uint8_t*>(blob.data()),
                                            blob.size(), event);
}

OwnedSyncEvent import_event(doca_dev* dev, const std::string& blob) {
  doca_sync_event* event = nullptr;
  EXPECT_OK(try_import(dev, blob, &event));
  return OwnedSyncEvent(event);
}

struct SyncEvent : testing::Test {
  Dev dev = open_device();
  OwnedSyncEvent owned = started_sync_event(dev.get());
  doca_sync_event* event = owned.get();
};

TEST_F(SyncEvent, ItStartsAtZeroAndWaitsCompareTheMaskedValue) {
  EXPECT_EQ(value_of(event), 0);
  EXPECT_OK(doca_sync_event_update_set(event, 0x1200));
  EXPECT_EQ(add_to(event, 0x34), 0x1200);
  EXPECT_OK(doca_sync_event_wait_eq(event, 0x34, 0xff));
  EXPECT_OK(doca_sync_event_wait_eq_yield(event, 0x1200, 0xff00));
  EXPECT_OK(doca_sync_event_wait_neq(event, 0x1234, 0xff));
  EXPECT_OK(doca_sync_event_wait_gt_yield(event, 0x33, 0xff));

  Waiter greater([&] { return doca_sync_event_wait_gt(event, 0x34, 0xff); });
  Waiter other([&] { return doca_sync_event_wait_neq_yield(event, 0x1234, whole); });
  add_to(event, 1);
  EXPECT_OK(greater.result());
  EXPECT_OK(other.result());
}

TEST_F(SyncEvent, ASleepingWaiterSeesAValueThatOnlyPasses) {
  Waiter waiter([&] { return doca_sync_event_wait_eq(event, 2, whole); });
  for (int step = 0; step < 3; ++step) add_to(event, 1);
  EXPECT_OK(waiter.result());
}

TEST_F(SyncEvent, DestroyingItReleasesItsWaiters) {
  Waiter waiter([&] { return doca_sync_event_wait_gt(event, 0, whole); });
  owned.reset();
  EXPECT_REFUSED(waiter.result(), DOCA_ERROR_SHUTDOWN, "sync-event.destroyed-while-awaited");
  EXPECT_REFUSED(doca_sync_event_update_set(event, 1), DOCA_ERROR_INVALID_VALUE,
                 "handle.destroyed");
}

TEST_F(SyncEvent, ItIsConfiguredThenStartedOneWay) {
  const Engine engine;
  const OwnedSyncEvent fresh = new_sync_event();
  uint64_t value = 0;
  const uint8_t* blob = nullptr;
  size_t size = 0;
  EXPECT_REFUSED(doca_sync_event_get(fresh.get(), &value), DOCA_ERROR_BAD_STATE,
                 "sync-event.not-started");
  EXPECT_OK(doca_sync_event_add_publisher_location_cpu(fresh.get(), dev.get()));
  EXPECT_REFUSED(doca_sync_event_start(fresh.get()), DOCA_ERROR_BAD_STATE, "sync-event.locations");
  EXPECT_OK(doca_sync_event_add_subscriber_location_remote_pci(fresh.get()));
  EXPECT_OK(doca_sync_event_start(fresh.get()));

  EXPECT_REFUSED(doca_sync_event_add_publisher_location_remote_net(fresh.get()),
                 DOCA_ERROR_BAD_STATE, "sync-event.set-before-start");
  EXPECT_REFUSED(doca_sync_event_export_to_remote_net(fresh.get(), &blob, &size),
                 DOCA_ERROR_NOT_SUPPORTED, "sync-event.export-not-declared");
  doca_ctx* context = doca_sync_event_as_ctx(fresh.get());
  engine.connect(context);
  EXPECT_REFUSED(doca_ctx_start(context), DOCA_ERROR_BAD_STATE, "sync-event.already-started");

  EXPECT_OK(doca_sync_event_stop(fresh.get()));
  EXPECT_OK(doca_ctx_start(context));
  EXPECT_REFUSED(doca_sync_event_stop(fresh.get()), DOCA_ERROR_BAD_STATE,
                 "sync-event.is-a-context");
  EXPECT_OK(doca_ctx_stop(context));
}

TEST_F(SyncEvent, EventsShareAValueInTheProgramsMemory) {
  std::vector<uint64_t> words{0, 40};
  const Mmap mmap = started_mmap(dev.get(), words, rdma_access);
  const Inventory inventory = started_inventory();
  const Buf both = full_buf(inventory.get(), mmap.get(), 0, 16);
  const Buf second = full_buf(inventory.get(), mmap.get(), 8, 8);
  const OwnedSyncEvent by_address = configured_sync_event(dev.get());
  const OwnedSyncEvent by_buffer = configured_sync_event(dev.get());

  EXPECT_REFUSED(doca_sync_event_set_addr(by_address.get(), reinterpret_cast<uint64_t*>(8)),
                 DOCA_ERROR_NOT_SUPPORTED, "sync-event.bad-address");
  EXPECT_REFUSED(doca_sync_event_set_doca_buf(by_buffer.get(), both.get()),
                 DOCA_ERROR_NOT_PERMITTED, "sync-event.bad-buffer");
  EXPECT_OK(doca_sync_event_set_addr(by_address.get(), &words[1]));
  EXPECT_OK(doca_sync_event_set_doca_buf(by_buffer.get(), second.get()));
  EXPECT_OK(doca_sync_event_start(by_address.get()));
  EXPECT_OK(doca_sync_event_start(by_buffer.get()));

  Waiter waiter([&] { return doca_sync_event_wait_eq(by_buffer.get(), 42, whole); });
  EXPECT_EQ(add_to(by_address.get(), 2), 40);
  EXPECT_OK(waiter.result());
  EXPECT_EQ(words, std::vector<uint64_t>({0, 42}));
}

TEST_F(SyncEvent, ANetworkExportIsImportedOnlyAsOne) {
  const uint8_t* data = nullptr;
  size_t size = 0;
  ASSERT_OK(doca_sync_event_export_to_remote_net(event, &data, &size));
  doca_sync_event_remote_net* remote = nullptr;
  EXPECT_REFUSED(doca_sync_event_remote_net_create_from_export(dev.get(), data, size - 1, &remote),
                 DOCA_ERROR_INVALID_VALUE, "descriptor.cut-short");
  EXPECT_OK(doca_sync_event_remote_net_create_from_export(dev.get(), data, size, &remote));
  EXPECT_OK(doca_sync_event_remote_net_destroy(remote));
  doca_sync_event* wrong = nullptr;
  EXPECT_REFUSED(try_import(dev.get(), {data, data + size}, &wrong), DOCA_ERROR_INVALID_VALUE,
                 "descriptor.wrong-kind");
}

TEST_F(SyncEvent, EverythingButTheGpuIsSupported) {
  const doca_devinfo* devinfo = doca_dev_as_devinfo(dev.get());
  for (const auto query :
       {doca_sync_event_cap_is_create_from_export_supported,
        doca_sync_event_cap_is_export_to_dpa_supported,
        doca_sync_event_cap_is_export_to_remote_net_supported,
        doca_sync_event_cap_is_export_to_remote_pci_supported,
        doca_sync_event_cap_remote_net_is_create_from_export_supported,
        doca_sync_event_cap_remote_net_is_export_to_dpa_supported,
        doca_sync_event_cap_task_get_is_supported, doca_sync_event_cap_task_notify_add_is_supported,
        doca_sync_event_cap_task_notify_set_is_supported,
        doca_sync_event_cap_task_wait_eq_is_supported,
        doca_sync_event_cap_task_wait_neq_is_supported}) {
    EXPECT_OK(query(devinfo));
  }
  for (const doca_error_t answer :
       {doca_sync_event_cap_is_export_to_gpu_supported(devinfo),
        doca_sync_event_cap_remote_net_is_export_to_gpu_supported(devinfo),
        doca_sync_event_add_publisher_location_gpu(event, nullptr),
        doca_sync_event_add_subscriber_location_gpu(event, nullptr),
        doca_sync_event_get_gpu_handle(event, nullptr, nullptr),
        doca_sync_event_remote_net_get_gpu_handle(nullptr, nullptr, nullptr)}) {
    EXPECT_EQ(answer, DOCA_ERROR_NOT_SUPPORTED);
  }
  for (int call = 0; call < 4; ++call) EXPECT_EQ(take_broken_rule(), "hardware.not-modelled");
}

using SyncEventTasks = WithEventContext;

TEST_F(SyncEventTasks, EachTypeDoesWhatItsFieldsSay) {
  subject.start();
  doca_sync_event* event = subject.get();
  uint64_t unused = 0, fetched = 0, read = 0;

  doca_sync_event_task_wait_neq* change = nullptr;
  EXPECT_OK(doca_sync_event_task_wait_neq_alloc_init(event, 1, 0xff, {.u64 = 4}, &change));
  doca_sync_event_task_wait_neq_set_wait_val(change, 0);
  doca_sync_event_task_wait_neq_set_mask(change, 0xff00);
  EXPECT_EQ(doca_sync_event_task_wait_neq_get_wait_val(change), 0);
  EXPECT_EQ(doca_sync_event_task_wait_neq_get_mask(change), 0xff00);
  EXPECT_OK(doca_task_submit(doca_sync_event_task_wait_neq_as_doca_task(change)));

  doca_sync_event_task_notify_set* set = nullptr;
  EXPECT_OK(doca_sync_event_task_notify_set_alloc_init(event, 1, {.u64 = 1}, &set));
  doca_sync_event_task_notify_set_set_set_val(set, 0xf0);
  EXPECT_EQ(doca_sync_event_task_notify_set_get_set_val(set), 0xf0);
  EXPECT_OK(doca_task_submit(doca_sync_event_task_notify_set_as_doca_task(set)));
  EXPECT_EQ(engine.drain(), 1);

  doca_sync_event_task_notify_add* add = nullptr;
  EXPECT_OK(doca_sync_event_task_notify_add_alloc_init(event, 1, &unused, {.u64 = 2}, &add));
  doca_sync_event_task_notify_add_set_inc_val(add, 0x20);
  doca_sync_event_task_notify_add_set_fetched_val_ptr(add, &fetched);
  EXPECT_EQ(doca_sync_event_task_notify_add_get_inc_val(add), 0x20);
  EXPECT_EQ(doca_sync_event_task_notify_add_get_fetched_val_ptr(add), &fetched);
  EXPECT_OK(doca_task_submit(doca_sync_event_task_notify_add_as_doca_task(add)));

  doca_sync_event_task_get* get = nullptr;
  EXPECT_OK(doca_sync_event_task_get_alloc_init(event, nullptr, {.u64 = 3}, &get));
  EXPECT_REFUSED(doca_task_submit(doca_sync_event_task_get_as_doca_task(get)),
                 DOCA_ERROR_INVALID_VALUE, "argument.null");
  doca_sync_event_task_get_set_ret_val_ptr(get, &read);
  EXPECT_EQ(doca_sync_event_task_get_get_ret_val_ptr(get), &read);
  EXPECT_OK(doca_task_submit(doca_sync_event_task_get_as_doca_task(get)));

  engine.drain();
  EXPECT_EQ(subject.ended_tags(), Tags({1, 2, 3, 4}));
  EXPECT_EQ(fetched, 0xf0);
  EXPECT_EQ(read, 0x110);
  EXPECT_EQ(unused, 0);
}

TEST_F(SyncEventTasks, AMaskIsAPowerOfTwoOfAdjacentBytes) {
  subject.start();
  subject.log.frees_tasks = false;
  doca_sync_event_task_wait_eq* wait = nullptr;
  EXPECT_OK(doca_sync_event_task_wait_eq_alloc_init(subject.get(), 0, 0, {}, &wait));
  doca_task* task = doca_sync_event_task_wait_eq_as_doca_task(wait);
  for (const uint64_t mask : Tags{0x1, 0xff0, 0xffffff, 0xff00ff}) {
    doca_sync_event_task_wait_eq_set_mask(wait, mask);
    EXPECT_REFUSED(doca_task_submit(task), DOCA_ERROR_INVALID_VALUE, "sync-event.bad-mask");
  }
  for (const uint64_t mask : Tags{0, 0xff00, 0xffff00, 0xffffffff00000000, whole}) {
    doca_sync_event_task_wait_eq_set_mask(wait, mask);
    EXPECT_EQ(doca_sync_event_task_wait_eq_get_mask(wait), mask);
    EXPECT_OK(doca_task_submit(task));
    EXPECT_EQ(engine.drain(), 1);
  }
  doca_task_free(task);
}

using SharedSyncEvent = SyncEvent;
constexpr uint64_t turns = 200;

SOFTDPU_PEER(event_player) {
  const Dev dev = open_device();
  const OwnedSyncEvent event = import_event(dev.get(), parent.receive_bytes());
  EXPECT_OK(doca_sync_event_start(event.get()));
  for (uint64_t turn = 1; turn < 2 * turns; turn += 2) {
    EXPECT_OK(doca_sync_event_wait_eq(event.get(), turn, whole));
    EXPECT_EQ(add_to(event.get(), 1), turn);
  }
  parent.meet();
  for (uint64_t turn = 0; turn < turns; ++turn) add_to(event.get(), 1);
}

TEST_F(SharedSyncEvent, BothProcessesUpdateAndWaitAndNoAdditionIsLost) {
  Peer peer(event_player, {"SOFTDPU_SIDE=dpu"});
  const std::string blob = pci_blob(event, dev.get());
  peer.send_bytes(blob.data(), blob.size());
  for (uint64_t turn = 1; turn < 2 * turns; turn += 2) {
    EXPECT_OK(doca_sync_event_update_set(event, turn));
    EXPECT_OK(doca_sync_event_wait_eq(event, turn + 1, whole));
  }
  peer.meet();
  for (uint64_t turn = 0; turn < turns; ++turn) add_to(event, 1);
  EXPECT_EQ(peer.join(), 0);
  EXPECT_EQ(value_of(event), 4 * turns);
}

SOFTDPU_PEER(event_exporter) {
  const Dev dev = open_device();
  const OwnedSyncEvent event = started_sync_event(dev.get());
  const std::string blob = pci_blob(event.get(), dev.get());
  parent.send_bytes(blob.data(), blob.size());
  EXPECT_OK(doca_sync_event_wait_eq(event.get(), 1, whole));
  for (int count = 0; count < 999; ++count) add_to(event.get(), 1);
  _exit(testing::UnitTest::GetInstance()->ad_hoc_test_result().Failed() ? 1 : 0);
}

TEST_F(SharedSyncEvent, TheLastUpdateOutlivesTheExporterAndOtherWaitsFail) {
  Peer peer(event_exporter, {"SOFTDPU_SIDE=dpu"});
  const std::string blob = peer.receive_bytes();
  const Engine engine;
  EventContext imported(engine, import_event(dev.get(), blob));
  EXPECT_REFUSED(doca_sync_event_add_publisher_location_remote_pci(imported.get()),
                 DOCA_ERROR_NOT_SUPPORTED, "sync-event.import-is-fixed");
  imported.start();
  EXPECT_OK(doca_task_submit(imported.new_wait(1000, 1)));
  EXPECT_OK(doca_task_submit(imported.new_wait(2000, 2)));
  EXPECT_OK(doca_sync_event_update_set(imported.get(), 1));
  EXPECT_EQ(peer.join(), 0);

  ASSERT_TRUE(engine.sleep_until([&] { return imported.log.endings.size() == 2; }));
  EXPECT_EQ(imported.ended_tags(), Tags({1, 2}));
  EXPECT_OK(imported.log.endings[0].status);
  constexpr doca_error_t aborted = DOCA_ERROR_CONNECTION_ABORTED;
  EXPECT_REFUSED(imported.log.endings[1].status, aborted, "sync-event.exporter-gone");
  EXPECT_EQ(value_of(imported.get()), 1000);
  EXPECT_OK(doca_sync_event_wait_gt(imported.get(), 999, whole));
  EXPECT_REFUSED(doca_sync_event_wait_gt(imported.get(), 1000, whole), aborted,
                 "sync-event.exporter-gone");
  EXPECT_REFUSED(doca_sync_event_update_set(imported.get(), 1), aborted,
                 "sync-event.exporter-gone");
  doca_sync_event* late = nullptr;
  EXPECT_REFUSED(try_import(dev.get(), blob, &late), aborted, "sync-event.exporter-gone");
}

SOFTDPU_PEER(waits_for_passing_values) {
  const Dev dev = open_device();
  const Engine engine;
  EventContext imported(engine, import_event(dev.get(), parent.receive_bytes()));
  imported.start();
  for (uint64_t value = 1; value <= 50; ++value) {
    EXPECT_OK(doca_task_submit(imported.new_wait(value, value)));
    parent.signal();
    ASSERT_TRUE(engine.sleep_until([&] { return imported.log.endings.size() == value; }));
    EXPECT_OK(imported.log.endings.back().status);
  }
}

TEST_F(SharedSyncEvent, AnImporterIsWokenByAValueThatDoesNotLast) {
  Peer peer(waits_for_passing_values, {"SOFTDPU_SIDE=dpu"});
  const std::string blob = pci_blob(event, dev.get());
  peer.send_bytes(blob.data(), blob.size());
  for (uint64_t value = 1; value <= 50; ++value) {
    peer.await();
    EXPECT_OK(doca_sync_event_update_set(event, value));
    EXPECT_OK(doca_sync_event_update_set(event, 0));
  }
  EXPECT_EQ(peer.join(), 0);
}

TEST_F(SharedSyncEvent, AnImportersTaskIsSubmittedWhileTheExporterIsStopped) {
  Peer peer(event_exporter, {"SOFTDPU_SIDE=dpu"});
  const Engine engine;
  EventContext imported(engine, import_event(dev.get(), peer.receive_bytes()));
  imported.start();
  peer.stop();
  EXPECT_OK(doca_task_submit(imported.new_set(1)));
  EXPECT_EQ(engine.drain(), 0);
  kill(peer.pid(), SIGCONT);  // resume() might collect its exit
  EXPECT_TRUE(engine.sleep_until([&] { return !imported.log.endings.empty(); }));
  EXPECT_OK(imported.log.endings.at(0).status);
}

TEST_F(SharedSyncEvent, AnImportersWaitDoesNotOvertakeItsOwnUpdate) {
  Peer peer(event_exporter, {"SOFTDPU_SIDE=dpu"});
  const Engine engine;
  EventContext imported(engine, import_event(dev.get(), peer.receive_bytes()));
  imported.start();
  peer.stop();
  EXPECT_OK(doca_task_submit(imported.new_set(7, 1)));
  EXPECT_OK(doca_task_submit(imported.new_wait(0, 2)));
  EXPECT_OK(doca_task_submit(imported.new_wait(7, 3)));
  EXPECT_EQ(engine.drain(), 0);
  peer.resume();
  EXPECT_TRUE(engine.sleep_until([&] { return imported.log.endings.size() == 2; }));
  EXPECT_EQ(imported.ended_tags(), Tags({1, 3}));
  EXPECT_OK(doca_sync_event_update_set(imported.get(), 0));
  EXPECT_TRUE(engine.sleep_until([&] { return imported.log.endings.size() == 3; }));
  EXPECT_OK(doca_sync_event_update_set(imported.get(), 1));
}

TEST_F(SharedSyncEvent, AnImportersWaiterSleepsAndAStoppedExportCannotBeImported) {
  const std::string blob = pci_blob(event, dev.get());
  const OwnedSyncEvent imported = import_event(dev.get(), blob);
  EXPECT_OK(doca_sync_event_start(imported.get()));
  Waiter waiter([&] { return doca_sync_event_wait_eq(imported.get(), 5, whole); });
  EXPECT_OK(doca_sync_event_update_set(event, 5));
  EXPECT_EQ(value_of(imported.get()), 5);
  EXPECT_OK(waiter.result());

  EXPECT_OK(doca_sync_event_stop(event));
  doca_sync_event* late = nullptr;
  EXPECT_REFUSED(try_import(dev.get(), blob, &late), DOCA_ERROR_CONNECTION_ABORTED,
                 "sync-event.exporter-gone");
}

}  // namespace
}  // namespace softdpu::test
