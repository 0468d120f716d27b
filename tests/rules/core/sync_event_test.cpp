// SPDX-License-Identifier: Apache-2.0
// The rules of sync events.

#include <atomic>
#include <thread>
#include "doca/engine/event_context.hpp"
#include "support/other_threads.hpp"
#include "twins.hpp"

namespace softdpu::test {
namespace {

/// An event that has its locations, and is not started.
struct WithSyncEvent : MemoryTest {
  /// Starts the event, and imports it as another program would.
  OwnedSyncEvent start_and_import() const {
    const uint8_t* bytes = nullptr;
    size_t size = 0;
    OwnedSyncEvent imported;
    EXPECT_OK(doca_sync_event_start(event));
    EXPECT_OK(doca_sync_event_export_to_remote_pci(event, dev.get(), &bytes, &size));
    EXPECT_OK(doca_sync_event_create_from_export(dev.get(), bytes, size, Into(imported)));
    return imported;
  }

  OwnedSyncEvent owned = configured_sync_event(dev.get());
  doca_sync_event* event = owned.get();
};

RULE_CASE_F(WithSyncEvent, AddingALocationAfterStart, "sync-event.set-before-start") {
  if (faulty) doca_sync_event_start(event);
  FAILS_IF_FAULTY(doca_sync_event_add_subscriber_location_remote_pci(event));
}

RULE_CASE_F(MemoryTest, StartingAnEventWithoutASubscriber, "sync-event.locations") {
  const OwnedSyncEvent event = new_sync_event();
  ASSERT_OK(doca_sync_event_add_publisher_location_cpu(event.get(), dev.get()));
  if (!faulty) doca_sync_event_add_subscriber_location_cpu(event.get(), dev.get());
  FAILS_IF_FAULTY(doca_sync_event_start(event.get()));
}

RULE_CASE_F(WithEventContext, StartingAnEventBothWays, "sync-event.already-started") {
  if (faulty) doca_sync_event_start(subject.get());
  FAILS_IF_FAULTY(doca_ctx_start(context));
}

RULE_CASE_F(WithEventContext, StoppingAContextAsAnEvent, "sync-event.is-a-context") {
  subject.start();
  FAILS_IF_FAULTY(faulty ? doca_sync_event_stop(subject.get()) : doca_ctx_stop(context));
}

RULE_CASE_F(WithSyncEvent, UpdatingAnEventBeforeStart, "sync-event.not-started") {
  if (!faulty) doca_sync_event_start(event);
  FAILS_IF_FAULTY(doca_sync_event_update_set(event, 1));
}

RULE_CASE_F(WithSyncEvent, AddingALocationToAnImport, "sync-event.import-is-fixed") {
  const OwnedSyncEvent imported = start_and_import();
  if (faulty)
    FAILS_IF_FAULTY(doca_sync_event_add_publisher_location_cpu(imported.get(), dev.get()));
  EXPECT_OK(doca_sync_event_start(imported.get()));
}

RULE_CASE_F(WithSyncEvent, GivingAnOffsetAsAnEventsAddress, "sync-event.bad-address") {
  const uintptr_t base = faulty ? 0 : reinterpret_cast<uintptr_t>(memory.data());
  FAILS_IF_FAULTY(doca_sync_event_set_addr(event, reinterpret_cast<uint64_t*>(base + 64)));
}

RULE_CASE_F(MemoryTest, KeepingAnEventInABufferWithoutData, "sync-event.bad-buffer") {
  const Mmap mmap = started_mmap(dev.get(), memory, rdma_access);
  const Inventory inventory = started_inventory();
  const Buf buf = empty_buf(inventory.get(), mmap.get(), 0, 8);
  if (!faulty) doca_buf_set_data_len(buf.get(), 8);
  FAILS_IF_FAULTY(doca_sync_event_set_doca_buf(configured_sync_event(dev.get()).get(), buf.get()));
}

RULE_CASE_F(MemoryTest, ExportingAnEventWithoutARemoteLocation, "sync-event.export-not-declared") {
  const OwnedSyncEvent event = new_sync_event();
  ASSERT_OK(doca_sync_event_add_subscriber_location_cpu(event.get(), dev.get()));
  ASSERT_OK(faulty ? doca_sync_event_add_publisher_location_cpu(event.get(), dev.get())
                   : doca_sync_event_add_publisher_location_remote_pci(event.get()));
  ASSERT_OK(doca_sync_event_start(event.get()));
  const uint8_t* bytes = nullptr;
  size_t size = 0;
  FAILS_IF_FAULTY(doca_sync_event_export_to_remote_pci(event.get(), dev.get(), &bytes, &size));
}

RULE_CASE_F(WithSyncEvent, UpdatingAnImportAfterItsExporterStopped, "sync-event.exporter-gone") {
  const OwnedSyncEvent imported = start_and_import();
  ASSERT_OK(doca_sync_event_start(imported.get()));
  if (faulty) doca_sync_event_stop(event);
  FAILS_IF_FAULTY(doca_sync_event_update_set(imported.get(), 1));
}

RULE_CASE_F(WithSyncEvent, DestroyingAnEventUnderAWaiter, "sync-event.destroyed-while-awaited") {
  ASSERT_OK(doca_sync_event_start(event));
  std::atomic<bool> waiting = false;
  std::thread waiter([&] {
    waiting = true;
    FAILS_IF_FAULTY(doca_sync_event_wait_gt(event, 0, UINT64_MAX));
  });
  EXPECT_TRUE(eventually([&] { return waiting.load(); }));
  settle();
  if (faulty) {
    owned.reset();
  } else {
    EXPECT_OK(doca_sync_event_update_set(event, 1));
  }
  waiter.join();
}

RULE_CASE_F(WithEventContext, WaitingOnASingleBit, "sync-event.bad-mask") {
  subject.start();
  doca_task* wait = subject.new_wait(0, 0, faulty ? 0x1 : 0xff);
  FAILS_IF_FAULTY(doca_task_submit(wait));
  if (faulty) doca_task_free(wait);
}

/// An event whose value is in a buffer of an mmap with these rights.
struct EventInABuffer : MemoryTest {
  doca_error_t place(uint32_t access) {
    mmap = started_mmap(dev.get(), memory, access);
    buf = full_buf(inventory.get(), mmap.get(), 0, 8);
    return doca_sync_event_set_doca_buf(event.get(), buf.get());
  }

  Mmap mmap;
  Inventory inventory = started_inventory();
  Buf buf;
  OwnedSyncEvent event = configured_sync_event(dev.get());
};

RULE_CASE_F(EventInABuffer, KeepingAnEventWithoutRemoteRights, "sync-event.buffer-rights") {
  FAILS_IF_FAULTY(place(faulty ? rdma_access & ~DOCA_ACCESS_FLAG_RDMA_ATOMIC : rdma_access));
}

RULE_CASE_F(EventInABuffer, ExportingAnEventWithoutPciRights, "sync-event.buffer-without-pci") {
  ASSERT_OK(place(faulty ? rdma_access : rdma_access | pci_access));
  ASSERT_OK(doca_sync_event_start(event.get()));
  const uint8_t* blob = nullptr;
  size_t size = 0;
  EXPECT_OK(doca_sync_event_export_to_remote_pci(event.get(), dev.get(), &blob, &size));
}

SOFTDPU_PEER(lonely_waiter) {
  const Dev dev = open_device();
  const OwnedSyncEvent event = started_sync_event(dev.get());
  if (parent.receive<bool>()) doca_sync_event_update_set(event.get(), 1);
  EXPECT_OK(doca_sync_event_wait_gt(event.get(), 0, UINT64_MAX));
}

RULE_CASE(WaitingOnAnEventThatNobodyCanSet, "sync-event.never-set",
          .environment = {"SOFTDPU_STALL_AFTER=0.05"}) {
  Peer waiter(lonely_waiter);
  waiter.send(!faulty);
  if (!faulty) return;
  EXPECT_TRUE(eventually([] { return was_reported("sync-event.never-set"); }));
  waiter.kill();
}

}  // namespace
}  // namespace softdpu::test
