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

/// A port of this process, which Eth, Flow and DPDK share. Everything but of() and the destructor
/// needs the hub's lock.
class Port final : Hub::Member {
 public:
  /// Throws Failure if another process has it.
  static std::shared_ptr<Port> of(const DeviceInfo& function, Role role);

  Port(const DeviceInfo& function, Role role);
  ~Port();

  const DeviceInfo& function() const { return function_; }
  const std::string& name() const { return function_.interface; }
  Counters& counters() { return counters_; }
  void set_ready() { plug_->set_ready(); }

  /// Room to build a frame in, for transmit().
  Packet& outgoing() { return packet_; }
  /// Sends that frame through the egress pipes. Call Hub::flush() after a run of these.
  void transmit(std::optional<uint32_t> metadata);

  // For Steering.
  void emit(Journey& journey);
  void spread(Journey& journey, const Rss& rss);

  Steering* steering = nullptr;
  std::optional<Rss> plain_rss;  // DPDK's, which gets every frame while there is no steering
  bool loops_back = false;       // a frame for its own address comes in again
  std::map<uint16_t, ReceiveQueue*> receive_queues;
  std::set<uint16_t> send_queue_ids;

 private:
  struct Delayed {
    std::vector<uint8_t> frame;
    bool is_paced;
  };

  void take(Kind kind, Octets bytes, Plug::Link& link);
  void arrive(Octets frame, bool is_paced, std::string* story);
  void arrive_with_faults(Octets frame, bool is_paced);
  void run_burst();
  void ingress(std::span<Journey> journeys);
  bool progress() override;
  void add_to_stats(fabric::StatsEntry& entry) const override;

  Hub& hub_ = Hub::get();
  const DeviceInfo& function_;
  const bool has_faults_;
  Counters counters_;
  Packet packet_;
  std::array<Journey, burst_size> burst_{};
  size_t burst_length_ = 0;                                        // 0 but during the hub's run
  std::array<std::unique_ptr<Packet>, burst_size> burst_packets_;  // made when first needed
  std::multimap<Clock::time_point, Delayed> delayed_;
  std::optional<Plug> plug_;  // made last, and ended first
};

inline void Journey::drop(Drop reason) const {
  tell("dropped: {}", drop_names[static_cast<size_t>(reason)]);
  if (!story) ++origin->counters().drops[static_cast<size_t>(reason)];
}

}  // namespace softdpu::wire
