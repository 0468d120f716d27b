// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>

namespace softdpu::verbs::device {

/// A fixed-size FIFO of entries that each have `extra` bytes after them. It starts again at its
/// first slot whenever it empties, so a deep queue that is little used stays out of memory.
template <class Entry>
class WorkQueue {
  static_assert(std::is_trivially_copyable_v<Entry>);

 public:
  explicit WorkQueue(uint32_t capacity, size_t extra = 0)
      : stride_((sizeof(Entry) + extra + 7) / 8 * 8),
        capacity_(capacity),
        storage_(std::make_unique_for_overwrite<std::byte[]>(stride_ * capacity)),
        end_(storage_.get() + stride_ * capacity) {
    clear();
  }

  uint32_t capacity() const { return capacity_; }
  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == capacity_; }

  Entry& front() const { return entry_at(oldest_); }
  /// Counting from the oldest.
  Entry& operator[](uint32_t position) const {
    const size_t offset = stride_ * position;
    const auto before_end = static_cast<size_t>(end_ - oldest_);
    return entry_at(offset < before_end ? oldest_ + offset
                                        : storage_.get() + (offset - before_end));
  }

  /// The caller fills the entry in.
  Entry& push() {
    std::byte* slot = vacant_;
    vacant_ = after(slot);
    ++size_;
    return entry_at(slot);
  }
  Entry& push(const Entry& entry) { return push() = entry; }
  void pop() {
    if (--size_ == 0) return clear();
    oldest_ = after(oldest_);
  }
  void clear() {
    oldest_ = vacant_ = storage_.get();
    size_ = 0;
  }

  template <class Extra>
  static Extra* extra_of(Entry& entry) {
    return reinterpret_cast<Extra*>(reinterpret_cast<std::byte*>(&entry) + sizeof(Entry));
  }

 private:
  static Entry& entry_at(std::byte* slot) { return *std::launder(reinterpret_cast<Entry*>(slot)); }
  std::byte* after(std::byte* slot) const {
    return slot + stride_ == end_ ? storage_.get() : slot + stride_;
  }

  size_t stride_;
  uint32_t capacity_;
  uint32_t size_ = 0;
  std::unique_ptr<std::byte[]> storage_;
  std::byte* end_;
  std::byte* oldest_ = nullptr;
  std::byte* vacant_ = nullptr;
};

}  // namespace softdpu::verbs::device
