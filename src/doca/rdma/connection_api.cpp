// SPDX-License-Identifier: Apache-2.0
#include <doca_rdma.h>

#include "base/api/api.hpp"
#include "doca/rdma/context.hpp"

namespace softdpu::rdma {
// Inside a namespace, gcc does not take the visibility from the header.
#pragma GCC visibility push(default)
extern "C" {

doca_error_t doca_rdma_export(doca_rdma* rdma, const void** local_rdma_conn_details,
                              size_t* local_rdma_conn_details_size,
                              doca_rdma_connection** rdma_connection) {
  return api::get(__func__, rdma_connection, &Context::export_connection, rdma,
                  local_rdma_conn_details, local_rdma_conn_details_size);
}

doca_error_t doca_rdma_connect(doca_rdma* rdma, const void* remote_rdma_conn_details,
                               size_t remote_rdma_conn_details_size,
                               doca_rdma_connection* rdma_connection) {
  return api::call(__func__, &Context::connect, rdma, remote_rdma_conn_details,
                   remote_rdma_conn_details_size, rdma_connection);
}

doca_error_t doca_rdma_set_connection_state_callbacks(
    doca_rdma* rdma, doca_rdma_connection_request_cb_t on_request,
    doca_rdma_connection_established_cb_t on_established,
    doca_rdma_connection_failure_cb_t on_failure,
    doca_rdma_connection_disconnection_cb_t on_disconnection) {
  using Callback = api::Required<doca_rdma_connection_established_cb_t>;
  const auto body = [](Context& context, doca_rdma_connection_request_cb_t request,
                       Callback established, Callback failure, Callback disconnection) {
    return context.set_callbacks({request, established, failure, disconnection});
  };
  return api::call(__func__, body, rdma, on_request, on_established, on_failure, on_disconnection);
}

doca_error_t doca_rdma_addr_create(doca_rdma_addr_type addr_type, const char* address,
                                   uint16_t port, doca_rdma_addr** addr) {
  return api::get(__func__, addr, &Address::parse, addr_type, address, port);
}

doca_error_t doca_rdma_addr_destroy(doca_rdma_addr* addr) {
  return api::destroy<Address>(__func__, addr);
}

doca_error_t doca_rdma_addr_get_params(doca_rdma_addr* addr, doca_rdma_addr_type* addr_type,
                                       const char** address, uint16_t* port) {
  const auto body = [](const Address& found, doca_rdma_addr_type& type, const char*& text,
                       uint16_t& number) {
    type = found.type();
    text = found.text().c_str();
    number = found.port();
  };
  return api::call(__func__, body, addr, addr_type, address, port);
}

doca_error_t doca_rdma_start_listen_to_port(doca_rdma* rdma, uint16_t port) {
  return api::call(__func__, &Context::listen, rdma, port);
}

doca_error_t doca_rdma_stop_listen_to_port(doca_rdma* rdma, uint16_t port) {
  return api::call(__func__, &Context::stop_listening, rdma, port);
}

doca_error_t doca_rdma_connect_to_addr(doca_rdma* rdma, doca_rdma_addr* addr,
                                       doca_data connection_user_data) {
  return api::call(__func__, &Context::call, rdma, addr, connection_user_data);
}

doca_error_t doca_rdma_connection_accept(doca_rdma_connection* rdma_connection, void* private_data,
                                         uint8_t private_data_len) {
  const auto body = [=](Connection& connection) {
    return connection.context().accept(private_data, private_data_len, connection);
  };
  return api::call(__func__, body, rdma_connection);
}

doca_error_t doca_rdma_connection_reject(doca_rdma_connection* rdma_connection) {
  const auto body = [](Connection& connection) { return connection.context().reject(connection); };
  return api::call(__func__, body, rdma_connection);
}

doca_error_t doca_rdma_connection_disconnect(doca_rdma_connection* rdma_connection) {
  const auto body = [](Connection& connection) {
    return connection.context().disconnect(connection);
  };
  return api::call(__func__, body, rdma_connection);
}

doca_error_t doca_rdma_bridge_prepare_connection(doca_rdma* rdma, rdma_cm_id* cm_id,
                                                 doca_rdma_connection** rdma_connection) {
  return api::get(__func__, rdma_connection, &Context::adopt, rdma, cm_id);
}

doca_error_t doca_rdma_bridge_accept(doca_rdma* rdma, void* private_data, uint8_t private_data_len,
                                     doca_rdma_connection* rdma_connection) {
  return api::call(__func__, &Context::accept, rdma, private_data, private_data_len,
                   rdma_connection);
}

doca_error_t doca_rdma_bridge_established(doca_rdma* rdma, doca_rdma_connection* rdma_connection) {
  return api::call(__func__, &Context::confirm, rdma, rdma_connection);
}

doca_error_t doca_rdma_connection_get_addr(const doca_rdma_connection* rdma_connection,
                                           doca_rdma_addr** addr) {
  return api::get(__func__, addr, &Connection::peer_address, rdma_connection);
}

doca_error_t doca_rdma_connection_get_id(const doca_rdma_connection* rdma_connection,
                                         uint32_t* connection_id) {
  return api::get(__func__, connection_id, &Connection::id, rdma_connection);
}

doca_error_t doca_rdma_connection_get_user_data(const doca_rdma_connection* rdma_connection,
                                                doca_data* connection_user_data) {
  return api::get(__func__, connection_user_data, &Connection::user_data, rdma_connection);
}

doca_error_t doca_rdma_connection_set_user_data(doca_rdma_connection* rdma_connection,
                                                doca_data connection_user_data) {
  const auto body = [=](Connection& connection) { connection.user_data = connection_user_data; };
  return api::call(__func__, body, rdma_connection);
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace softdpu::rdma
