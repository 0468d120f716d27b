// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/os/mutex.hpp"
#include "nvme/controller/queue.hpp"

namespace softdpu::nvme {

/// A softdpu_nvme: its namespaces and its queues. Thread-safe.
class Controller final : public Object {
 public:
  static constexpr Kind kind{"NVMe controller"};

  Controller() : Object(kind) {}
  Status prepare_destroy();

  /// Gives the NSID.
  std::variant<uint32_t, Refusal> add_namespace(const std::string& path, uint32_t block_size,
                                                uint32_t flags);

  /// Null for an unknown NSID. Takes no lock.
  BackingFile* find(uint32_t nsid) const {
    return has(nsid) ? namespaces_[nsid - 1].file.get() : nullptr;
  }
  /// The same, but also null unless the file is in memory.
  MappedFile* find_mapped(uint32_t nsid) const {
    return has(nsid) ? namespaces_[nsid - 1].mapped.get() : nullptr;
  }
  StatusCode flush(uint32_t nsid) const;

  /// The handle table owns the queue. It is destroyed with the controller at the latest.
  Result<Queue*> create_queue(doca_dev* device, uint32_t depth);
  void forget(const Queue& queue);

 private:
  struct Namespace {
    std::unique_ptr<BackingFile> file;
    std::unique_ptr<MappedFile> mapped;
  };

  bool has(uint32_t nsid) const {
    return nsid != 0 && nsid <= count_.load(std::memory_order_acquire);
  }

  Mutex mutex_;  // for writers
  /// Only ever grows: an entry is stored, then `count_` release-stored; has() acquires it.
  std::array<Namespace, 1024> namespaces_;
  std::atomic<uint32_t> count_{0};
  std::vector<Queue*> queues_;
};

}  // namespace softdpu::nvme
