// SPDX-License-Identifier: Apache-2.0
#include "nvme/fabrics/rdma.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cstdlib>

namespace softdpu::nvmf {
namespace {

template <class Object>
Object* made(Object* object, const std::string& doing) {
  if (!object) throw_system_error(doing);
  return object;
}

void never_block(int fd) {
  if (fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK) != 0)
    throw_system_error("set O_NONBLOCK");
}

}  // namespace

CmChannel::CmChannel() : channel_(rdma_create_event_channel()) {
  if (!channel_ && (errno == ENODEV || errno == ENOENT)) {
    throw std::runtime_error(
        "this machine has no RDMA device; `softdpu nvmf` without --system-rdma needs none");
  }
  if (!channel_) throw_system_error("open the RDMA connection manager");
  never_block(fd());
}

CmId CmChannel::create_id() const {
  rdma_cm_id* id = nullptr;
  if (rdma_create_id(channel_.get(), &id, nullptr, RDMA_PS_TCP) != 0) {
    throw_system_error("create an RDMA connection");
  }
  return CmId(id);
}

std::optional<CmEvent> CmChannel::next_event() const {
  rdma_cm_event* taken = nullptr;
  if (rdma_get_cm_event(channel_.get(), &taken) != 0) {
    if (errno == EAGAIN) return {};
    throw_system_error("read the RDMA connection manager's events");
  }
  const Owned<rdma_cm_event, rdma_ack_cm_event> event(taken);
  const rdma_conn_param& params = event->param.conn;
  const auto* data = static_cast<const std::byte*>(params.private_data);
  return CmEvent{event->event,
                 event->status,
                 event->id,
                 params.initiator_depth,
                 {data, data + (data ? params.private_data_len : 0)}};
}

Endpoint::Endpoint(rdma_cm_id& id, const Shape& shape) {
  const size_t size = (shape.memory + page_size - 1) / page_size * page_size;
  memory_.reset(static_cast<std::byte*>(
      made(std::aligned_alloc(page_size, size), fmt::format("allocate {} bytes", size))));
  std::memset(memory(), 0, size);
  domain_.reset(made(ibv_alloc_pd(id.verbs), "allocate a protection domain"));
  region_.reset(made(ibv_reg_mr(domain_.get(), memory(), size, shape.access),
                     fmt::format("register {} bytes (see ulimit -l)", size)));
  channel_.reset(made(ibv_create_comp_channel(id.verbs), "create a completion channel"));
  never_block(fd());
  const auto entries = static_cast<int>(shape.sends + shape.receives);
  completions_.reset(made(ibv_create_cq(id.verbs, entries, nullptr, channel_.get(), 0),
                          "create a completion queue"));
  ibv_qp_init_attr attributes{.send_cq = completions_.get(),
                              .recv_cq = completions_.get(),
                              .cap = {shape.sends, shape.receives, 1, 1},
                              .qp_type = IBV_QPT_RC};
  if (rdma_create_qp(&id, domain_.get(), &attributes) != 0) {
    throw_system_error("create a queue pair");
  }
  id_with_queue_pair_.reset(&id);
}

void Endpoint::post(ibv_send_wr& first) {
  ibv_send_wr* refused = nullptr;
  if (const int error = ibv_post_send(id_with_queue_pair_->qp, &first, &refused)) {
    throw_system_error("post a send", error);
  }
}

void Endpoint::post(ibv_recv_wr& first) {
  ibv_recv_wr* refused = nullptr;
  if (const int error = ibv_post_recv(id_with_queue_pair_->qp, &first, &refused)) {
    throw_system_error("post a receive", error);
  }
}

std::span<const ibv_wc> Endpoint::poll(std::span<ibv_wc> room) {
  const int count = ibv_poll_cq(completions_.get(), static_cast<int>(room.size()), room.data());
  if (count < 0) throw_system_error("poll a completion queue", EIO);
  return room.first(count);
}

void Endpoint::request_notification() {
  if (const int error = ibv_req_notify_cq(completions_.get(), 0)) {
    throw_system_error("arm a completion queue", error);
  }
}

void Endpoint::clear_notifications() {
  ibv_cq* queue = nullptr;
  void* context = nullptr;
  while (ibv_get_cq_event(channel_.get(), &queue, &context) == 0) ibv_ack_cq_events(queue, 1);
}

}  // namespace softdpu::nvmf
