// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/kernel_thread.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/os/mutex.hpp"
#include "base/util/immortal.hpp"

namespace softdpu::dpa {
namespace {

// A key, unlike a thread_local object, can be read in a signal handler on any thread, and still
// holds while the main thread runs the program's exit handlers.
pthread_key_t thread_key;
std::atomic<bool> has_thread_key{false};  // released once the key is made

struct KernelThreads {
  Mutex mutex;
  std::map<const void*, std::unique_ptr<KernelThread>> all SOFTDPU_GUARDED_BY(mutex);
};

KernelThreads& kernel_threads() {
  static Immortal<KernelThreads> instance;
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

KernelThread::KernelThread()
    : stack_(stack_of_this_thread()), watch_(RunTimeWatch::watch_this_thread()) {
  catch_crashes();
  unblock_crash_signals();
}

KernelThread::~KernelThread() { watch_->stop_watching(); }

KernelThread* KernelThread::if_enrolled() {
  if (!has_thread_key.load(std::memory_order_acquire)) return nullptr;
  return static_cast<KernelThread*>(pthread_getspecific(thread_key));
}

KernelThread& KernelThread::enrol() {
  static std::once_flag prepared;
  std::call_once(prepared, [] {
    has_thread_key.store(pthread_key_create(&thread_key, dismiss) == 0);
    pthread_atfork([] { kernel_threads().mutex.lock(); }, [] { kernel_threads().mutex.unlock(); },
                   [] {
                     own_ = nullptr;  // a child inherits no timer, so it enrols afresh
                     if (has_thread_key.load()) pthread_setspecific(thread_key, nullptr);
                     kernel_threads().mutex.unlock();
                   });
  });
  auto made = std::make_unique<KernelThread>();
  KernelThread& kernel_thread = *made;
  const Lock lock(kernel_threads().mutex);
  kernel_threads().all.emplace(&kernel_thread, std::move(made));
  if (has_thread_key.load()) pthread_setspecific(thread_key, &kernel_thread);
  own_ = &kernel_thread;
  return kernel_thread;
}

void KernelThread::dismiss(void* kernel_thread) {
  own_ = nullptr;
  Lock lock(kernel_threads().mutex);
  const auto ended = kernel_threads().all.extract(kernel_thread);
  lock.unlock();
}

bool KernelThread::is_kernel_stack(uint64_t address, uint64_t length) {
  const Lock lock(kernel_threads().mutex);
  return std::any_of(
      kernel_threads().all.begin(), kernel_threads().all.end(), [&](const auto& entry) {
        const KernelThread& kernel_thread = *entry.second;
        const uint64_t top = kernel_thread.kernel_top.load(std::memory_order_relaxed);
        return kernel_thread.stack_.contains(top, 0) &&
               kernel_thread.stack_.contains(address, length) && address + length <= top;
      });
}

}  // namespace softdpu::dpa
