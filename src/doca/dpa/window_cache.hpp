// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <vector>

#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"
#include "doca/core/memory/registration.hpp"
#include "fabric/memory/remote_memory.hpp"

namespace softdpu::dpa {

/// What an external pointer into a PCI import leads to: as on a card, a cache of the owner's
/// memory. Page faults fill it, so its cost follows the pages that kernels touch. A page that is
/// stored to keeps a twin of how it was, and only the bytes that differ from the twin are written
/// back. A store of the very bytes that are cached would go unseen, though the owner may have
/// changed them since, so kernels also announce their stores.
///
/// Thread-safe. Calls wait for the owner where the kernel refuses direct access.
class WindowCache {
 public:
  explicit WindowCache(const core::Registration& import);

  bool is_open() const { return import_.get() != nullptr; }
  /// The import's bytes, as kernels address them.
  AddressRange view() const { return {address_of(view_) + lead_, range_.length}; }

  /// For the handler of a fault in view(). After AccessError::none, the access is made again.
  fabric::AccessError fill(uint64_t pointer);

  /// Around a kernel's store. False if the store will fault, and needs no end_store().
  bool begin_store(AddressRange bytes);
  void end_store(AddressRange bytes, bool was_made);
  /// Later loads see what the owner has stored by now. Stores that are not written back are kept.
  void invalidate();
  Status write_back();
  /// On the owner's memory itself, in the aligned 8 bytes that hold `pointer`. Gives them as
  /// before. Write back first.
  Result<uint64_t> apply(uint64_t pointer, const fabric::AtomicOp& op);

 private:
  struct Page {
    bool resident : 1;  // it takes up memory
    bool fresh : 1;     // kernels may touch it
    bool dirty : 1;     // it has a twin; if it is fresh too, they may store
  };
  /// Of a byte. Only a dirty page has any but `none`.
  enum class Mark : uint8_t { none, announced, stored };

  AddressRange part_in_range(size_t page) const;
  AddressRange changed_part(size_t page) const;
  bool protect(size_t page, int protection) const;
  fabric::AccessError refresh(size_t page) SOFTDPU_REQUIRES(mutex_);
  fabric::AccessError open(size_t page) SOFTDPU_REQUIRES(mutex_);
  void take_twin(size_t page) SOFTDPU_REQUIRES(mutex_);
  bool show_stores_in_twin(size_t page) SOFTDPU_REQUIRES(mutex_);
  fabric::AccessError publish_split_words(AddressRange part) SOFTDPU_REQUIRES(mutex_);
  fabric::AccessError publish(size_t page) SOFTDPU_REQUIRES(mutex_);
  fabric::AccessError write_back_locked() SOFTDPU_REQUIRES(mutex_);
  void invalidate_locked() SOFTDPU_REQUIRES(mutex_);
  fabric::AccessError make_room() SOFTDPU_REQUIRES(mutex_);
  Status explain(fabric::AccessError error) const;

  const Ref<const core::Registration> import_;
  const std::string owner_;
  const std::shared_ptr<fabric::RemoteMemory> memory_;
  const AddressRange range_;
  const bool writable_;
  const size_t page_size_, lead_, size_;  // `lead_` bytes of the first page are not in the range

  // One file holds the pages, their twins, their marks and their states. Kernels reach it through a
  // mapping of their own, so that a page can be filled while it is closed to them.
  std::optional<Mapping> ours_, theirs_;
  std::byte *view_, *pages_, *twins_;

  Mutex mutex_;  // also guards the file; nothing touches the view under it
  Page* states_ SOFTDPU_GUARDED_BY(mutex_);
  Mark* marks_ SOFTDPU_GUARDED_BY(mutex_);
  std::vector<size_t> resident_ SOFTDPU_GUARDED_BY(mutex_), fresh_ SOFTDPU_GUARDED_BY(mutex_),
      dirty_ SOFTDPU_GUARDED_BY(mutex_);  // none grows, as a signal handler adds to them
  std::vector<std::byte> fetched_ SOFTDPU_GUARDED_BY(mutex_);
  std::array<fabric::AtomicOp, 512> masked_stores_ SOFTDPU_GUARDED_BY(mutex_);
  uint64_t fills_ SOFTDPU_GUARDED_BY(mutex_) = 0;
};

}  // namespace softdpu::dpa
