// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <memory>
#include <vector>

#include "profile/profile.hpp"
#include "verbs/device/event_queue.hpp"
#include "verbs/device/port.hpp"
#include "verbs/device/rules.hpp"
#include "verbs/device/users.hpp"
#include "verbs/network/qp_protocol.hpp"

/// The software RDMA device. Each class extends the C struct that programs hold a pointer to.
namespace softdpu::verbs::device {

inline constexpr uint32_t max_sge = 32;
inline constexpr uint32_t max_inline_data = 512;
inline constexpr uint32_t max_reads_in_flight = 16;
inline constexpr int max_cq_entries = (1 << 22) - 1;
inline constexpr const char* firmware_version = "0.0.0";

struct Device : ibv_device {
  explicit Device(const DeviceInfo& info);
  __be64 guid() const;

  const DeviceInfo& info;
};

/// The devices of this process's side. They live until it ends.
std::vector<Device>& devices();

class Context : public verbs_context {
 public:
  /// `operations` gives the function slots, which the inline calls of verbs.h jump through.
  Context(Device& device, const verbs_context& operations);

  static Context& of(ibv_context* context) {
    return own(static_cast<Context&>(*verbs_get_ctx(context)), "device context");
  }

  const Device& device() const { return static_cast<const Device&>(*context.device); }
  ibv_device_attr attributes() const;
  ibv_port_attr port_attributes(uint8_t port) const;
  ibv_gid gid(uint8_t port, int index) const;

  /// Shared with queue pairs, which may raise events after their context has been closed.
  const std::shared_ptr<EventQueue>& async_events() const { return async_events_; }

  const forks::Birth birth;

 private:
  std::shared_ptr<EventQueue> async_events_;
};

}  // namespace softdpu::verbs::device
