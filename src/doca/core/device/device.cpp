// SPDX-License-Identifier: Apache-2.0
#include "doca/core/device/device.hpp"

#include <cstring>
#include <map>

#include "base/check/check_settings.hpp"
#include "base/check/object_list.hpp"
#include "base/os/mutex.hpp"
#include "base/util/immortal.hpp"
#include "doca/core/device/device_facts.hpp"
#include "doca/core/memory/memory_rules.hpp"
#include "doca/core/memory/mmap.hpp"
#include "verbs/provider.hpp"

namespace softdpu::core {
namespace {

struct OpenDevices {
  Mutex mutex;
  std::map<const Nic*, Device*> by_nic SOFTDPU_GUARDED_BY(mutex);  // the handle table owns them
  std::map<const DeviceInfo*, std::weak_ptr<Nic>> nics SOFTDPU_GUARDED_BY(mutex);

  Device* add(const std::shared_ptr<Nic>& nic) SOFTDPU_REQUIRES(mutex) {
    auto& device = static_cast<Device&>(handles::adopt(std::make_unique<Device>(nic)));
    return by_nic[nic.get()] = &device;
  }
};

Status explain_use(const Device& device) {
  ObjectList mmaps;
  mmaps.add_owned<Mmap>([&](const Mmap& mmap) { return mmap.has_device(*device.nic()); });
  return mmaps.explain(misuse(rules::device_is_unused, "{} is still used by {}", device.info().name,
                              mmaps.size() != 0 ? "an mmap" : "a context or a sync event"));
}

OpenDevices& open_devices() {
  static Immortal<OpenDevices> all;
  return *all;
}

}  // namespace

struct Nic::Opened {
  verbs::Owned<ibv_context> context;
  verbs::Owned<ibv_pd> pd;
  std::optional<AsyncEvents> events;
  bool is_lent = false;
};

std::shared_ptr<Nic> Nic::of(const DeviceInfo& listed) {
  const Lock lock(open_devices().mutex);
  std::weak_ptr<Nic>& known = open_devices().nics[&listed];
  std::shared_ptr<Nic> nic = known.lock();
  if (!nic || nic->birth_.inherited()) known = nic = std::make_shared<Nic>(listed);
  return nic;
}

Nic::Nic(const DeviceInfo& listed, ibv_pd* borrowed, Maker maker)
    : info_(listed), borrowed_(borrowed), maker_(maker) {}

Nic::~Nic() = default;

ibv_context* Nic::context() const { return pd()->context; }

ibv_pd* Nic::pd() const {
  if (borrowed_) return borrowed_;
  const Lock lock(mutex_);
  if (opened_) return opened_->pd.get();

  const VerbsDevices devices;
  ibv_device* device = devices.named(info_.name);
  if (!device) throw Failure(misuse(rules::device_opens, "verbs has no device {}", info_.name));
  auto opened = std::make_unique<Opened>();
  opened->context.reset(verbs::verbs().open_device(device));
  if (opened->context) opened->pd.reset(verbs::verbs().alloc_pd(opened->context.get()));
  if (!opened->pd) {
    throw Failure(
        misuse(rules::device_opens, "cannot open {}: {}", info_.name, std::strerror(errno)));
  }
  if (verbs::verbs().leave_pd_to_library) verbs::verbs().leave_pd_to_library(opened->pd.get());
  opened_ = std::move(opened);
  return opened_->pd.get();
}

ibv_pd* Nic::lend_pd() const {
  ibv_pd* const domain = pd();
  const Lock lock(mutex_);
  if (opened_) opened_->is_lent = true;
  if (opened_ && opened_->events) opened_->events->stop();
  return domain;
}

std::unique_ptr<AsyncEvents::Subscription> Nic::subscribe(AsyncEvents::Handler handler) const {
  if (borrowed_ || !settings().system_rdma) return nullptr;
  ibv_context* const device = context();
  const Lock lock(mutex_);
  if (opened_->is_lent) return nullptr;
  if (!opened_->events) opened_->events.emplace(device);
  return std::make_unique<AsyncEvents::Subscription>(*opened_->events, std::move(handler));
}

bool Nic::has_pd(const ibv_pd* pd) const {
  const Lock lock(mutex_);
  return pd && (pd == borrowed_ || (opened_ && pd == opened_->pd.get()));
}

Result<Device*> Device::open(const DevInfo& devinfo) {
  if (!devinfo.openable()) {
    return misuse(rules::device_is_not_bridged,
                  "{} is that of a device made from a protection domain", devinfo.name());
  }
  return open_on(Nic::of(devinfo.info()));
}

Device* Device::open_on(const std::shared_ptr<Nic>& nic) {
  check_settings();  // under --strict, a crash is a finding from here on
  OpenDevices& open = open_devices();
  const Lock lock(open.mutex);
  if (const auto found = open.by_nic.find(nic.get()); found != open.by_nic.end()) {
    ++found->second->opens_;
    return found->second;
  }
  return open.add(nic);
}

Result<const DeviceInfo*> listed_device_of(const ibv_device* device, const char* what) {
  const VerbsDevices devices;
  for (const DeviceInfo& info : listed_devices()) {
    if (device && devices.named(info.name) == device) return &info;
  }
  return misuse(rules::bridged_pd_is_reachable,
                "{} is not on a device that DOCA uses in this process", what);
}

Result<Device*> Device::open_from_pd(ibv_pd* pd) {
  const auto found =
      listed_device_of(pd->context ? pd->context->device : nullptr, "the protection domain");
  SOFTDPU_TRY(found);
  const DeviceInfo* const listed = *found;
  if (Nic::of(*listed)->has_pd(pd)) {
    return misuse(rules::bridged_pd_is_programs,
                  "the protection domain is the one that DOCA made for {}", listed->name);
  }
  OpenDevices& open = open_devices();
  const Lock lock(open.mutex);
  for (const auto& [nic, device] : open.by_nic) {
    if (nic->has_pd(pd))
      return misuse(rules::bridged_pd_is_programs, "{} has the protection domain", device->name());
  }
  const auto nic = std::make_shared<Nic>(*listed, pd, Nic::Maker::program);
  return open.add(nic);
}

Status Device::close(Handle handle) {
  if (handle == Handle::null) return {};  // clean-up code closes what it never opened
  OpenDevices& open = open_devices();
  const Lock lock(open.mutex);
  Device* device = handles::find<Device>(handle);
  if (!device) return handles::explain(handle, kind);
  if (--device->opens_ != 0) return {};
  if (device->nic_.use_count() > 1) report("doca_dev_close", explain_use(*device));
  open.by_nic.erase(device->nic_.get());
  handles::destroy(*device);
  return {};
}

}  // namespace softdpu::core
