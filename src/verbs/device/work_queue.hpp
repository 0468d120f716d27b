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
        storage_(std::make_unique_for_overwrite<std::byte[]>(stride_ * capacity)) {}

  uint32_t capacity() const { return capacity_; }
  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == capacity_; }

  /// Counting from the oldest.
  Entry& operator[](uint32_t position) const {
    return *std::launder(reinterpret_cast<Entry*>(slot(position)));
  }
  Entry& push(const Entry& entry) { return *new (slot(size_++)) Entry(entry); }
  void pop() { first_ = --size_ == 0 || first_ + 1 == capacity_ ? 0 : first_ + 1; }
  void clear() { first_ = size_ = 0; }

  template <class Extra>
  static Extra* extra_of(Entry& entry) {
    return reinterpret_cast<Extra*>(reinterpret_cast<std::byte*>(&entry) + sizeof(Entry));
  }

 private:
  std::byte* slot(uint32_t position) const {
    const uint32_t index = first_ + position;
    return &storage_[stride_ * (index < capacity_ ? index : index - capacity_)];
  }

  size_t stride_;
  uint32_t capacity_;
  uint32_t first_ = 0;
  uint32_t size_ = 0;
  std::unique_ptr<std::byte[]> storage_;
};

}  // namespace softdpu::verbs::device
