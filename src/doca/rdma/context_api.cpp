// SPDX-License-Identifier: Apache-2.0
#include <doca_rdma.h>

#include <cstring>

#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"
#include "doca/dpa/completion.hpp"
#include "doca/rdma/context.hpp"
#include "doca/rdma/rules.hpp"

namespace softdpu::rdma {
namespace {

doca_error_t get_limit(Call function, const doca_devinfo* devinfo, uint32_t* out,
                       uint32_t Port::*limit) {
  const auto body = [limit](const core::DevInfo& device) {
    return Port(core::Nic::of(device.info())->context()).*limit;
  };
  return api::get(function, out, body, devinfo);
}

Status copy_gids(const core::DevInfo& device, uint32_t first, uint32_t count,
                 api::Required<doca_rdma_gid*> gids) {
  const std::shared_ptr<core::Nic> nic = core::Nic::of(device.info());
  const Port port(nic->context());
  if (uint64_t{first} + count > port.gid_count) {
    return misuse(rules::rdma_gid_exists, "{} has {} GIDs, so not {} from index {}",
                  port.device_name(), port.gid_count, count, first);
  }
  for (uint32_t i = 0; i < count; ++i) {
    const Result<ibv_gid> gid = port.gid(first + i);
    SOFTDPU_TRY(gid);
    std::memcpy(gids.pointer[i].raw, gid->raw, sizeof gid->raw);
  }
  return {};
}

template <class Out, class Value>
doca_error_t get_setting(Call function, const doca_rdma* rdma, Out* out, Value Settings::*setting) {
  const auto body = [setting](const Context& context) { return context.settings().*setting; };
  return api::get(function, out, body, rdma);
}

}  // namespace

// Inside a namespace, gcc does not take the visibility from the header.
#pragma GCC visibility push(default)
extern "C" {

doca_error_t doca_rdma_cap_get_max_recv_queue_size(const doca_devinfo* devinfo,
                                                   uint32_t* max_recv_queue_size) {
  return get_limit(__func__, devinfo, max_recv_queue_size, &Port::max_receive_queue_size);
}

doca_error_t doca_rdma_cap_get_max_send_queue_size(const doca_devinfo* devinfo,
                                                   uint32_t* max_send_queue_size) {
  return get_limit(__func__, devinfo, max_send_queue_size, &Port::max_send_queue_size);
}

doca_error_t doca_rdma_cap_get_max_send_buf_list_len(const doca_devinfo* devinfo,
                                                     uint32_t* max_send_buf_list_len) {
  return get_limit(__func__, devinfo, max_send_buf_list_len, &Port::max_send_list);
}

doca_error_t doca_rdma_cap_get_max_message_size(const doca_devinfo* devinfo,
                                                uint32_t* max_message_size) {
  return get_limit(__func__, devinfo, max_message_size, &Port::max_message_size);
}

doca_error_t doca_rdma_cap_get_gid_table_size(const doca_devinfo* devinfo,
                                              uint32_t* gid_table_size) {
  return get_limit(__func__, devinfo, gid_table_size, &Port::gid_count);
}

doca_error_t doca_rdma_cap_get_gid(const doca_devinfo* devinfo, uint32_t start_index,
                                   uint32_t num_entries, doca_rdma_gid* gid_array) {
  return api::call(__func__, &copy_gids, devinfo, start_index, num_entries, gid_array);
}

doca_error_t doca_rdma_cap_transport_type_is_supported(const doca_devinfo* devinfo,
                                                       doca_rdma_transport_type transport_type) {
  return core::cap::supported(__func__, devinfo, transport_type == DOCA_RDMA_TRANSPORT_TYPE_RC);
}

doca_error_t doca_rdma_cap_task_receive_get_max_dst_buf_list_len(
    const doca_devinfo* devinfo, doca_rdma_transport_type transport_type,
    uint32_t* max_buf_list_len) {
  if (transport_type != DOCA_RDMA_TRANSPORT_TYPE_RC)
    return core::cap::supported(__func__, devinfo, false);
  return get_limit(__func__, devinfo, max_buf_list_len, &Port::max_receive_list);
}

doca_error_t doca_rdma_create(doca_dev* dev, doca_rdma** rdma) {
  return api::get(
      __func__, rdma, [](const core::Device& device) { return std::make_unique<Context>(device); },
      dev);
}

doca_error_t doca_rdma_destroy(doca_rdma* rdma) { return api::destroy<Context>(__func__, rdma); }

doca_ctx* doca_rdma_as_ctx(doca_rdma* rdma) {
  return task_api::as_context<Context>(__func__, rdma);
}

doca_error_t doca_rdma_set_send_queue_size(doca_rdma* rdma, uint32_t send_queue_size) {
  return api::call(__func__, &Context::set_send_queue_size, rdma, send_queue_size);
}

doca_error_t doca_rdma_get_send_queue_size(const doca_rdma* rdma, uint32_t* send_queue_size) {
  return get_setting(__func__, rdma, send_queue_size, &Settings::send_queue_size);
}

doca_error_t doca_rdma_set_recv_queue_size(doca_rdma* rdma, uint32_t recv_queue_size) {
  return api::call(__func__, &Context::set_receive_queue_size, rdma, recv_queue_size);
}

doca_error_t doca_rdma_get_recv_queue_size(const doca_rdma* rdma, uint32_t* recv_queue_size) {
  return api::get(__func__, recv_queue_size, &Context::receive_queue_size, rdma);
}

doca_error_t doca_rdma_set_max_send_buf_list_len(doca_rdma* rdma, uint32_t max_send_buf_list_len) {
  return api::call(__func__, &Context::set_send_list_length, rdma, max_send_buf_list_len);
}

doca_error_t doca_rdma_get_max_send_buf_list_len(const doca_rdma* rdma,
                                                 uint32_t* max_send_buf_list_len) {
  return get_setting(__func__, rdma, max_send_buf_list_len, &Settings::send_list_length);
}

doca_error_t doca_rdma_task_receive_set_dst_buf_list_len(doca_rdma* rdma, uint32_t buf_list_len) {
  return api::call(__func__, &Context::set_receive_list_length, rdma, buf_list_len);
}

doca_error_t doca_rdma_task_receive_get_dst_buf_list_len(const doca_rdma* rdma,
                                                         uint32_t* buf_list_len) {
  return get_setting(__func__, rdma, buf_list_len, &Settings::receive_list_length);
}

doca_error_t doca_rdma_set_transport_type(doca_rdma* rdma,
                                          doca_rdma_transport_type transport_type) {
  return api::call(__func__, &Context::set_transport_type, rdma, transport_type);
}

doca_error_t doca_rdma_get_transport_type(const doca_rdma* rdma,
                                          doca_rdma_transport_type* transport_type) {
  return api::get(
      __func__, transport_type, [](const Context&) { return DOCA_RDMA_TRANSPORT_TYPE_RC; }, rdma);
}

doca_error_t doca_rdma_set_mtu(doca_rdma* rdma, doca_mtu_size mtu) {
  return api::call(__func__, &Context::set_mtu, rdma, mtu);
}

doca_error_t doca_rdma_get_mtu(const doca_rdma* rdma, doca_mtu_size* mtu) {
  return api::get(__func__, mtu, &Context::mtu, rdma);
}

doca_error_t doca_rdma_set_permissions(doca_rdma* rdma, uint32_t permissions) {
  return api::call(__func__, &Context::set_permissions, rdma, permissions);
}

doca_error_t doca_rdma_get_permissions(doca_rdma* rdma, uint32_t* permissions) {
  return get_setting(__func__, rdma, permissions, &Settings::permissions);
}

doca_error_t doca_rdma_set_grh_enabled(doca_rdma* rdma, uint8_t grh_enabled) {
  return api::call(__func__, &Context::set_grh, rdma, grh_enabled);
}

doca_error_t doca_rdma_get_grh_enabled(const doca_rdma* rdma, uint8_t* grh_enabled) {
  return get_setting(__func__, rdma, grh_enabled, &Settings::grh);
}

doca_error_t doca_rdma_set_gid_index(doca_rdma* rdma, uint32_t gid_index) {
  return api::call(__func__, &Context::set_gid_index, rdma, gid_index);
}

doca_error_t doca_rdma_get_gid_index(const doca_rdma* rdma, uint32_t* gid_index) {
  return get_setting(__func__, rdma, gid_index, &Settings::gid_index);
}

doca_error_t doca_rdma_set_sl(doca_rdma* rdma, uint32_t sl) {
  return api::call(__func__, &Context::set_service_level, rdma, sl);
}

doca_error_t doca_rdma_get_sl(const doca_rdma* rdma, uint32_t* sl) {
  return get_setting(__func__, rdma, sl, &Settings::service_level);
}

doca_error_t doca_rdma_set_connection_request_timeout(doca_rdma* rdma, uint16_t timeout) {
  return api::call(__func__, &Context::set_resolve_timeout, rdma, timeout);
}

doca_error_t doca_rdma_get_connection_request_timeout(const doca_rdma* rdma, uint16_t* timeout) {
  return get_setting(__func__, rdma, timeout, &Settings::resolve_timeout_ms);
}

doca_error_t doca_rdma_set_max_num_connections(doca_rdma* rdma, uint16_t max_num_connections) {
  return api::call(__func__, &Context::set_max_connections, rdma, max_num_connections);
}

doca_error_t doca_rdma_get_max_num_connections(doca_rdma* rdma, uint16_t* max_num_connections) {
  return get_setting(__func__, rdma, max_num_connections, &Settings::max_connections);
}

doca_error_t doca_rdma_set_rnr_retry_count(doca_rdma* rdma, uint8_t rnr_retry_count) {
  return api::call(__func__, &Context::set_rnr_retry_count, rdma, rnr_retry_count);
}

doca_error_t doca_rdma_get_rnr_retry_count(const doca_rdma* rdma, uint8_t* rnr_retry_count) {
  return get_setting(__func__, rdma, rnr_retry_count, &Settings::rnr_retry_count);
}

doca_error_t doca_rdma_dpa_completion_attach(doca_rdma* rdma, doca_dpa_completion* dpa_comp) {
  return api::call(__func__, &Context::attach_completion, rdma, dpa_comp);
}

doca_error_t doca_rdma_get_dpa_handle(doca_rdma* rdma, doca_dpa_dev_rdma_t* dpa_rdma) {
  return api::get(__func__, dpa_rdma, &Context::dpa_handle, rdma);
}

doca_error_t doca_rdma_get_gpu_handle(doca_rdma*, doca_gpu_dev_rdma**) {
  return api::not_supported(__func__, "GPU");
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace softdpu::rdma
