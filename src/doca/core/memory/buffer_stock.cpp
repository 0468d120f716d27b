// SPDX-License-Identifier: Apache-2.0
#include "doca/core/memory/buffer_stock.hpp"

#include <pthread.h>
#include <bit>
#include <map>

#include "base/os/mutex.hpp"
#include "base/util/immortal.hpp"
#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::core {
namespace {

// Each buffer takes a handle, and these must leave some for other objects.
constexpr size_t max_stocked_buffers = size_t{1} << 24;

/// Every stock's batches, from when they are whole until they are about to go.
struct AllBatches {
  AllBatches();

  Mutex mutex;
  std::multimap<const BufferStock*, std::span<const Buffer>> by_stock SOFTDPU_GUARDED_BY(mutex);
};

AllBatches& all_batches() {
  static Immortal<AllBatches> instance;
  return *instance;
}

AllBatches::AllBatches() {
  const auto unlock = [] { all_batches().mutex.unlock(); };
  pthread_atfork([] { all_batches().mutex.lock(); }, unlock, unlock);
}

Status require_stock_started(bool started, const Object& owner) {
  if (started) [[likely]]
    return {};
  return misuse(rules::buffers_are_started, "{} is not started", owner.name());
}

Result<Mmap*> require_started_mmap(Mmap* mmap, const Object& user) {
  if (mmap && mmap->started()) [[likely]]
    return mmap;
  return misuse(rules::buffer_mmap_is_started, "the mmap of {} {}", user.name(),
                mmap ? "is not started" : "has been destroyed");
}

}  // namespace

BufferStock::~BufferStock() {
  const Lock lock(all_batches().mutex);
  all_batches().by_stock.erase(this);
}

ObjectList BufferStock::counted_by(const Mmap& mmap) {
  ObjectList counted;
  const Lock lock(all_batches().mutex);
  for (const auto& [stock, batch] : all_batches().by_stock) {
    for (const Buffer& buffer : batch) {
      if (buffer.counted_by_.load(std::memory_order_relaxed) == mmap.handle()) counted.add(buffer);
    }
  }
  return counted;
}

Status BufferStock::add(size_t count) {
  if (count == 0) return misuse(rules::buffers_have_size, "the number of elements is 0");
  if (count > max_stocked_buffers - size_) {
    return misuse(rules::buffers_are_few_enough,
                  "{} buffers were asked for, and there is room for {}", count,
                  max_stocked_buffers - size_);
  }
  free_.reserve(size_ + count);
  std::vector<Buffer>& batch = batches_.emplace_back(count);
  {
    const Lock lock(all_batches().mutex);
    all_batches().by_stock.emplace(this, batch);
  }
  for (size_t index = count; index-- > 0;) {
    batch[index].stock_ = this;
    restock(batch[index]);
  }
  size_ += count;
  return {};
}

Buffer& BufferStock::take(Mmap& mmap, AddressRange extent, AddressRange data) {
  Buffer& buffer = *free_.back();
  free_.pop_back();
  buffer.mmap_ = mmap;
  if (mmap.count_buffer()) buffer.counted_by_.store(mmap.handle(), std::memory_order_relaxed);
  buffer.extent_ = extent;
  buffer.data_ = data;
  buffer.references_ = 1;
  return buffer;
}

Status BufferStock::require_all_back(const Object& owner) const {
  if (available() == size_) return {};
  ObjectList taken;
  for (const std::vector<Buffer>& batch : batches_) {
    for (const Buffer& buffer : batch) {
      if (buffer.references() != 0) taken.add(buffer);
    }
  }
  return taken.explain(misuse(rules::buffers_are_back, "{} of the buffers of {} are still taken",
                              size_ - available(), owner.name()));
}

Result<std::unique_ptr<Inventory>> Inventory::create(size_t count) {
  auto inventory = std::make_unique<Inventory>();
  SOFTDPU_TRY(inventory->stock_.add(count));
  return inventory;
}

Status Inventory::expand(uint32_t count) {
  SOFTDPU_TRY(require_stock_started(started_, *this));
  return stock_.add(count);
}

Result<Buffer*> Inventory::take(Mmap& mmap, void* address, size_t length, void* data,
                                size_t data_length) {
  const AddressRange extent{address_of(address), length}, section{address_of(data), data_length};
  SOFTDPU_TRY(require_stock_started(started_, *this));
  SOFTDPU_TRY(Buffer::require_placement(mmap, extent, section));
  if (available() == 0) return DOCA_ERROR_NO_MEMORY;
  return &stock_.take(mmap, extent, section);
}

Result<Buffer*> Inventory::duplicate(const Buffer& original) {
  SOFTDPU_TRY(require_stock_started(started_, *this));
  SOFTDPU_TRY(original.require_head());
  for (const Buffer& member : original.list())
    SOFTDPU_TRY(require_started_mmap(member.mmap(), member));
  if (available() < original.count()) return DOCA_ERROR_NO_MEMORY;

  Buffer *head = nullptr, *tail = nullptr;
  for (const Buffer& member : original.list()) {
    Buffer& copy = stock_.take(*member.mmap(), member.extent(), member.data());
    member.share_owner(copy);
    if (head) {
      SOFTDPU_TRY(head->chain_at(*tail, copy));
    } else {
      head = &copy;
    }
    tail = &copy;
  }
  return head;
}

Result<std::unique_ptr<BufferPool>> BufferPool::create(size_t count, size_t element_size,
                                                       Mmap& mmap) {
  if (element_size == 0) return misuse(rules::buffers_have_size, "the element size is 0");
  auto pool = std::make_unique<BufferPool>(mmap, element_size);
  SOFTDPU_TRY(pool->stock_.add(count));
  return pool;
}

Status BufferPool::start() {
  const auto mmap = require_started_mmap(mmap_.get(), *this);
  SOFTDPU_TRY(mmap);
  const AddressRange range = (*mmap)->range();
  using Wide = unsigned __int128;  // no size or alignment can make these sums wrap
  const auto aligned = [&](Wide value) {
    return (value + alignment_ - 1) / alignment_ * alignment_;
  };
  const Wide first = aligned(range.start), stride = aligned(element_size_);
  if (first + stride * (size() - 1) + element_size_ > range.end()) {
    return misuse(rules::pool_fits_mmap,
                  "{} elements of {} bytes, aligned to {}, do not fit the {} bytes at {:#x} of {}",
                  size(), element_size_, alignment_, range.length, range.start, (*mmap)->name());
  }
  first_ = static_cast<uint64_t>(first);
  stride_ = static_cast<uint64_t>(stride);
  started_ = true;
  return {};
}

Status BufferPool::stop() {
  SOFTDPU_TRY(stock_.require_all_back(*this));
  started_ = false;
  return {};
}

Status BufferPool::require_stopped() const {
  if (!started_) return {};
  return misuse(rules::buffers_set_before_start, "{} is already started", name());
}

Status BufferPool::set_alignment(size_t alignment) {
  SOFTDPU_TRY(require_stopped());
  if (!std::has_single_bit(alignment)) {
    return misuse(rules::pool_alignment_is_valid, "the alignment is {}", alignment);
  }
  alignment_ = alignment;
  return {};
}

Status BufferPool::set_user_data(doca_data value) {
  SOFTDPU_TRY(require_stopped());
  user_data_ = value;
  return {};
}

Result<Buffer*> BufferPool::take() {
  SOFTDPU_TRY(require_stock_started(started_, *this));
  const auto mmap = require_started_mmap(mmap_.get(), *this);
  SOFTDPU_TRY(mmap);
  if (available() == 0) return DOCA_ERROR_EMPTY;
  const uint64_t start = first_ + stock_.next_index() * stride_;
  return &stock_.take(**mmap, {start, element_size_}, {start, 0});
}

}  // namespace softdpu::core
