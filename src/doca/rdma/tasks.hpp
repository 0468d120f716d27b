// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <vector>

#include "doca/core/memory/buffer.hpp"
#include "doca/core/sync_event/sync_event.hpp"
#include "doca/rdma/connection.hpp"

namespace softdpu::rdma {

/// What the tasks of the CPU data path share. A task's buffers are looked at when it is submitted;
/// one that cannot be carried out fails at completion and leaves its connection alone.
class Task : public core::Task {
 public:
  static constexpr Kind kind{"RDMA task", &core::Task::kind};

  /// The task whose request this is.
  static Task& of(Request& request) { return static_cast<Work&>(request).task; }

  Ref<Connection> connection;  // for a receive, the one that its message came from
  Ref<core::Buffer> source;
  Ref<core::Buffer> destination;
  Ref<core::Buffer> result;
  Ref<core::RemoteSyncEvent> event;
  doca_be32_t immediate = 0;
  uint64_t operand = 0;  // what an atomic adds, or compares with
  uint64_t swap = 0;
  uint32_t result_length = 0;

 protected:
  Task(const Kind& kind, core::TaskPoolBase& pool);

  /// Works out the operation from the fields, with the helpers below.
  virtual Status plan() = 0;
  Status plan_send(ibv_wr_opcode opcode);
  Status plan_write(ibv_wr_opcode opcode);
  Status plan_atomic(ibv_wr_opcode opcode);

  /// The local side: all the data of `source`, or `length` bytes of a list's tail room.
  Status gather();
  Status scatter(const Ref<core::Buffer>& into, uint32_t length);
  /// Maps a list, and makes the request's own of its first `most` bytes.
  Status map(core::Sgl& sgl, const core::Buffer& list, core::Use use, uint32_t longest_list,
             uint64_t most);
  /// The remote side. `sgl` watches its buffer.
  Status map_remote(core::Sgl& sgl, const core::Buffer& remote, uint64_t address);
  Status map_remote_event();
  Result<core::Buffer*> require(const Ref<core::Buffer>& buffer, const char* role) const;
  Status check_length(uint64_t length) const;

  Operation& operation() { return request_; }

 private:
  struct Work : Request {
    explicit Work(Task& owner) : task(owner) { make_room(1); }
    [[gnu::noinline]] void make_room(size_t entries);

    Task& task;
    std::vector<ibv_sge> list;
  };

  Status post(uint32_t flags) override;
  Status validate() override;
  void conclude() override;
  Result<Connection*> usable_connection() const;
  [[gnu::cold, gnu::noinline]] Status list_is_too_long(const core::Buffer& list,
                                                       uint32_t longest) const;

  Work request_;  // rebuilt each time the task is checked
};

class ReceiveTask final : public Task {
 public:
  static constexpr Kind kind{"RDMA receive task", &Task::kind};
  using Opaque = doca_rdma_task_receive;
  explicit ReceiveTask(core::TaskPoolBase& pool) : Task(kind, pool) {
    operation().is_receive = true;
  }
  void init(core::Buffer* into);
  void take_message(const ibv_wc& completion, Connection* through);

  doca_rdma_opcode opcode = DOCA_RDMA_OPCODE_RECV_SEND;

 private:
  Status plan() override;
  void conclude() override;
};

class SendTask final : public Task {
 public:
  static constexpr Kind kind{"RDMA send task", &Task::kind};
  using Opaque = doca_rdma_task_send;
  explicit SendTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Connection* to, core::Buffer* from);

 private:
  Status plan() override { return plan_send(IBV_WR_SEND); }
};

class SendImmediateTask final : public Task {
 public:
  static constexpr Kind kind{"RDMA send-with-immediate task", &Task::kind};
  using Opaque = doca_rdma_task_send_imm;
  explicit SendImmediateTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Connection* to, core::Buffer* from, doca_be32_t value);

 private:
  Status plan() override { return plan_send(IBV_WR_SEND_WITH_IMM); }
};

class ReadTask final : public Task {
 public:
  static constexpr Kind kind{"RDMA read task", &Task::kind};
  using Opaque = doca_rdma_task_read;
  explicit ReadTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Connection* to, core::Buffer* from, core::Buffer* into);

 private:
  Status plan() override;
};

class WriteTask final : public Task {
 public:
  static constexpr Kind kind{"RDMA write task", &Task::kind};
  using Opaque = doca_rdma_task_write;
  explicit WriteTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Connection* to, core::Buffer* from, core::Buffer* into);

 private:
  Status plan() override { return plan_write(IBV_WR_RDMA_WRITE); }
};

class WriteImmediateTask final : public Task {
 public:
  static constexpr Kind kind{"RDMA write-with-immediate task", &Task::kind};
  using Opaque = doca_rdma_task_write_imm;
  explicit WriteImmediateTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Connection* to, core::Buffer* from, core::Buffer* into, doca_be32_t value);

 private:
  Status plan() override { return plan_write(IBV_WR_RDMA_WRITE_WITH_IMM); }
};

class CompareSwapTask final : public Task {
 public:
  static constexpr Kind kind{"RDMA compare-and-swap task", &Task::kind};
  using Opaque = doca_rdma_task_atomic_cmp_swp;
  explicit CompareSwapTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Connection* to, core::Buffer* word, core::Buffer* before, uint64_t expected,
            uint64_t replacement);

 private:
  Status plan() override { return plan_atomic(IBV_WR_ATOMIC_CMP_AND_SWP); }
};

class FetchAddTask final : public Task {
 public:
  static constexpr Kind kind{"RDMA fetch-and-add task", &Task::kind};
  using Opaque = doca_rdma_task_atomic_fetch_add;
  explicit FetchAddTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Connection* to, core::Buffer* word, core::Buffer* before, uint64_t addend);

 private:
  Status plan() override { return plan_atomic(IBV_WR_ATOMIC_FETCH_AND_ADD); }
};

class EventGetTask final : public Task {
 public:
  static constexpr Kind kind{"remote sync event get task", &Task::kind};
  using Opaque = doca_rdma_task_remote_net_sync_event_get;
  explicit EventGetTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Connection* to, core::RemoteSyncEvent* remote, core::Buffer* into);

 private:
  Status plan() override;
};

class EventSetTask final : public Task {
 public:
  static constexpr Kind kind{"remote sync event set task", &Task::kind};
  using Opaque = doca_rdma_task_remote_net_sync_event_notify_set;
  explicit EventSetTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Connection* to, core::RemoteSyncEvent* remote, core::Buffer* from);

 private:
  Status plan() override;
};

class EventAddTask final : public Task {
 public:
  static constexpr Kind kind{"remote sync event add task", &Task::kind};
  using Opaque = doca_rdma_task_remote_net_sync_event_notify_add;
  explicit EventAddTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Connection* to, core::RemoteSyncEvent* remote, core::Buffer* before, uint64_t addend);

 private:
  Status plan() override;
};

}  // namespace softdpu::rdma
