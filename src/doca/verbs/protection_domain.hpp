// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>

#include "doca/verbs/context.hpp"

namespace softdpu::doca_verbs {

/// A doca_verbs_pd: a protection domain of its own, or the program's.
class Pd final : public Resource {
 public:
  static constexpr Kind kind{"verbs protection domain", &Resource::kind};

  static Result<std::unique_ptr<Pd>> borrow(ibv_pd& pd);
  explicit Pd(Context& context);
  Pd(const DeviceInfo& listed, ibv_pd& pd);

  Status prepare_destroy();

  ibv_pd* get() const { return nic_->pd(); }
  /// Each call counts as one doca_dev_open().
  core::Device* open_device() const { return core::Device::open_on(nic_); }

 private:
  Context* context_ = nullptr;  // these two are null if the domain is borrowed
  verbs::Owned<ibv_pd> owned_;
  std::shared_ptr<core::Nic> nic_;
};

/// That a queue's attributes name a protection domain, which was made on `context`.
Status require_pd(const Context& context, Ref<Pd> attribute);

}  // namespace softdpu::doca_verbs
