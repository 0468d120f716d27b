// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include "cases.hpp"
#include "harness/memory.hpp"
#include "limits/spin.hpp"

namespace softdpu::bench {
namespace {

constexpr size_t piece_size = 32 << 10, piece_count = 16;

/// The leader writes `filled` and `closed`, the follower `emptied`. Each counter's release store
/// hands a piece to the other side, which acquires it before touching the piece.
struct Ring {
  alignas(cache_line) std::atomic<uint64_t> filled;
  alignas(cache_line) std::atomic<uint64_t> emptied;
  alignas(cache_line) std::atomic<bool> closed;
  alignas(cache_line) std::array<std::array<std::byte, piece_size>, piece_count> pieces;
};

void fill_ring(Run& run, Ring& ring, std::span<std::byte> message) {
  uint64_t filled = 0, emptied = 0, sent = 0;
  const auto await_at_most = [&](uint64_t pieces) {
    if (filled - emptied <= pieces) return;
    spin_until([&] {
      emptied = ring.emptied.load(std::memory_order_acquire);
      return filled - emptied <= pieces;
    });
  };
  run.measure([&](uint64_t count) {
    for (const uint64_t goal = sent + count; sent < goal; ++sent) {
      if (run.settings.verify) run.fill(message, sent);
      for (size_t offset = 0; offset < message.size(); offset += piece_size) {
        await_at_most(piece_count - 1);
        std::memcpy(ring.pieces[filled % piece_count].data(), &message[offset],
                    std::min(piece_size, message.size() - offset));
        ring.filled.store(++filled, std::memory_order_release);
      }
    }
    await_at_most(0);
  });
  ring.closed.store(true, std::memory_order_relaxed);
}

void empty_ring(Run& run, Ring& ring, std::span<std::byte> message) {
  uint64_t filled = 0, emptied = 0;
  for (uint64_t received = 0;; ++received) {
    for (size_t offset = 0; offset < message.size(); offset += piece_size) {
      spin_until([&] {
        if (filled == emptied) filled = ring.filled.load(std::memory_order_acquire);
        return filled != emptied || ring.closed.load(std::memory_order_relaxed);
      });
      if (filled == emptied) return;
      std::memcpy(&message[offset], ring.pieces[emptied % piece_count].data(),
                  std::min(piece_size, message.size() - offset));
      ring.emptied.store(++emptied, std::memory_order_release);
    }
    if (run.settings.verify) run.check(message, received);
  }
}

}  // namespace

void bare_ring(Run& run) {
  const Memory memory(Layout(run.settings, 1));
  (run.leads() ? fill_ring : empty_ring)(run, run.shared<Ring>(), memory.slot(0));
}

}  // namespace softdpu::bench
