// SPDX-License-Identifier: Apache-2.0
#include "nvme/target/io_queue.hpp"

#include <fmt/format.h>

namespace softdpu::nvmf::target {

void IoQueue::register_callbacks(doca_sta_io* io) {
  const char* const doing = "configure the I/O context";
  check(doca_sta_io_non_offload_register_cb(io, on_command, {}), doing);
  check(doca_sta_io_task_non_offload_set_rdma_read_conf(io, on_fetched<true>, on_fetched<false>),
        doing);
  check(doca_sta_io_task_non_offload_set_rdma_write_send_conf(io, on_responded, on_responded),
        doing);
  check(doca_sta_io_task_disconnect_set_conf(io, on_disconnected, on_disconnected), doing);
  check(doca_sta_io_event_transport_err_register_cb(io, on_transport_error, {}), doing);
}

// A connection's life: accept, Connect, disconnect, destroy.

IoQueue::IoQueue(Shared& shared, Offload& offload, Drive& drive, CmId& id,
                 const QueueRequest& request)
    : Connection(shared, *id, request), offload_(offload), drive_(drive) {
  doca_dev* const device = offload.device_for(id->verbs);
  // Two steps, and not doca_sta_io_qp_connect(), so that a full engine leaves us the id to reject.
  check(doca_sta_io_qp_alloc(offload.io(), device, &handle_), "allocate a queue pair");
  doca_sta_io_qp_set_user_data(offload.io(), handle_, {.ptr = this});
  // No subsystem yet: until Connect has shown who the host is, all its commands come to us.
  const QueueReply reply = acceptance();
  const doca_error_t accepted = doca_sta_io_qp_accept(offload.io(), handle_, device, id.release(),
                                                      &reply, sizeof reply, nullptr);
  if (accepted != DOCA_SUCCESS) doca_sta_io_qp_destroy(offload.io(), handle_);
  check(accepted, "accept the connection");
}

void IoQueue::established() {
  if (closing_) return;
  guarded([&] { check(doca_sta_io_qp_connect_established(offload_.io(), handle_), "connect"); });
}

Reply IoQueue::connect(const Request& request) {
  const auto parsed = parse_connect(request.command, request.data, queue_);
  if (const auto* refusal = std::get_if<Reply>(&parsed)) return refuse(request.data, *refusal);
  const auto& wanted = std::get<ConnectRequest>(parsed);
  const auto attached = shared_.controllers.attach(wanted);
  if (const auto* refusal = std::get_if<Reply>(&attached)) return refuse(request.data, *refusal);
  attachment_ = std::get<std::shared_ptr<Attachment>>(attached);
  name_ = fmt::format("queue {} of controller {}", wanted.queue_id, wanted.controller_id);
  wait_for_host({});  // from here on, the admin queue's keep-alive speaks for it

  check(doca_sta_io_qp_add_subsystem(offload_.io(), offload_.subsystem(), handle_),
        "start offloading");
  check(doca_sta_io_qp_connect_set_sq_size(offload_.io(), handle_, wanted.last_entry),
        "set the queue's size");
  return {.result = wanted.controller_id};
}

void IoQueue::close() {
  if (std::exchange(closing_, true)) return;
  wait_for_host({});
  if (attachment_) attachment_->ended = true;
  submit(obtain<Task>("disconnect", doca_sta_io_task_disconnect_alloc_init, offload_.io(),
                      doca_data{.ptr = this}, handle_));
}

void IoQueue::on_disconnected(Task task, doca_data queue) {
  free_task(task);
  static_cast<IoQueue*>(queue.ptr)->closed_ = true;
}

IoQueue::~IoQueue() { doca_sta_io_qp_destroy(offload_.io(), handle_); }

void IoQueue::on_transport_error(const doca_sta_event_transport_err* event, doca_data) {
  const doca_sta_qp_handle* handle = nullptr;
  uint32_t syndrome = 0;
  doca_sta_event_transport_err_get_qp_handle(event, &handle);
  doca_sta_event_transport_err_get_syndrome(event, &syndrome);
  IoQueue& queue = of(handle);
  queue.guarded([&] { queue.drop(ibv_wc_status_str(static_cast<ibv_wc_status>(syndrome))); });
}

// A command's life: it is passed up, its data is fetched if it must be, it runs, it is answered.

void IoQueue::on_command(doca_sta_qp_handle* handle, doca_data, const uint8_t* command,
                         uint8_t* payload, uint32_t length, bool has_data, doca_data token) {
  IoQueue& queue = of(handle);
  const Request request{&queue, load<Command>(std::as_bytes(std::span(command, sizeof(Command)))),
                        std::as_bytes(std::span(payload, length)), token};
  const bool needs_data = request.command.is_connect() || request.command.opcode == nvme_cmd_dsm;
  const bool must_fetch = needs_data && length > 0 && !has_data;
  queue.guarded([&] { must_fetch ? queue.fetch(request) : queue.execute(request); });
}

void IoQueue::fetch(const Request& request) {
  submit(obtain<Task>("fetch a command's data", doca_sta_io_task_non_offload_rdma_read_alloc_init,
                      offload_.io(), doca_data{.ptr = &fetching_.emplace_back(request)}, handle_,
                      request.token));
}

template <bool succeeded>
void IoQueue::on_fetched(Task task, doca_data fetched) {
  free_task(task);
  const Request request = *static_cast<Request*>(fetched.ptr);
  IoQueue& queue = *request.queue;
  queue.fetching_.remove_if([&](const Request& kept) { return &kept == fetched.ptr; });
  queue.guarded([&] {
    succeeded ? queue.execute(request) : queue.respond(request, {Status::data_transfer_error});
  });
}

void IoQueue::execute(const Request& request) {
  if (closing_) return;
  const Command& command = request.command;
  // Connect comes first, and once.
  if (command.is_connect() == (attachment_ != nullptr)) {
    return respond(request, {Status::sequence_error});
  }
  if (command.is_connect()) return respond(request, connect(request));
  if (command.flags & Command::fused) return respond(request, {Status::invalid_field});

  const Namespace* const space = shared_.subsystem.find(command.nsid);
  switch (command.opcode) {
    case nvme_cmd_dsm:
      if (space) return discard(request, *space);
      break;
    case nvme_cmd_write_zeroes:
      if (space) return drive_.write_zeroes(attachment_, command, respond_later(request));
      break;
    case nvme_cmd_flush:
      if (command.nsid == NVME_NSID_ALL) return drive_.flush(command.nsid, respond_later(request));
      [[fallthrough]];
    case nvme_cmd_read:
    case nvme_cmd_write:
      // The engine has every namespace, but passes up what a host sent behind its Connect.
      if (space) return respond(request, {Status::sequence_error});
      break;
    default: return respond(request, {Status::invalid_opcode});
  }
  respond(request, {Status::invalid_namespace});
}

void IoQueue::discard(const Request& request, const Namespace& space) {
  auto parsed = parse_discard(request.command, request.data, space);
  if (const auto* refusal = std::get_if<Reply>(&parsed)) return respond(request, *refusal);
  drive_.discard(attachment_, space.id, std::get<std::vector<BlockRange>>(std::move(parsed)),
                 respond_later(request));
}

Drive::Done IoQueue::respond_later(const Request& request) {
  return [alive = weak_from_this(), request](Status status) {
    if (const auto queue = alive.lock()) queue->guarded([&] { queue->respond(request, {status}); });
  };
}

void IoQueue::respond(const Request& request, const Reply& reply) {
  if (closing_) return;  // the disconnect task drops what is unanswered
  // The library fills in the queue's head. A command with data for the host would put that in its
  // payload, and use doca_sta_io_task_non_offload_rdma_write_send_alloc_init().
  auto completion = std::bit_cast<std::array<uint8_t, DOCA_STA_COMPLETION_SIZE>>(
      reply.completion(request.command.id, queue_.queue_id));
  submit(obtain<Task>("respond", doca_sta_io_task_non_offload_rdma_send_alloc_init, offload_.io(),
                      doca_data{}, handle_, completion.data(), request.token));
}

// One fails only on a connection that we are closing, or whose transport error is about to say why.
void IoQueue::on_responded(Task task, doca_data) { free_task(task); }

IoQueue& IoQueue::of(const doca_sta_qp_handle* handle) {
  doca_data queue{};
  doca_sta_io_qp_get_user_data(handle, &queue);
  return *static_cast<IoQueue*>(queue.ptr);
}

void IoQueue::guarded(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    drop(error.what());
  }
}

}  // namespace softdpu::nvmf::target
