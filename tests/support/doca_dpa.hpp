// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dpa.h>

#include <vector>

#include "support/doca_engine.hpp"
#include "support/doca_memory.hpp"

/// DPA objects that clean up after themselves. Declare a context before what is made on it, and a
/// thread after whatever its kernel uses, so that it ends first.
namespace softdpu::test {

using Dpa = Held<doca_dpa, doca_dpa_destroy>;
using DpaThread = Held<doca_dpa_thread, doca_dpa_thread_destroy>;
using DpaCompletion = Held<doca_dpa_completion, doca_dpa_completion_destroy>;
using DpaNotification =
    Held<doca_dpa_notification_completion, doca_dpa_notification_completion_destroy>;
using DpaAsyncOps = Held<doca_dpa_async_ops, doca_dpa_async_ops_destroy>;

/// Has its app, and is not started.
inline Dpa new_dpa(doca_dev* dev, doca_dpa_app* app) {
  doca_dpa* dpa = nullptr;
  EXPECT_OK(doca_dpa_create(dev, &dpa));
  EXPECT_OK(doca_dpa_set_app(dpa, app));
  return Dpa(dpa);
}

inline Dpa started_dpa(doca_dev* dev, doca_dpa_app* app) {
  Dpa dpa = new_dpa(dev, app);
  EXPECT_OK(doca_dpa_start(dpa.get()));
  return dpa;
}

inline Dpa extended_dpa(doca_dpa* base, doca_dev* dev) {
  doca_dpa* dpa = nullptr;
  EXPECT_OK(doca_dpa_device_extend(base, dev, &dpa));
  return Dpa(dpa);
}

/// The arguments must have exactly the types of the device function's parameters.
template <class... Arguments>
uint64_t rpc(doca_dpa* dpa, doca_dpa_func_t* function, Arguments... arguments) {
  uint64_t result = 0;
  EXPECT_OK(doca_dpa_rpc(dpa, function, &result, arguments...));
  return result;
}

template <class... Arguments>
doca_error_t failing_rpc(doca_dpa* dpa, doca_dpa_func_t* function, Arguments... arguments) {
  uint64_t result = 0;
  return doca_dpa_rpc(dpa, function, &result, arguments...);
}

/// The RPC breaks `rule`, and is ended.
#define EXPECT_FAULT(rule, dpa, ...)                                        \
  do {                                                                      \
    EXPECT_REFUSED(failing_rpc(dpa, __VA_ARGS__), DOCA_ERROR_DRIVER, rule); \
    EXPECT_EQ(take_broken_rule(), "dpa.rpc-ended-early");                   \
    EXPECT_EQ(doca_dpa_peek_at_last_error(dpa), DOCA_ERROR_BAD_STATE);      \
  } while (false)

/// Zeroed bytes on the DPA's heap.
class DpaMemory {
 public:
  DpaMemory(doca_dpa* dpa, size_t size) : dpa_(dpa), size_(size) {
    EXPECT_OK(doca_dpa_mem_alloc(dpa, size, &address_));
    EXPECT_OK(doca_dpa_memset(dpa, address_, 0, size));
  }
  ~DpaMemory() { EXPECT_OK(doca_dpa_mem_free(dpa_, address_)); }
  DpaMemory(const DpaMemory&) = delete;
  DpaMemory& operator=(const DpaMemory&) = delete;

  doca_dpa_dev_uintptr_t address() const { return address_; }
  size_t size() const { return size_; }

  template <class Value>
  void store(Value value, size_t offset = 0) const {
    EXPECT_OK(doca_dpa_h2d_memcpy(dpa_, address_ + offset, &value, sizeof value));
  }
  template <class Value>
  Value load(size_t offset = 0) const {
    Value value{};
    EXPECT_OK(doca_dpa_d2h_memcpy(dpa_, &value, address_ + offset, sizeof value));
    return value;
  }

  void write(std::vector<uint8_t> bytes) const {
    EXPECT_OK(doca_dpa_h2d_memcpy(dpa_, address_, bytes.data(), bytes.size()));
  }
  std::vector<uint8_t> bytes() const {
    std::vector<uint8_t> copy(size_);
    EXPECT_OK(doca_dpa_d2h_memcpy(dpa_, copy.data(), address_, size_));
    return copy;
  }

  Mmap started_mmap(uint32_t access = rdma_access) const {
    Mmap mmap = new_mmap();
    EXPECT_OK(doca_mmap_set_dpa_memrange(mmap.get(), dpa_, address_, size_));
    EXPECT_OK(doca_mmap_set_permissions(mmap.get(), access));
    EXPECT_OK(doca_mmap_start(mmap.get()));
    return mmap;
  }

 private:
  doca_dpa* dpa_;
  size_t size_;
  doca_dpa_dev_uintptr_t address_ = 0;
};

/// Has its function, and is not started.
inline DpaThread new_dpa_thread(doca_dpa* dpa, doca_dpa_func_t* function, uint64_t argument) {
  doca_dpa_thread* thread = nullptr;
  EXPECT_OK(doca_dpa_thread_create(dpa, &thread));
  EXPECT_OK(doca_dpa_thread_set_func_arg(thread, function, argument));
  return DpaThread(thread);
}

/// Still needs doca_dpa_thread_run().
inline DpaThread started_dpa_thread(doca_dpa* dpa, doca_dpa_func_t* function, uint64_t argument) {
  DpaThread thread = new_dpa_thread(dpa, function, argument);
  EXPECT_OK(doca_dpa_thread_start(thread.get()));
  return thread;
}

inline DpaCompletion started_completion(doca_dpa* dpa, unsigned size,
                                        doca_dpa_thread* thread = nullptr) {
  doca_dpa_completion* completion = nullptr;
  EXPECT_OK(doca_dpa_completion_create(dpa, size, &completion));
  if (thread) {
    EXPECT_OK(doca_dpa_completion_set_thread(completion, thread));
  }
  EXPECT_OK(doca_dpa_completion_start(completion));
  return DpaCompletion(completion);
}

inline DpaNotification started_notification(doca_dpa* dpa, doca_dpa_thread* thread) {
  doca_dpa_notification_completion* notification = nullptr;
  EXPECT_OK(doca_dpa_notification_completion_create(dpa, thread, &notification));
  EXPECT_OK(doca_dpa_notification_completion_start(notification));
  return DpaNotification(notification);
}

inline DpaAsyncOps started_async_ops(doca_dpa* dpa, doca_dpa_completion* completion,
                                     unsigned size = 16, uint64_t user_data = 0) {
  doca_dpa_async_ops* ops = nullptr;
  EXPECT_OK(doca_dpa_async_ops_create(dpa, size, user_data, &ops));
  EXPECT_OK(doca_dpa_async_ops_attach(ops, completion));
  EXPECT_OK(doca_dpa_async_ops_start(ops));
  return DpaAsyncOps(ops);
}

/// Started. Kernels and the CPU may both update it and wait on it.
inline OwnedSyncEvent dpa_sync_event(doca_dev* dev, doca_dpa* dpa) {
  OwnedSyncEvent event = new_sync_event();
  EXPECT_OK(doca_sync_event_add_publisher_location_dpa(event.get(), dpa));
  EXPECT_OK(doca_sync_event_add_publisher_location_cpu(event.get(), dev));
  EXPECT_OK(doca_sync_event_add_subscriber_location_dpa(event.get(), dpa));
  EXPECT_OK(doca_sync_event_add_subscriber_location_cpu(event.get(), dev));
  EXPECT_OK(doca_sync_event_start(event.get()));
  return event;
}

/// Sleeps until the event's value is at least `value`, which is not 0.
inline void await_value(doca_sync_event* event, uint64_t value) {
  EXPECT_OK(doca_sync_event_wait_gt(event, value - 1, UINT64_MAX));
}

// What kernels call each object.

template <class Handle = uint64_t, class Getter, class... Arguments>
Handle fetch_dpa_handle(Getter getter, Arguments... arguments) {
  Handle handle = 0;
  EXPECT_OK(getter(arguments..., &handle));
  return handle;
}

inline uint64_t dpa_handle(doca_dpa* dpa) { return fetch_dpa_handle(doca_dpa_get_dpa_handle, dpa); }
inline uint64_t dpa_handle(doca_dpa_completion* completion) {
  return fetch_dpa_handle(doca_dpa_completion_get_dpa_handle, completion);
}
inline uint64_t dpa_handle(doca_dpa_notification_completion* notification) {
  return fetch_dpa_handle(doca_dpa_notification_completion_get_dpa_handle, notification);
}
inline uint64_t dpa_handle(doca_dpa_async_ops* ops) {
  return fetch_dpa_handle(doca_dpa_async_ops_get_dpa_handle, ops);
}
inline uint64_t dpa_handle(doca_sync_event* event, doca_dpa* dpa) {
  return fetch_dpa_handle(doca_sync_event_get_dpa_handle, event, dpa);
}
inline uint32_t dpa_handle(doca_mmap* mmap, doca_dev* dev) {
  return fetch_dpa_handle<uint32_t>(doca_mmap_dev_get_dpa_handle, mmap, dev);
}

}  // namespace softdpu::test
