// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <set>

#include "base/api/api.hpp"
#include "base/api/release.hpp"
#include "doca/core/device/device.hpp"
#include "doca/flow/api/change_queue.hpp"
#include "doca/flow/api/forwards.hpp"
#include "doca/flow/api/ordered_lists.hpp"
#include "doca/flow/api/resource_configs.hpp"
#include "doca/flow/pipes/connections.hpp"

namespace softdpu::flow {

struct LibrarySettings {
  Release release = Release::latest;  // whose numbers and defaults the program has
  Pipeline pipeline;
  bool is_isolated = false;
  uint16_t queues = 0;
  uint32_t queue_depth = 128;
  std::optional<wire::Rss> default_rss;
  std::vector<Member> defined_members;
  doca_flow_entry_process_cb on_entry = nullptr;
  doca_flow_pipe_process_cb on_pipe = nullptr;
  doca_flow_shared_resource_unbind_cb on_unbind = nullptr;
};

struct TrackingSettings {
  uint32_t flags = 0, queues = 1, queue_depth = 512;
  uint32_t connections = 0x200000, shared_actions = 0, private_size = 0;
  // These two are for the origin, and for the reply.
  std::array<ConnectionTable::View, 2> views{};
  std::array<doca_flow_meta, 2> modify_masks{};
  doca_flow_ct_entry_finalize_cb on_finalize = nullptr;
  doca_flow_ct_stats_update_cb on_stats = nullptr;
};

struct PortSettings {
  std::optional<uint16_t> id;
  Ref<core::Device> device;
  Ref<core::Representor> representor;
  uint16_t private_size = 0;
  wire::ProgramState state = wire::ProgramState::active;
  bool numbers_esp = true;
  ResourcePools resources;
  std::optional<wire::Rss> rss;
};

class StartedPort;

/// What lasts from doca_flow_init() to doca_flow_destroy().
class Library final : public Object {
 public:
  static constexpr Kind kind{"Flow library"};

  static Status init(const LibrarySettings& settings);
  static void destroy();
  /// Null if there is none.
  static Library* find();
  /// Throws Failure if there is none.
  static Library& get();

  explicit Library(LibrarySettings settings) : Object(kind), settings(std::move(settings)) {}

  Result<StartedPort*> start_port(const PortSettings& port);
  void stop_port(StartedPort& port);
  /// Tells the program of the shared resources that were bound to what has gone. `pointer` is
  /// `gone` as the program spells it.
  void unbind(Handle gone, void* pointer);

  LibrarySettings settings;
  std::optional<TrackingSettings> tracking;  // written while no port runs
  // These two are under the hub's lock.
  handles::Pool entry_handles{Entry::kind}, connection_handles{Connection::kind};

 private:
  /// Gives the port that has the pipes of the new one's switch, if that is another. Needs the lock.
  Port* check_new_port(uint16_t id, const wire::Port& wire, const DeviceInfo* manager) const;

  std::vector<std::unique_ptr<StartedPort>> ports_;  // under the hub's lock
};

class StartedPort final : public Port {
 public:
  StartedPort(Library& its_library, const PortSettings& settings,
              std::shared_ptr<wire::Port> its_wire, Port* its_manager);

  /// The port that has its pipes, queues and resources.
  StartedPort& home() const { return static_cast<StartedPort&>(manager); }
  /// Those for CT come after the others.
  ChangeQueue& queue(uint16_t number) const;
  ChangeQueue& queue_for(uint16_t number, Pipe::Type type) const;
  std::vector<Ref<Pipe>> pipes_now() const;
  void process(uint16_t number, uint32_t most);
  void change_state(wire::ProgramState state);
  /// Lets another program have the frames, and deals with those that are already on their way.
  void hand_over();
  void destroy(Pipe& pipe);
  void flush_pipes();

  Library& library;
  std::vector<uint8_t> private_data;
  std::vector<Pipe::GeneveOption> geneve_options;
  Handle geneve_parser = Handle::null;  // which declared them; both are under the lock
  /// Of its pipes, under way. It is changed under the lock, and read as a hint.
  std::atomic<unsigned> resizes{0};

 private:
  std::vector<std::shared_ptr<ChangeQueue>> queues_;
};

}  // namespace softdpu::flow
