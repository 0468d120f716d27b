// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/dpa/thread.hpp"

namespace softdpu::dpa {

/// A doca_dpa_notification_completion: activates a thread, with no entry and no arming.
class Notification final : public Resource {
 public:
  static constexpr Kind kind{"DPA notification context", &Resource::kind};

  static Result<std::unique_ptr<Notification>> create(Context& context, Thread& thread);
  Notification(Context& context, Thread& thread)
      : Resource(kind, context, HoldsContext::yes), thread_(thread), runner_(thread.runner()) {}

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
