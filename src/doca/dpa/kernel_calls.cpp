// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/kernel_calls.hpp"

#include <sched.h>

#include "base/os/tsan.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/memory/registration.hpp"
#include "doca/dpa/activity.hpp"
#include "doca/dpa/process.hpp"
#include "doca/dpa/rules.hpp"

namespace softdpu::dpa::kernel {
namespace {

void expect_role(Activation::Role role) {
  const Activation& activation = Activation::current();
  const Activation::Identity& identity = activation.identity();
  if (identity.role == role) return;
  constexpr const char* roles[] = {"an RPC", "a launched kernel", "a thread"};
  activation.warn(misuse(rules::dpa_call_suits_kernel, "{}() is running as {}", identity.function,
                         roles[static_cast<int>(identity.role)]));
}

}  // namespace

Status choose_context(const Context& context) {
  Activation& activation = Activation::current();
  SOFTDPU_TRY(activation.may_reach(context, context.home()));
  activation.choose_context(context.handle());
  return {};
}

uint64_t local_storage() {
  expect_role(Activation::Role::thread);
  return Activation::current().identity().local_storage;
}

Status yield() {
  expect_role(Activation::Role::launch);
  sched_yield();
  return Activation::current().may_wait();
}

Result<Activation*> may_end_activation() {
  Activation& activation = Activation::current();
  const Activation::Identity& identity = activation.identity();
  if (identity.role == Activation::Role::thread) [[likely]]
    return &activation;
  if (identity.role == Activation::Role::rpc) {
    return misuse(rules::dpa_rpc_returns, "{}() is an RPC, not a thread", identity.function);
  }
  expect_role(Activation::Role::thread);
  return &activation;
}

Result<uint64_t> external_pointer(doca_dpa_dev_mmap_t mmap, uint64_t address) {
  const auto memory = core::Registration::find(mmap);
  if (!memory) return core::Registration::explain(mmap);
  if (memory->memory().place == core::Memory::Place::rdma_import) {
    return misuse(rules::dpa_external_is_local, "{} was imported over RDMA", memory->owner());
  }
  SOFTDPU_TRY(memory->check(address, 1, core::Use::read));
  if (const DeviceInfo& device = memory->nic().info(); device.type != DOCA_PCI_FUNC_TYPE_PF)
      [[unlikely]] {
    Activation::current().warn(misuse(rules::dpa_external_on_base,
                                      "this handle of {} is for {}, not a physical function",
                                      memory->owner(), device.name));
  }
  if (address % 64 != 0) [[unlikely]] {
    Activation::current().warn(misuse(rules::dpa_external_is_aligned,
                                      "{:#x} in {} is {} bytes past a multiple of 64", address,
                                      memory->owner(), address % 64));
  }
  Process& process = Activation::current().process();
  const AddressRange range = memory->range();
  const AddressRange local = memory->memory().remote
                                 ? process.import_windows().open(*memory)->view()
                                 : AddressRange{address_of(memory->memory().local), range.length};
  if (process.image().is_checked()) process.windows().open(*memory, local);
  // Kernels and the host poll such memory with plain loads, and order it with the window's fences.
  tsan::allow_races(pointer_to(local.start), local.length);
  return local.start + (address - range.start);
}

Status fence_window(int accesses) {
  Activation& activation = Activation::current();
  if (accesses & __DPA_W) SOFTDPU_TRY(activation.write_back_window());
  if (!(accesses & __DPA_R)) return {};
  activation.invalidate_window();
  record_poll(false);  // kernels mostly invalidate in order to wait
  return {};
}

Result<uint64_t> update_atomically(uint64_t pointer, size_t size, bool replaces, uint64_t operand) {
  using Kind = fabric::AtomicOp::Kind;
  const auto window = Activation::current().process().import_windows().find(pointer);
  if (!window || pointer % size != 0) {
    return misuse(rules::dpa_kernel_survives, "{:#x} is not an aligned place in an import",
                  pointer);
  }
  SOFTDPU_TRY(Activation::current().write_back_window());
  if (size == 8 && !replaces) return window->apply(pointer, {Kind::fetch_add, operand});

  const uint64_t shift = pointer % 8 * 8, mask = UINT64_MAX >> (64 - 8 * size);
  Result<uint64_t> word = window->apply(pointer, {Kind::fetch_add, 0});
  while (word.ok()) {
    const uint64_t expected = *word, before = expected >> shift & mask;
    const uint64_t after = (replaces ? operand : before + operand) & mask;
    if (after == before) return before;
    word = window->apply(pointer,
                         {Kind::compare_swap, expected ^ (before ^ after) << shift, expected});
    if (word.ok() && *word == expected) return before;
  }
  return word;
}

Result<uint64_t> buffer_external_pointer(doca_dpa_dev_buf_t buffer) {
  const auto record = find_buffer(buffer);
  SOFTDPU_TRY(record);
  return external_pointer(record->mmap, record->addr);
}

Status read_event(core::SyncEvent& event, uint64_t& value) {
  SOFTDPU_TRY(event.require_started());
  value = event.value();
  Activation::current().invalidate_window();
  record_poll(false);  // kernels mostly read an event in order to wait for it
  return Activation::current().may_wait();
}

Status update_event(core::SyncEvent& event, core::SyncUpdate update) {
  SOFTDPU_TRY(event.require_started());
  Activation::current().expect_written_back("it updated a sync event");
  return event.update(update).status();
}

Status await_event(core::SyncEvent& event, uint64_t threshold, uint64_t mask) {
  SOFTDPU_TRY(event.require_started());
  const core::SyncCondition condition{core::SyncCondition::Test::greater, threshold, mask};
  Activation& activation = Activation::current();
  if (condition.holds(event.value())) {
    activation.invalidate_window();
    return {};
  }
  std::atomic<bool> cancelled{false};
  const Process::Waiter waiting(activation.process(), [&] {
    if (activation.may_wait().ok()) return;
    cancelled.store(true);
    event.wake_waiters();
  });
  SOFTDPU_TRY(activation.may_wait());
  const Activity::Wait shown(*activation.identity().activity, event.describe_wait(condition),
                             event.is_shared());
  SOFTDPU_TRY(event.wait(condition, &cancelled));
  activation.invalidate_window();
  return {};
}

}  // namespace softdpu::dpa::kernel
