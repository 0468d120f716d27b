#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "base/trace.hpp"
#include "base/wait.hpp"

namespace softdpu::fabric {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

inline constexpr size_t header_size = 24;
inline constexpr size_t max_payload = size_t{32} << 10;

/// How much of a longer transfer goes in its next message. The last 8 bytes are never split.
inline size_t next_piece(uint64_t remaining) {
  if (remaining <= max_payload) return remaining;
  return remaining < max_payload + 8 ? max_payload / 2 : max_payload;
}

template <class Header>
concept MessageHeader = std::is_trivially_copyable_v<Header> && sizeof(Header) <= header_size;

/// Counts the messages of one direction, from 1.
using Sequence = uint64_t;

/// A message being read. The header is a private copy; the payload is still in shared memory,
/// where a broken peer could change it, so copy whatever must be checked.
struct Message {
  std::array<std::byte, header_size> raw_header;
  ConstBytes payload;  // aligned to 32 bytes

  template <MessageHeader Header>
  Header header() const {
    Header header;
    std::memcpy(&header, raw_header.data(), sizeof header);
    return header;
  }
};

/// Carries messages from one writer to one reader, possibly in different processes.
///
/// Layout: a message takes one slot. A small payload shares the slot's cache line; a larger one
///   goes in `data`, at a position that both sides work out from the lengths alone.
/// Ordering: the writer fills a slot and its data, then release-stores the slot's `stamp`; the
///   reader acquires it. The reader release-stores `consumed`; the writer acquires it before reuse.
/// Peer: it may die or corrupt the mapping, so every position is masked and every length checked.
/// Cost: no lock, allocation or system call. All zeroes is an empty ring.
struct Ring {
  static constexpr uint32_t slot_count = 256;
  static constexpr size_t inline_size = 32;
  static constexpr size_t data_size = size_t{256} << 10;

  struct alignas(cache_line) Slot {
    std::atomic<uint32_t> stamp;  // stamp_of() the message's Sequence
    std::atomic<uint32_t> length;
    std::array<std::byte, header_size> header;
    std::array<std::byte, inline_size> payload;
  };
  static_assert(sizeof(Slot) == cache_line);

  /// Written by the reader. The writer watches `consumed`, which is why it changes only once for a
  /// batch. It seldom reads the others: `finished` is never behind, and `committed` may be one
  /// ahead of that; see RingReader::commit().
  struct Receipts {
    alignas(2 * cache_line) std::atomic<Sequence> consumed;
    alignas(2 * cache_line) std::atomic<Sequence> finished;
    std::atomic<Sequence> committed;
  };

  struct Storage {
    std::array<Slot, slot_count> slots;
    std::array<std::byte, data_size> data;
  };

  /// Never 0, so a slot that was trimmed away reads as empty.
  static uint32_t stamp_of(Sequence sequence) { return static_cast<uint32_t>(sequence << 1 | 1); }

  /// Where a payload starts, given where the last one ended. Payloads never straddle the end.
  static uint64_t place(uint64_t cursor, size_t length) {
    const uint64_t left = data_size - cursor % data_size;
    return length <= left ? cursor : cursor + left;
  }
  static uint64_t footprint(size_t length) { return (length + cache_line - 1) & ~(cache_line - 1); }
};

class RingWriter {
 public:
  RingWriter(Ring::Storage& storage, Ring::Receipts& receipts,
             std::unique_ptr<trace::Stream> traced = nullptr)
      : storage_(storage), receipts_(receipts), traced_(std::move(traced)) {}

  /// Room for the next message's payload, of at most max_payload bytes; null while the ring is
  /// full. Nothing changes until publish().
  std::byte* reserve(size_t length) {
    if (!fits(length) && (consumed(), !fits(length))) return nullptr;
    length_ = static_cast<uint32_t>(length);
    if (length <= Ring::inline_size) return staged_.data();
    return &storage_.data[Ring::place(cursor_, length) % Ring::data_size];
  }

  template <MessageHeader Header>
  Sequence publish(const Header& header) {
    if (traced_) [[unlikely]]
      traced_->sent(published_ + 1, length_);
    payload_bytes_ += length_;
    data_start_[published_ % Ring::slot_count] = static_cast<uint32_t>(cursor_);
    if (length_ > Ring::inline_size) {
      cursor_ = Ring::place(cursor_, length_) + Ring::footprint(length_);
    }
    // The reader may be watching this line, so it is filled at one go, and so moves only once.
    Ring::Slot& slot = slot_after(0);
    std::memcpy(slot.header.data(), &header, sizeof header);
    slot.payload = staged_;
    slot.length.store(length_, std::memory_order_relaxed);
    slot.stamp.store(Ring::stamp_of(++published_), std::memory_order_release);
    prefetch_for_writing(&slot_after(prefetched_slot));
    return published_;
  }

  bool is_traced() const { return traced_ != nullptr; }
  Sequence published() const { return published_; }
  uint64_t payload_bytes() const { return payload_bytes_; }
  const void* watched_line() const { return &receipts_.consumed; }

  /// The last message that the reader is known to have finished with.
  Sequence consumed() { return believe(receipts_.consumed); }

  /// The same, without waiting for its acknowledgement. Too costly for a busy path.
  Sequence catch_up() { return believe(receipts_.finished); }

  /// The last message that took effect. Meaningful once the reader has gone.
  Sequence committed() {
    const Sequence finished = catch_up();
    const bool one_more = receipts_.committed.load(std::memory_order_acquire) == finished + 1;
    return one_more && finished < published_ ? finished + 1 : finished;
  }

  /// Whether trim() has pages worth giving back.
  bool holds_pages() const { return bytes_written() - trimmed_at_ > 4096; }

  /// Gives the pages back to the system, if the ring is empty.
  void trim();

 private:
  static constexpr uint32_t prefetched_slot = 6;

  Ring::Slot& slot_after(uint32_t skipped) {
    return storage_.slots[(published_ + skipped) % Ring::slot_count];
  }

  Sequence believe(const std::atomic<Sequence>& receipt) {
    const Sequence claimed = receipt.load(std::memory_order_acquire);
    if (claimed > consumed_ && claimed <= published_) consumed_ = claimed;
    return consumed_;
  }

  uint64_t bytes_written() const { return cursor_ + published_ * sizeof(Ring::Slot); }

  bool fits(size_t length) const {
    if (published_ - consumed_ == Ring::slot_count) return false;
    if (length <= Ring::inline_size || published_ == consumed_) return true;
    const auto end = static_cast<uint32_t>(Ring::place(cursor_, length) + Ring::footprint(length));
    return end - data_start_[consumed_ % Ring::slot_count] <= Ring::data_size;
  }

  Ring::Storage& storage_;
  Ring::Receipts& receipts_;
  const std::unique_ptr<trace::Stream> traced_;
  uint64_t payload_bytes_ = 0;
  Sequence published_ = 0;
  Sequence consumed_ = 0;  // as last read
  uint64_t cursor_ = 0;
  uint64_t trimmed_at_ = 0;
  uint32_t length_ = 0;
  alignas(16) std::array<std::byte, Ring::inline_size> staged_{};
  std::array<uint32_t, Ring::slot_count> data_start_{};  // the cursor before each slot's message
};

class RingReader {
 public:
  RingReader(Ring::Storage& storage, Ring::Receipts& receipts,
             std::unique_ptr<trace::Stream> traced = nullptr)
      : storage_(storage), receipts_(receipts), traced_(std::move(traced)) {}

  /// The oldest message, valid until consume(); null if there is none.
  const Message* peek() {
    if (holding_) return &message_;
    const Ring::Slot& slot = slot_after(0);
    if (slot.stamp.load(std::memory_order_acquire) != Ring::stamp_of(consumed_ + 1)) {
      found_in_a_row_ = 0;
      return nullptr;
    }
    read_ahead();
    const size_t length = slot.length.load(std::memory_order_relaxed);
    if (length > max_payload) corrupt_.store(true, std::memory_order_relaxed);
    if (corrupt()) return nullptr;
    message_.raw_header = slot.header;
    if (length <= Ring::inline_size) {
      message_.payload = {slot.payload.data(), length};
    } else {
      const uint64_t start = Ring::place(cursor_, length);
      message_.payload = {&storage_.data[start % Ring::data_size], length};
      cursor_ = start + Ring::footprint(length);
    }
    if (traced_) [[unlikely]]
      traced_->received(consumed_ + 1, length);
    payload_bytes_ += length;
    holding_ = true;
    return &message_;
  }

  /// Records that the message counts as delivered, should this process end before consume().
  /// Call it just before the step that the program can see, since programs exit on seeing it.
  void commit() { receipts_.committed.store(consumed_ + 1, std::memory_order_release); }

  /// The writer learns of a small message at the next acknowledge(), and of a large one at once, as
  /// it may be waiting for the room.
  void consume() {
    constexpr size_t large = 4096;
    holding_ = false;
    receipts_.finished.store(++consumed_, std::memory_order_release);
    if (message_.payload.size() >= large) acknowledge();
  }

  void acknowledge() {
    if (std::exchange(acknowledged_, consumed_) == consumed_) return;
    receipts_.consumed.store(consumed_, std::memory_order_release);
  }

  Sequence consumed() const { return consumed_; }
  const void* watched_line() const { return &slot_after(0); }
  uint64_t payload_bytes() const { return payload_bytes_; }
  /// Any thread.
  bool corrupt() const { return corrupt_.load(std::memory_order_relaxed); }

 private:
  const Ring::Slot& slot_after(uint32_t skipped) const {
    return storage_.slots[(consumed_ + skipped) % Ring::slot_count];
  }

  /// Only once the writer is ahead, or this would take away the lines that it is about to fill.
  void read_ahead() {
    constexpr uint32_t distance = 6;
    if (++found_in_a_row_ < 2) return;
    for (uint32_t skipped = found_in_a_row_ == 2 ? 1 : distance; skipped <= distance; ++skipped) {
      __builtin_prefetch(&slot_after(skipped));
    }
  }

  Ring::Storage& storage_;
  Ring::Receipts& receipts_;
  const std::unique_ptr<trace::Stream> traced_;
  uint32_t found_in_a_row_ = 0;
  uint64_t payload_bytes_ = 0;
  Sequence consumed_ = 0;
  Sequence acknowledged_ = 0;
  uint64_t cursor_ = 0;
  Message message_{};
  bool holding_ = false;
  std::atomic<bool> corrupt_{false};
};

}  // namespace softdpu::fabric
