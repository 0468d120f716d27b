// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "base/api/node.hpp"
#include "fabric/process/address.hpp"

namespace softdpu::fabric {

class Channel;
class LocalProcess;

/// One line of what a process tells `softdpu top`. Plain data; the counts never go down.
struct StatsEntry {
  enum class Kind : uint32_t { process, connection, context, dpa, end };

  /// Text of a bounded length, which may lack its terminator when it comes from a peer.
  template <size_t room>
  struct Text {
    void operator=(std::string_view text) {
      letters = {};
      text.copy(letters.data(), room);
    }
    std::string_view view() const {
      const std::string_view all(letters.data(), room);
      return all.substr(0, all.find('\0'));
    }
    std::array<char, room> letters{};
  };

  Kind kind = Kind::connection;
  Address peer{};
  uint64_t id = 0;                  // the same in each answer, and no other entry's at that time
  uint64_t queued = 0;              // sends that have not completed, or a context's tasks in flight
  uint64_t posted = 0;              // receives that wait for a message
  uint64_t sent = 0, received = 0;  // messages; `sent` is also a context's completed tasks
  uint64_t sent_bytes = 0, received_bytes = 0;
  Text<256> name;
  Text<16> state;  // a context's, or a process's side
  // For kernels, `queued` counts those that have begun and `posted` those of them that wait. `sent`
  // counts those that have ended, and `received` their waits.
  Text<96> waits_for;
  bool may_act = false;  // without the program's help
  NodeNumber node{};     // a process's
};

/// Puts something that is no Endpoint in this process's stats, for as long as it exists. Make it
/// the last member. `describe` runs on the service thread, so it reads atomics and constants alone.
class StatsSource {
 public:
  explicit StatsSource(std::function<void(StatsEntry&)> describe);
  ~StatsSource();
  StatsSource(const StatsSource&) = delete;
  StatsSource& operator=(const StatsSource&) = delete;

  static void describe_all(std::vector<StatsEntry>& entries);

 private:
  std::function<void(StatsEntry&)> describe_;
};

/// Joins the fabric if it can. Local work needs none, and whatever does will say what is wrong.
void appear_in_top();

/// Whoever opens a channel to this port is sent the entries, one a message, and then an `end`.
inline constexpr std::string_view stats_port = "stats";

/// For the service thread, holding no lock.
void send_stats(LocalProcess& node, std::unique_ptr<Channel> channel);

}  // namespace softdpu::fabric
