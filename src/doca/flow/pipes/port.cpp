// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/pipes/port.hpp"

#include "base/util/hash.hpp"
#include "doca/flow/crypto/psp.hpp"
#include "doca/flow/pipes/show.hpp"

namespace softdpu::flow {

uint32_t Pipeline::number_of(const std::shared_ptr<Resource>& rss) {
  const auto number =
      static_cast<uint32_t>(std::ranges::find(rss_resources, rss) - rss_resources.begin());
  if (number == rss_resources.size()) rss_resources.push_back(rss);
  return number;
}

uint32_t Pipeline::number_of(const wire::Rss& rss) {
  // One that is marked as configured is shared, and may change.
  const auto found = std::ranges::find_if(rss_resources, [&rss](const auto& known) {
    return !known->is_configured && known->rss == rss;
  });
  return number_of(found != rss_resources.end() ? *found
                                                : std::make_shared<Resource>(Resource{.rss = rss}));
}

Port::Port(Pipeline& its_pipeline, uint16_t its_id, std::shared_ptr<wire::Port> its_wire,
           Port* its_manager)
    : Object(kind),
      pipeline(its_pipeline),
      id(its_id),
      wire(std::move(its_wire)),
      manager(its_manager ? *its_manager : *this),
      dice_(settings().chaos_seed.value_or(Clock::now().time_since_epoch().count())) {}

Port::~Port() = default;

void Port::connect() {
  pipeline.ports.push_back(this);
  pipeline.ids.push_back(id);
  wire->steering = this;
  if (&manager != this) wire->set_state(manager.wire->counters().state);
  manager.announce_if_ready();
}

void Port::set_state(wire::ProgramState state) {
  is_connected = state != wire::ProgramState::unconnected;
  for (const Port* port : pipeline.ports) {
    if (&port->manager == this) port->wire->set_state(state);
  }
}

void Port::disconnect() {
  wire->steering = nullptr;
  wire->set_state(wire::ProgramState::opened);
  std::erase(pipeline.ports, this);
  std::erase(pipeline.ids, id);
}

void Port::add_pipe(std::unique_ptr<Pipe> pipe) {
  has_had_ingress_pipe_ |= !pipe->shape.is_egress;
  pipes_.push_back(std::move(pipe));
  choose_roots();
  has_had_root_ |= root(false) != nullptr;
}

/// A domain's oldest root counts. A secure one is used where the other has none.
void Port::choose_roots() {
  roots_ = {};
  for (const auto& pipe : pipes_) {
    Pipe*& root = roots_[pipe->shape.is_egress];
    if (pipe->shape.is_root && (!root || (root->shape.is_secure && !pipe->shape.is_secure)))
      root = pipe.get();
  }
}

std::vector<Status> Port::destroy_pipe(Pipe& pipe) {
  std::vector<Status> warnings;
  if (pipe.seen.frames != 0 && !pipe.has_had_entries() && !pipe.connections &&
      pipe.miss.to == Forward::To::nowhere)
    warnings.push_back(misuse(rules::flow_pipe_has_entry,
                              "{} frames came to {}, which never had an entry", pipe.seen.frames,
                              pipe.title()));
  size_t unprocessed = 0;
  for (const auto& entry : pipe.entries()) {
    unprocessed += entry->status == Entry::State::in_process && !entry->is_leaving;
    count_resources(*entry->behaviour.program, -1);
  }
  if (unprocessed != 0)
    warnings.push_back(misuse(rules::flow_entries_are_processed,
                              "{} entries of {} were never processed", unprocessed, pipe.title()));
  for (Status& warning : warnings) warning = warning.noting("it was made", pipe.origin());
  std::erase_if(pipes_, [&pipe](const auto& each) { return each.get() == &pipe; });
  choose_roots();
  return warnings;
}

void Port::announce_if_ready() {
  if (!root(false) || (root(false)->size() == 0 && !root(false)->connections)) return;
  for (const Port* port : pipeline.ports) {
    if (&port->manager == this) port->wire->set_ready();
  }
}

Status Port::warn_if_rootless() const {
  if (!has_had_ingress_pipe_ || has_had_root_ || wire->counters().received == 0) return {};
  return misuse(rules::flow_port_has_root,
                "frames came to port {} ({}), but none of its pipes is a root", id, wire->name());
}

void Port::count_resources(const Program& program, int sign) {
  unshared_pool(ResourceType::counter).unshared += int64_t{sign} * program.unshared_counters;
  unshared_pool(ResourceType::meter).unshared += int64_t{sign} * program.unshared_meters;
}

Status Port::warn_if_short_of_resources() {
#pragma GCC unroll 2
  for (const ResourceType type : {ResourceType::counter, ResourceType::meter}) {
    const ResourcePool& pool = unshared_pool(type);
    if (pool.unshared > pool.capacity && !std::exchange(is_known_short_, true))
      return misuse(rules::flow_resources_suffice, "entries have {} {}s, and {} were asked for",
                    pool.unshared, resource_names[static_cast<size_t>(type)], pool.capacity);
  }
  return {};
}

const std::shared_ptr<PspReceiver>& Port::psp_receiver() {
  if (!psp_receiver_) psp_receiver_ = std::make_shared<PspReceiver>();
  return psp_receiver_;
}

uint64_t Port::random() { return scramble(++dice_, id); }

std::string Port::describe(std::string_view question) const { return show(pipeline, question); }

}  // namespace softdpu::flow
