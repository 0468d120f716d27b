// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/library.hpp"

#include "base/os/tsan.hpp"
#include "doca/flow/api/custom_headers.hpp"
#include "doca/flow/api/settings.hpp"

namespace softdpu::flow {
namespace {

/// The handle table owns the library, and gives a forked child none.
std::atomic<Handle> current_library{Handle::null};

/// The wire's port, and for a representor the device that manages it.
std::pair<std::shared_ptr<wire::Port>, const DeviceInfo*> wire_of(const PortSettings& port,
                                                                  uint16_t id) {
  if (const core::Representor* representor = port.representor.get()) {
    const DeviceInfo &function = representor->function(), &manager = representor->manager();
    // The uplink's representor is the device's own port.
    if (function.id == manager.id) return {wire::Port::of(function, wire::Role::device), nullptr};
    return {wire::Port::of(function, wire::Role::representor), &manager};
  }
  if (const core::Device* device = port.device.get())
    return {wire::Port::of(device->info(), wire::Role::device), nullptr};
  const std::shared_ptr<wire::Port> probed =
      port.device.was_set() || port.representor.was_set() ? nullptr : wire::Port::with_dpdk_id(id);
  if (!probed)
    refuse(rules::flow_value_is_valid,
           "the port has no open device or representor, and DPDK has no port {}", id);
  const Lock lock(pipes_mutex());
  return {probed, probed->represented_by};
}

}  // namespace

Status Library::init(const LibrarySettings& settings) {
  if (find()) return misuse(rules::flow_is_initialised, "Flow is already initialised");
  if (settings.queues == 0)
    return misuse(rules::flow_value_is_valid, "the number of pipe queues is 0");
  define_members(settings.defined_members);
  current_library = handles::adopt(std::make_unique<Library>(settings)).handle();
  return {};
}

Library* Library::find() { return handles::find<Library>(current_library); }

Library& Library::get() {
  Library* const library = find();
  if (!library) refuse(rules::flow_is_initialised, "Flow is not initialised");
  return *library;
}

void Library::destroy() {
  Library* const library = find();
  if (!library) return;
  while (!library->ports_.empty()) library->stop_port(*library->ports_.back());
  handles::destroy(*library);
}

Port* Library::check_new_port(uint16_t id, const wire::Port& wire,
                              const DeviceInfo* manager) const {
  if (settings.pipeline.port(id)) refuse(rules::flow_port_is_new, "there is already a port {}", id);
  if (wire.steering) refuse(rules::flow_port_is_new, "{} is already a port", wire.name());
  if (!settings.pipeline.is_switch || !manager) return nullptr;
  const auto found = std::ranges::find(ports_, manager->id,
                                       [](const auto& each) { return each->wire->function().id; });
  if (found == ports_.end())
    refuse(rules::flow_value_is_valid, "the port of {} must start before those of its representors",
           manager->interface);
  return found->get();
}

Result<StartedPort*> Library::start_port(const PortSettings& port) {
  if (!port.id) return misuse(rules::flow_value_is_valid, "the port has no id");
  const auto [wire, managing_device] = wire_of(port, *port.id);
  Lock lock(pipes_mutex());
  const bool has_own_state = !check_new_port(*port.id, *wire, managing_device);
  lock.unlock();
  wire->open_kernel_end();
  if (has_own_state) wire->claim(port.state);
  lock.lock();
  StartedPort& started = *ports_.emplace_back(std::make_unique<StartedPort>(
      *this, port, wire, check_new_port(*port.id, *wire, managing_device)));
  started.connect();
  if (has_own_state) started.set_state(port.state);
  return &started;
}

void Library::stop_port(StartedPort& port) {
  if (&port.manager == &port) port.hand_over();
  port.flush_pipes();
  std::vector<Handle> gone;
  std::vector<std::unique_ptr<StartedPort>> stopped;  // a wire's port cannot end under the lock
  Status rootless;
  {
    const Lock lock(pipes_mutex());
    // A switch's representors stop with it.
    for (size_t index = ports_.size(); index-- > 0;) {
      if (ports_[index].get() != &port && &ports_[index]->manager != &port) continue;
      ports_[index]->disconnect();
      gone.push_back(ports_[index]->handle());
      stopped.push_back(std::move(ports_[index]));
      ports_.erase(ports_.begin() + static_cast<ptrdiff_t>(index));
    }
    rootless = port.warn_if_rootless();
  }
  warn(rootless);
  stopped.clear();
  for (const Handle each : gone) unbind(each, spell<doca_flow_port*>(each));
}

void Library::unbind(Handle gone, void* pointer) {
  std::vector<std::pair<doca_flow_shared_resource_type, uint32_t>> freed;
  {
    const Lock lock(pipes_mutex());
    const std::span<const ResourceType> types = resource_types_of(settings.release);
    for (size_t type = 0; type < types.size(); ++type) {
      for (auto& [id, item] : settings.pipeline.shared[types[type]].items) {
        if (item.bound_to != gone) continue;
        item.bound_to = Handle::null;
        freed.emplace_back(static_cast<doca_flow_shared_resource_type>(type), id);
      }
    }
  }
  const doca_flow_shared_resource_unbind_cb callback = settings.on_unbind;
  const tsan::InProgram programs;
  for (const auto& [type, id] : freed) {
    if (callback) callback(type, id, pointer);
  }
}

StartedPort::StartedPort(Library& its_library, const PortSettings& settings,
                         std::shared_ptr<wire::Port> its_wire, Port* its_manager)
    : Port(its_library.settings.pipeline, settings.id.value_or(0), std::move(its_wire),
           its_manager),
      library(its_library),
      private_data(settings.private_size) {
  const LibrarySettings& common = library.settings;
  numbers_esp = settings.numbers_esp;
  resources = settings.resources;
  custom_headers = headers_bound_to(wire->function());
  default_rss = settings.rss ? settings.rss : common.default_rss;
  if (default_rss) default_rss->key = pipeline.rss_key;
  if (common.release < Release::v3_2 && !common.is_isolated) default_miss = DefaultMiss::rss;
  const auto add_queues = [&](uint32_t count, uint32_t depth,
                              doca_flow_ct_entry_finalize_cb on_finalize) {
    while (count-- > 0)
      queues_.push_back(std::make_shared<ChangeQueue>(
          *this, ChangeQueue::Shape{static_cast<uint16_t>(queues_.size()), depth, common.on_entry,
                                    on_finalize}));
  };
  if (its_manager) return;
  add_queues(common.queues, common.queue_depth, nullptr);
  if (const auto& tracking = library.tracking)
    add_queues(tracking->queues, tracking->queue_depth, tracking->on_finalize);
}

ChangeQueue& StartedPort::queue(uint16_t number) const {
  const auto& queues = home().queues_;
  if (number >= queues.size())
    refuse(rules::flow_value_is_valid, "the queue is {}, and there are {}", number, queues.size());
  return *queues[number];
}

ChangeQueue& StartedPort::queue_for(uint16_t number, Pipe::Type type) const {
  ChangeQueue& found = queue(number);
  if ((number >= library.settings.queues) != (type == Pipe::Type::ct))
    refuse(rules::flow_value_is_valid, "the queue is {}, and those for CT start at {}", number,
           library.settings.queues);
  return found;
}

std::vector<Ref<Pipe>> StartedPort::pipes_now() const {
  const Lock lock(pipes_mutex());
  std::vector<Ref<Pipe>> all;
  for (const auto& pipe : manager.pipes()) all.emplace_back(*pipe);
  return all;
}

void StartedPort::process(uint16_t number, uint32_t most) {
  const Ref<StartedPort> self = *this;  // which a callback may stop
  queue(number).process(most == 0 ? SIZE_MAX : most);
  if (!self.get() || home().resizes.load(std::memory_order_relaxed) == 0) return;
  for (const Ref<Pipe>& pipe : pipes_now()) DefinedPipe::go_on_resizing(pipe, number);
}

void StartedPort::change_state(wire::ProgramState state) {
  manager.wire->claim(state);
  const Lock lock(pipes_mutex());
  manager.set_state(state);
}

void StartedPort::hand_over() {
  wire->claim(wire::ProgramState::opened);
  std::vector<std::shared_ptr<wire::Port>> wires;
  Lock lock(pipes_mutex());
  if (!is_connected) return;
  set_state(wire::ProgramState::opened);
  for (const Port* port : pipeline.ports) {
    if (&port->manager == this) wires.push_back(port->wire);
  }
  lock.unlock();
  for (const auto& each : wires) each->finish_handing_over();
}

void StartedPort::destroy(Pipe& pipe) {
  const Handle gone = pipe.handle();
  std::vector<Status> warnings;
  {
    const Lock lock(pipes_mutex());
    resizes -= static_cast<DefinedPipe&>(pipe).is_being_resized();
    warnings = destroy_pipe(pipe);
  }
  for (const Status& warning : warnings) warn(warning);
  library.unbind(gone, spell<doca_flow_pipe*>(gone));
}

void StartedPort::flush_pipes() {
  while (!pipes().empty()) destroy(*pipes().back());
}

}  // namespace softdpu::flow
