// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/client.hpp"

#include "base/check/report.hpp"
#include "doca/core/engine/progress_engine.hpp"
#include "doca/urom/rules.hpp"

namespace softdpu::urom {

Status Client::prepare_destroy() const {
  const bool stopped = idle() || state() == DOCA_CTX_STATE_STOPPING;
  return Context::prepare_destroy(stopped ? rules::urom_is_idle_to_destroy
                                          : rules::urom_is_stopped_to_destroy);
}

Exchange& Client::open_exchange() {
  close_exchange();
  exchange_ = std::make_shared<Exchange>(
      engine()->poll_set(), [notifier = engine()->notifier()] { notifier->notify_under_lock(); });
  return *exchange_;
}

void Client::close_exchange() {
  if (exchange_) std::exchange(exchange_, nullptr)->close_all();
  start_failed_ = false;
}

void Client::read_mail() {
  if (!exchange_->collect(mail_)) return;
  for (const Letter& letter : mail_.letters) take(letter.from, letter.frame, mail_.body(letter));
}

void Client::fail_start(const Status& why) {
  report("doca_pe_progress", why);
  start_failed_ = true;
}

void Client::poll() {
  read_mail();
  if (start_failed_ && state() == DOCA_CTX_STATE_STARTING) [[unlikely]] {
    // poll() must not call the program; deliver_event() follows in the same progress call.
    const auto callback = std::exchange(on_state_changed, nullptr);
    idle_unannounced_ = stop().ok();
    on_state_changed = callback;
  }
}

bool Client::deliver_event() {
  if (!idle_unannounced_) [[likely]] {
    advance();
    return false;
  }
  idle_unannounced_ = false;
  if (on_state_changed) {
    on_state_changed(user_data, handle_as<doca_ctx*>(), DOCA_CTX_STATE_STARTING,
                     DOCA_CTX_STATE_IDLE);
  }
  return true;
}

bool Client::arm() { return start_failed_ || exchange_->has_mail(); }

}  // namespace softdpu::urom
