// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>

#include "doca/flow/pipes/pipe.hpp"
#include "doca/flow/pipes/resources.hpp"

namespace softdpu::flow {

class Port;

/// The ports of a process, and what they share.
struct Pipeline {
  Port* port(uint32_t id) const {
    const auto found = std::ranges::find(ids, id);
    return found == ids.end() ? nullptr : ports[found - ids.begin()];
  }
  /// The number by which a Forward names it.
  uint32_t number_of(const std::shared_ptr<Resource>& rss);
  uint32_t number_of(const wire::Rss& rss);

  bool is_switch = false, is_expert = false, has_port_resources = false;
  wire::RssKey rss_key = wire::default_rss_key;
  // The rest is under the hub's lock.
  std::vector<Port*> ports;
  std::vector<uint16_t> ids;       // theirs
  ResourcePools shared, unshared;  // unless the ports have their own
  std::vector<std::shared_ptr<Resource>> rss_resources;
};

/// A Flow port: its pipes, and the way of a frame through them. Under the hub's lock, but for the
/// constructor and the destructor.
class Port : public Object, wire::Steering {
 public:
  static constexpr Kind kind{"Flow port"};
  enum class DefaultMiss : uint8_t { kernel, rss, drop };

  /// `manager` is the port that has the pipes of its switch, unless that is this one.
  Port(Pipeline& its_pipeline, uint16_t its_id, std::shared_ptr<wire::Port> its_wire,
       Port* its_manager);
  ~Port() override;

  /// From now on it gets frames, until the reverse.
  void connect();
  void disconnect();
  /// Of a switch's port, it goes for its representors too.
  void set_state(wire::ProgramState state);

  void add_pipe(std::unique_ptr<Pipe> pipe);
  /// Gives the warnings that the pipe's end calls for.
  std::vector<Status> destroy_pipe(Pipe& pipe);
  const std::vector<std::unique_ptr<Pipe>>& pipes() const { return pipes_; }
  Pipe* root(bool is_egress) const { return roots_[is_egress]; }
  /// Tells those that wait for the port, if its root has entries.
  void announce_if_ready();
  /// For the port's end.
  Status warn_if_rootless() const;

  ResourcePool& shared_pool(ResourceType type) {
    return pipeline.has_port_resources ? resources[type] : pipeline.shared[type];
  }
  void count_resources(const Program& program, int sign);
  /// A warning, once, if entries have more counters or meters than were asked for.
  Status warn_if_short_of_resources();
  uint64_t random();
  const std::shared_ptr<PspReceiver>& psp_receiver();

  Pipeline& pipeline;
  const uint16_t id;
  const std::shared_ptr<wire::Port> wire;
  Port& manager;
  std::vector<uint16_t> paired;
  bool is_connected = true;
  bool numbers_esp = true;  // and checks the numbers
  wire::CustomHeaders custom_headers;
  std::vector<Forward> connection_forwards;  // for the CT pipes that are yet to be made
  DefaultMiss default_miss{};
  std::optional<wire::Rss> default_rss;
  ResourcePools resources;

 private:
  void ingress(std::span<wire::Journey> journeys) override;
  void egress(wire::Journey& journey, std::optional<uint32_t> destination) override;
  std::string describe(std::string_view question) const override;

  struct Walker;
  void stamp(wire::Journey& journey);
  /// `from` is the pipe whose forward `next` is.
  static void walk(std::span<wire::Journey> journeys, Pipe& from, const Forward& next,
                   unsigned depth);
  static void send_on(const Walker& walker, unsigned depth);
  static void flood(wire::Journey& journey, Pipe& pipe, unsigned depth);
  static void send_copies(wire::Journey& journey, Pipe& from, const Mirror& mirror, unsigned depth);
  /// Applies an entry that has matched. Null if that has dropped the frame.
  static const Forward* apply(wire::Journey& journey, Entry& entry, Clock::time_point now,
                              unsigned depth);
  void give_to_kernel(wire::Journey& journey, wire::Drop otherwise) const;
  void leave_by(wire::Journey& journey, uint32_t port_id, bool is_egress, unsigned depth);
  void send_out(wire::Journey& journey, unsigned depth);
  /// `otherwise` is why it is dropped if nothing takes it.
  void miss_by_default(wire::Journey& journey, bool is_egress, wire::Drop otherwise);
  void choose_roots();
  ResourcePool& unshared_pool(ResourceType type) {
    return pipeline.has_port_resources ? resources[type] : pipeline.unshared[type];
  }

  std::vector<std::unique_ptr<Pipe>> pipes_;
  std::array<Pipe*, 2> roots_{};  // for ingress, and for egress
  std::shared_ptr<PspReceiver> psp_receiver_;
  uint64_t dice_;
  bool has_had_root_ = false, has_had_ingress_pipe_ = false, is_known_short_ = false,
       has_looped_ = false;
};

}  // namespace softdpu::flow
