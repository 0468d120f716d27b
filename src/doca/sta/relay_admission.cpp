// SPDX-License-Identifier: Apache-2.0
// How connections share the staging memory and the program's attention.
//
// A connection that holds none of either may always take one command's worth. It gets more only
// from the first half of the supply, so a host that stalls cannot shut the others out. If so many
// of its connections stall that the second half runs out too, they are closed.

#include "doca/sta/relay.hpp"

namespace softdpu::sta {

void Relay::admit(Command& command) {
  Connection& connection = *command.connection;
  if (connection.waiting.empty()) {
    if (reserve(command)) [[likely]]
      return start(command);
    waiting_.push(connection);
  }
  command.stage = Stage::waiting;
  connection.waiting.push(command);
  ++connection.port.receiver.counters[ReceiveCount::staging_waits];
}

// Each connection in turn starts one command, for as long as any can.
bool Relay::admit_waiting() {
  if (!std::exchange(room_freed_, false)) return false;
  out_of_staging_ = false;
  bool worked = false;
  Fifo<Connection> refused;
  while (Connection* connection = waiting_.pop()) {
    if (!reserve(*connection->waiting.front())) {
      refused.push(*connection);
      continue;
    }
    start(*connection->waiting.pop());
    if (!connection->waiting.empty()) waiting_.push(*connection);
    worked = true;
  }
  waiting_ = refused;
  return worked;
}

/// Chooses the command's way, and takes what that needs.
bool Relay::reserve(Command& command) {
  const Connection& connection = *command.connection;
  const Capsule& capsule = command.capsule;
  Namespace* space = connection.subsystem && capsule.is_offloadable()
                         ? connection.subsystem->find(capsule.command.nsid)
                         : nullptr;
  if (!space && connection.passed_up != 0 && connection.port.passed_up >= limits::passed_up_freely)
    return false;
  // The program reads in-capsule data where it is; a drive can reach only the staging memory.
  const bool staged = space ? capsule.data.length != 0 : command.data_is(DataPlace::Type::keyed);
  if (staged && !reserve_block(command)) return false;
  command.space = space;
  return true;
}

bool Relay::reserve_block(Command& command) {
  if (out_of_staging_) return false;  // or small commands could keep a large one out for ever
  Connection& connection = *command.connection;
  const uint32_t size = Block::size_for(command.capsule.data.length);
  if (connection.staged != 0 && (connection.staged + size > limits::staged_per_qp ||
                                 staging_.bytes_taken() + size > limits::staged_freely)) {
    return false;
  }
  const std::optional<Block> block = staging_.take(size);
  if (!block) {
    out_of_staging_ = connection.staged == 0;
    return false;
  }
  command.block = *block;
  connection.staged += size;
  return true;
}

void Relay::start(Command& command) {
  if (command.space) {
    offload(command);
  } else {
    pass_up(command);
  }
}

Block Relay::detach_block(Command& command) {
  command.connection->staged -= command.block.size();
  room_freed_ = true;
  return std::exchange(command.block, {});
}

void Relay::give_back(Block block) {
  staging_.give_back(block);
  room_freed_ = true;
}

void Relay::evict_stalled_hosts() {
  while (out_of_staging_) {
    Connection* worst = nullptr;
    topology_.each_connection([&](Connection& connection) {
      const bool stalled =
          connection.transfers != 0 && now_ - connection.last_moved >= limits::host_patience;
      if (stalled && connection.staged > (worst ? worst->staged : 0)) worst = &connection;
    });
    if (!worst) return;
    fail(*worst, IBV_WC_SEND, IBV_WC_RESP_TIMEOUT_ERR);
    admit_waiting();
  }
}

}  // namespace softdpu::sta
