// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "base/os/wait.hpp"
#include "base/trace/trace.hpp"
#include "base/util/bytes.hpp"

namespace softdpu::fabric {

inline constexpr size_t header_size = 24;
inline constexpr size_t max_payload = size_t{32} << 10;

/// How much of a longer transfer goes in its next message. The last 8 bytes are never split.
inline size_t next_fragment(uint64_t remaining) {
  if (remaining <= max_payload) return remaining;
  return remaining < max_payload + 8 ? max_payload / 2 : max_payload;
}

template <class Header>
concept MessageHeader = std::is_trivially_copyable_v<Header> && sizeof(Header) <= header_size &&
                        alignof(Header) <= 8;

/// Counts the messages of one direction, from 1.
using Sequence = uint64_t;

/// What a writer can tell of the traffic around a message. It changes only how a reader batches.
enum class Pace : uint8_t { unknown, sparse, stream };

/// For a writer that has `in_flight` messages which the reader is not known to have consumed.
inline Pace pace_of(size_t in_flight) { return in_flight < 4 ? Pace::sparse : Pace::stream; }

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
    std::atomic<uint16_t> length;
    std::atomic<Pace> pace;
    std::atomic<uint8_t> touched;  // means nothing; see RingReader::begin_batch()
    std::array<std::byte, header_size> header;
    std::array<std::byte, inline_size> payload;
  };
  static_assert(sizeof(Slot) == cache_line);

  /// The writer watches `consumed`, which is why the reader changes it only once for a batch. It
  /// seldom reads the next two: `finished` is never behind, and `committed` may be one ahead of
  /// that; see RingReader::commit(). The writer release-stores `published` after each stamp, and
  /// the reader acquires it only during a stream. They lie apart, as CPUs fetch a line's neighbours
  /// too.
  struct Acks {
    alignas(8 * cache_line) std::atomic<Sequence> consumed;
    alignas(8 * cache_line) std::atomic<Sequence> finished;
    std::atomic<Sequence> committed;
    alignas(8 * cache_line) std::atomic<Sequence> published;
  };

  struct Storage {
    std::array<Slot, slot_count> slots;
    std::array<std::byte, data_size> data;
  };

  /// The slots of each page are used in a scrambled order. If they were not, the reader's CPU would
  /// fetch ahead, and take away the very lines that the writer is about to fill.
  static constexpr auto slot_order = [] {
    constexpr uint32_t in_page = 64;
    std::array<uint8_t, slot_count> order{};
    for (uint32_t turn = 0; turn < slot_count; ++turn) {
      const uint32_t step = turn % in_page;
      order[turn] = turn - step + step * (step + 1) / 2 % in_page;
    }
    return order;
  }();

  /// The slot for the message that follows `count` others.
  static Slot& slot(Storage& storage, Sequence count) {
    return storage.slots[slot_order[count % slot_count]];
  }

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
  RingWriter(Ring::Storage& storage, Ring::Acks& acks,
             std::unique_ptr<trace::Stream> traced = nullptr)
      : storage_(storage), acks_(acks), traced_(std::move(traced)) {}

  /// Room for the next message's payload, of at most max_payload bytes; null while the ring is
  /// full. Nothing changes until publish().
  std::byte* reserve(size_t length) {
    if (!has_room(length)) return nullptr;
    length_ = static_cast<uint32_t>(length);
    return length <= Ring::inline_size ? next_->payload.data() : data_room(length);
  }

  template <MessageHeader Header>
  Sequence publish(const Header& header, Pace pace = Pace::unknown) {
    const uint32_t length = std::exchange(length_, 0);
    record_message(length);
    Ring::Slot& slot = *next_;
    const Sequence sequence = ++published_;
    next_ = &slot_after(0);
    new (slot.header.data()) Header(header);
    slot.length.store(static_cast<uint16_t>(length), std::memory_order_relaxed);
    slot.pace.store(pace, std::memory_order_relaxed);
    slot.stamp.store(Ring::stamp_of(sequence), std::memory_order_release);
    acks_.published.store(sequence, std::memory_order_release);
    if (pace != Pace::sparse)
      prefetch_for_writing(&Ring::slot(storage_, sequence + prefetched_slot));
    return sequence;
  }

  /// Reserves, copies our own bytes and publishes. 0 while the ring is full.
  template <MessageHeader Header>
  [[nodiscard]] Sequence try_publish(const Header& header, ConstBytes payload,
                                     Pace pace = Pace::unknown) {
    std::byte* room = reserve(payload.size());
    if (!room) return 0;
    if (!payload.empty()) move_bytes(room, payload.data(), payload.size());
    return publish(header, pace);
  }

  bool is_traced() const { return traced_ != nullptr; }
  Sequence published() const { return published_; }
  uint64_t payload_bytes() const { return payload_bytes_; }
  const void* watched_line() const { return &acks_.consumed; }

  /// The last message that the reader is known to have finished with.
  Sequence consumed() { return believe(acks_.consumed); }

  /// The same, without waiting for its acknowledgement. Too costly for a busy path.
  Sequence catch_up() { return believe(acks_.finished); }

  /// The last message that took effect. Meaningful once the reader has gone.
  Sequence committed() {
    const Sequence finished = catch_up();
    const bool one_more = acks_.committed.load(std::memory_order_acquire) == finished + 1;
    return one_more && finished < published_ ? finished + 1 : finished;
  }

  /// Whether trim() has pages worth giving back.
  bool holds_pages() const { return bytes_written() - trimmed_at_ > 4096; }

  /// Gives the pages back to the system, if the ring is empty and no room is reserved.
  void trim();

 private:
  static constexpr uint32_t prefetched_slot = 6;

  Ring::Slot& slot_after(uint32_t skipped) { return Ring::slot(storage_, published_ + skipped); }

  bool has_room(size_t length) { return fits(length) || (consumed(), fits(length)); }

  std::byte* data_room(size_t length) {
    return &storage_.data[Ring::place(cursor_, length) % Ring::data_size];
  }

  void record_message(size_t length) {
    if (traced_) [[unlikely]]
      traced_->sent(published_ + 1, length);
    payload_bytes_ += length;
    data_start_[published_ % Ring::slot_count] = static_cast<uint32_t>(cursor_);
    if (length > Ring::inline_size)
      cursor_ = Ring::place(cursor_, length) + Ring::footprint(length);
  }

  Sequence believe(const std::atomic<Sequence>& ack) {
    const Sequence claimed = ack.load(std::memory_order_acquire);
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
  Ring::Acks& acks_;
  const std::unique_ptr<trace::Stream> traced_;
  uint64_t payload_bytes_ = 0;
  Sequence published_ = 0;
  Ring::Slot* next_ = &slot_after(0);
  Sequence consumed_ = 0;  // as last read
  uint64_t cursor_ = 0;
  uint64_t trimmed_at_ = 0;
  uint32_t length_ = 0;
  std::array<uint32_t, Ring::slot_count> data_start_{};  // the cursor before each slot's message
};

class RingReader {
 public:
  RingReader(Ring::Storage& storage, Ring::Acks& acks,
             std::unique_ptr<trace::Stream> traced = nullptr)
      : storage_(storage), acks_(acks), traced_(std::move(traced)) {}

  /// The oldest message, valid until consume(); null if there is none.
  const Message* peek() {
    if (holding_) return &message_;
    const Ring::Slot& slot = slot_after(0);
    if (!is_filled(slot)) return nullptr;
    const size_t length = slot.length.load(std::memory_order_relaxed);
    streaming_ = slot.pace.load(std::memory_order_relaxed) == Pace::stream;
    if (length > max_payload || corrupt()) [[unlikely]] {
      corrupt_.store(true, std::memory_order_relaxed);
      return nullptr;
    }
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

  /// How many are published and not consumed. peek() can be a message ahead of the count.
  Sequence backlog() const {
    return std::max(acks_.published.load(std::memory_order_acquire), consumed_) - consumed_;
  }

  /// Whether peek() may find one.
  bool has_message() const { return streaming_ ? backlog() != 0 : is_filled(slot_after(0)); }

  /// Once has_message(): how many to ask peek() for now, up to `most`. It may leave some, so look
  /// again soon.
  ///
  /// When traffic is sparse, a look at the next slot would only add a cache miss to its latency. A
  /// reader that follows a stream closely takes each line away as the writer is filling it, so it
  /// takes only what has been published, and fetches those lines at once. It also writes to them:
  /// on some CPUs, the writer's prefetch does nothing for a line that it still shares.
  size_t begin_batch(size_t most) {
    if (!streaming_) {
      return slot_after(0).pace.load(std::memory_order_relaxed) == Pace::sparse ? 1 : most;
    }
    const size_t count = std::min<Sequence>(backlog(), most);
    for (size_t skipped = 0; skipped < count; ++skipped) {
      Ring::Slot& slot = slot_after(skipped);
      prefetch_for_writing(&slot);
      slot.touched.store(1, std::memory_order_relaxed);
    }
    return count;
  }

  /// Records that the message counts as delivered, should this process end before consume().
  /// Call it just before the step that the program can see, since programs exit on seeing it.
  void commit() { acks_.committed.store(consumed_ + 1, std::memory_order_release); }

  /// The writer learns of a small message at the next acknowledge(), and of a large one at once, as
  /// it may be waiting for the room.
  void consume() {
    constexpr size_t large = 4096;
    holding_ = false;
    acks_.finished.store(++consumed_, std::memory_order_release);
    if (message_.payload.size() >= large) acknowledge();
  }

  void acknowledge() {
    if (std::exchange(acknowledged_, consumed_) == consumed_) return;
    acks_.consumed.store(consumed_, std::memory_order_release);
  }

  Sequence consumed() const { return consumed_; }
  const void* watched_line() const {
    return streaming_ ? static_cast<const void*>(&acks_.published) : &slot_after(0);
  }
  uint64_t payload_bytes() const { return payload_bytes_; }
  /// Any thread.
  bool corrupt() const { return corrupt_.load(std::memory_order_relaxed); }

 private:
  Ring::Slot& slot_after(uint32_t skipped) const {
    return Ring::slot(storage_, consumed_ + skipped);
  }

  bool is_filled(const Ring::Slot& next) const {
    return next.stamp.load(std::memory_order_acquire) == Ring::stamp_of(consumed_ + 1);
  }

  Ring::Storage& storage_;
  Ring::Acks& acks_;
  const std::unique_ptr<trace::Stream> traced_;
  uint64_t payload_bytes_ = 0;
  Sequence consumed_ = 0;
  Sequence acknowledged_ = 0;
  uint64_t cursor_ = 0;
  Message message_{};
  bool holding_ = false;
  bool streaming_ = false;  // as the last message was marked
  std::atomic<bool> corrupt_{false};
};

}  // namespace softdpu::fabric
