// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace softdpu::bench {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline constexpr size_t cache_line = 128;  // two lines where the CPU fetches them in pairs
inline constexpr int skip_status = 77;
inline constexpr unsigned launch_ranks = 256;

/// These end the process at once, so they are safe inside a DOCA callback.
[[noreturn]] void fail(const std::string& cause);
[[noreturn]] void fail_with_errno(const std::string& action);
[[noreturn]] void skip(const std::string& reason);

struct Settings {
  size_t size = 8;
  size_t window = 32;
  size_t flush_every = 1;
  size_t idle_connections = 0;
  size_t entries = 1000;
  std::string sockets;
  std::array<size_t, 2> cores{0, 1};
  bool share_cores = false;
  bool on_two_nodes = false;
  std::string fabrics;  // if set, each process has its own in this folder
  Seconds duration{1};
  bool verify = false;
  size_t batches = 32;
  bool spoil = false;
};

/// Each process writes its own. The supervisor reads them once both have exited.
struct Figures {
  uint64_t operations = 0;
  double seconds = 0;
  uint64_t verified_bytes = 0;
  double cpu_share = 0;
  uint64_t resident_bytes = 0;
  double bytes_per_entry = 0;
  uint64_t frames = 0;  // all that were sent, timed or not
};

/// Mapped by both processes of a case.
struct SharedArea {
  struct Process {
    /// Written by its process. It only says when to stop polling: the socket does the ordering.
    alignas(cache_line) std::atomic<uint64_t> meetings;
    alignas(cache_line) Figures figures;
  };
  std::array<Process, 2> processes;
  alignas(cache_line) std::array<std::byte, 1 << 20> scratch;
};

/// The leader starts each operation and holds the clock. The follower answers.
enum class Role { leader, follower };

/// One process's part in a case: its settings, its line to the other process, and the clock.
class Run {
 public:
  Run(const Settings& chosen, Role role, int socket, SharedArea& area)
      : settings(chosen), index_(role == Role::leader ? 0 : 1), socket_(socket), area_(area) {}

  const Settings settings;

  bool leads() const { return index_ == 0; }
  Figures& figures() { return area_.processes[index_].figures; }

  /// Zeroed memory that the other process sees too.
  template <class Shared>
  Shared& shared() {
    static_assert(sizeof(Shared) <= sizeof area_.scratch);
    static_assert(alignof(Shared) <= cache_line);
    return *reinterpret_cast<Shared*>(area_.scratch.data());
  }

  void send(const std::string& message) const;
  std::string receive() const;

  /// Waits until the other process has called this as often: asleep, or calling `poll`.
  void meet() {
    announce();
    receive();
  }
  template <class Poll>
  void meet(Poll poll) {
    const uint64_t meeting = announce();
    const auto& theirs = area_.processes[1 - index_].meetings;
    while (theirs.load(std::memory_order_relaxed) < meeting) poll();
    receive();
  }

  /// Times `batch(count)`, which must finish `count` operations, after a warm-up. A verify pass
  /// instead calls it `settings.batches` times, with a window's worth.
  void measure(const std::function<void(uint64_t count)>& batch);
  /// For work that needs untimed setting up. Each call of `round` does `count` operations, and says
  /// how long they took. The first is the warm-up, and a verify pass has no other.
  void measure_parts(uint64_t count, const std::function<Seconds()>& round);

  /// For a verify pass. Each word of each message is different.
  void fill(std::span<std::byte> bytes, uint64_t message) const;
  void check(std::span<const std::byte> bytes, uint64_t message);

 private:
  uint64_t announce();

  size_t index_;
  int socket_;
  SharedArea& area_;
};

}  // namespace softdpu::bench
