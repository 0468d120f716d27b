// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "wire/port.hpp"

namespace softdpu::wire {

/// A frame for the program, and what the card says of it.
struct Received {
  std::vector<uint8_t> frame;
  std::array<uint32_t, meta_word_count> meta;  // `pkt_meta`, the scratch words, and the mark
  uint32_t hash;
  uint64_t timestamp;
  Checks checks;

  uint32_t mark() const { return meta.back(); }
};

/// Frames that wait for the program. The pipeline puts them, under the hub's lock, and one thread
/// takes them. Its functions take that lock themselves, but for put().
///
/// A frame that finds no room is dropped. If it is paced, it waits instead, and so do all paced
/// frames behind it, until there is room or the hub's patience runs out.
class ReceiveQueue final : Hub::Member {
 public:
  struct Shape {
    size_t room;          // in frames
    bool is_room_reused;  // or else each frame uses its place up, until add_room()
    size_t longest = longest_frame;
  };

  /// `wake` runs under the lock, when the queue has something new to take, or overflows.
  ReceiveQueue(std::shared_ptr<Port> port, Shape shape, std::function<void()> wake);
  ~ReceiveQueue();

  /// Lets RSS reach it. With no id, it takes the lowest that is free.
  Result<uint16_t> take_id(std::optional<uint16_t> id);

  void put(const Journey& journey, uint32_t hash);

  /// A hint, without the lock.
  size_t size() const { return size_.load(std::memory_order_relaxed); }
  bool has_at_least(size_t count) const;
  /// Swaps the oldest frames into `to`, and gives their number.
  size_t take(std::span<Received> to);
  void add_room(size_t count);

 private:
  bool progress() override;
  bool holds_back_input() const override { return count_ > room_; }
  void publish();
  /// After the program has made room.
  void go_on();

  Hub& hub_ = Hub::get();
  const std::shared_ptr<Port> port_;
  const Shape shape_;
  const std::function<void()> wake_;
  std::optional<uint16_t> id_;
  std::vector<Received> ring_;  // each keeps its memory for the next frame
  size_t first_ = 0, count_ = 0, room_;
  std::atomic<size_t> size_{0};  // those of `count_` that have room; written under the lock
  Clock::time_point give_up_;
  bool is_stalled_ = false;  // patience has run out, and nothing has been taken since
};

}  // namespace softdpu::wire
