// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/sta/topology.hpp"

namespace softdpu::sta {

/// What a task of the program does to a command that was passed up.
enum class Service { fetch, respond, write_and_respond };

/// Takes each command from its capsule to its response. It exists while the engine runs, and is
/// used under the engine's lock. It never blocks, and allocates nothing for an offloaded command.
///
/// relay.cpp has the hosts' side, relay_admission.cpp the sharing of memory among them,
/// relay_drives.cpp the back ends' side and relay_program.cpp the commands that are passed up.
class Relay {
 public:
  /// Throws Failure if the allocator does.
  Relay(Topology& topology, const Allocator& allocator, std::chrono::milliseconds drive_timeout);
  ~Relay();

  std::span<std::byte> staging_memory() const { return staging_.memory(); }

  /// One round of all there is to do. Says whether anything happened.
  bool run(Clock::time_point now, bool serve_hosts);

  /// Whether a completion may come that no descriptor will announce.
  bool must_poll() const;
  /// When run() should be called even if nothing happens; the largest time if never.
  Clock::time_point next_deadline() const;

  /// Drops the commands that the program does not hold, and fails its tasks.
  void close(Connection& connection);
  /// Closes a connection that has broken, and tells the program.
  void fail(Connection& connection, ibv_wc_opcode operation, ibv_wc_status status,
            uint32_t vendor_status = 0);

  /// After success, the relay finishes the task.
  Status serve(Connection& connection, Token token, Service service,
               const nvme::Completion& response, Task& task);
  /// The program has finished with an answered command, or with all those of a closed connection.
  void release(Connection& connection, Token token);
  void release_all(Connection& connection);

  /// Fails the commands of a closing namespace that have not reached its drive.
  void withdraw(const Namespace& space);
  /// Takes back the memory of a quiet queue's overdue commands.
  void forget(BackEndQueue& queue);

 private:
  using Stage = Command::Stage;

  bool poll(Port& port, ibv_cq* queue);
  void completed(Port& port, const ibv_wc& completion);
  void received(Command& command, uint32_t length);
  void offload(Command& command);
  void fetch(Command& command);
  void respond(Command& command, const nvme::Completion& response, bool with_data);
  void respond_with_fault(Command& command, Fault fault, doca_sta_cqe_notify_type type,
                          uint64_t result = 0);
  void reject(Command& command, Fault fault);
  void recycle(Command& command);
  void drop(Command& command);
  void touch(Connection& connection);
  void begin_transfer(Command& command, Stage stage);
  bool flush();

  void admit(Command& command);
  bool admit_waiting();
  bool reserve(Command& command);
  bool reserve_block(Command& command);
  void start(Command& command);
  Block detach_block(Command& command);
  void give_back(Block block);
  void evict_stalled_hosts();

  void send_to_drive(Command& command);
  void submit(Command& command, BackEndQueue& queue);
  void refuse_unconfirmed(Command& command, const DirectDrive& drive);
  bool serve_drive(BackEnd& back_end);
  bool reap(BackEndQueue& queue);
  void drive_answered(Command& command, const nvme::Completion& completion);
  void fail_offloaded(Command& command, nvme::StatusCode status, uint64_t result = 0);
  void count(BackEndQueue& queue, DriveCount what);
  void expire(BackEndQueue& queue);
  void expire_waiting(Fifo<Command>& waiting);
  void retry_fenced(BackEnd& back_end);

  void pass_up(Command& command);
  void end_task(Command& command, doca_error_t status);
  void take_back(Command& command);

  Topology& topology_;
  Staging staging_;
  const std::chrono::milliseconds drive_timeout_;
  Clock::time_point now_ = Clock::now(), next_check_ = now_;

  std::vector<Connection*> unposted_;
  Fifo<Connection> waiting_;
  bool room_freed_ = false;
  bool out_of_staging_ = false;  // a connection that holds no staging memory can get none
};

}  // namespace softdpu::sta
