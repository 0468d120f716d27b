#include "base/guarded_copy.hpp"

#include <atomic>
#include <csetjmp>
#include <csignal>

#include "base/bytes.hpp"
#include "base/crash_signals.hpp"

namespace softdpu {
namespace {

struct GuardedAccess {
  AddressRange source, destination;
  sigjmp_buf way_out;
};

// Only this thread and its signal handler use them.
struct ThreadGuard {
  GuardedAccess* under_way;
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
  siglongjmp(access->way_out,
             static_cast<int>(in_destination ? Missing::destination : Missing::source));
}

// A fault whose signal is blocked kills the process, and many programs' threads block all signals.
[[gnu::cold, gnu::noinline]] void prepare_this_thread() {
  thread_guard.prepared = true;
  catch_missing_memory();
  crash_signals::unblock({SIGSEGV, SIGBUS});
}

}  // namespace

bool catch_missing_memory() {
  return crash_signals::step_in_front(SIGSEGV, leave_guarded_access) &&
         crash_signals::step_in_front(SIGBUS, leave_guarded_access);
}

Missing run_guarded(AddressRange source, AddressRange destination, void (*access)(void*),
                    void* closure) {
  if (!thread_guard.prepared) [[unlikely]]
    prepare_this_thread();
  GuardedAccess guarded;
  guarded.source = source;
  guarded.destination = destination;
  switch (sigsetjmp(guarded.way_out, 0)) {
    case 0: break;
    case static_cast<int>(Missing::source): return Missing::source;
    default: return Missing::destination;
  }
  thread_guard.under_way = &guarded;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  access(closure);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread_guard.under_way = nullptr;
  return Missing::nothing;
}

Missing guarded_copy(void* to, const void* from, size_t count) {
  return run_guarded({address_of(from), count}, {address_of(to), count},
                     [=] { move_bytes(to, from, count); });
}

}  // namespace softdpu
