// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>

#include "doca/core/device/device.hpp"
#include "doca/rdma/port.hpp"
#include "doca/verbs/resource.hpp"
#include "doca/verbs/wait_watcher.hpp"
#include "verbs/provider.hpp"

namespace softdpu::doca_verbs {

/// A doca_verbs_context: a verbs device that it has opened, or the program's.
class Context final : public Resource {
 public:
  static constexpr Kind kind{"verbs context", &Resource::kind};
  using Made = Result<std::unique_ptr<Context>>;

  static Made create(const core::DevInfo& devinfo, uint32_t flags);
  static Made open(ibv_device& device, uint32_t flags);
  static Made borrow(ibv_context& device, uint32_t flags);

  Context(const DeviceInfo& listed, ibv_context& device, verbs::Owned<ibv_context> owned);

  const DeviceInfo& info() const { return info_; }
  ibv_context* device() const { return &device_; }
  const rdma::Port& port() const { return port_; }
  const ibv_device_attr& limits() const { return limits_; }
  WaitWatcher& waits() { return waits_; }

  /// For a verbs call that failed with `error`. `doing` completes "cannot ...".
  Status refused(const char* doing, int error) const;

  /// Takes what a verbs call has just returned. Throws Failure if that is null.
  template <class Made>
  verbs::Owned<Made> own(Made* made, const char* doing) const {
    if (!made) throw Failure(refused(doing, errno));
    return verbs::Owned<Made>(made);
  }

  /// That `object`, whose verbs object is on `device`, was made on this context.
  Status require_own(const Object& object, const ibv_context* device) const;

 private:
  const DeviceInfo& info_;
  ibv_context& device_;
  const verbs::Owned<ibv_context> owned_;
  const rdma::Port port_;
  ibv_device_attr limits_{};
  WaitWatcher waits_;
};

/// A doca_verbs_device_attr.
struct DeviceAttributes final : Object {
  static constexpr Kind kind{"verbs device attributes"};
  explicit DeviceAttributes(const Context& context) : Object(kind), limits(context.limits()) {}

  const ibv_device_attr limits;
};

}  // namespace softdpu::doca_verbs
