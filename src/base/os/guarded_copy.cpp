// SPDX-License-Identifier: Apache-2.0
#include "base/os/guarded_copy.hpp"

#include <atomic>
#include <csetjmp>
#include <csignal>

#include "base/os/crash_signals.hpp"
#include "base/util/bytes.hpp"

namespace softdpu {
namespace {

struct GuardedAccess {
  AddressRange source, destination;
  sigjmp_buf way_out;
};

// Only this thread and its signal handler use them.
struct ThreadGuard {
  GuardedAccess* under_way;
  Missing missing;
  bool prepared;
};
[[gnu::tls_model("initial-exec")]] thread_local ThreadGuard thread_guard{};

bool leave_guarded_access(const crash_signals::Signal& signal) {
  GuardedAccess* const access = thread_guard.under_way;
  if (!access || !signal.is_fault()) return false;
  const uint64_t address = address_of(signal.info.si_addr);
  const bool in_destination = access->destination.contains(address, 1);
  if (!in_destination && !access->source.contains(address, 1)) return false;
  thread_guard.under_way = nullptr;
  signal.restore_mask();
  thread_guard.missing = in_destination ? Missing::destination : Missing::source;
  siglongjmp(access->way_out, 1);
}

// A fault whose signal is blocked kills the process, and many programs' threads block all signals.
[[gnu::cold, gnu::noinline]] void prepare_this_thread() {
  thread_guard.prepared = true;
  catch_missing_memory();
  crash_signals::unblock({SIGSEGV, SIGBUS});
}

// A function that calls sigsetjmp cannot be inlined, so the access is inlined into it instead.
template <class Access>
Missing run_guarded_access(AddressRange source, AddressRange destination, Access access) {
  GuardedAccess guarded;
  guarded.source = source;
  guarded.destination = destination;
  if (!thread_guard.prepared) [[unlikely]]
    prepare_this_thread();
  if (sigsetjmp(guarded.way_out, 0) != 0) [[unlikely]]
    return thread_guard.missing;
  thread_guard.under_way = &guarded;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  access(guarded);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread_guard.under_way = nullptr;
  return Missing::nothing;
}

}  // namespace

bool catch_missing_memory() {
  return crash_signals::step_in_front(SIGSEGV, leave_guarded_access) &&
         crash_signals::step_in_front(SIGBUS, leave_guarded_access);
}

Missing run_guarded(AddressRange source, AddressRange destination, void (*access)(void*),
                    void* closure) {
  return run_guarded_access(source, destination, [=](const GuardedAccess&) { access(closure); });
}

Missing guarded_copy(void* to, const void* from, size_t count) {
  return run_guarded_access({address_of(from), count}, {address_of(to), count},
                            [](const GuardedAccess& copy) {
                              move_bytes(pointer_to(copy.destination.start),
                                         pointer_to(copy.source.start), copy.source.length);
                            });
}

}  // namespace softdpu
