#pragma once

#include <doca_comch_consumer.h>

#include "doca/comch/immediate.hpp"
#include "doca/comch/scatter.hpp"
#include "doca/core/context.hpp"

namespace softdpu::comch {

class ReceiveTask final : public core::Task {
 public:
  static constexpr Kind kind{"Comch consumer receive task", &Task::kind};
  using Opaque = doca_comch_consumer_task_post_recv;

  explicit ReceiveTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  Status init(core::Buffer* destination);

  Ref<core::Buffer> buffer;

  // While it is launched, these belong to whatever fills it. Consumer::finish() takes them back.
  Scatter room;
  Immediate immediate;
  uint32_t producer_id = 0;
  uint32_t length = 0;
  Status outcome;
  bool ended = false;

 private:
  Status launch(uint32_t flags) override;
  Status validate() const override;
  bool withdraw() override;
  Status aim(Scatter& scatter, const core::Buffer* list, bool wary) const;
};

/// What every consumer has, wherever its producers are. A subclass brings the messages.
class Consumer : public core::Context {
 public:
  static constexpr Kind kind{"Comch consumer", &Context::kind};

  uint32_t id() const { return id_; }
  const core::Nic& nic() const { return *nic_; }

  uint32_t immediate_length() const { return immediate_length_; }
  Status set_immediate_length(uint32_t length);

  core::TaskPool<ReceiveTask> receives;

 protected:
  /// With no `mmap`, buffers may come from any.
  Consumer(const Kind& kind, std::shared_ptr<core::Nic> nic, uint32_t id, core::Mmap* mmap);

  /// As Task::launch(), with the task's `room` aimed and its results cleared.
  virtual Status post(ReceiveTask& task) = 0;

  /// As Task::withdraw().
  virtual bool withdraw(ReceiveTask& task) = 0;

  /// Completes a task with its `outcome`, and on success counts its `length` as the buffer's data.
  void finish(ReceiveTask& task);

 private:
  friend class ReceiveTask;

  Status require_own(const core::Buffer* list) const;

  std::shared_ptr<core::Nic> nic_;
  Ref<core::Mmap> mmap_;
  uint32_t id_;
  uint32_t immediate_length_ = 0;
};

}  // namespace softdpu::comch
