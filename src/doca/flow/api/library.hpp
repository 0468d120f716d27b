#pragma once

#include <set>

#include "base/api/api.hpp"
#include "doca/core/device/device.hpp"
#include "doca/flow/api/templates.hpp"

namespace softdpu::flow {

/// The hub's lock, which guards the ports and pipes. No callback runs under it.
inline LightMutex& pipes_mutex() { return wire::Hub::get().mutex(); }

/// Reports a warning, if that is what `status` is. Its place is the program's call.
inline void warn(const Status& status, Call where = "DOCA Flow") {
  if (status.breach()) report(where, status);
}

struct LibrarySettings {
  Pipeline pipeline;
  uint16_t queues = 0;
  uint32_t queue_depth = 128;
  doca_flow_entry_process_cb on_entry = nullptr;
  doca_flow_pipe_process_cb on_pipe = nullptr;
  doca_flow_shared_resource_unbind_cb on_unbind = nullptr;
};

struct PortSettings {
  std::optional<uint16_t> id;
  Ref<core::Device> device;
  Ref<core::Representor> representor;
  uint16_t private_size = 0;
  bool is_connected = true;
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
  /// Throws Failure if there is none.
  static Library& get();

  explicit Library(LibrarySettings settings) : Object(kind), settings(std::move(settings)) {}

  Result<StartedPort*> start_port(const PortSettings& port);
  void stop_port(StartedPort& port);
  /// Tells the program of the shared resources that were bound to what has gone.
  void unbind(Handle gone);

  LibrarySettings settings;

 private:
  std::vector<std::unique_ptr<StartedPort>> ports_;  // under the hub's lock
};

/// The changes to entries that one thread has asked for, and has yet to hear of.
class ChangeQueue {
 public:
  ChangeQueue(StartedPort& port, uint16_t number) : port_(port), number_(number) {}

  /// Before a change is pushed, with no lock.
  void make_room();
  /// These two need the lock. An update has a behaviour.
  void push(Entry& entry, doca_flow_entry_op operation,
            std::unique_ptr<Behaviour> behaviour = nullptr);
  void apply();
  /// Runs up to that many callbacks, with no lock.
  void process(size_t most);
  void process_last();
  int handle_aging(uint64_t most);
  /// What apply() has had to say, for the caller to report with no lock.
  Status take_warning() { return std::exchange(warning_, {}); }

 private:
  struct Change {
    Ref<Entry> entry;  // which goes with its pipe
    doca_flow_entry_op operation;
    bool has_failed;
    std::unique_ptr<Behaviour> behaviour;
  };

  void conclude(const Change& change);

  StartedPort& port_;
  const uint16_t number_;
  std::deque<Change> changes_;
  size_t applied_ = 0;  // at the front
  std::vector<Ref<Entry>> aged_;
  bool is_in_aging_round_ = false;
  Status warning_;
};

class StartedPort final : public Port {
 public:
  StartedPort(Library& its_library, const PortSettings& settings,
              std::shared_ptr<wire::Port> its_wire, Port* its_manager);

  /// The port that has its pipes, queues and resources.
  StartedPort& home() const { return static_cast<StartedPort&>(manager); }
  ChangeQueue& queue(uint16_t number);
  void process(uint16_t number, uint32_t most);
  void destroy(Pipe& pipe);
  void flush_pipes();

  Library& library;
  std::vector<uint8_t> private_data;
  std::vector<Pipe::GeneveOption> geneve_options;
  std::atomic<unsigned> resizes{
      0};  // of its pipes, under way; changed under the lock, and read as a hint

 private:
  std::vector<std::unique_ptr<ChangeQueue>> queues_;
};

}  // namespace softdpu::flow
