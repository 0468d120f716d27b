// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/notification.hpp"

#include "base/os/tsan.hpp"
#include "doca/dpa/process.hpp"
#include "doca/dpa/rules.hpp"

namespace softdpu::dpa {

Result<std::unique_ptr<Notification>> Notification::create(Context& context, Thread& thread) {
  auto notification = std::make_unique<Notification>(context, thread);
  SOFTDPU_TRY(notification->require_same_process(thread));
  return notification;
}

Status Notification::start() {
  SOFTDPU_TRY(running_process());
  SOFTDPU_TRY(Thread::find_started(thread_, *this));
  set_started(true);
  return {};
}

Status Notification::stop() {
  SOFTDPU_TRY(require_context());
  set_started(false);
  return {};
}

Status Notification::notify() const {
  SOFTDPU_TRY(require_usable());
  const Activation& activation = Activation::current();
  const doca_dpa_app& app = activation.process().image().app();
  if (app.has_attributes && !(app.attributes & SOFTDPU_DPA_GENERATING_EMPTY_CQE)) [[unlikely]] {
    activation.warn(misuse(rules::dpa_notify_attribute,
                           "a card would drop this notification: {} lacks the attribute",
                           app.name));
  }
  tsan::release(runner_.get());
  runner_->activate();
  return {};
}

}  // namespace softdpu::dpa
