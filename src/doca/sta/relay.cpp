// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/relay.hpp"

#include <algorithm>

namespace softdpu::sta {
namespace {

// Small enough that a host takes in one batch of responses while we prepare the next.
constexpr int completions_per_poll = 16;
constexpr std::chrono::milliseconds longest_check_interval{100};

}  // namespace

Relay::Relay(Topology& topology, const Allocator& allocator,
             std::chrono::milliseconds drive_timeout)
    : topology_(topology), staging_(allocator), drive_timeout_(drive_timeout) {
  unposted_.reserve(limits::devices * limits::qps_per_device);
}

Relay::~Relay() {
  for (BackEnd* back_end : topology_.back_ends) {
    for (BackEndQueue* queue : back_end->queues) forget(*queue);
  }
}

bool Relay::run(Clock::time_point now, bool serve_hosts) {
  now_ = now;
  bool worked = false;
  for (Port& port : topology_.ports) {
    if (serve_hosts && port.has_failed()) [[unlikely]]
      throw std::system_error(EIO, std::generic_category(),
                              port.name() + " or one of its queues has failed");
    for (const auto& queue : port.queues()) worked |= serve_hosts && poll(port, queue.get());
  }
  worked |= admit_waiting();
  for (BackEnd* back_end : topology_.back_ends) worked |= serve_drive(*back_end);
  if (now >= next_check_) [[unlikely]] {
    next_check_ = now + std::min(drive_timeout_, longest_check_interval);
    for (BackEnd* back_end : topology_.back_ends) {
      for (BackEndQueue* queue : back_end->queues) expire(*queue);
      expire_waiting(back_end->backlog);
      expire_waiting(back_end->fenced);
    }
    evict_stalled_hosts();
  }
  return flush() || worked;
}

bool Relay::poll(Port& port, ibv_cq* queue) {
  std::array<ibv_wc, completions_per_poll> completions;
  const int count = ibv_poll_cq(queue, completions.size(), completions.data());
  if (count < 0)
    throw std::system_error(EIO, std::generic_category(), "cannot poll " + port.name());
  for (int i = 0; i < count; ++i) completed(port, completions[i]);
  return count > 0;
}

void Relay::completed(Port& port, const ibv_wc& completion) {
  const auto request = std::bit_cast<RequestId>(completion.wr_id);
  const auto operation = static_cast<ibv_wc_opcode>(request.operation);
  Connection* connection = port.connections[request.slot];
  Command* command = connection ? connection->find(request) : nullptr;
  if (!command) return;
  if (completion.status != IBV_WC_SUCCESS) [[unlikely]] {
    return fail(*connection, operation, completion.status, completion.vendor_err);
  }
  if (operation == IBV_WC_RECV) {
    // A write with immediate data also takes a receive, but leaves no capsule in it.
    return received(*command, completion.opcode == IBV_WC_RECV ? completion.byte_len : 0);
  }
  --connection->transfers;
  connection->last_moved = now_;
  if (command->task) {
    end_task(*command, DOCA_SUCCESS);
  } else if (command->stage == Stage::fetching) {
    send_to_drive(*command);
  } else {
    recycle(*command);
  }
}

void Relay::received(Command& command, uint32_t length) {
  Connection& connection = *command.connection;
  Counters& counters = connection.port.receiver.counters;
  ++counters[ReceiveCount::capsules];
  const std::span<const std::byte> room = command.buffers->capsule;
  const auto capsule = parse_capsule(room.first(std::min<size_t>(length, room.size())));
  if (!capsule) {
    ++counters[ReceiveCount::invalid_capsules];
    return fail(connection, IBV_WC_RECV, IBV_WC_LOC_LEN_ERR);
  }
  command.capsule = *capsule;
  if (capsule->fault) return reject(command, *capsule->fault);
  admit(command);
}

void Relay::offload(Command& command) {
  const Capsule& capsule = command.capsule;
  if (const auto fault = check_data_length(capsule, command.space->block_size)) {
    ++command.space->counters[NamespaceCount::errors];
    return reject(command, *fault);
  }
  const uint8_t opcode = capsule.command.opcode;
  ++command.connection->port.receiver
        .counters[opcode == nvme_cmd_read    ? ReceiveCount::offloaded_reads
                  : opcode == nvme_cmd_write ? ReceiveCount::offloaded_writes
                                             : ReceiveCount::offloaded_flushes];
  if (opcode == nvme_cmd_write) {
    if (command.data_is(DataPlace::Type::keyed)) return fetch(command);
    move_bytes(staging_.data(command.block), command.in_capsule_data(), capsule.data.length);
  }
  send_to_drive(command);
}

void Relay::touch(Connection& connection) {
  if (!connection.has_unposted()) unposted_.push_back(&connection);
}

void Relay::begin_transfer(Command& command, Stage stage) {
  Connection& connection = *command.connection;
  command.stage = stage;
  touch(connection);
  if (connection.transfers++ == 0) connection.last_moved = now_;
}

void Relay::fetch(Command& command) {
  begin_transfer(command, Stage::fetching);
  command.connection->fetch(command, staging_.data(command.block));
}

void Relay::respond(Command& command, const nvme::Completion& response, bool with_data) {
  begin_transfer(command, Stage::responding);
  command.space = nullptr;
  command.connection->respond(command, response,
                              with_data ? staging_.data(command.block) : nullptr);
}

void Relay::respond_with_fault(Command& command, Fault fault, doca_sta_cqe_notify_type type,
                               uint64_t result) {
  const Connection& connection = *command.connection;
  give_back(detach_block(command));
  respond(command,
          {.result = result,
           .sq_id = connection.queue_id,
           .command_id = command.capsule.command.command_id,
           .status_and_phase = static_cast<uint16_t>(fault.status << 1)},
          false);
  if (!topology_.wants_failed_commands) return;
  topology_.mailbox.post_unless_full(
      FailedCommand{type, Ref<Subsystem>(connection.subsystem).handle(), connection.handle(),
                    fault.location, command.capsule.command, command.buffers->response});
}

void Relay::reject(Command& command, Fault fault) {
  ++command.connection->port.receiver.counters[ReceiveCount::invalid_capsules];
  respond_with_fault(command, fault, DOCA_STA_CQE_NOTIF_NVME_OF_VALIDATION_ERR);
}

void Relay::recycle(Command& command) {
  give_back(detach_block(command));
  command.stage = Stage::receiving;
  command.space = nullptr;
  Connection& connection = *command.connection;
  if (!connection.is_open()) return;
  touch(connection);
  connection.receive(command);
}

bool Relay::flush() {
  const bool any = !unposted_.empty();
  while (!unposted_.empty()) {
    Connection& connection = *unposted_.back();
    unposted_.pop_back();
    if (!connection.flush()) fail(connection, IBV_WC_SEND, IBV_WC_GENERAL_ERR, errno);
  }
  return any;
}

void Relay::drop(Command& command) {
  if (command.task) end_task(command, DOCA_ERROR_IO_FAILED);
  if (command.token != Token::none) return;
  if (command.stage == Stage::backlogged) command.space->back_end.remove_waiting(command);
  if (command.stage == Stage::at_drive) {
    command.queue->abandon(*command.queue->find(command.drive_id), detach_block(command));
  }
  recycle(command);
}

void Relay::close(Connection& connection) {
  if (!connection.is_open()) return;
  connection.close();
  std::erase(unposted_, &connection);
  waiting_.remove(connection);
  connection.waiting = {};
  connection.transfers = 0;
  room_freed_ = true;  // it may have been the one that the others queued behind
  for (Command& command : connection.commands) drop(command);
}

void Relay::fail(Connection& connection, ibv_wc_opcode operation, ibv_wc_status status,
                 uint32_t vendor_status) {
  ++connection.port.receiver.counters[ReceiveCount::transport_errors];
  // First, so that the cause is there to be read by the time that the id's DISCONNECTED is.
  connection.mailbox.post(TransportError{connection.handle(), operation, status, vendor_status});
  close(connection);
}

}  // namespace softdpu::sta
