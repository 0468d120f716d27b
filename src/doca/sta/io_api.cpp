// SPDX-License-Identifier: Apache-2.0
// doca_sta_io.h, doca_sta_io_qp.h and doca_sta_io_non_offload.h.

#include <doca_sta_io.h>
#include <doca_sta_io_qp.h>

#include <cstring>

#include "doca/core/engine/task_api.hpp"
#include "doca/sta/io_context.hpp"
#include "doca/sta/rules.hpp"

using namespace softdpu;
using namespace softdpu::sta;

namespace {

using OwnedId = verbs::CmOwned<rdma_cm_id>;

/// Comes before any other check, since the id is ours to destroy whatever else is wrong.
doca_error_t take_id(Call function, rdma_cm_id* given, OwnedId& id) {
  const auto body = [&id](rdma_cm_id& offered) -> Status {
    if (!verbs::is_on_providers_device(offered)) {
      return misuse(rules::sta_id_is_acceptable,
                    "the id is not on an RDMA device that softdpu uses");
    }
    id.reset(&offered);
    return {};
  };
  return api::call(function, body, given);
}

doca_error_t allocate_response(Call function, Service service, doca_sta_io* sta_io,
                               doca_data user_data, doca_sta_qp_handle* qp,
                               const uint8_t* completion, doca_data token,
                               doca_sta_producer_task_send** task) {
  const auto body = [=](IoContext& context, Connection& connection,
                        api::Required<const uint8_t*> bytes) -> Result<CommandTask*> {
    SOFTDPU_TRY(context.require_own(connection));
    nvme::Completion response{};
    std::memcpy(&response, bytes, sizeof response);
    return context.responses.allocate(user_data, connection, Token{token.u64}, service, response);
  };
  return api::get(function, task, body, sta_io, qp, completion);
}

}  // namespace

extern "C" {

doca_error_t doca_sta_io_create(doca_sta* sta, doca_sta_io** sta_io) {
  return api::get(__func__, sta_io, &IoContext::create, sta);
}

doca_error_t doca_sta_io_destroy(doca_sta_io* sta_io) {
  return api::destroy<IoContext>(__func__, sta_io);
}

doca_ctx* doca_sta_io_as_ctx(doca_sta_io* sta_io) {
  return task_api::as_context<IoContext>(__func__, sta_io);
}

doca_error_t doca_sta_io_task_disconnect_set_conf(doca_sta_io* sta_io,
                                                  doca_sta_task_completion_cb_t task_completion_cb,
                                                  doca_sta_task_completion_cb_t task_error_cb) {
  return configure_tasks(__func__, &IoContext::disconnects, sta_io, task_completion_cb,
                         task_error_cb);
}

doca_error_t doca_sta_io_task_disconnect_alloc_init(doca_sta_io* sta_io, doca_data user_data,
                                                    doca_sta_qp_handle* qp_handle,
                                                    doca_sta_producer_task_send** task) {
  const auto body = [user_data](IoContext& context,
                                Connection& connection) -> Result<DisconnectTask*> {
    SOFTDPU_TRY(context.require_own(connection));
    return context.disconnects.allocate(user_data, connection);
  };
  return api::get(__func__, task, body, sta_io, qp_handle);
}

doca_error_t doca_sta_io_qp_alloc(doca_sta_io* sta_io, const doca_dev* dev,
                                  doca_sta_qp_handle** qp_handle) {
  return api::get(__func__, qp_handle, &IoContext::allocate, sta_io, dev);
}

doca_error_t doca_sta_io_qp_accept(doca_sta_io* sta_io, doca_sta_qp_handle* qp_handle,
                                   const doca_dev* dev, rdma_cm_id* cm_id, const void* priv_data,
                                   uint32_t priv_size, doca_sta_subs_handle* subs_handle) {
  OwnedId id;
  if (const doca_error_t error = take_id(__func__, cm_id, id)) return error;
  const auto body = [&](IoContext& context, Connection& connection, const core::Device& device,
                        Subsystem* subsystem) {
    return context.accept(connection, device, id, priv_data, priv_size, subsystem);
  };
  return api::call(__func__, body, sta_io, qp_handle, dev, subs_handle);
}

doca_error_t doca_sta_io_qp_connect(doca_sta_io* sta_io, const doca_dev* dev, rdma_cm_id* cm_id,
                                    const void* priv_data, uint32_t priv_size,
                                    doca_sta_subs_handle* subs_handle,
                                    doca_sta_qp_handle** qp_handle) {
  OwnedId id;
  if (const doca_error_t error = take_id(__func__, cm_id, id)) return error;
  const auto body = [&](IoContext& context, const core::Device& device,
                        Subsystem* subsystem) -> Result<Connection*> {
    Result<Connection*> connection = context.allocate(device);
    SOFTDPU_TRY(connection);
    Status accepted = context.accept(**connection, device, id, priv_data, priv_size, subsystem);
    if (accepted.ok()) return connection;
    SOFTDPU_TRY(context.destroy(**connection));
    return accepted;
  };
  return api::get(__func__, qp_handle, body, sta_io, dev, subs_handle);
}

doca_error_t doca_sta_io_qp_connect_established(doca_sta_io* sta_io,
                                                doca_sta_qp_handle* qp_handle) {
  return api::call(__func__, &IoContext::confirm_established, sta_io, qp_handle);
}

doca_error_t doca_sta_io_qp_add_subsystem(doca_sta_io* sta_io, doca_sta_subs_handle* subs_handle,
                                          doca_sta_qp_handle* qp_handle) {
  return api::call(__func__, &IoContext::join, sta_io, subs_handle, qp_handle);
}

doca_error_t doca_sta_io_qp_connect_set_sq_size(doca_sta_io* sta_io, doca_sta_qp_handle* qp_handle,
                                                uint16_t sq_size) {
  return api::call(__func__, &IoContext::set_last_entry, sta_io, qp_handle, sq_size);
}

doca_error_t doca_sta_io_qp_destroy(doca_sta_io* sta_io, doca_sta_qp_handle* qp_handle) {
  return api::call(__func__, &IoContext::destroy, sta_io, qp_handle);
}

doca_error_t doca_sta_io_qp_set_user_data(doca_sta_io* sta_io, doca_sta_qp_handle* qp_handle,
                                          doca_data user_data) {
  const auto body = [user_data](const IoContext& context, Connection& connection) -> Status {
    SOFTDPU_TRY(context.require_own(connection));
    connection.user_data = user_data;
    return {};
  };
  return api::call(__func__, body, sta_io, qp_handle);
}

doca_error_t doca_sta_io_qp_get_user_data(const doca_sta_qp_handle* qp_handle,
                                          doca_data* user_data) {
  return api::get(__func__, user_data, &Connection::user_data, qp_handle);
}

doca_error_t doca_sta_io_qp_get_id(doca_sta_qp_handle* qp_handle, uint32_t* qp_id) {
  return api::get(__func__, qp_id, &Connection::qp_number, qp_handle);
}

doca_error_t doca_sta_io_qp_get_port_id(doca_sta_qp_handle* qp_handle, uint16_t* port_id) {
  return api::get(
      __func__, port_id, [](const Connection& connection) { return connection.port.id(); },
      qp_handle);
}

doca_error_t doca_sta_io_qp_get_group_id(doca_sta_qp_handle* qp_handle, uint16_t* group_id) {
  return api::get(
      __func__, group_id, [](const Connection& connection) { return connection.port.receiver.id; },
      qp_handle);
}

doca_error_t doca_sta_io_qp_get_index_in_group(doca_sta_qp_handle* qp_handle, uint16_t* qp_idx) {
  return api::get(__func__, qp_idx, &Connection::slot, qp_handle);
}

doca_error_t doca_sta_io_non_offload_register_cb(doca_sta_io* sta_io,
                                                 doca_sta_io_non_offload_cb_t non_offload_cb,
                                                 doca_data user_data) {
  const auto body = [user_data](IoContext& context,
                                api::Required<doca_sta_io_non_offload_cb_t> callback) -> Status {
    SOFTDPU_TRY(context.require_idle());
    context.on_command = callback;
    context.on_command_data = user_data;
    return {};
  };
  return api::call(__func__, body, sta_io, non_offload_cb);
}

doca_error_t doca_sta_io_task_non_offload_set_rdma_write_send_conf(
    doca_sta_io* sta_io, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb) {
  return configure_tasks(__func__, &IoContext::responses, sta_io, task_completion_cb,
                         task_error_cb);
}

doca_error_t doca_sta_io_task_non_offload_set_rdma_read_conf(
    doca_sta_io* sta_io, doca_sta_task_completion_cb_t task_completion_cb,
    doca_sta_task_completion_cb_t task_error_cb) {
  return configure_tasks(__func__, &IoContext::fetches, sta_io, task_completion_cb, task_error_cb);
}

doca_error_t doca_sta_io_task_non_offload_rdma_send_alloc_init(
    doca_sta_io* sta_io, doca_data user_data, doca_sta_qp_handle* qp_handle,
    doca_sta_nvme_completion_t completion, doca_data non_offload_user_data,
    doca_sta_producer_task_send** task) {
  return allocate_response(__func__, Service::respond, sta_io, user_data, qp_handle, completion,
                           non_offload_user_data, task);
}

doca_error_t doca_sta_io_task_non_offload_rdma_write_send_alloc_init(
    doca_sta_io* sta_io, doca_data user_data, doca_sta_qp_handle* qp_handle,
    doca_sta_nvme_completion_t completion, doca_data non_offload_user_data,
    doca_sta_producer_task_send** task) {
  return allocate_response(__func__, Service::write_and_respond, sta_io, user_data, qp_handle,
                           completion, non_offload_user_data, task);
}

doca_error_t doca_sta_io_task_non_offload_rdma_read_alloc_init(doca_sta_io* sta_io,
                                                               doca_data user_data,
                                                               doca_sta_qp_handle* qp_handle,
                                                               doca_data non_offload_user_data,
                                                               doca_sta_producer_task_send** task) {
  const auto body = [=](IoContext& context, Connection& connection) -> Result<CommandTask*> {
    SOFTDPU_TRY(context.require_own(connection));
    return context.fetches.allocate(user_data, connection, Token{non_offload_user_data.u64},
                                    Service::fetch, nvme::Completion{});
  };
  return api::get(__func__, task, body, sta_io, qp_handle);
}

}  // extern "C"
