// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/connection.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "doca/sta/rules.hpp"

namespace softdpu::sta {
namespace {

constexpr uint8_t retry_for_ever = 7;
constexpr uint8_t short_rnr_delay = 12;  // 0.64 ms; the connection manager's choice is 655 ms

ibv_sge sge_of(const void* memory, size_t length, uint32_t key) {
  return {reinterpret_cast<uintptr_t>(memory), static_cast<uint32_t>(length), key};
}

/// The CM describes a new QP with no remote access only for an id that no connection has begun on.
bool has_had_peer(rdma_cm_id& id) {
  ibv_qp_attr attributes{.qp_state = IBV_QPS_INIT};
  int mask = 0;
  return verbs::cm().init_qp_attr(&id, &attributes, &mask) != 0 || attributes.qp_access_flags != 0;
}

}  // namespace

Connection::Connection(IoContext& context, IoMailbox& mailbox, Port& port, uint16_t slot,
                       uint32_t serial)
    : Object(kind),
      context(context),
      mailbox(mailbox),
      port(port),
      slot(slot),
      serial_(serial),
      buffers_(std::make_unique_for_overwrite<CommandBuffers[]>(commands.size())),
      region_(port.register_memory(
          std::as_writable_bytes(std::span(buffers_.get(), commands.size())))) {
  ibv_cq* queue = port.queue_for(slot);
  ibv_qp_init_attr wanted{.send_cq = queue,
                          .recv_cq = queue,
                          .cap = {.max_send_wr = 2 * limits::commands_per_qp,
                                  .max_recv_wr = limits::commands_per_qp,
                                  .max_send_sge = 1,
                                  .max_recv_sge = 1},
                          .qp_type = IBV_QPT_RC};
  qp_.reset(verbs::verbs().create_qp(port.nic().pd(), &wanted));
  if (!qp_) throw_errno("make a queue pair on " + port.name());
  qp_number = qp_->qp_num;

  for (size_t index = 0; index < commands.size(); ++index) {
    Command& command = commands[index];
    CommandBuffers& buffers = buffers_[index];
    command.connection = this;
    command.buffers = &buffers;
    command.index = index;
    command.capsule_sge = sge_of(&buffers.capsule, sizeof buffers.capsule, region_->lkey);
    command.response_sge = sge_of(&buffers.response, sizeof buffers.response, region_->lkey);
    command.receive = {
        .wr_id = request_id(command, IBV_WC_RECV), .sg_list = &command.capsule_sge, .num_sge = 1};
    command.transfer = {.sg_list = &command.data_sge, .num_sge = 1};
    command.send = {.wr_id = request_id(command, IBV_WC_SEND),
                    .sg_list = &command.response_sge,
                    .num_sge = 1,
                    .send_flags = IBV_SEND_SIGNALED};
  }
}

uint64_t Connection::request_id(const Command& command, ibv_wc_opcode operation) const {
  return std::bit_cast<uint64_t>(
      RequestId{static_cast<uint8_t>(operation), command.index, slot, serial_});
}

// The queue pair is ours to move, as it is in our protection domain and not the id's.
int Connection::advance_qp(rdma_cm_id& id, ibv_qp_state state, rdma_conn_param& params) {
  ibv_qp_attr attributes{.qp_state = state};
  int mask = 0;
  if (verbs::cm().init_qp_attr(&id, &attributes, &mask) != 0) return errno;
  attributes.qp_access_flags = 0;  // a host never reaches into a target's memory
  attributes.max_dest_rd_atomic = 0;
  attributes.min_rnr_timer = short_rnr_delay;
  attributes.rnr_retry = retry_for_ever;
  // iWARP agrees on that as it connects.
  attributes.max_rd_atomic =
      port.is_iwarp() ? port.most_reads() : std::min(attributes.max_rd_atomic, port.most_reads());
  params.initiator_depth = attributes.max_rd_atomic;
  return verbs::verbs().modify_qp(qp_.get(), &attributes, mask);
}

Status Connection::accept(verbs::CmOwned<rdma_cm_id>& id, std::span<const std::byte> private_data) {
  const std::string_view reached = verbs::verbs().get_device_name(id->verbs->device);
  if (&verbs::verbs() != &verbs::software_verbs() && reached != port.name()) {
    return misuse(rules::sta_id_is_acceptable, "the host came through {}, but {} is on {}", reached,
                  name(), port.name());
  }
  rdma_conn_param params{.private_data = private_data.data(),
                         .private_data_len = static_cast<uint8_t>(private_data.size()),
                         .rnr_retry_count = retry_for_ever,
                         .qp_num = qp_number};
  int error = 0;
  for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
    if (error == 0) error = advance_qp(*id, state, params);
  }
  if (error == 0) {
    for (Command& command : commands) receive(command);
    if (!flush() || verbs::cm().accept(id.get(), &params) != 0) error = errno;
  }
  // A host that has given up is no fault of the program's.
  if (error == EINVAL && has_had_peer(*id)) return DOCA_ERROR_CONNECTION_ABORTED;
  if (error != 0) {
    return misuse(rules::sta_id_is_acceptable, "{} cannot accept the id: {}", name(),
                  std::strerror(error));
  }
  id_ = std::move(id);
  return {};
}

void Connection::close() {
  if (!qp_) return;
  if (id_) {
    flush();  // a last response may yet get through
    // Only an established id can disconnect, and the host's word of that may still be on its way.
    verbs::cm().notify(id_.get(), IBV_EVENT_COMM_EST);
    verbs::cm().disconnect(id_.get());  // fails if the host has gone first, which is as good
  }
  qp_.reset();
}

void Connection::receive(Command& command) {
  command.receive.next = nullptr;
  (receives_ ? last_receive_->next : receives_) = &command.receive;
  last_receive_ = &command.receive;
}

void Connection::add_send(ibv_send_wr& request) {
  request.next = nullptr;
  (sends_ ? last_send_->next : sends_) = &request;
  last_send_ = &request;
}

void Connection::add_transfer(Command& command, const std::byte* data, ibv_wr_opcode opcode) {
  const DataPlace& place = command.capsule.data;
  const bool reads = opcode == IBV_WR_RDMA_READ;
  command.data_sge = sge_of(data, place.length, port.staging_key());
  ibv_send_wr& request = command.transfer;
  request.wr_id = request_id(command, reads ? IBV_WC_RDMA_READ : IBV_WC_RDMA_WRITE);
  request.opcode = opcode;
  request.send_flags = reads ? IBV_SEND_SIGNALED : 0;  // a write's response speaks for it
  request.wr.rdma = {place.address, place.key};
  add_send(request);

  Counters& counters = port.transmitter.counters;
  ++counters[reads ? TransmitCount::rdma_reads : TransmitCount::rdma_writes];
  counters[reads ? TransmitCount::rdma_read_bytes : TransmitCount::rdma_written_bytes] +=
      place.length;
}

void Connection::fetch(Command& command, std::byte* into) {
  add_transfer(command, into, IBV_WR_RDMA_READ);
}

void Connection::respond(Command& command, const nvme::Completion& response,
                         const std::byte* data) {
  if (data) add_transfer(command, data, IBV_WR_RDMA_WRITE);
  sq_head_ = sq_head_ >= last_entry ? 0 : sq_head_ + 1;
  command.buffers->response = response;
  command.buffers->response.sq_head = sq_head_;
  const DataPlace& place = command.capsule.data;
  // A host that is not told of an invalidation makes its own.
  const bool invalidates = place.invalidate && port.can_invalidate();
  command.send.opcode = invalidates ? IBV_WR_SEND_WITH_INV : IBV_WR_SEND;
  command.send.invalidate_rkey = invalidates ? place.key : 0;
  add_send(command.send);
  ++port.transmitter.counters[TransmitCount::responses];
}

bool Connection::flush() {
  ibv_recv_wr *receives = std::exchange(receives_, nullptr), *refused_receive = nullptr;
  ibv_send_wr *sends = std::exchange(sends_, nullptr), *refused_send = nullptr;
  int error = receives ? ibv_post_recv(qp_.get(), receives, &refused_receive) : 0;
  if (sends && error == 0) error = ibv_post_send(qp_.get(), sends, &refused_send);
  if (error != 0) errno = error;
  return error == 0;
}

}  // namespace softdpu::sta
