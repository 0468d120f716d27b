// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/port.hpp"

#include <fcntl.h>

#include <algorithm>

namespace softdpu::sta {
namespace {

// Connections share completion queues, so idle ones cost a poll nothing. Soft-RoCE's hold 32,767.
constexpr uint32_t connections_per_queue = 32;
constexpr uint32_t completions_per_command = 3;  // two at once, and one left by an earlier tenant
constexpr int reads_in_flight = 16;

}  // namespace

Port::Port(Engine& engine, std::shared_ptr<core::Nic> nic, uint16_t id)
    : receiver(engine, DOCA_STA_EU_COMP, 1 + 2 * id, id, fmt::format("comp{}", id),
               receive_count_names),
      transmitter(engine, DOCA_STA_EU_TX, 2 + 2 * id, id, fmt::format("tx{}", id),
                  transmit_count_names),
      nic_(std::move(nic)) {}

void Port::open(std::span<std::byte> staging, std::shared_ptr<EventFd> wake) {
  ibv_device_attr device{};
  if (verbs::verbs().query_device(nic_->context(), &device) != 0) throw_errno("query " + name());
  most_reads_ = std::min(device.max_qp_init_rd_atom, reads_in_flight);
  can_invalidate_ = (device.device_cap_flags & IBV_DEVICE_MEM_MGT_EXTENSIONS) != 0;
  // On iWARP, the answer to a read arrives as a write from the peer.
  staging_ =
      register_memory(staging, IBV_ACCESS_LOCAL_WRITE | (is_iwarp() ? IBV_ACCESS_REMOTE_WRITE : 0));
  failed_.store(false);
  events_ = nic_->subscribe([this, wake = std::move(wake)](const ibv_async_event& event) {
    if (!core::is_fatal_for(event, this)) return;
    failed_.store(true);
    wake->raise();
  });
  channel_.reset(verbs::verbs().create_comp_channel(nic_->context()));
  if (!channel_ || fcntl(descriptor(), F_SETFL, O_NONBLOCK) != 0) {
    throw_errno("make a completion channel on " + name());
  }
}

void Port::close() {
  events_.reset();
  queues_.clear();
  channel_.reset();
  staging_.reset();
}

verbs::Owned<ibv_mr> Port::register_memory(std::span<std::byte> memory, unsigned access) const {
  verbs::Owned<ibv_mr> region(
      verbs::verbs().reg_mr_iova2(nic_->pd(), memory.data(), memory.size(),
                                  reinterpret_cast<uintptr_t>(memory.data()), access));
  if (region) return region;
  throw_errno(fmt::format("register {} KiB with {} (see ulimit -l)", memory.size() >> 10, name()));
}

std::optional<uint16_t> Port::vacant_slot() const {
  const auto vacant = std::find(connections.begin(), connections.end(), nullptr);
  if (vacant == connections.end()) return std::nullopt;
  return vacant - connections.begin();
}

ibv_cq* Port::queue_for(uint16_t slot) {
  constexpr int entries = connections_per_queue * limits::commands_per_qp * completions_per_command;
  while (queues_.size() <= slot / connections_per_queue) {
    verbs::Owned<ibv_cq> queue(
        verbs::verbs().create_cq(nic_->context(), entries, this, channel_.get(), 0));
    if (!queue) throw_errno("make a completion queue on " + name());
    queues_.push_back(std::move(queue));
  }
  return queues_[slot / connections_per_queue].get();
}

void Port::arm() const {
  for (const auto& queue : queues_) {
    if (ibv_req_notify_cq(queue.get(), 0) != 0) throw_errno("arm a completion queue of " + name());
  }
}

void Port::acknowledge_events() const {
  ibv_cq* queue = nullptr;
  void* context = nullptr;
  while (verbs::verbs().get_cq_event(channel_.get(), &queue, &context) == 0) {
    verbs::verbs().ack_cq_events(queue, 1);
  }
}

}  // namespace softdpu::sta
