// SPDX-License-Identifier: Apache-2.0
#include "nvme/host/unflushed.hpp"

#include <string_view>
#include <vector>

namespace softdpu::nvmf::host {
namespace {

size_t hash_of(Bytes block) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(block.data()), block.size()});
}

}  // namespace

void UnflushedBlocks::add(uint64_t first, Bytes data) {
  const std::lock_guard lock(mutex_);
  for (auto next = blocks_.lower_bound(first); !data.empty(); data = data.subspan(block_size_)) {
    next = ++blocks_.insert_or_assign(next, first++,
                                      Block{hash_of(data.first(block_size_)), ++serial_});
  }
}

void UnflushedBlocks::add_zeroes(uint64_t first, uint64_t count) {
  const size_t hash = hash_of(std::vector<std::byte>(block_size_));
  const std::lock_guard lock(mutex_);
  for (auto next = blocks_.lower_bound(first); count != 0; --count)
    next = ++blocks_.insert_or_assign(next, first++, Block{hash, ++serial_});
}

void UnflushedBlocks::expect(uint64_t first, Bytes data) {
  const std::lock_guard lock(mutex_);
  const auto end = blocks_.lower_bound(first + data.size() / block_size_);
  for (auto next = blocks_.lower_bound(first); next != end; ++next)
    next->second.expected_hash =
        hash_of(data.subspan((next->first - first) * block_size_, block_size_));
}

void UnflushedBlocks::expect_zeroes(uint64_t first, uint64_t count) {
  const size_t hash = hash_of(std::vector<std::byte>(block_size_));
  const std::lock_guard lock(mutex_);
  const auto end = blocks_.lower_bound(first + count);
  for (auto next = blocks_.lower_bound(first); next != end; ++next)
    next->second.expected_hash = hash;
}

void UnflushedBlocks::forget(uint64_t first, uint64_t count) {
  const std::lock_guard lock(mutex_);
  blocks_.erase(blocks_.lower_bound(first), blocks_.lower_bound(first + count));
}

bool UnflushedBlocks::is_full() const {
  const std::lock_guard lock(mutex_);
  return blocks_.size() > capacity;
}

uint64_t UnflushedBlocks::mark() const {
  const std::lock_guard lock(mutex_);
  return serial_;
}

void UnflushedBlocks::forget_up_to(uint64_t mark) {
  const std::lock_guard lock(mutex_);
  std::erase_if(blocks_, [mark](const auto& block) { return block.second.serial <= mark; });
}

size_t UnflushedBlocks::count_lost(
    size_t longest_run, const std::function<bool(uint64_t, std::span<std::byte>)>& read) {
  const std::lock_guard lock(mutex_);
  std::vector<std::byte> room(longest_run);
  std::vector<uint64_t> lost;  // they stay until the end, as read() may throw
  for (auto next = blocks_.begin(); next != blocks_.end();) {
    const uint64_t first = next->first;
    size_t count = 0;
    for (auto end = next;
         end != blocks_.end() && end->first == first + count && count < longest_run / block_size_;
         ++end)
      ++count;
    const bool was_read = read(first, std::span(room).first(count * block_size_));
    for (size_t index = 0; index < count; ++index, ++next) {
      const size_t found = hash_of(Bytes(room).subspan(index * block_size_, block_size_));
      if (!was_read || (found != next->second.hash && found != next->second.expected_hash))
        lost.push_back(next->first);
    }
  }
  for (const uint64_t block : lost) blocks_.erase(block);
  return lost.size();
}

}  // namespace softdpu::nvmf::host
