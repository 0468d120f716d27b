#include "doca/dpa/carrier.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/immortal.hpp"

namespace softdpu::dpa {
namespace {

// A key, unlike a thread_local object, can be read in a signal handler on any thread, and still
// holds while the main thread runs the program's exit handlers.
pthread_key_t carrier_key;
std::atomic<bool> has_carrier_key{false};  // released once the key is made

struct Carriers {
  std::mutex mutex;
  std::map<const void*, std::unique_ptr<Carrier>> all;
};

Carriers& carriers() {
  static Immortal<Carriers> instance;
  return *instance;
}

AddressRange stack_of_this_thread() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* start = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &start, &size);
  pthread_attr_destroy(&attributes);
  return {address_of(start), size};
}

}  // namespace

Carrier::Carrier() : stack_(stack_of_this_thread()), watch_(RunTimeWatch::watch_this_thread()) {
  catch_crashes();
  unblock_crash_signals();
}

Carrier::~Carrier() { watch_->stop_watching(); }

Carrier* Carrier::if_enrolled() {
  if (!has_carrier_key.load(std::memory_order_acquire)) return nullptr;
  return static_cast<Carrier*>(pthread_getspecific(carrier_key));
}

Carrier& Carrier::enrol() {
  static std::once_flag prepared;
  std::call_once(prepared, [] {
    has_carrier_key.store(pthread_key_create(&carrier_key, dismiss) == 0);
    pthread_atfork([] { carriers().mutex.lock(); }, [] { carriers().mutex.unlock(); },
                   [] {
                     own_ = nullptr;  // a child inherits no timer, so it enrols afresh
                     if (has_carrier_key.load()) pthread_setspecific(carrier_key, nullptr);
                     carriers().mutex.unlock();
                   });
  });
  auto made = std::make_unique<Carrier>();
  Carrier& carrier = *made;
  const std::lock_guard lock(carriers().mutex);
  carriers().all.emplace(&carrier, std::move(made));
  if (has_carrier_key.load()) pthread_setspecific(carrier_key, &carrier);
  own_ = &carrier;
  return carrier;
}

void Carrier::dismiss(void* carrier) {
  own_ = nullptr;
  std::unique_lock lock(carriers().mutex);
  const auto ended = carriers().all.extract(carrier);
  lock.unlock();
}

bool Carrier::is_kernel_stack(uint64_t address, uint64_t length) {
  const std::lock_guard lock(carriers().mutex);
  return std::any_of(carriers().all.begin(), carriers().all.end(), [&](const auto& entry) {
    const Carrier& carrier = *entry.second;
    const uint64_t top = carrier.kernel_top.load(std::memory_order_relaxed);
    return carrier.stack_.contains(top, 0) && carrier.stack_.contains(address, length) &&
           address + length <= top;
  });
}

}  // namespace softdpu::dpa
