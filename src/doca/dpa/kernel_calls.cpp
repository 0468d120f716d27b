#include "doca/dpa/kernel_calls.hpp"

#include <sched.h>

#include "doca/core/device.hpp"
#include "doca/core/registration.hpp"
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
  if (memory->memory().imported()) {
    return misuse(rules::dpa_external_is_local, "{} is an import", memory->owner());
  }
  SOFTDPU_TRY(memory->check(address, 1, core::Use::read));
  if (const fabric::DeviceInfo& device = memory->nic().info(); device.type != DOCA_PCI_FUNC_TYPE_PF)
      [[unlikely]] {
    Activation::current().warn(misuse(rules::dpa_external_on_base,
                                      "this handle of {} is for {}, not a physical function",
                                      memory->owner(), device.name));
  }
  Process& process = Activation::current().process();
  if (process.image().is_checked()) process.windows().open(*memory);
  return address_of(memory->local(address));
}

Result<uint64_t> buffer_external_pointer(doca_dpa_dev_buf_t buffer) {
  const auto record = find_buffer(buffer);
  SOFTDPU_TRY(record);
  return external_pointer(record->mmap, record->addr);
}

Status read_event(core::SyncEvent& event, uint64_t& value) {
  SOFTDPU_TRY(event.require_started());
  value = event.value();
  note_poll(false);  // kernels mostly read an event in order to wait for it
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
  if (condition.holds(event.value())) return {};

  const Activation& activation = Activation::current();
  std::atomic<bool> cancelled{false};
  const Process::Waiter waiting(activation.process(), [&] {
    if (activation.may_wait().ok()) return;
    cancelled.store(true);
    event.wake_waiters();
  });
  SOFTDPU_TRY(activation.may_wait());
  return event.wait(condition, &cancelled);
}

}  // namespace softdpu::dpa::kernel
