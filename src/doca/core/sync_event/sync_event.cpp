// SPDX-License-Identifier: Apache-2.0
#include "doca/core/sync_event/sync_event.hpp"

#include <cerrno>
#include <cstring>

#include "base/os/tsan.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/engine/progress_engine.hpp"
#include "doca/core/memory/buffer.hpp"
#include "doca/core/sync_event/deadlock_check.hpp"
#include "doca/core/sync_event/sync_event_link.hpp"
#include "doca/core/sync_event/sync_event_rules.hpp"
#include "fabric/memory/page_protection.hpp"
#include "fabric/memory/region.hpp"
#include "fabric/process/refusal.hpp"
#include "verbs/provider.hpp"

namespace softdpu::core {
namespace {

struct RemoteWord {
  static constexpr BlobFormat format{BlobKind::sync_event_net, 1};
  uint64_t address;
  uint64_t rkey;
};

template <class Payload>
SyncEvent::Blob bytes_of_blob(const core::Blob<Payload>& blob) {
  return {static_cast<const uint8_t*>(blob.data()), blob.size()};
}

}  // namespace

struct SyncEvent::Setup {
  bool declares(Location location) const {
    return ((publishers | subscribers) & static_cast<unsigned>(location)) != 0;
  }

  unsigned publishers = 0, subscribers = 0;  // sets of Location
  std::shared_ptr<Nic> nic;                  // where RDMA peers find the event
  uint64_t* word = nullptr;                  // the program's, if it gave one
  std::shared_ptr<void> word_keeper;
  bool word_lacks_pci_rights = false;

  std::shared_ptr<SyncEventExport> pci_export;
  std::optional<core::Blob<SyncEventAddress>> pci_blob;
  verbs::Owned<ibv_mr> region;
  std::optional<core::Blob<RemoteWord>> net_blob;
};

SyncEvent::SyncEvent()
    : Context(kind),
      gets(*this, TaskPoolBase::unlimited, rules::ctx_is_idle_to_configure),
      sets(*this, TaskPoolBase::unlimited, rules::ctx_is_idle_to_configure),
      adds(*this, TaskPoolBase::unlimited, rules::ctx_is_idle_to_configure),
      equal_waits(*this, TaskPoolBase::unlimited, rules::ctx_is_idle_to_configure),
      not_equal_waits(*this, TaskPoolBase::unlimited, rules::ctx_is_idle_to_configure),
      counter_(std::make_shared<SyncCounter>()),
      setup_(std::make_unique<Setup>()) {}

SyncEvent::~SyncEvent() {
  if (import_) import_->close();
  withdraw_exports();
}

void SyncEvent::wake_pinned_callers() {
  if (import_) import_->close();
  counter_->abandon();
}

Result<std::unique_ptr<SyncEvent>> SyncEvent::import(Device&, Blob blob) {
  const auto address = unseal<SyncEventAddress>(blob.data(), blob.size());
  SOFTDPU_TRY(address);
  SOFTDPU_TRY(fabric::require_own_node(static_cast<NodeNumber>(address->node)));
  auto event = std::make_unique<SyncEvent>();
  event->import_ = std::make_shared<SyncEventImport>(event->counter_);
  if (!event->import_->open(*address)) {
    SOFTDPU_TRY(fabric::refusal_by(address->exporter));
    return misuse(rules::sync_event_exporter_is_there, "the exported event is not on this fabric");
  }
  return event;
}

Status SyncEvent::require_started() const {
  return started() ? Status{} : misuse(rules::sync_event_is_started, "{} is not started", name());
}

Status SyncEvent::require_configurable() const {
  if (import_) return misuse(rules::sync_event_import_is_fixed, "{} is an import", name());
  if (started()) return misuse(rules::sync_event_set_before_start, "{} is started", name());
  return {};
}

Status SyncEvent::add_location(Role role, Location location, std::shared_ptr<Nic> nic) {
  SOFTDPU_TRY(require_configurable());
  const bool subscribing = role == Role::subscriber;
  (subscribing ? setup_->subscribers : setup_->publishers) |= static_cast<unsigned>(location);
  if (nic && (subscribing || !setup_->nic)) setup_->nic = std::move(nic);
  return {};
}

Status SyncEvent::set_address(api::Required<uint64_t*> word) {
  SOFTDPU_TRY(require_configurable());
  const uint64_t address = address_of(word.pointer);
  const auto range = AddressRange::checked(address, sizeof(uint64_t));
  const bool aligned = address % sizeof(uint64_t) == 0;
  if (!aligned || !range || !fabric::is_mapped(*range)) {
    return misuse(rules::sync_event_address_is_usable, "the address {:#x} is not {}", address,
                  aligned ? "mapped" : "a multiple of 8");
  }
  setup_->word = word;
  setup_->word_lacks_pci_rights = false;
  setup_->word_keeper.reset();
  return {};
}

Status SyncEvent::set_buffer(Buffer& buffer) {
  SOFTDPU_TRY(require_configurable());
  SOFTDPU_TRY(buffer.require_taken());
  const auto unusable = [&](const std::string& why) {
    return misuse(rules::sync_event_buffer_is_usable, "{} {}", buffer.name(), why);
  };
  const AddressRange data = buffer.data();
  if (!buffer.mmap() || buffer.mmap()->imported()) return unusable("is not in local memory");
  const Memory& memory = buffer.mmap()->memory();
  if (buffer.next()) return unusable("is a list");
  if (!memory.permissions.any_of(Permissions::writes)) return unusable("is read-only");
  std::byte* local = memory.local + (data.start - memory.range.start);
  if (data.length != sizeof(uint64_t) || address_of(local) % sizeof(uint64_t) != 0) {
    return unusable(fmt::format("has {} bytes of data at {:#x}", data.length, data.start));
  }
  constexpr uint32_t needed = DOCA_ACCESS_FLAG_LOCAL_READ_WRITE | Permissions::rdma;
  if ((memory.permissions.mask & needed) != needed) {
    return misuse(rules::sync_event_buffer_has_rights, "{} permits only {}", buffer.mmap()->name(),
                  memory.permissions.text());
  }
  setup_->word_lacks_pci_rights = !memory.permissions.any_of(DOCA_ACCESS_FLAG_PCI_READ_WRITE);
  setup_->word = pointer_to<uint64_t>(address_of(local));
  setup_->word_keeper = memory.keeper;
  return {};
}

Status SyncEvent::start_alone() {
  if (started()) return misuse(rules::sync_event_starts_once, "{} is started", name());
  if (!import_ && (setup_->publishers == 0 || setup_->subscribers == 0)) {
    return misuse(rules::sync_event_has_locations, "{} has no {}", name(),
                  setup_->publishers == 0 ? "publisher" : "subscriber");
  }
  if (setup_->word) {
    counter_->poll_for_stores();
    shared_ = true;
    counter_->move_to(setup_->word);
  }
  started_.store(true, std::memory_order_release);
  return {};
}

Status SyncEvent::stop_alone() {
  if (!idle()) return misuse(rules::sync_event_stops_as_started, "{} runs as a context", name());
  on_idle();
  return {};
}

Status SyncEvent::on_start() { return start_alone(); }

void SyncEvent::on_idle() {
  if (!started_.exchange(false)) return;
  withdraw_exports();
  if (setup_->word) counter_->move_to(nullptr);
}

Status SyncEvent::require_exportable() const {
  if (import_) return misuse(rules::sync_event_import_is_fixed, "{} is an import", name());
  return require_started();
}

Result<SyncEvent::Blob> SyncEvent::export_to_pci() {
  SOFTDPU_TRY(require_exportable());
  if (!setup_->declares(Location::remote_pci)) {
    return misuse(rules::sync_event_export_is_declared, "{} has no remote PCI location", name());
  }
  if (setup_->word_lacks_pci_rights) {
    report("doca_sync_event_export_to_remote_pci",
           misuse(rules::sync_event_buffer_has_pci_rights,
                  "the buffer of {} cannot be written over PCI", name()));
  }
  shared_ = true;
  if (!setup_->pci_export) {
    setup_->pci_export = std::make_shared<SyncEventExport>(counter_);
    export_.store(setup_->pci_export.get());
  }
  if (!setup_->pci_blob) setup_->pci_blob.emplace(setup_->pci_export->open());
  return bytes_of_blob(*setup_->pci_blob);
}

Result<SyncEvent::Blob> SyncEvent::export_to_net() {
  SOFTDPU_TRY(require_exportable());
  if (setup_->net_blob) return bytes_of_blob(*setup_->net_blob);
  if (!setup_->declares(Location::remote_net) || !setup_->nic) {
    return misuse(rules::sync_event_export_is_declared, "{} has no {} location", name(),
                  setup_->nic ? "remote network" : "CPU or DPA");
  }

  shared_ = true;
  constexpr unsigned access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ |
                              IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC;
  const verbs::Verbs& device = verbs::verbs();
  ibv_pd* pd = setup_->nic->pd();
  uint64_t* word = counter_->word();
  if (device.reg_watched_mr) {
    // Deregistration waits for this, and comes before our members go.
    const auto on_store = [this] {
      SyncEventExport* const exported = export_.load();
      counter_->notice_store();
      if (exported) exported->run();
    };
    setup_->region.reset(device.reg_watched_mr(pd, word, sizeof *word, access, on_store));
  } else {
    counter_->poll_for_stores();
    setup_->region.reset(device.reg_mr_iova2(pd, word, sizeof *word, address_of(word), access));
  }
  if (!setup_->region) {
    return misuse(rules::sync_event_registers, "{} cannot register {}: {}",
                  setup_->nic->info().name, name(), std::strerror(errno));
  }
  return bytes_of_blob(
      setup_->net_blob.emplace(RemoteWord{address_of(word), setup_->region->rkey}));
}

void SyncEvent::withdraw_exports() {
  setup_->region.reset();
  setup_->net_blob.reset();
  if (setup_->pci_export) setup_->pci_export->close();
  setup_->pci_blob.reset();
}

uint64_t SyncEvent::value() {
  if (import_) import_->run();
  const uint64_t now = counter_->value();
  acquire_updates();
  return now;
}

void SyncEvent::acquire_updates() const {
  tsan::acquire(this);
  if (tsan::watches_program && is_shared()) tsan::acquire(&tsan::device_work);
}

Result<uint64_t> SyncEvent::update(SyncUpdate update) {
  tsan::release(this);
  tsan::release(&tsan::device_work);
  if (import_) {
    const std::optional<uint64_t> before = import_->update(update);
    if (!before) return abandoned();
    acquire_updates();
    return *before;
  }
  SyncEventExport* const exported = export_.load();
  if (exported) exported->run();
  const uint64_t before = counter_->apply(update);
  if (update.kind == SyncUpdate::Kind::add) acquire_updates();  // the caller may be given `before`
  if (exported) exported->run();
  return before;
}

void SyncEvent::access(SyncAccessTask& task, std::optional<SyncUpdate> change) {
  if (import_ && (change || !asking_.empty())) {  // a get must not overtake an update
    task.asked_ =
        import_->ask(change.value_or(SyncUpdate{SyncUpdate::Kind::add, 0}), engine()->notifier());
    return asking_.push_back(task);
  }
  const uint64_t before = change ? *update(*change) : value();
  if (task.before_) *task.before_ = before;
  complete(task);
}

void SyncEvent::record_new_wait() {
  if (import_) import_->run();
}

Status SyncEvent::abandoned() const {
  if (!handles::find<SyncEvent>(handle())) {
    return misuse(rules::sync_event_outlives_waits, "{} is being destroyed", name());
  }
  return misuse(rules::sync_event_exporter_is_there,
                "the exporter of {} has stopped it or ended; its last value was {}", name(),
                counter_->value());
}

Status SyncEvent::wait(SyncCondition condition, const std::atomic<bool>* cancelled) {
  if (condition.holds(value())) return {};
  SyncCounter::Waiter waiter{condition};
  counter_->enlist(waiter);
  record_new_wait();
  if (!cancelled) look_for_deadlock(waiter);
  const SyncCounter::Outcome outcome = counter_->await(waiter, cancelled);
  acquire_updates();
  if (outcome == SyncCounter::Outcome::abandoned) return abandoned();
  return outcome == SyncCounter::Outcome::met ? DOCA_SUCCESS : DOCA_ERROR_SHUTDOWN;
}

/// Returns once the wait has ended. It must not throw, as the waiter is enlisted.
void SyncEvent::look_for_deadlock(const SyncCounter::Waiter& waiter) try {
  for (DeadlockCheck check; !counter_->ends_by(waiter, check.next_look()) && !is_shared();)
    report("waiting for a sync event", check.look(describe_wait(waiter.condition)));
} catch (const std::bad_alloc&) {
}

std::string SyncEvent::describe_wait(SyncCondition condition) const {
  constexpr std::array tests{"exceed", "reach", "equal", "differ from"};
  return fmt::format("{} to {} {}", name(), tests[static_cast<size_t>(condition.test)],
                     condition.operand);
}

SyncWatch SyncEvent::watch(SyncCondition condition, SyncCounter::Action action) {
  if (import_) import_->run();
  SyncWatch watch(counter_, counter_->watch(condition, std::move(action)));
  record_new_wait();
  return watch;
}

void SyncEvent::enlist(SyncWaitTask& task) {
  if (import_) import_->run();
  task.waiter_.notifier = engine()->notifier().get();
  task.waiter_.follows_update = !asking_.empty();
  counter_->enlist(task.waiter_);
  waiting_.push_back(task);
  record_new_wait();
}

void SyncEvent::delist(SyncWaitTask& task) {
  counter_->delist(task.waiter_);
  waiting_.remove(task);
}

void SyncEvent::poll() {
  while (SyncAccessTask* task = asking_.front()) {
    const AskedUpdate::State state = task->asked_->state.load(std::memory_order_acquire);
    if (state == AskedUpdate::State::awaited) break;
    const bool applied = state == AskedUpdate::State::applied;
    if (applied && task->before_) *task->before_ = task->asked_->before;
    complete(*asking_.pop_front(), applied ? Status{} : abandoned());
  }
  for (SyncWaitTask* next = waiting_.front(); next;) {
    SyncWaitTask& task = *std::exchange(next, waiting_.after(*next));
    const SyncCounter::Outcome outcome = task.waiter_.outcome.load(std::memory_order_acquire);
    if (outcome == SyncCounter::Outcome::pending) continue;
    delist(task);  // also waits until the updater has finished with our notifier
    complete(task, outcome == SyncCounter::Outcome::met ? Status{} : abandoned());
  }
}

bool SyncEvent::arm() {
  if (!asking_.empty() && asking_.front()->asked_->state.load() != AskedUpdate::State::awaited)
    return true;
  for (const SyncWaitTask* task = waiting_.front(); task; task = waiting_.after(*task)) {
    if (task->waiter_.outcome.load() != SyncCounter::Outcome::pending) return true;
  }
  return false;
}

void SyncEvent::on_stop() {
  poll();
  while (SyncWaitTask* task = waiting_.front()) {
    delist(*task);
    complete(*task, flushed);
  }
}

Result<std::unique_ptr<RemoteSyncEvent>> RemoteSyncEvent::import(Device&, SyncEvent::Blob blob) {
  const auto word = unseal<RemoteWord>(blob.data(), blob.size());
  SOFTDPU_TRY(word);
  return std::make_unique<RemoteSyncEvent>(word->address, static_cast<uint32_t>(word->rkey));
}

}  // namespace softdpu::core
