#pragma once

#include <optional>
#include <vector>

#include "doca/dpa/resource.hpp"
#include "doca/dpa/runner.hpp"

namespace softdpu::dpa {

class ThreadGroup;

/// A doca_dpa_eu_affinity. Execution units are checked, but do not limit what runs at once.
class Affinity final : public Resource {
 public:
  static constexpr Kind kind{"DPA affinity", &Resource::kind};

  /// How many execution units programs may use.
  static uint32_t available_units();

  explicit Affinity(Context& context) : Resource(kind, context) {}

  Status set(uint32_t unit);
  void clear() { unit_.reset(); }
  Result<uint32_t> get() const;
  std::optional<uint32_t> unit() const { return unit_; }
  Status prepare_destroy() const { return require_context(); }

 private:
  std::optional<uint32_t> unit_;
};

/// A doca_dpa_thread: its settings and life cycle. Its Runner does the running.
class Thread final : public Resource {
 public:
  static constexpr Kind kind{"DPA thread", &Resource::kind};

  explicit Thread(Context& context);

  /// What a Trigger connects to. The same for as long as the thread exists.
  const std::shared_ptr<Runner>& runner() const { return runner_; }

  /// The started thread that `thread` refers to, on behalf of `user`.
  static Result<Pin<Thread>> find_started(Ref<Thread> thread, const Object& user);

  Status set_function(api::Required<doca_dpa_func_t*> function, uint64_t argument);
  void get_function(doca_dpa_func_t*& function, uint64_t& argument) const;
  Status set_local_storage(uint64_t address);
  uint64_t local_storage() const { return local_storage_; }
  Status set_affinity(const Affinity& affinity);
  Ref<Affinity> affinity() const { return affinity_; }
  Status join(ThreadGroup& group, uint32_t rank);

  Status start();
  Status run();
  Status stop();
  Status prepare_destroy() { return stop(); }
  void lose_context() override { halt(); }
  Result<uint32_t> id() const;

 private:
  void halt();

  const std::shared_ptr<Runner> runner_;
  doca_dpa_func_t* function_ = nullptr;
  uint64_t argument_ = 0;
  uint64_t local_storage_ = 0;
  Ref<Affinity> affinity_;
  std::optional<uint32_t> unit_;  // a copy, as programs reuse one affinity for many threads
  Ref<ThreadGroup> group_;
  uint32_t rank_ = 0;

  // While started.
  Runner::Plan plan_;
  uint32_t id_ = 0;
};

/// A doca_dpa_tg.
class ThreadGroup final : public Resource {
 public:
  static constexpr Kind kind{"DPA thread group", &Resource::kind};

  static Result<std::unique_ptr<ThreadGroup>> create(Context& context, uint32_t size);
  ThreadGroup(Context& context, uint32_t size) : Resource(kind, context), ranks_(size) {}

  uint32_t size() const { return ranks_.size(); }
  Status set_thread(Thread& thread, uint32_t rank);
  Status start();
  Status stop();
  Status prepare_destroy() { return stop(); }

 private:
  std::vector<Ref<Thread>> ranks_;
};

/// A doca_dpa_notification_completion: activates a thread, with no entry and no arming.
class Notification final : public Resource {
 public:
  static constexpr Kind kind{"DPA notification context", &Resource::kind};

  static Result<std::unique_ptr<Notification>> create(Context& context, Thread& thread);
  Notification(Context& context, Thread& thread)
      : Resource(kind, context, true), thread_(thread), runner_(thread.runner()) {}

  Ref<Thread> thread() const { return thread_; }
  Status start();
  Status stop();
  Status prepare_destroy() { return stop(); }

  /// For kernels.
  Status notify() const;

 private:
  const Ref<Thread> thread_;
  const std::shared_ptr<Runner> runner_;
};

}  // namespace softdpu::dpa
