// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <string_view>

#include "base/os/mutex.hpp"
#include "doca/core/device/dpa_link.hpp"
#include "doca/dpa/activation.hpp"
#include "doca/dpa/output.hpp"

namespace softdpu::core {
class Device;
}

namespace softdpu::dpa {

class Launcher;

/// A doca_dpa: a base context, or one that extends a base to another device.
class Context final : public core::DpaLink {
 public:
  static constexpr Kind kind{"DPA context", &core::DpaLink::kind};
  static constexpr bool pinned_in_calls = true;

  /// What a started context runs kernels with.
  struct Running {
    std::shared_ptr<Process> process;
    std::shared_ptr<Launcher> launcher;
  };

  static Result<std::unique_ptr<Context>> create(const core::Device& device);
  Result<std::unique_ptr<Context>> extend(const core::Device& device);

  Context(std::shared_ptr<core::Nic> nic, Context* base);

  const std::shared_ptr<core::Nic>& nic() const override { return nic_; }
  bool started() const;
  std::shared_ptr<void> hold_heap(AddressRange range) override;

  Home home() const { return {base().handle(), handle()}; }

  /// BAD_STATE unless started; running() also once it has faulted.
  Result<Running> running() const;
  Result<Running> running_or_faulted() const;

  Status set_app(doca_dpa_app* app);
  doca_dpa_app* app() const { return base().app_; }
  Status set_log_level(doca_dpa_dev_log_level_t level);
  Status set_output_path(Sink OutputSettings::*which, std::string_view path);
  const OutputSettings& output_settings() const { return base().output_; }

  Status start();
  Status stop();
  Status prepare_destroy();

  Result<uint64_t> device_handle() const;
  Result<uint32_t> uar_id() const;
  Status last_error() const;

  /// For Resource.
  void enrol(Handle resource, bool keeps_running);
  void withdraw(Handle resource);

 private:
  const Context& base() const { return base_ ? static_cast<Context&>(*base_.get()) : *this; }
  Status require_base() const;
  Status require_configurable() const;
  Status require_no_users() const;
  void shut_down();

  const std::shared_ptr<core::Nic> nic_;
  const Use base_;
  const uint32_t uar_id_;
  doca_dpa_app* app_ = nullptr;
  OutputSettings output_;

  mutable Mutex mutex_;  // held around no other lock
  Running running_ SOFTDPU_GUARDED_BY(mutex_);
  // and whether each keeps the context running
  std::map<Handle, bool> resources_ SOFTDPU_GUARDED_BY(mutex_);
};

}  // namespace softdpu::dpa
