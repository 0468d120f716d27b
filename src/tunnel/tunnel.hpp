// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <poll.h>

#include <atomic>
#include <deque>
#include <list>
#include <memory>
#include <vector>

#include "fabric/progress/poll_set.hpp"
#include "tunnel/link.hpp"
#include "tunnel/multicast_forwarder.hpp"

namespace softdpu::tunnel {

/// A tunnel process's presence on its fabric, and its links. The main thread polls while there is
/// traffic. While that thread sleeps, the service thread answers the programs' doorbells and wakes
/// it. Make it with std::make_shared, and keep it until the process ends.
class Tunnel final : public fabric::Endpoint {
 public:
  Tunnel();

  /// Any thread.
  void add(Meeting meeting);

  // The rest is for the main thread.

  /// Works until `own` is ready, or for about a tick.
  void serve(std::span<pollfd> own);
  /// Tells each far side, and gives it a moment to take what is on its way.
  void close();

  bool has_links() const;
  bool has_lost_a_link() const { return has_lost_a_link_; }

 private:
  struct Call {
    Frame::Kind kind;
    NodeNumber node;
    std::unique_ptr<fabric::Channel> channel;
    std::vector<std::byte> private_data;
    Clock::time_point came_at = Clock::now();
  };

  template <class PrivateData>
  void listen_for(Frame::Kind call, std::string_view port);
  bool progress() override SOFTDPU_REQUIRES(mutex_);
  bool describe(fabric::StatsEntry& entry) override SOFTDPU_REQUIRES(mutex_);
  bool step();
  bool is_awaiting_far_side();
  void sleep(std::span<pollfd> own);
  void attend();
  void tick();
  void admit_meetings();
  void drop_ended_links();
  void update_routes();
  void place_calls();
  void ask_for_attention();

  const std::shared_ptr<fabric::PollSet> poll_set_ = std::make_shared<fabric::PollSet>();
  EventFd wakeup_;
  std::atomic<bool> needs_attention_{false};  // any thread sets it, after its reason
  std::vector<std::unique_ptr<fabric::Listener>> listeners_;
  const std::shared_ptr<MulticastForwarder> multicast_ = std::make_shared<MulticastForwarder>();

  // Only the main thread adds and removes links.
  std::list<Link> links_ SOFTDPU_GUARDED_BY(mutex_);
  std::deque<Meeting> meetings_ SOFTDPU_GUARDED_BY(mutex_);
  std::deque<Call> calls_ SOFTDPU_GUARDED_BY(mutex_);

  // The main thread's. Names are published outside the lock, which a listener's Accept takes.
  std::map<Link*, LinkRoutes> routes_;
  Clock::time_point next_tick_;
  bool has_lost_a_link_ = false;
};

/// A line for the user, and for scripts that wait for it.
void announce(const std::string& text);

}  // namespace softdpu::tunnel
