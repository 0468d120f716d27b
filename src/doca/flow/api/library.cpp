#include "doca/flow/api/library.hpp"

#include "base/inject/faults.hpp"
#include "base/os/tsan.hpp"
#include "doca/flow/api/defined_pipe.hpp"

namespace softdpu::flow {
namespace {

/// The handle table owns the library, and gives a forked child none.
std::atomic<Handle> current_library{Handle::null};

const DeviceInfo& function_of(const PortSettings& port) {
  if (const core::Representor* representor = port.representor.get()) return representor->function();
  if (const core::Device* device = port.device.get()) return device->info();
  refuse(rules::flow_value_is_valid, "the port has no open device or representor");
}

}  // namespace

Status Library::init(const LibrarySettings& settings) {
  if (handles::find<Library>(current_library))
    return misuse(rules::flow_is_initialised, "Flow is already initialised");
  if (settings.queues == 0)
    return misuse(rules::flow_value_is_valid, "the number of pipe queues is 0");
  current_library = handles::adopt(std::make_unique<Library>(settings)).handle();
  return {};
}

Library& Library::get() {
  Library* const library = handles::find<Library>(current_library);
  if (!library) refuse(rules::flow_is_initialised, "Flow is not initialised");
  return *library;
}

void Library::destroy() {
  Library* const library = handles::find<Library>(current_library);
  if (!library) return;
  while (!library->ports_.empty()) library->stop_port(*library->ports_.back());
  handles::destroy(*library);
}

Result<StartedPort*> Library::start_port(const PortSettings& port) {
  if (!port.id) return misuse(rules::flow_value_is_valid, "the port has no id");
  const core::Representor* const representor = port.representor.get();
  const DeviceInfo& function = function_of(port);
  // The uplink's representor is the device's own port.
  const bool is_represented = representor && function.id != representor->manager().id;
  const std::shared_ptr<wire::Port> wire =
      wire::Port::of(function, is_represented ? wire::Role::representor : wire::Role::device);
  const Lock lock(pipes_mutex());
  if (settings.pipeline.port(*port.id))
    return misuse(rules::flow_port_is_new, "there is already a port {}", *port.id);
  if (wire->steering) return misuse(rules::flow_port_is_new, "{} is already a port", wire->name());
  Port* manager = nullptr;
  if (settings.pipeline.is_switch && is_represented) {
    const auto found = std::ranges::find(ports_, representor->manager().id, [](const auto& each) {
      return each->wire->function().id;
    });
    if (found == ports_.end())
      return misuse(rules::flow_value_is_valid,
                    "the port of {} must start before those of its representors",
                    representor->manager().interface);
    manager = found->get();
  }
  StartedPort& started =
      *ports_.emplace_back(std::make_unique<StartedPort>(*this, port, wire, manager));
  started.connect();
  return &started;
}

void Library::stop_port(StartedPort& port) {
  port.flush_pipes();
  const Handle gone = port.handle();
  std::vector<std::unique_ptr<StartedPort>> stopped;  // a wire's port cannot end under the lock
  {
    const Lock lock(pipes_mutex());
    // A switch's representors stop with it.
    for (size_t index = ports_.size(); index-- > 0;) {
      if (ports_[index].get() != &port && &ports_[index]->manager != &port) continue;
      ports_[index]->disconnect();
      stopped.push_back(std::move(ports_[index]));
      ports_.erase(ports_.begin() + static_cast<ptrdiff_t>(index));
    }
    warn(port.warn_if_rootless());
  }
  stopped.clear();
  unbind(gone);
}

void Library::unbind(Handle gone) {
  std::vector<std::pair<size_t, uint32_t>> freed;
  {
    const Lock lock(pipes_mutex());
    for (size_t type = 0; type < resource_names.size(); ++type) {
      for (auto& [id, item] : settings.pipeline.shared.all[type].items) {
        if (item.bound_to != gone) continue;
        item.bound_to = Handle::null;
        freed.emplace_back(type, id);
      }
    }
  }
  const tsan::InProgram programs;
  for (const auto& [type, id] : freed) {
    if (settings.on_unbind)
      settings.on_unbind(static_cast<doca_flow_shared_resource_type>(type), id, spell<void*>(gone));
  }
}

StartedPort::StartedPort(Library& its_library, const PortSettings& settings,
                         std::shared_ptr<wire::Port> its_wire, Port* its_manager)
    : Port(its_library.settings.pipeline, settings.id.value_or(0), std::move(its_wire),
           its_manager),
      library(its_library),
      private_data(settings.private_size) {
  is_connected = settings.is_connected;
  resources = settings.resources;
  default_rss = settings.rss;
  if (default_rss) default_rss->key = pipeline.rss_key;
  for (uint16_t number = 0; !its_manager && number < library.settings.queues; ++number)
    queues_.push_back(std::make_unique<ChangeQueue>(*this, number));
}

ChangeQueue& StartedPort::queue(uint16_t number) {
  if (number >= library.settings.queues)
    refuse(rules::flow_value_is_valid, "the queue is {}, and there are {}", number,
           library.settings.queues);
  return *home().queues_[number];
}

void StartedPort::process(uint16_t number, uint32_t most) {
  queue(number).process(most == 0 ? SIZE_MAX : most);
  if (home().resizes.load(std::memory_order_relaxed) == 0) return;
  std::vector<Ref<Pipe>> all;
  {
    const Lock lock(pipes_mutex());
    for (const auto& pipe : home().pipes()) all.emplace_back(*pipe);
  }
  for (const Ref<Pipe>& pipe : all) {
    if (pipe.get()) static_cast<DefinedPipe*>(pipe.get())->go_on_resizing(number);
  }
}

void StartedPort::destroy(Pipe& pipe) {
  const Handle gone = pipe.handle();
  std::vector<Status> warnings;
  {
    const Lock lock(pipes_mutex());
    warnings = destroy_pipe(pipe);
  }
  for (const Status& warning : warnings) warn(warning);
  library.unbind(gone);
}

void StartedPort::flush_pipes() {
  while (!pipes().empty()) destroy(*pipes().back());
}

void ChangeQueue::make_room() {
  const uint32_t depth = port_.library.settings.queue_depth;
  if (changes_.size() >= depth) process(changes_.size() - depth / 2);
}

void ChangeQueue::push(Entry& entry, doca_flow_entry_op operation,
                       std::unique_ptr<Behaviour> behaviour) {
  entry.status.store(Entry::State::in_process, std::memory_order_relaxed);
  changes_.push_back({entry, operation, false, std::move(behaviour)});
}

void ChangeQueue::apply() {
  static const bool has_faults = faults::has_rule_for(FaultRule::Subject::entry);
  for (; applied_ < changes_.size(); ++applied_) {
    Change& change = changes_[applied_];
    Entry* const entry = change.entry.get();
    if (!entry) continue;
    Pipe& pipe = entry->group.pipe;
    if (change.operation == DOCA_FLOW_ENTRY_OP_DEL) {
      pipe.uninstall(*entry);
    } else if (has_faults &&
               faults::inject(FaultRule::Subject::entry, pipe.shape.name.c_str()).code !=
                   DOCA_SUCCESS) {
      change.has_failed = true;
    } else if (change.operation == DOCA_FLOW_ENTRY_OP_UPD) {
      change.has_failed = !entry->is_installed;
      pipe.change(*entry, std::move(*change.behaviour));
    } else if (Status installed = entry->is_leaving ? Status{} : pipe.install(*entry);
               installed.breach()) {
      change.has_failed = true;
      warning_ = std::move(installed);
    }
    if (entry->behaviour.program->aging_seconds == 0) continue;
    entry->last_hit = tenths_of(Clock::now());
    entry->has_aged = false;
  }
}

void ChangeQueue::conclude(const Change& change) {
  Entry* const entry = change.entry.get();
  if (!entry) return;
  const Entry::State state = change.has_failed ? Entry::State::error : Entry::State::success;
  entry->status.store(state, std::memory_order_relaxed);
  if (const auto callback = port_.library.settings.on_entry) {
    const tsan::InProgram programs;
    callback(entry->handle_as<doca_flow_pipe_entry*>(), number_,
             static_cast<doca_flow_entry_status>(state), change.operation, entry->user_context);
  }
  if (change.operation != DOCA_FLOW_ENTRY_OP_DEL || !change.entry.get()) return;
  const Lock lock(pipes_mutex());
  entry->group.pipe.destroy(*entry);
}

void ChangeQueue::process(size_t most) {
  if (changes_.empty()) return;
  {
    const Lock lock(pipes_mutex());
    apply();
    port_.announce_if_ready();
  }
  warn(take_warning());
  // A callback may add to the queue, or process it.
  for (size_t left = std::min(most, applied_); left != 0 && applied_ != 0; --left) {
    const Change change = std::move(changes_.front());
    changes_.pop_front();
    --applied_;
    conclude(change);
  }
}

void ChangeQueue::process_last() {
  const Change change = std::move(changes_.back());
  changes_.pop_back();
  --applied_;
  conclude(change);
}

int ChangeQueue::handle_aging(uint64_t most) {
  if (!std::exchange(is_in_aging_round_, true)) {
    const Lock lock(pipes_mutex());
    const uint32_t now = tenths_of(Clock::now());
    for (const auto& pipe : port_.pipes()) {
      for (const auto& entry : pipe->entries()) {
        const uint64_t limit = uint64_t{10} * entry->behaviour.program->aging_seconds;
        // The last hit may have come late in its tenth.
        if (limit == 0 || entry->queue != number_ || !entry->is_installed || entry->has_aged ||
            static_cast<int32_t>(now - entry->last_hit) <= static_cast<int64_t>(limit))
          continue;
        entry->has_aged = true;
        aged_.emplace_back(*entry);
      }
    }
    std::ranges::reverse(aged_);
  }
  int count = 0;
  while (!aged_.empty() && (most == 0 || static_cast<uint64_t>(count) < most)) {
    const Entry* const entry = aged_.back().get();
    aged_.pop_back();
    if (!entry || entry->status != Entry::State::success)
      continue;  // it is being removed or renewed
    ++count;
    const tsan::InProgram programs;
    if (const auto callback = port_.library.settings.on_entry)
      callback(entry->handle_as<doca_flow_pipe_entry*>(), number_, DOCA_FLOW_ENTRY_STATUS_SUCCESS,
               DOCA_FLOW_ENTRY_OP_AGED, entry->user_context);
  }
  is_in_aging_round_ = count != 0;
  return count != 0 ? count : -1;
}

}  // namespace softdpu::flow
