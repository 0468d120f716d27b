// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>

#include "soak/turn.hpp"
#include "support/doca_memory.hpp"

namespace softdpu::test::soak {

enum class Operation { write, read, send, fetch_add, compare_swap };

/// Which operation a script's message stands for.
using OperationOf = Operation (*)(const Script& script, size_t index);

/// One end's registered memory for a round of one-sided operations, and the peer's as an import.
/// Both are laid out alike: a counter, all_noise(), room for the peer's writes, and room for the
/// results of its own operations.
class Arena {
 public:
  Arena(Turn& turn, OperationOf operation_of, doca_dev* dev, doca_buf_inventory* inventory,
        uint32_t access);

  /// `exporter` is as for export_mmap().
  void offer(decltype(&doca_mmap_export_pci) exporter) const;
  /// False if the peer has gone.
  [[nodiscard]] bool import();

  size_t operations() const { return own_.size(); }
  Operation operation(size_t index) const { return operation_of_(own_, index); }
  /// What the counter holds before an operation; each atomic adds one.
  uint64_t count_before(size_t index) const { return atomics_among(own_, index); }

  /// The buffers of an operation. They last until withdraw().
  struct Ends {
    const Buf &from, &to;
  };
  Ends ends_of(size_t index);

  /// Checks the result of an operation that has succeeded, and puts it on the board.
  void succeed(size_t index) const;

  /// Takes the memory from the peer.
  void withdraw();
  /// Checks that the peer's successes are there, and that nothing came after withdraw().
  void audit(const Engines& engines) const;

 private:
  static constexpr size_t noise_at = sizeof(uint64_t);

  uint64_t atomics_among(const Script& script, size_t count) const;
  std::string_view view(size_t at, size_t size) const { return {&memory_[at], size}; }
  uint64_t word(size_t at) const;

  Turn& turn_;
  OperationOf operation_of_;
  doca_dev* dev_;
  doca_buf_inventory* inventory_;
  const Script own_ = turn_.own_script(), peers_ = turn_.peer_script();
  const size_t writes_at_ = noise_at + all_noise().size();
  const size_t results_at_ = writes_at_ + room_for(peers_);
  std::vector<char> memory_ = std::vector<char>(results_at_ + room_for(own_));
  std::vector<char> at_withdrawal_;
  Mmap local_, remote_;
  std::deque<Buf> buffers_;
};

}  // namespace softdpu::test::soak
