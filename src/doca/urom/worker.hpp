// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <bit>

#include "base/api/api.hpp"
#include "doca/urom/answer_watch.hpp"
#include "doca/urom/command_task.hpp"
#include "doca/urom/service.hpp"

namespace softdpu::urom {

/// A doca_urom_worker: the host's end of a worker process.
class Worker final : public Client {
 public:
  static constexpr Kind kind{"UROM worker", &Context::kind};

  Worker() : Client(kind) {}
  Status prepare_destroy() const;

  Status set_service(Service& service);
  Status set_id(uint64_t id);
  Status set_group(uint32_t group);
  Status set_plugins(uint64_t mask);
  Status set_cpus(const doca_cpu_set_t& set);
  Status set_max_tasks(uint32_t count);
  Status set_environment(api::Required<char* const*> entries, size_t count);
  uint64_t id() const { return granted_.id; }
  uint32_t group() const { return granted_.group; }

  /// Any thread. Means something while the context is running.
  fabric::Address process() const {
    return std::bit_cast<fabric::Address>(process_.load(std::memory_order_relaxed));
  }

  // For its tasks.
  const Session& session() const { return *session_; }
  Status require_plugin(uint64_t id) const;
  void send(CommandTask& task, ConstBytes payload);
  bool forget(const CommandTask& task);

  core::TaskPool<CommandTask> commands{*this};

 private:
  enum class Phase {
    asking,     // for a lease
    working,    // with one
    lost,       // the process has gone or crashed, and the daemon has said or will say why
    releasing,  // the lease
    ended,
  };

  Status on_start() override;
  void on_stop() override;
  bool drained() override { return phase_ == Phase::ended; }
  void on_idle() override;
  void poll() override;
  bool arm() override { return phase_ == Phase::lost || answers_->has_ticked() || Client::arm(); }
  [[gnu::cold, gnu::noinline]] void look_for_stall();

  void take(LinkId from, const Frame& frame, ConstBytes body) override;
  void take_grant(const Grant& grant);
  void take_answer(const Frame& frame, ConstBytes body);
  void lose_process();
  std::shared_ptr<Session> service_session() const;

  Ref<Service> service_;
  Lease wanted_;
  uint32_t max_tasks_ = 1024;

  std::shared_ptr<Session> session_;
  Grant granted_{.id = DOCA_UROM_WORKER_ID_ANY};
  // Stored before the state becomes RUNNING, whose release and acquire order it.
  std::atomic<uint64_t> process_{0};  // as an atomic Address, clang would want libatomic
  Phase phase_ = Phase::ended;
  LinkId lease_ = LinkId::none, data_ = LinkId::none;
  std::string why_lost_;
  Clock::time_point patience_ends_;  // for the daemon to say why
  Unanswered<CommandTask> unanswered_;
  std::shared_ptr<AnswerWatch> answers_;
  uint64_t abandoned_ = 0;  // commands that ended with no notification, and may yet get one
};

}  // namespace softdpu::urom
