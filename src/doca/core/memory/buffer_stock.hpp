// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/core/memory/buffer.hpp"

namespace softdpu::core {

/// Owns buffers and knows which are free. They are all made in advance, so taking one and giving
/// it back cost a few stores. One thread at a time.
class BufferStock {
 public:
  BufferStock() = default;
  ~BufferStock();
  BufferStock(const BufferStock&) = delete;
  BufferStock& operator=(const BufferStock&) = delete;

  Status add(size_t count);
  uint32_t size() const { return size_; }
  uint32_t available() const { return static_cast<uint32_t>(free_.size()); }

  /// Where the next buffer to be taken stands among those of the first add().
  size_t next_index() const { return free_.back() - batches_.front().data(); }

  /// One must be available, and its placement checked.
  Buffer& take(Mmap& mmap, AddressRange extent, AddressRange data);
  void restock(Buffer& buffer) { free_.push_back(&buffer); }

  Status require_all_back(const Object& owner) const;
  /// The buffers of all stocks that `mmap` counts. Other threads may be using theirs meanwhile.
  [[gnu::cold, gnu::noinline]] static ObjectList counted_by(const Mmap& mmap);

 private:
  std::vector<std::vector<Buffer>> batches_;
  std::vector<Buffer*> free_;  // has room for all; the last is taken first
  uint32_t size_ = 0;
};

/// A doca_buf_inventory.
class Inventory final : public Object {
 public:
  static constexpr Kind kind{"buffer inventory"};

  static Result<std::unique_ptr<Inventory>> create(size_t count);
  Inventory() : Object(kind) {}
  Status prepare_destroy() const { return stock_.require_all_back(*this); }

  void start() { started_ = true; }
  void stop() { started_ = false; }
  Status expand(uint32_t count);
  uint32_t size() const { return stock_.size(); }
  uint32_t available() const { return stock_.available(); }
  void set_user_data(doca_data value) { user_data_ = value; }
  doca_data user_data() const { return user_data_; }

  Result<Buffer*> take(Mmap& mmap, void* address, size_t length, void* data, size_t data_length);
  Result<Buffer*> duplicate(const Buffer& original);

 private:
  BufferStock stock_;
  bool started_ = false;
  doca_data user_data_{};
};

/// A doca_buf_pool.
class BufferPool final : public Object {
 public:
  static constexpr Kind kind{"buffer pool"};

  static Result<std::unique_ptr<BufferPool>> create(size_t count, size_t element_size, Mmap& mmap);
  BufferPool(Mmap& mmap, size_t element_size)
      : Object(kind), mmap_(mmap), element_size_(element_size) {}
  Status prepare_destroy() { return stop(); }

  Status start();
  Status stop();
  uint32_t size() const { return stock_.size(); }
  uint32_t available() const { return stock_.available(); }
  Status set_alignment(size_t alignment);
  size_t alignment() const { return alignment_; }
  Status set_user_data(doca_data value);
  doca_data user_data() const { return user_data_; }

  Result<Buffer*> take();

 private:
  Status require_stopped() const;

  BufferStock stock_;
  Ref<Mmap> mmap_;
  size_t element_size_;
  size_t alignment_ = 1;
  uint64_t first_ = 0, stride_ = 0;  // worked out by start()
  bool started_ = false;
  doca_data user_data_{};
};

}  // namespace softdpu::core
