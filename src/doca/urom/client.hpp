// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/core/engine/context.hpp"
#include "doca/urom/exchange.hpp"

namespace softdpu::urom {

/// What services, workers and domains share: an Exchange from start to idle, whose mail is read on
/// the engine's thread.
class Client : public core::Context {
 public:
  /// For a service or a domain.
  Status prepare_destroy() const;

 protected:
  using Context::Context;

  /// For on_start().
  Exchange& open_exchange();
  void close_exchange();
  Exchange& exchange() const { return *exchange_; }

  /// Passes what has arrived to take().
  void read_mail();
  virtual void take(LinkId from, const Frame& frame, ConstBytes body) = 0;

  /// Work of its own, which may call the program but delivers nothing.
  virtual void advance() {}

  /// Reports `why`. The context then goes from STARTING straight to IDLE, since programs wait only
  /// for STARTING to end. It must be drained().
  void fail_start(const Status& why);

  void poll() override;
  bool arm() override;
  void on_idle() override { close_exchange(); }

 private:
  bool deliver_event() final;

  std::shared_ptr<Exchange> exchange_;
  Mail mail_;
  bool start_failed_ = false;
  bool idle_unannounced_ = false;
};

}  // namespace softdpu::urom
