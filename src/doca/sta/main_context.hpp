// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/sta/engine.hpp"
#include "doca/sta/event.hpp"
#include "doca/sta/task.hpp"

namespace softdpu::sta {

/// Removes a Namespace or a BackEndQueue, once its drive has finished with it.
template <class Subject>
class RemovalTask final : public Task {
 public:
  static constexpr Kind kind{
      std::is_same_v<Subject, Namespace> ? "remove-namespace task" : "destroy-queue task",
      &Task::kind};

  explicit RemovalTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Subject& subject) { subject_ = subject; }

 private:
  Status post(uint32_t) override;
  void conclude() override;

  Ref<Subject> subject_;
};

/// What the SOFTDPU_STA_* variables say.
struct EngineSettings {
  /// Throws Failure for a value that makes no sense.
  static EngineSettings from_environment();

  std::chrono::milliseconds drive_timeout{};
  bool null_drive = false;
};

/// A doca_sta. The handle table owns its subsystems, back ends and their parts; it destroys those
/// that are left when it goes. topology.cpp has the calls that add and remove them.
class MainContext final : public core::Context {
 public:
  static constexpr Kind kind{"STA context", &Context::kind};

  MainContext() : Context(kind) {}

  Engine& sta_engine() const { return *sta_engine_; }

  Status add_device(const core::Device& device);
  /// `state` is this context's.
  Result<Port*> port_of(Engine::State& state, const core::Device& device) const;
  Status set_max_io_contexts(uint16_t count);
  uint16_t max_io_contexts() const { return max_io_contexts_; }
  Status set_allocator(const Allocator& allocator);
  Status prepare_destroy();

  Result<Subsystem*> create_subsystem(std::string_view nqn);
  Status add_device_to(Subsystem& subsystem, const core::Device& device);
  Result<Namespace*> add_namespace(Subsystem& subsystem, uint32_t nsid, uint32_t block_size,
                                   uint32_t drive_nsid, BackEnd& back_end);
  Result<BackEnd*> create_back_end();
  Result<BackEndQueue*> add_queue(BackEnd& back_end, QueueMemory memory);

  /// Stops new commands from reaching it. The engine ends `task` when the old ones have finished.
  Status begin_removal(Namespace& space, Task* task);
  Status begin_removal(BackEndQueue& queue, Task* task);
  /// Destroys it, so the caller must not have it pinned.
  void finish_removal(Namespace& space);
  void finish_removal(BackEndQueue& queue);
  /// Both steps, waiting on this thread in between.
  Status remove_now(Namespace& space);

  Tasks<RemovalTask<Namespace>> namespace_removals{*this};
  Tasks<RemovalTask<BackEndQueue>> queue_removals{*this};
  Listener<doca_sta_event_be_timeout> on_timeout;
  Listener<doca_sta_event_eu_err> on_unit_error;
  Listener<doca_sta_event_cqe_notify> on_failed_command;

 private:
  Status on_start() override;
  void on_stop() override;
  bool drained() override;
  void on_idle() override;
  bool deliver_event() override;
  bool arm() override { return mailbox_.has_events(); }

  bool tell(const DriveTimeout& event) const { return on_timeout.tell(event); }
  bool tell(const UnitError& event) const { return on_unit_error.tell(event); }
  bool tell(const FailedCommand& event) const { return on_failed_command.tell(event); }
  void destroy_topology();

  const EngineSettings settings_ = EngineSettings::from_environment();
  const std::unique_ptr<Engine> sta_engine_ = std::make_unique<Engine>();
  MainMailbox& mailbox_ = sta_engine_->read()->topology.mailbox;
  Allocator allocator_;
  uint16_t max_io_contexts_ = limits::io_contexts;
};

template <class Subject>
Status RemovalTask<Subject>::post(uint32_t) {
  const Result<Subject*> subject = require_live<Subject>(subject_.handle());
  SOFTDPU_TRY(subject);
  return owner<MainContext>().begin_removal(**subject, this);
}

template <class Subject>
void RemovalTask<Subject>::conclude() {
  owner<MainContext>().finish_removal(*subject_.get());
}

/// For an object that was given along with another than its `owner`.
Status require_same(const Object& part, const Object& owner, const Object& given);

}  // namespace softdpu::sta
