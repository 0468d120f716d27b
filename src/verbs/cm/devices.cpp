// SPDX-License-Identifier: Apache-2.0
#include "verbs/cm/devices.hpp"

#include <cerrno>
#include <map>

#include "base/api/status.hpp"
#include "base/os/fork.hpp"
#include "base/os/mutex.hpp"
#include "base/util/immortal.hpp"
#include "profile/profile.hpp"
#include "verbs/provider.hpp"

namespace softdpu::verbs::rdmacm {
namespace {

SharedDevice open_shared(size_t index) {
  const Verbs& api = software_verbs();
  int count = 0;
  ibv_device** const list = api.get_device_list(&count);
  if (!list) throw_errno("list the RDMA devices");
  errno = ENODEV;
  ibv_context* const context =
      index < static_cast<size_t>(count) ? api.open_device(list[index]) : nullptr;
  api.free_device_list(list);
  if (!context) throw_errno("open an RDMA device");
  ibv_pd* const pd = api.alloc_pd(context);
  if (!pd) {
    api.close_device(context);
    throw_errno("allocate a protection domain");
  }
  ibv_device_attr device{};
  ibv_port_attr port{};
  api.query_device(context, &device);
  api.query_port(context, only_port, &port);
  return {context, pd, port.active_mtu, static_cast<uint8_t>(device.max_qp_rd_atom),
          static_cast<uint8_t>(device.max_qp_init_rd_atom)};
}

struct OpenDevices {
  Mutex mutex;
  // By fork generation and index: what a parent opened is of no use to its child.
  std::map<std::pair<uint32_t, size_t>, SharedDevice> all SOFTDPU_GUARDED_BY(mutex);
};

}  // namespace

SharedDevice shared_device(size_t index) {
  static Immortal<OpenDevices> open;
  const std::pair key(forks::generation(), index);
  const Lock lock(open->mutex);
  if (!open->all.contains(key)) open->all.emplace(key, open_shared(index));
  return open->all.at(key);
}

std::unique_ptr<ibv_context* []> list_shared_devices(int* count) {
  const size_t size = visible_devices().size();
  auto list = std::make_unique<ibv_context*[]>(size + 1);
  for (size_t index = 0; index < size; ++index) list[index] = shared_device(index).context;
  if (count) *count = static_cast<int>(size);
  return list;
}

}  // namespace softdpu::verbs::rdmacm
