// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/context.hpp"

#include <cstdio>
#include <cstring>

#include "base/util/immortal.hpp"
#include "fabric/memory/process_page.hpp"
#include "fabric/process/routes.hpp"
#include "verbs/device/rules.hpp"
#include "verbs/profile_limits.hpp"

namespace softdpu::verbs::device {

Device::Device(const DeviceInfo& info) : ibv_device{}, info(info) {
  node_type = IBV_NODE_CA;
  transport_type = IBV_TRANSPORT_IB;
  std::snprintf(name, sizeof name, "%s", info.name.c_str());
  std::snprintf(dev_name, sizeof dev_name, "uverbs%td", &info - visible_devices().data());
  std::snprintf(ibdev_path, sizeof ibdev_path, "/sys/class/infiniband/%s", name);
  std::snprintf(dev_path, sizeof dev_path, "/sys/class/infiniband_verbs/%s", dev_name);
}

__be64 Device::guid() const {
  __be64 guid = 0;
  std::memcpy(&guid, &info.gid(0)[8], sizeof guid);
  return guid;
}

std::vector<Device>& devices() {
  static Immortal<std::vector<Device>> all(visible_devices().begin(), visible_devices().end());
  return *all;
}

Context::Context(Device& device, const verbs_context& operations)
    : verbs_context(operations), async_events_(std::make_shared<EventQueue>()) {
  // Programs that were given no node take up node 0 only once they use RDMA.
  if (settings().node != NodeNumber{0}) fabric::join_own_node();
  sz = sizeof(verbs_context);
  context.device = &device;
  // There are no commands, but programs expect a descriptor that they can duplicate.
  context.cmd_fd = context.async_fd = async_events_->fd();
  context.num_comp_vectors = 8;
  context.abi_compat = __VERBS_ABI_IS_EXTENDED;
}

ibv_device_attr Context::attributes() const {
  constexpr int plenty = 1 << 24, queue_pairs = (1 << qp_index_bits) - 1;
  ibv_device_attr attributes{};
  std::snprintf(attributes.fw_ver, sizeof attributes.fw_ver, "%s", firmware_version);
  attributes.node_guid = attributes.sys_image_guid = device().guid();
  attributes.max_mr_size = UINT64_MAX;
  attributes.page_size_cap = ~uint64_t{0xfff};
  // No real part's number: programs that recognise one call its vendor's own library.
  attributes.vendor_id = 0xffffff;
  attributes.max_qp = queue_pairs;
  attributes.max_qp_wr = attributes.max_srq_wr = static_cast<int>(limits::max_queue_size.value());
  attributes.device_cap_flags = IBV_DEVICE_RC_RNR_NAK_GEN | IBV_DEVICE_SYS_IMAGE_GUID |
                                IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_MEM_WINDOW_TYPE_2B |
                                IBV_DEVICE_MEM_MGT_EXTENSIONS;
  attributes.max_sge = attributes.max_sge_rd = attributes.max_srq_sge = max_sge;
  attributes.max_cq = attributes.max_pd = attributes.max_srq = attributes.max_ah = plenty;
  attributes.max_cqe = max_cq_entries;
  attributes.max_mr = fabric::max_keys - 1;
  attributes.max_mw = attributes.max_mr / 2;  // a bound one takes two keys
  attributes.max_qp_rd_atom = attributes.max_qp_init_rd_atom = max_reads_in_flight;
  attributes.max_res_rd_atom = queue_pairs * max_reads_in_flight;
  attributes.atomic_cap = IBV_ATOMIC_HCA;
  attributes.max_mcast_grp = attributes.max_mcast_qp_attach = queue_pairs;
  attributes.max_total_mcast_qp_attach = plenty;
  attributes.max_pkeys = 1;
  attributes.local_ca_ack_delay = 15;
  attributes.phys_port_cnt = 1;
  return attributes;
}

ibv_port_attr Context::port_attributes(uint8_t port) const {
  constexpr uint8_t link_up = 5;
  require_within("the port", port, only_port, only_port);
  ibv_port_attr attributes{};
  attributes.state = IBV_PORT_ACTIVE;
  attributes.max_mtu = attributes.active_mtu = IBV_MTU_4096;
  attributes.gid_tbl_len = gid_table_length;
  attributes.port_cap_flags = port_capabilities;
  attributes.max_msg_sz = limits::max_message_size.value();
  attributes.pkey_tbl_len = 1;
  attributes.max_vl_num = 1;
  attributes.active_width = port_rate.width;
  attributes.active_speed = port_rate.speed;
  attributes.phys_state = link_up;
  attributes.link_layer = IBV_LINK_LAYER_ETHERNET;
  attributes.flags = IBV_QPF_GRH_REQUIRED;
  return attributes;
}

ibv_gid Context::gid(uint8_t port, int index) const {
  require_within("the port", port, only_port, only_port);
  require_within("the GID index", index, 0, gid_table_length - 1);
  ibv_gid gid{};
  if (index >= static_cast<int>(DeviceInfo::gid_count)) return gid;
  std::memcpy(gid.raw, device().info.gid(index).data(), sizeof gid.raw);
  return gid;
}

}  // namespace softdpu::verbs::device
