// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <set>

#include "profile/profile.hpp"
#include "wire/counters.hpp"
#include "wire/plug.hpp"
#include "wire/rss.hpp"

namespace softdpu::wire {

class Port;
class ReceiveQueue;

/// Frames go through the pipes in bursts, so that their waits for memory overlap.
inline constexpr size_t burst_size = 32;

/// One frame's way through the card.
struct Journey {
  /// Adds a line to the story.
  template <class... Args>
  void tell(fmt::format_string<Args...> line, Args&&... args) const {
    if (story) [[unlikely]]
      *story += fmt::format(line, std::forward<Args>(args)...) + '\n';
  }
  void drop(Drop reason) const;

  Packet* packet;
  Port* origin;                  // whose counters have its drop
  std::string* story = nullptr;  // for a traced frame, which changes nothing and goes nowhere
  bool is_paced = false;
  unsigned steps = 0;  // the pipes and ports that it and its copies have been through
};

/// What decides where a port's frames go: Flow. It runs under the hub's lock.
class Steering {
 public:
  /// Up to `burst_size` frames, which it sends on in their order.
  virtual void ingress(std::span<Journey> journeys) = 0;
  /// `destination` is the metadata that the program gave the frame, if it did.
  virtual void egress(Journey& journey, std::optional<uint32_t> destination) = 0;
  /// Answers `softdpu flow show`.
  virtual std::string describe(std::string_view question) const = 0;

 protected:
  ~Steering() = default;
};

/// A port of this process, which Eth, Flow and DPDK share. Its functions take the hub's lock,
/// up to function(); the rest need it.
class Port final : Hub::Member {
 public:
  static std::shared_ptr<Port> of(const DeviceInfo& function, Role role);
  /// The open port that has this number in DPDK; null if there is none.
  static std::shared_ptr<Port> with_dpdk_id(uint16_t id);

  Port(const DeviceInfo& function, Role role);
  ~Port();

  /// Throws Failure if another program has the port in that state.
  /// With `only_if_free`, it does nothing if this program has claimed a state.
  void claim(ProgramState state, bool only_if_free = false);
  void finish_handing_over() const { plug_->finish_handing_over(); }
  void open_kernel_end();

  const DeviceInfo& function() const { return function_; }
  Role role() const { return role_; }
  const std::string& name() const { return function_.interface; }
  Counters& counters() { return counters_; }
  void set_ready();
  /// Tells those at the end, with no claim().
  void set_state(ProgramState state);

  /// Room to build a frame in, for transmit().
  Packet& outgoing() { return packet_; }
  /// Sends that frame through the egress pipes. Call Hub::flush() after a run of these.
  void transmit(std::optional<uint32_t> metadata);

  // For Steering.
  void emit(Journey& journey);
  void spread(Journey& journey, const Rss& rss);
  /// `otherwise` is why it is dropped if nothing is attached there.
  void give_to_kernel(Journey& journey, Drop otherwise);

  Steering* steering = nullptr;
  std::optional<Rss> plain_rss;  // DPDK's, which gets every frame while there is no steering
  bool loops_back = false;       // a frame for its own address comes in again
  std::optional<uint16_t> dpdk_id;
  const DeviceInfo* represented_by = nullptr;  // for a port that has a dpdk_id
  std::map<uint16_t, ReceiveQueue*> receive_queues;
  std::set<uint16_t> send_queue_ids;

 private:
  struct Delayed {
    std::vector<uint8_t> frame;
    bool is_paced;
  };

  void take(Kind kind, Octets bytes, Plug::Link& link);
  void take_from_kernel(Kind kind, Octets bytes, Plug::Link& link);
  void arrive(Octets frame, bool is_paced, std::string* story);
  void arrive_with_faults(Octets frame, bool is_paced);
  void run_burst();
  void ingress(std::span<Journey> journeys);
  bool progress() override;
  void add_to_stats(fabric::StatsEntry& entry) const override;

  Hub& hub_ = Hub::get();
  const DeviceInfo& function_;
  const Role role_;
  const bool has_faults_;
  Counters counters_;
  Packet packet_;
  std::array<Journey, burst_size> burst_{};
  size_t burst_length_ = 0;                                        // 0 but during the hub's run
  std::array<std::unique_ptr<Packet>, burst_size> burst_packets_;  // made when first needed
  std::multimap<Clock::time_point, Delayed> delayed_;
  Plug* kernel_ = nullptr;    // `kernel_plug_`, once that is whole
  std::optional<Plug> plug_;  // made last, and ended first
  Mutex claim_mutex_;         // before the hub's
  std::unique_ptr<Plug> kernel_plug_ SOFTDPU_GUARDED_BY(claim_mutex_);
  std::unique_ptr<fabric::Listener> claim_ SOFTDPU_GUARDED_BY(claim_mutex_);
  ProgramState claimed_ SOFTDPU_GUARDED_BY(claim_mutex_) = ProgramState::opened;
};

inline void Journey::drop(Drop reason) const {
  tell("dropped: {}", drop_names[static_cast<size_t>(reason)]);
  if (!story) ++origin->counters().drops[static_cast<size_t>(reason)];
}

}  // namespace softdpu::wire
