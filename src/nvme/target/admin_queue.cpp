// SPDX-License-Identifier: Apache-2.0
#include "nvme/target/admin_queue.hpp"

#include <fmt/format.h>

namespace softdpu::nvmf::target {

/// On iWARP, the answer to a read arrives as a write from the peer.
static int access_for_reads(const rdma_cm_id& id) {
  const bool is_iwarp = id.verbs->device->transport_type == IBV_TRANSPORT_IWARP;
  return IBV_ACCESS_LOCAL_WRITE | (is_iwarp ? IBV_ACCESS_REMOTE_WRITE : 0);
}

AdminQueue::AdminQueue(Shared& shared, CmId& id, const QueueRequest& request)
    : Connection(shared, *id, request),
      endpoint_(*id,
                {.sends = 1,
                 .receives = request.entries(),
                 .memory = request.entries() * shared.subsystem.limits.capsule_size + page_size,
                 .access = access_for_reads(*id)}),
      port_(*rdma_get_local_addr(id.get())),
      entries_(request.entries()) {
  for (uint64_t slot = 0; slot < entries_; ++slot) post_receive(slot);
  endpoint_.request_notification();
  const QueueReply reply = acceptance();
  rdma_conn_param params{.private_data = &reply,
                         .private_data_len = sizeof reply,
                         .initiator_depth = 1,
                         .rnr_retry_count = 7};
  if (rdma_accept(id.get(), &params) != 0) throw_system_error("accept the connection");
  id_ = std::move(id);
}

void AdminQueue::close() {
  if (std::exchange(closed_, true)) return;
  rdma_disconnect(id_.get());
  if (controller_) shared_.note(name_ + " has gone");
  controller_.reset();  // which ends its I/O queues
}

std::byte* AdminQueue::capsule(uint64_t slot) const {
  return endpoint_.memory() + slot * shared_.subsystem.limits.capsule_size;
}

void AdminQueue::post_receive(uint64_t slot) {
  ibv_sge buffer = endpoint_.sge(capsule(slot), shared_.subsystem.limits.capsule_size);
  ibv_recv_wr work{.wr_id = slot, .sg_list = &buffer, .num_sge = 1};
  endpoint_.post(work);
}

void AdminQueue::post(Step step, uint32_t length) {
  ibv_sge buffer = endpoint_.sge(scratch(), length);
  ibv_send_wr work{.sg_list = &buffer,
                   .num_sge = 1,
                   .opcode = step == Step::fetching  ? IBV_WR_RDMA_READ
                             : step == Step::writing ? IBV_WR_RDMA_WRITE
                                                     : IBV_WR_SEND,
                   .send_flags = IBV_SEND_SIGNALED};
  work.wr.rdma = {command_.sgl.address + written_, command_.sgl.key()};
  step_ = step;
  endpoint_.post(work);
}

void AdminQueue::serve() try {
  endpoint_.clear_notifications();
  endpoint_.request_notification();
  // One poll takes all that the queue can hold. What comes later makes fd() readable again, so a
  // busy host waits its turn.
  std::vector<ibv_wc> room(queue_.entries() + 1);
  for (const ibv_wc& work : endpoint_.poll(room)) complete(work);
} catch (const std::exception& error) {
  drop(error.what());
}

void AdminQueue::complete(const ibv_wc& work) {
  if (closed_) return;
  if (work.status == IBV_WC_WR_FLUSH_ERR) return close();
  if (work.status != IBV_WC_SUCCESS) return drop(ibv_wc_status_str(work.status));
  if (work.opcode & IBV_WC_RECV) {
    waiting_.push_back({work.wr_id, work.byte_len});
  } else {
    const Step step = std::exchange(step_, Step::none);
    if (step == Step::fetching) connect({scratch(), sizeof(nvmf_connect_data)});
    if (step == Step::writing) continue_response();
  }
  for (; step_ == Step::none && !waiting_.empty(); waiting_.pop_front()) begin(waiting_.front());
}

void AdminQueue::begin(Arrival arrival) {
  const std::vector<std::byte> bytes(capsule(arrival.slot), capsule(arrival.slot) + arrival.size);
  post_receive(arrival.slot);
  command_ = load<Command>(bytes);
  written_ = 0;
  head_ = (head_ + 1) % entries_;
  ++shared_.admin_commands;

  const auto parsed = parse_admin_capsule(bytes, shared_.subsystem.limits.max_transfer);
  if (const auto* refusal = std::get_if<Reply>(&parsed))
    return respond(command_.is_connect() ? refuse({}, *refusal) : *refusal);
  // Connect comes first, and once.
  if (command_.is_connect() == (controller_ != nullptr)) return respond({Status::sequence_error});
  if (controller_) {
    if (std::optional<Reply> reply = controller_->execute(command_)) respond(std::move(*reply));
    wait_for_host(controller_->keep_alive());
  } else if (command_.sgl.is_keyed() && command_.sgl.length() == sizeof(nvmf_connect_data)) {
    post(Step::fetching, sizeof(nvmf_connect_data));
  } else {
    connect(std::get<AdminCapsule>(parsed).data);
  }
}

void AdminQueue::connect(Bytes data) {
  const auto parsed = parse_connect(command_, data, queue_);
  if (const auto* refusal = std::get_if<Reply>(&parsed)) return respond(refuse(data, *refusal));
  const auto& request = std::get<ConnectRequest>(parsed);
  const auto created = shared_.controllers.create(request, port_);
  if (const auto* refusal = std::get_if<Reply>(&created)) return respond(refuse(data, *refusal));
  controller_ = std::get<std::shared_ptr<Controller>>(created);
  entries_ = request.last_entry + 1U;
  head_ %= entries_;
  name_ = fmt::format("{}controller {} of host {}", controller_->is_discovery() ? "discovery " : "",
                      controller_->id(), printable(request.host_nqn));
  shared_.note(name_ + " has connected");
  wait_for_host(controller_->keep_alive());
  respond({.result = controller_->id()});
}

void AdminQueue::respond(Reply reply) {
  reply_ = std::move(reply);
  continue_response();
}

void AdminQueue::continue_response() {
  const Bytes left = Bytes(reply_.data).subspan(written_);
  if (left.empty()) {
    std::ranges::copy(bytes_of(reply_.completion(command_.id, 0, head_)), scratch());
    reply_ = {};
    return post(Step::responding, sizeof(Completion));
  }
  const Bytes part = left.first(std::min<size_t>(left.size(), page_size));
  std::ranges::copy(part, scratch());
  post(Step::writing, part.size());
  written_ += part.size();
}

}  // namespace softdpu::nvmf::target
