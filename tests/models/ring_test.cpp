// SPDX-License-Identifier: Apache-2.0
// A ring against a queue of messages.

#include "fabric/channel/ring.hpp"

#include <gtest/gtest.h>

#include "base/os/fd.hpp"
#include "base/util/address_range.hpp"
#include "models/model.hpp"
#include "support/pattern.hpp"

namespace softdpu::test {
namespace {

using fabric::max_payload;
using fabric::Ring;
using fabric::Sequence;

class RingModel {
 public:
  void write(Dice dice) {
    for (uint32_t count = burst(dice[0]); count > 0; --count) {
      const size_t length = length_of(dice[1], dice[2] + count * (dice[3] % 2));
      std::byte* room = reserve(length);
      if (!room) return;
      const Sequence sequence = lengths_.size() + 1;
      std::memcpy(room, payload_of(sequence), length);
      AGREE(writer_.publish(header_of(sequence)), sequence);
      lengths_.push_back(length);
    }
  }

  void write_whole(Dice dice) {
    const auto pace = static_cast<fabric::Pace>(dice[3] % 3);
    for (uint32_t count = burst(dice[0]); count > 0; --count) {
      const size_t length = length_of(dice[1], dice[2] + count);
      const Sequence sequence = lengths_.size() + 1;
      const auto payload = std::as_bytes(std::span(payload_of(sequence), length));
      const Sequence published = writer_.try_publish(header_of(sequence), payload, pace);
      if (published == 0) return require_full(length);
      AGREE(published, sequence);
      lengths_.push_back(length);
    }
  }

  /// As a sender does when its source turns out to be gone.
  void abandon_a_write(Dice dice) {
    const size_t length = length_of(dice[0], dice[1]);
    if (std::byte* room = reserve(length)) std::memset(room, 0xee, length);
  }

  void read(Dice dice) {
    for (uint32_t count = burst(dice[0]); count > 0 && next_is_right(); --count) {
      reader_.consume();
      committed_ = ++read_;
    }
  }

  void read_a_batch(Dice dice) {
    if (!reader_.has_message()) return;
    const size_t most = 1 + dice[0] % 64;
    size_t count = reader_.begin_batch(most);
    AGREE(count >= 1 && count <= most, true);
    for (; count > 0 && next_is_right(); --count) {
      reader_.consume();
      committed_ = ++read_;
    }
  }

  void peek(Dice) { next_is_right(); }

  void commit(Dice) {
    if (!next_is_right()) return;
    reader_.commit();
    committed_ = read_ + 1;
  }

  void acknowledge(Dice) {
    reader_.acknowledge();
    acknowledged_ = read_;
  }

  void catch_up(Dice) {
    AGREE(writer_.catch_up(), read_);
    AGREE(writer_.committed(), committed_);
    acknowledged_ = read_;
  }

  void trim(Dice) { writer_.trim(); }

  void compare() {
    AGREE(writer_.published(), lengths_.size());
    AGREE(reader_.consumed(), read_);
    AGREE(writer_.consumed() >= acknowledged_ && writer_.consumed() <= read_, true);
    AGREE(reader_.has_message(), read_ < lengths_.size());
    AGREE(reader_.corrupt(), false);
  }

 private:
  struct Shared {
    Ring::Acks acks;
    alignas(4096) Ring::Storage storage;
  };

  static uint32_t burst(uint32_t die) { return die % 8 == 7 ? Ring::slot_count + 1 : 1 + die % 11; }

  static size_t length_of(uint32_t kind, uint32_t die) {
    switch (kind % 5) {
      case 0: return die % (Ring::inline_size + 1);
      case 1: return Ring::inline_size - 1 + die % 3;
      case 2: return die % 2048;
      case 3: return die * 7 % max_payload;
      default: return max_payload - die % 3 * 63;
    }
  }

  static std::array<uint64_t, 3> header_of(Sequence sequence) {
    return {sequence, ~sequence, sequence * 3};
  }
  static const uint8_t* payload_of(Sequence sequence) {
    static const std::vector<uint8_t> source = pattern(max_payload + 1009, 1);
    return &source[sequence % 1009];
  }

  std::byte* reserve(size_t length) {
    std::byte* room = writer_.reserve(length);
    if (!room) require_full(length);
    return room;
  }

  /// A ring may be full early, by what it loses to rounding and at its end, but by no more.
  void require_full(size_t length) const {
    size_t bytes = length + 2 * max_payload;
    for (size_t index = acknowledged_; index < lengths_.size(); ++index) {
      bytes += lengths_[index] + cache_line;
    }
    AGREE(lengths_.size() - acknowledged_ >= Ring::slot_count || bytes > Ring::data_size, true);
  }

  /// False if there is no message.
  bool next_is_right() {
    const fabric::Message* message = reader_.peek();
    AGREE(message != nullptr, read_ < lengths_.size());
    if (!message) return false;
    AGREE((message->header<std::array<uint64_t, 3>>() == header_of(read_ + 1)), true);
    AGREE(message->payload.size(), lengths_[read_]);
    AGREE(std::memcmp(message->payload.data(), payload_of(read_ + 1), lengths_[read_]), 0);
    AGREE(address_of(message->payload.data()) % 32, 0);
    return true;
  }

  Mapping memory_{make_memory_file("ring", sizeof(Shared)), sizeof(Shared)};
  fabric::RingWriter writer_{memory_.as<Shared>().storage, memory_.as<Shared>().acks};
  fabric::RingReader reader_{memory_.as<Shared>().storage, memory_.as<Shared>().acks};

  std::vector<size_t> lengths_;  // of every message so far
  Sequence read_ = 0, committed_ = 0;
  Sequence acknowledged_ = 0;  // the writer must know of these
};

TEST(Ring, DeliversWhatAQueueWouldAndFillsOnlyWhenItMust) {
  using M = RingModel;
  check_model<M>({{"write", &M::write},
                  {"write_whole", &M::write_whole},
                  {"read", &M::read},
                  {"read_a_batch", &M::read_a_batch},
                  {"peek", &M::peek},
                  {"commit", &M::commit},
                  {"acknowledge", &M::acknowledge},
                  {"catch_up", &M::catch_up},
                  {"abandon_a_write", &M::abandon_a_write},
                  {"trim", &M::trim}});
}

}  // namespace
}  // namespace softdpu::test
