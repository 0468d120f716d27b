// SPDX-License-Identifier: Apache-2.0
// Adding and removing a main context's subsystems, namespaces, back ends and queues.
//
// An object is unlinked under the engine's lock and destroyed outside it, since destroying waits
// for the calls that have it pinned, and those may be waiting for the lock.

#include <algorithm>

#include "doca/sta/main_context.hpp"
#include "doca/sta/rules.hpp"

namespace softdpu::sta {
namespace {

template <class T, class... Args>
T* make_for_program(Args&&... args) {
  return &static_cast<T&>(handles::adopt(std::make_unique<T>(std::forward<Args>(args)...)));
}

template <class Visit>
void each_namespace_of(const BackEnd& back_end, const Topology& topology, Visit visit) {
  for (const Subsystem* subsystem : topology.subsystems) {
    for (const auto& [nsid, space] : subsystem->namespaces) {
      if (&space->back_end == &back_end) visit(*space);
    }
  }
}

Status check_block_size(const DirectDrive* drive, uint32_t nsid, uint32_t block_size) {
  return drive ? drive->check_block_size(nsid, block_size) : Status{};
}

Status check_nsid(uint32_t nsid, const char* whose) {
  if (nsid != NVME_NSID_NONE && nsid != NVME_NSID_ALL) return {};
  return misuse(rules::sta_value_is_valid, "the {} NSID is {:#x}, which is reserved", whose, nsid);
}

Status already_closing(const Object& object) {
  return misuse(rules::sta_object_is_unused, "{} is being removed already", object.name());
}

}  // namespace

Result<Subsystem*> MainContext::create_subsystem(std::string_view nqn) {
  if (nqn.empty() || nqn.size() > NVMF_NQN_SIZE) {
    return misuse(rules::sta_value_is_valid, "the NQN has {} bytes; 1 to {} are allowed",
                  nqn.size(), +NVMF_NQN_SIZE);
  }
  const Engine::Access state = sta_engine_->read();
  auto& subsystems = state->topology.subsystems;
  for (const Subsystem* other : subsystems) {
    if (other->nqn == nqn) return misuse(rules::sta_entry_is_new, "{} has that NQN", other->name());
  }
  if (subsystems.size() == limits::subsystems) {
    return misuse(rules::sta_has_room, "{} has {} subsystems", name(), subsystems.size());
  }
  return subsystems.emplace_back(make_for_program<Subsystem>(*this, std::string(nqn)));
}

Status MainContext::add_device_to(Subsystem& subsystem, const core::Device& device) {
  const Engine::Access state = sta_engine_->read();
  const Result<Port*> port = port_of(*state, device);
  SOFTDPU_TRY(port);
  if (std::count(subsystem.ports.begin(), subsystem.ports.end(), *port) != 0) {
    return misuse(rules::sta_entry_is_new, "{} has {} already", subsystem.name(), (*port)->name());
  }
  if (!subsystem.namespaces.empty()) {
    return misuse(rules::sta_devices_come_first, "{} has {} namespaces", subsystem.name(),
                  subsystem.namespaces.size());
  }
  subsystem.ports.push_back(*port);
  return {};
}

Status Subsystem::prepare_destroy() {
  const Engine::Access state = context.sta_engine().read();
  if (!namespaces.empty()) {
    return misuse(rules::sta_object_is_unused, "{} still has {} namespaces", name(),
                  namespaces.size());
  }
  ports.clear();  // so that no QP can join it now
  state->topology.each_connection([this](Connection& connection) {
    if (connection.subsystem == this) connection.subsystem = nullptr;
  });
  std::erase(state->topology.subsystems, this);
  return {};
}

Result<Namespace*> MainContext::add_namespace(Subsystem& subsystem, uint32_t nsid,
                                              uint32_t block_size, uint32_t drive_nsid,
                                              BackEnd& back_end) {
  SOFTDPU_TRY(require_same(back_end, back_end.context, *this));
  SOFTDPU_TRY(check_nsid(nsid, "hosts'"));
  SOFTDPU_TRY(check_nsid(drive_nsid, "drive's"));
  if (!nvme::is_block_size(block_size)) {
    return misuse(rules::sta_value_is_valid, "blocks of {} bytes are not supported", block_size);
  }
  const Engine::Access state = sta_engine_->read();
  if (subsystem.namespaces.contains(nsid)) {
    return misuse(rules::sta_entry_is_new, "{} has NSID {} already", subsystem.name(), nsid);
  }
  if (subsystem.namespaces.size() == limits::namespaces_per_subsystem) {
    return misuse(rules::sta_has_room, "{} has {} namespaces", subsystem.name(),
                  subsystem.namespaces.size());
  }
  for (const BackEndQueue* queue : back_end.queues)
    SOFTDPU_TRY(check_block_size(queue->direct(), drive_nsid, block_size));
  auto* space = make_for_program<Namespace>(subsystem, nsid, block_size, drive_nsid, back_end);
  for (const BackEndQueue* queue : back_end.queues) space->unconfirmed |= !queue->confirms(*space);
  subsystem.namespaces.emplace(nsid, space);
  return space;
}

Status MainContext::begin_removal(Namespace& space, Task* task) {
  const Engine::Access state = sta_engine_->change();
  if (space.closing) return already_closing(space);
  if (task) state->removals.push_back({&space, task});
  space.closing = true;
  if (state->relay) state->relay->withdraw(space);
  return {};
}

Status MainContext::remove_now(Namespace& space) {
  SOFTDPU_TRY(begin_removal(space, nullptr));
  for (Backoff backoff;; backoff.pause()) {
    const Engine::Access state = sta_engine_->read();
    if (space.at_drive == 0) break;
  }
  finish_removal(space);
  return {};
}

void MainContext::finish_removal(Namespace& space) {
  {
    const Engine::Access state = sta_engine_->read();
    space.subsystem.namespaces.erase(space.nsid);
  }
  handles::destroy(space);
}

Result<BackEnd*> MainContext::create_back_end() {
  const Engine::Access state = sta_engine_->read();
  auto& back_ends = state->topology.back_ends;
  if (back_ends.size() == limits::back_ends)
    return misuse(rules::sta_has_room, "{} has {} back ends", name(), back_ends.size());
  return back_ends.emplace_back(make_for_program<BackEnd>(*this));
}

Status BackEnd::prepare_destroy() {
  {
    const Engine::Access state = context.sta_engine().read();
    const Namespace* user = nullptr;
    each_namespace_of(*this, state->topology, [&](const Namespace& space) { user = &space; });
    if (user)
      return misuse(rules::sta_object_is_unused, "{} is mapped to {}", user->name(), name());
    if (state->relay && !queues.empty()) {
      return misuse(rules::sta_object_is_unused, "{} still has {} queues", name(), queues.size());
    }
    std::erase(state->topology.back_ends, this);
  }
  while (!queues.empty()) context.finish_removal(*queues.back());
  return {};
}

Result<BackEndQueue*> MainContext::add_queue(BackEnd& back_end, QueueMemory memory) {
  const Engine::Access state = sta_engine_->change();
  if (back_end.queues.size() == limits::queues_per_back_end) {
    return misuse(rules::sta_has_room, "{} has {} queues", back_end.name(), back_end.queues.size());
  }
  for (const BackEnd* other : state->topology.back_ends) {
    for (const BackEndQueue* queue : other->queues) {
      if (queue->address() == memory.rings.sq)
        return misuse(rules::sta_entry_is_new, "that SQ is {}", queue->name());
    }
  }
  DirectDrive* const drive = DirectDrive::find(memory.rings.sq);
  Status blocks_agree;
  each_namespace_of(back_end, state->topology, [&](const Namespace& space) {
    if (blocks_agree.ok())
      blocks_agree = check_block_size(drive, space.drive_nsid, space.block_size);
  });
  SOFTDPU_TRY(blocks_agree);
  DirectDrive::Claim direct = drive ? drive->claim(sta_engine_->wake()) : nullptr;
  BackEndQueue* queue = back_end.queues.emplace_back(make_for_program<BackEndQueue>(
      back_end, std::move(memory), std::move(direct), settings_.null_drive));
  each_namespace_of(back_end, state->topology,
                    [&](Namespace& space) { space.unconfirmed |= !queue->confirms(space); });
  return queue;
}

Status MainContext::begin_removal(BackEndQueue& queue, Task* task) {
  const Engine::Access state = sta_engine_->change();
  if (queue.closing) return already_closing(queue);
  state->removals.push_back({&queue, task});
  queue.closing = true;
  return {};
}

void MainContext::finish_removal(BackEndQueue& queue) {
  {
    const Engine::Access state = sta_engine_->change();
    if (state->relay) state->relay->forget(queue);
    std::erase(queue.back_end.queues, &queue);
  }
  handles::destroy(queue);
}

void MainContext::destroy_topology() {
  const auto subsystems = std::exchange(sta_engine_->read()->topology.subsystems, {});
  for (Subsystem* subsystem : subsystems) {
    while (!subsystem->namespaces.empty()) finish_removal(*subsystem->namespaces.begin()->second);
    handles::destroy(*subsystem);
  }
  const auto back_ends = std::exchange(sta_engine_->read()->topology.back_ends, {});
  for (BackEnd* back_end : back_ends) {
    while (!back_end->queues.empty()) finish_removal(*back_end->queues.back());
    handles::destroy(*back_end);
  }
}

}  // namespace softdpu::sta
