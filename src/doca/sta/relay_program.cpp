// SPDX-License-Identifier: Apache-2.0
// A command's time with the program.

#include <cstring>

#include "doca/sta/relay.hpp"
#include "doca/sta/rules.hpp"

namespace softdpu::sta {
namespace {

constexpr unsigned token_index_bits = 8;
static_assert(limits::commands_per_qp <= 1 << token_index_bits);

Token make_token(const Command& command) {
  static std::atomic<uint64_t> made{0};
  return Token{(made.fetch_add(1, std::memory_order_relaxed) + 1) << token_index_bits |
               command.index};
}

Command* command_named(Connection& connection, Token token) {
  const size_t index = static_cast<uint64_t>(token) % (1 << token_index_bits);
  if (token == Token::none || index >= connection.commands.size()) return nullptr;
  return connection.commands[index].token == token ? &connection.commands[index] : nullptr;
}

}  // namespace

void Relay::pass_up(Command& command) {
  Connection& connection = *command.connection;
  const Capsule& capsule = command.capsule;
  const uint8_t opcode = capsule.command.opcode;
  ++connection.port.receiver
        .counters[opcode == nvme_cmd_read    ? ReceiveCount::non_offloaded_reads
                  : opcode == nvme_cmd_write ? ReceiveCount::non_offloaded_writes
                                             : ReceiveCount::non_offloaded_others];
  if (connection.queue_id == 0) connection.queue_id = capsule.connect_queue_id().value_or(0);
  ++connection.passed_up;
  ++connection.port.passed_up;
  command.stage = Stage::passed_up;
  command.token = make_token(command);

  const bool in_capsule = command.data_is(DataPlace::Type::in_capsule);
  std::byte* payload = in_capsule ? command.in_capsule_data() : nullptr;
  if (command.data_is(DataPlace::Type::keyed)) {
    payload = staging_.data(command.block);
    std::memset(payload, 0, capsule.data.length);  // it has held other hosts' data
  }
  connection.mailbox.post(PassedCommand{connection.handle(), command.buffers->capsule.data(),
                                        payload, capsule.data.length, in_capsule, command.token});
}

Status Relay::serve(Connection& connection, Token token, Service service,
                    const nvme::Completion& response, Task& task) {
  Command* command = command_named(connection, token);
  if (!command) {
    return misuse(rules::sta_command_is_open, "{} has no command {:#x}", connection.name(),
                  static_cast<uint64_t>(token));
  }
  if (command->stage != Stage::passed_up) {
    return misuse(
        rules::sta_command_is_open, "command {} of {} {}", command->capsule.command.command_id,
        connection.name(),
        command->stage == Stage::fetching ? "has a read task under way" : "has been answered");
  }
  now_ = Clock::now();
  const bool keyed = command->data_is(DataPlace::Type::keyed);
  command->task = &task;
  command->stage = service == Service::fetch ? Stage::fetching : Stage::responding;
  if (!connection.is_open()) {
    end_task(*command, DOCA_ERROR_IO_FAILED);
  } else if (service != Service::fetch) {
    respond(*command, response, keyed && service == Service::write_and_respond);
  } else if (keyed) {
    fetch(*command);
  } else {
    end_task(*command, DOCA_SUCCESS);  // whatever data it has is here already
  }
  return {};
}

void Relay::end_task(Command& command, doca_error_t status) {
  command.stage = command.stage == Stage::fetching ? Stage::passed_up : Stage::answered;
  core::TaskQueue::finish(*std::exchange(command.task, nullptr), status);
}

void Relay::take_back(Command& command) {
  command.token = Token::none;
  --command.connection->passed_up;
  --command.connection->port.passed_up;
  recycle(command);
}

void Relay::release(Connection& connection, Token token) {
  if (Command* command = command_named(connection, token)) take_back(*command);
}

void Relay::release_all(Connection& connection) {
  for (Command& command : connection.commands) {
    if (command.token != Token::none) take_back(command);
  }
}

}  // namespace softdpu::sta
