// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/sta/command.hpp"
#include "doca/sta/fifo.hpp"
#include "doca/sta/port.hpp"
#include "verbs/cm_provider.hpp"

namespace softdpu::sta {

class IoContext;
class Subsystem;

/// A work request's id. The completions of a closed connection may come after its slot is reused.
struct RequestId {
  uint8_t operation;  // an ibv_wc_opcode, which a failed completion does not give
  uint8_t command;
  uint16_t slot;
  uint32_t connection;  // its serial number
};

/// A doca_sta_qp_handle: a host's I/O queue, as a verbs queue pair and the places for its commands.
/// Work requests gather until flush(). All is under the engine's lock, unless it says otherwise.
class Connection final : public Object {
 public:
  static constexpr Kind kind{"STA QP"};

  /// What the program has done with it. For the thread of its context.
  enum class Phase { allocated, accepted, disconnecting, disconnected };

  /// Throws if the device refuses.
  Connection(IoContext& context, IoMailbox& mailbox, Port& port, uint16_t slot, uint32_t serial);

  /// Keeps `id` only if it succeeds.
  Status accept(verbs::CmOwned<rdma_cm_id>& id, std::span<const std::byte> private_data);

  /// Once this has returned, the device touches none of the connection's memory.
  void close();
  bool is_open() const { return qp_ != nullptr; }
  bool is_connected() const { return qp_ && id_; }

  /// Null if the request was an earlier connection's, or this one is closed.
  Command* find(RequestId request) {
    return request.connection == serial_ && qp_ ? &commands[request.command] : nullptr;
  }

  void receive(Command& command);
  void fetch(Command& command, std::byte* into);
  /// Writes `data` to the host first, unless it is null. Fills in the response's SQ head.
  void respond(Command& command, const nvme::Completion& response, const std::byte* data);

  bool has_unposted() const { return receives_ || sends_; }
  /// False if the device refused.
  bool flush();

  IoContext& context;
  IoMailbox& mailbox;
  Port& port;
  const uint16_t slot;
  uint32_t qp_number = 0;  // constant too
  Phase phase = Phase::allocated;
  doca_data user_data{};  // for the thread of its context

  Subsystem* subsystem = nullptr;
  uint16_t queue_id = 0;
  uint16_t last_entry = limits::queue_size - 1;

  std::array<Command, limits::commands_per_qp> commands;
  Fifo<Command> waiting;
  Connection* next = nullptr;  // among those with commands waiting
  uint32_t staged = 0;         // bytes
  uint32_t passed_up = 0;
  uint32_t transfers = 0;  // fetches and responses under way
  Clock::time_point last_moved;

 private:
  uint64_t request_id(const Command& command, ibv_wc_opcode operation) const;
  void add_transfer(Command& command, const std::byte* data, ibv_wr_opcode opcode);
  void add_send(ibv_send_wr& request);
  int advance_qp(rdma_cm_id& id, ibv_qp_state state, rdma_conn_param& terms);

  const uint32_t serial_;
  uint16_t sq_head_ = 0;
  ibv_recv_wr *receives_ = nullptr, *last_receive_ = nullptr;
  ibv_send_wr *sends_ = nullptr, *last_send_ = nullptr;

  verbs::CmOwned<rdma_cm_id> id_;
  std::unique_ptr<CommandBuffers[]> buffers_;
  verbs::Owned<ibv_mr> region_;
  verbs::Owned<ibv_qp> qp_;
};

}  // namespace softdpu::sta
