// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_mmap.h>

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "base/os/mutex.hpp"
#include "doca/core/memory/registration.hpp"

struct ibv_pd;

namespace softdpu::core {

class Device;
class DpaLink;

/// A doca_mmap. Its settings change only while it is stopped, so the data path reads them without
/// a lock. Keep a Ref to one: the program may destroy it first.
class Mmap final : public Object {
 public:
  static constexpr Kind kind{"mmap"};

  Mmap();
  ~Mmap() override;

  bool started() const { return started_; }
  bool imported() const { return memory_.imported(); }
  /// The range is empty until it is set.
  const Memory& memory() const { return memory_; }
  AddressRange range() const { return memory_.range; }

  /// The mmap as `nic` sees it, valid until it stops. Null if it is stopped or lacks that device.
  Registration* registration(const Nic& nic) const {
    for (const auto& registration : registrations_) {
      if (&registration->nic() == &nic) return registration.get();
    }
    return nullptr;
  }
  bool has_device(const Nic& nic) const;
  /// The broken rule, with INVALID_VALUE, behind a null registration().
  [[gnu::cold, gnu::noinline]] Status explain_unregistered(const Nic& nic) const;

  /// For Buffer. Says whether the buffer was counted, and so must be uncounted.
  bool count_buffer() {
    if (!thread_safe_) buffers_.fetch_add(1, std::memory_order_relaxed);
    return !thread_safe_;
  }
  void uncount_buffer() { buffers_.fetch_sub(1, std::memory_order_relaxed); }
  uint32_t buffer_count() const { return buffers_.load(std::memory_order_relaxed); }

  // The rest answers the API's calls.
  Status set_range(void* address, size_t length);
  Status set_dmabuf_range(int fd, void* address, size_t offset, size_t length);
  Status set_dpa_range(DpaLink& dpa, uint64_t address, size_t length);
  Status get_range(void*& address, size_t& length) const;
  Status set_permissions(uint32_t mask);
  Status set_free_callback(doca_mmap_memrange_free_cb_t* callback, void* cookie);
  Status set_user_data(doca_data value);
  doca_data user_data() const { return user_data_; }
  Status set_max_devices(uint32_t count);
  uint32_t max_devices() const { return max_devices_; }
  Status add_device(const Device& device);
  Status remove_device(const Device& device);
  Status enable_thread_safety();

  Status start();
  Status stop();
  Status prepare_destroy();

  Status export_pci(const Device& device, const void*& blob, size_t& size);
  Status export_rdma(const Device& device, const void*& blob, size_t& size);
  bool exported() const;
  static Result<std::unique_ptr<Mmap>> import(const doca_data* user_data, const void* blob,
                                              size_t size, const Device& device);

  Result<doca_dpa_dev_mmap_t> dpa_handle(const Nic& nic);
  Result<uint32_t> key(const Device& device) const;
  Result<uint32_t> key_in(const ibv_pd* pd) const;

 private:
  struct Exports;

  Status require_not_imported() const;
  Status require_stopped() const;
  Status require_no_range() const;
  Status require_device_change() const;
  Status take_range(Result<Memory> memory);
  Result<Registration*> require_registration(const Nic& nic) const;
  void register_devices();

  Memory memory_;
  std::vector<std::shared_ptr<Nic>> nics_;
  std::vector<std::unique_ptr<Registration>> registrations_;  // while started
  std::atomic<uint32_t> buffers_{0};
  bool started_ = false;
  bool ever_started_ = false;
  bool thread_safe_ = false;
  uint32_t max_devices_ = 16;
  doca_data user_data_{};

  doca_mmap_memrange_free_cb_t* free_callback_ = nullptr;
  void* free_cookie_ = nullptr;
  bool free_on_destroy_ = false;

  mutable Mutex sharing_;
  std::shared_ptr<Exports> exports_ SOFTDPU_GUARDED_BY(sharing_);
};

}  // namespace softdpu::core
