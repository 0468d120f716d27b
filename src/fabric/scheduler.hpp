#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "base/fd.hpp"
#include "fabric/agent.hpp"

namespace softdpu::fabric {

/// Decides who runs each agent. Only the service thread moves one between these duties:
///
///   dormant  nobody looks at it; its channels ask for a bell
///   served   the service thread runs it, until it has been idle for a moment
///   polled   the program's pollers run it; the service thread checks each tick that they still do
///
/// An agent becomes dormant only by asking for the bell, fencing, and then finding nothing to do.
class Scheduler {
 public:
  // For any thread.
  uint32_t enrol(std::weak_ptr<Agent> agent);
  void forget(uint32_t bell);
  void wake(std::weak_ptr<Agent> agent, Clock::time_point when);
  void ring(uint32_t bell);
  void ring_all();
  /// Those that have had a channel.
  std::vector<std::shared_ptr<Agent>> agents();
  /// Those that are not dormant, or have been asked to run. Idle agents add nothing to the cost.
  std::vector<std::shared_ptr<Agent>> busy_agents();
  /// Makes the service thread call step() soon.
  void interrupt() const { interruption_.raise(); }

  // For the service thread.
  const EventFd& interruption() const { return interruption_; }
  void adopt_this_thread();
  /// As ring(), for a peer's bell. That counts as traffic, even if nothing is found in a channel.
  void hear(uint32_t bell);
  /// Does what is due, and says when to call again.
  Clock::time_point step();

 private:
  using AgentPointer = std::shared_ptr<Agent>;
  using Duty = Agent::Duty;

  void notify_unless_own_thread(bool already_due) const;
  void take_requests();
  void note_idle(const std::weak_ptr<Agent>& agent);
  void start_serving(const AgentPointer& agent);
  void serve(const AgentPointer& agent);
  bool hand_to_pollers(const AgentPointer& agent);
  void take_from_pollers(const AgentPointer& agent);
  void check_pollers();
  void trim_idle_rings();
  Clock::duration quiet_time(const Agent& agent) const {
    return now_ - std::max(agent.last_work_, agent.last_heard_);
  }
  enum class LastLook { recent, unknown };
  void note_polls(const Agent& agent, LastLook last_look) const;
  Clock::duration since_polled(const Agent& agent, LastLook last_look) const;

  EventFd interruption_;

  std::mutex mutex_;  // guards these five; nothing else is locked or destroyed under it
  std::unordered_map<uint32_t, std::weak_ptr<Agent>> bells_;
  uint32_t last_bell_ = 0;
  std::vector<uint32_t> rung_;
  std::set<std::weak_ptr<Agent>, std::owner_less<>> busy_;  // from their request until dormant
  std::multimap<Clock::time_point, std::weak_ptr<Agent>> alarms_;

  // The service thread's alone.
  Clock::time_point now_, next_tick_, next_trim_;
  std::vector<std::pair<std::weak_ptr<Agent>, bool>> requests_;  // and whether by a bell
  std::vector<AgentPointer> served_, polled_;
  std::vector<std::weak_ptr<Agent>> untrimmed_;
  std::vector<std::shared_ptr<PollSet>> stale_sets_;
};

}  // namespace softdpu::fabric
