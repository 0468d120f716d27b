// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "doca/dpa/affinity.hpp"
#include "doca/dpa/resource.hpp"
#include "doca/dpa/runner.hpp"

namespace softdpu::dpa {

class ThreadGroup;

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
  Status set_affinity(Affinity& affinity);
  Ref<Affinity> affinity() const { return affinity_; }
  Status join(ThreadGroup& group, uint32_t rank);

  Status start();
  Status run();
  Status stop();
  Status prepare_destroy();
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

}  // namespace softdpu::dpa
