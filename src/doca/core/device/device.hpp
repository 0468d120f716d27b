// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dev.h>

#include <memory>
#include <vector>

#include "base/api/api.hpp"
#include "base/os/fork.hpp"
#include "base/os/mutex.hpp"
#include "doca/core/device/async_events.hpp"
#include "profile/profile.hpp"

namespace softdpu::core {

/// The devices that this process lists: its side's, or with --system-rdma the machine's.
const std::vector<DeviceInfo>& listed_devices();
/// The one that verbs calls `device`. `what` is on that device, and starts the message.
Result<const DeviceInfo*> listed_device_of(const ibv_device* device, const char* what);

/// A device in use. Mmaps and contexts share it, so it outlives doca_dev_close(). A process has
/// one for each device at a time, so compare them by address. Thread-safe.
class Nic {
 public:
  static std::shared_ptr<Nic> of(const DeviceInfo& listed);

  /// Who has made the protection domain. The RDMA bridge's devices can do less than the others.
  enum class Maker { core, program, doca_verbs };

  /// With `borrowed`, one that works in a protection domain of that maker's.
  explicit Nic(const DeviceInfo& listed, ibv_pd* borrowed = nullptr, Maker maker = Maker::core);
  ~Nic();
  Nic(const Nic&) = delete;
  Nic& operator=(const Nic&) = delete;

  const DeviceInfo& info() const { return info_; }
  bool borrowed() const { return borrowed_ != nullptr; }
  bool bridged() const { return maker_ == Maker::program; }

  /// The verbs device is opened by the first of these calls, which throws if that fails.
  ibv_context* context() const;
  ibv_pd* pd() const;

  /// Opens nothing.
  bool has_pd(const ibv_pd* pd) const;
  /// pd(), for the program. The device's asynchronous events are the program's from now on.
  ibv_pd* lend_pd() const;
  /// Null where the events are the program's, and on our own device, which needs none read.
  std::unique_ptr<AsyncEvents::Subscription> subscribe(AsyncEvents::Handler handler) const;

 private:
  struct Opened;

  const DeviceInfo& info_;
  ibv_pd* const borrowed_;
  const Maker maker_;
  const forks::Birth birth_;
  mutable Mutex mutex_;
  mutable std::unique_ptr<Opened> opened_ SOFTDPU_GUARDED_BY(mutex_);
};

/// A doca_devinfo.
class DevInfo final : public Object {
 public:
  static constexpr Kind kind{"devinfo", Kind::SurvivesFork{}};

  explicit DevInfo(const DeviceInfo& listed, bool openable = true)
      : Object(kind), info_(listed), openable_(openable) {}

  const DeviceInfo& info() const { return info_; }
  bool openable() const { return openable_; }

 private:
  const DeviceInfo& info_;
  bool openable_;
};

/// A doca_dev. The program may close it at any time: keep nic(), not the device.
class Device final : public Object {
 public:
  static constexpr Kind kind{"device"};

  static Result<Device*> open(const DevInfo& devinfo);
  static Device* open_on(const std::shared_ptr<Nic>& nic);
  static Result<Device*> open_from_pd(ibv_pd* pd);
  static Status close(Handle handle);

  explicit Device(const std::shared_ptr<Nic>& nic)
      : Object(kind),
        nic_(std::make_shared<std::shared_ptr<Nic>>(nic), nic.get()),
        devinfo_(nic_->info(), !nic_->bridged()) {}

  const std::shared_ptr<Nic>& nic() const { return nic_; }
  const DeviceInfo& info() const { return nic_->info(); }
  const DevInfo& devinfo() const { return devinfo_; }

 private:
  std::shared_ptr<Nic> nic_;  // has a use count of its own, which leaves out passing queries
  DevInfo devinfo_;
  uint32_t opens_ = 1;  // under the lock of the open devices
};

/// A doca_devinfo_rep.
class RepInfo final : public Object {
 public:
  static constexpr Kind kind{"representor devinfo", Kind::SurvivesFork{}};

  RepInfo(const DeviceInfo& manager, const DeviceInfo& function)
      : Object(kind), manager_(manager), function_(function) {}

  /// The DPU device that listed it, and the function that it stands for.
  const DeviceInfo& manager() const { return manager_; }
  const DeviceInfo& function() const { return function_; }

 private:
  const DeviceInfo& manager_;
  const DeviceInfo& function_;
};

/// A doca_dev_rep. The DeviceInfos that it gives live until the process ends.
class Representor final : public Object {
 public:
  static constexpr Kind kind{"representor"};

  explicit Representor(const RepInfo& listed)
      : Object(kind), devinfo_(listed.manager(), listed.function()) {}

  const RepInfo& devinfo() const { return devinfo_; }
  const DeviceInfo& manager() const { return devinfo_.manager(); }
  const DeviceInfo& function() const { return devinfo_.function(); }

 private:
  RepInfo devinfo_;
};

}  // namespace softdpu::core
