// SPDX-License-Identifier: Apache-2.0
#include <doca_comch.h>

#include "doca/comch/control/client.hpp"
#include "doca/comch/control/server.hpp"
#include "doca/comch/profile_limits.hpp"
#include "doca/core/device/capability.hpp"
#include "doca/core/engine/task_api.hpp"

using namespace softdpu;
using namespace softdpu::comch;
namespace cap = core::cap;

namespace {

/// A shared member as one of `Context`, so that the other kind's handle is refused.
template <class Context, class Member>
Member Context::*of(Member ControlContext::*shared) {
  return shared;
}

template <class Context>
Status supports(const core::DevInfo& device) {
  return Context::runs_on(device.info()) ? DOCA_SUCCESS : DOCA_ERROR_NOT_SUPPORTED;
}

template <class Context>
Context* owner_as(const Connection& connection) {
  return handles::find<Context>(connection.owner().handle());
}

}  // namespace

doca_error_t doca_comch_cap_server_is_supported(const doca_devinfo* devinfo) {
  return api::call(__func__, supports<Server>, devinfo);
}

doca_error_t doca_comch_cap_client_is_supported(const doca_devinfo* devinfo) {
  return api::call(__func__, supports<Client>, devinfo);
}

doca_error_t doca_comch_cap_get_max_name_len(const doca_devinfo* devinfo, uint32_t* max_name_len) {
  return cap::limit(__func__, devinfo, max_name_len, comch::limits::max_name_length);
}

doca_error_t doca_comch_cap_get_max_msg_size(const doca_devinfo* devinfo, uint32_t* size) {
  return cap::limit(__func__, devinfo, size, comch::limits::max_message_size);
}

doca_error_t doca_comch_cap_get_max_recv_queue_size(const doca_devinfo* devinfo, uint32_t* size) {
  return cap::limit(__func__, devinfo, size, comch::limits::max_receive_queue_size);
}

doca_error_t doca_comch_cap_get_max_clients(const doca_devinfo* devinfo, uint32_t* num_clients) {
  return cap::limit(__func__, devinfo, num_clients, comch::limits::max_clients);
}

doca_error_t doca_comch_cap_get_max_send_tasks(const doca_devinfo* devinfo,
                                               uint32_t* max_send_tasks) {
  return cap::limit(__func__, devinfo, max_send_tasks, comch::limits::max_send_tasks);
}

doca_error_t doca_comch_server_create(doca_dev* dev, doca_dev_rep* repr, const char* name,
                                      doca_comch_server** comch_server) {
  return api::get(__func__, comch_server, &Server::create, dev, repr, name);
}

doca_error_t doca_comch_server_destroy(doca_comch_server* comch_server) {
  return api::destroy<Server>(__func__, comch_server);
}

doca_ctx* doca_comch_server_as_ctx(doca_comch_server* comch_server) {
  return task_api::as_context<Server>(__func__, comch_server);
}

doca_error_t doca_comch_server_get_device(const doca_comch_server* comch_server, doca_dev** dev) {
  return api::get(__func__, dev, of<Server>(&Server::device), comch_server);
}

doca_error_t doca_comch_server_set_max_msg_size(doca_comch_server* comch_server, uint32_t size) {
  return api::call(__func__, of<Server>(&Server::set_max_message_size), comch_server, size);
}

doca_error_t doca_comch_server_get_max_msg_size(const doca_comch_server* comch_server,
                                                uint32_t* size) {
  return api::get(__func__, size, of<Server>(&Server::max_message_size), comch_server);
}

doca_error_t doca_comch_server_set_recv_queue_size(doca_comch_server* comch_server, uint32_t size) {
  return api::call(__func__, of<Server>(&Server::set_receive_queue_size), comch_server, size);
}

doca_error_t doca_comch_server_get_recv_queue_size(const doca_comch_server* comch_server,
                                                   uint32_t* size) {
  return api::get(__func__, size, of<Server>(&Server::receive_queue_size), comch_server);
}

doca_error_t doca_comch_server_task_send_set_conf(
    doca_comch_server* comch_server, doca_comch_task_send_completion_cb_t task_completion_cb,
    doca_comch_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks) {
  return task_api::configure(__func__, of<Server>(&Server::sends), comch_server, task_completion_cb,
                             task_error_cb, num_send_tasks);
}

doca_error_t doca_comch_server_task_send_alloc_init(doca_comch_server* comch_server,
                                                    doca_comch_connection* peer, const void* msg,
                                                    uint32_t len, doca_comch_task_send** task) {
  return task_api::allocate(__func__, task, of<Server>(&Server::sends), comch_server, {}, peer, msg,
                            len);
}

doca_error_t doca_comch_server_event_msg_recv_register(
    doca_comch_server* comch_server, doca_comch_event_msg_recv_cb_t recv_event_cb) {
  return api::call(__func__, of<Server>(&Server::on_message), comch_server, recv_event_cb);
}

doca_error_t doca_comch_server_event_consumer_register(
    doca_comch_server* comch_server, doca_comch_event_consumer_cb_t new_consumer_event_cb,
    doca_comch_event_consumer_cb_t expired_consumer_event_cb) {
  return api::call(__func__, of<Server>(&Server::on_consumers), comch_server, new_consumer_event_cb,
                   expired_consumer_event_cb);
}

doca_comch_server* doca_comch_server_get_server_ctx(const doca_comch_connection* connection) {
  return api::value<doca_comch_server*>(__func__, nullptr, owner_as<Server>, connection);
}

doca_error_t doca_comch_server_get_device_rep(const doca_comch_server* comch_server,
                                              doca_dev_rep** rep) {
  return api::get(__func__, rep, &Server::representor, comch_server);
}

doca_error_t doca_comch_server_event_connection_register(
    doca_comch_server* comch_server,
    doca_comch_event_connection_status_changed_cb_t connect_event_cb,
    doca_comch_event_connection_status_changed_cb_t disconnect_event_cb) {
  return api::call(__func__, &Server::on_connections, comch_server, connect_event_cb,
                   disconnect_event_cb);
}

doca_error_t doca_comch_server_event_connection_status_changed_register(
    doca_comch_server* comch_server,
    doca_comch_event_connection_status_changed_cb_t connect_event_cb,
    doca_comch_event_connection_status_changed_cb_t disconnect_event_cb) {
  return api::call(__func__, &Server::on_connections, comch_server, connect_event_cb,
                   disconnect_event_cb);
}

doca_error_t doca_comch_server_disconnect(doca_comch_server* comch_server,
                                          doca_comch_connection* connection) {
  return api::call(__func__, &Server::disconnect, comch_server, connection);
}

doca_error_t doca_comch_client_create(doca_dev* dev, const char* name,
                                      doca_comch_client** comch_client) {
  return api::get(__func__, comch_client, &Client::create, dev, name);
}

doca_error_t doca_comch_client_destroy(doca_comch_client* comch_client) {
  return api::destroy<Client>(__func__, comch_client);
}

doca_ctx* doca_comch_client_as_ctx(doca_comch_client* comch_client) {
  return task_api::as_context<Client>(__func__, comch_client);
}

doca_error_t doca_comch_client_get_device(const doca_comch_client* comch_client, doca_dev** dev) {
  return api::get(__func__, dev, of<Client>(&Client::device), comch_client);
}

doca_error_t doca_comch_client_set_max_msg_size(doca_comch_client* comch_client, uint32_t size) {
  return api::call(__func__, of<Client>(&Client::set_max_message_size), comch_client, size);
}

doca_error_t doca_comch_client_get_max_msg_size(const doca_comch_client* comch_client,
                                                uint32_t* size) {
  return api::get(__func__, size, of<Client>(&Client::max_message_size), comch_client);
}

doca_error_t doca_comch_client_set_recv_queue_size(doca_comch_client* comch_client, uint32_t size) {
  return api::call(__func__, of<Client>(&Client::set_receive_queue_size), comch_client, size);
}

doca_error_t doca_comch_client_get_recv_queue_size(const doca_comch_client* comch_client,
                                                   uint32_t* size) {
  return api::get(__func__, size, of<Client>(&Client::receive_queue_size), comch_client);
}

doca_error_t doca_comch_client_task_send_set_conf(
    doca_comch_client* comch_client, doca_comch_task_send_completion_cb_t task_completion_cb,
    doca_comch_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks) {
  return task_api::configure(__func__, of<Client>(&Client::sends), comch_client, task_completion_cb,
                             task_error_cb, num_send_tasks);
}

doca_error_t doca_comch_client_task_send_alloc_init(doca_comch_client* comch_client,
                                                    doca_comch_connection* peer, const void* msg,
                                                    uint32_t len, doca_comch_task_send** task) {
  return task_api::allocate(__func__, task, of<Client>(&Client::sends), comch_client, {}, peer, msg,
                            len);
}

doca_error_t doca_comch_client_event_msg_recv_register(
    doca_comch_client* comch_client, doca_comch_event_msg_recv_cb_t recv_event_cb) {
  return api::call(__func__, of<Client>(&Client::on_message), comch_client, recv_event_cb);
}

doca_error_t doca_comch_client_event_consumer_register(
    doca_comch_client* comch_client, doca_comch_event_consumer_cb_t new_consumer_event_cb,
    doca_comch_event_consumer_cb_t expired_consumer_event_cb) {
  return api::call(__func__, of<Client>(&Client::on_consumers), comch_client, new_consumer_event_cb,
                   expired_consumer_event_cb);
}

doca_comch_client* doca_comch_client_get_client_ctx(const doca_comch_connection* connection) {
  return api::value<doca_comch_client*>(__func__, nullptr, owner_as<Client>, connection);
}

doca_error_t doca_comch_client_get_connection(const doca_comch_client* comch_client,
                                              doca_comch_connection** connection) {
  return api::get(__func__, connection, &Client::connection, comch_client);
}

doca_task* doca_comch_task_send_as_task(doca_comch_task_send* task) {
  return task_api::as_task<MessageTask>(__func__, task);
}

doca_error_t doca_comch_connection_set_user_data(doca_comch_connection* connection,
                                                 doca_data user_data) {
  return api::call(
      __func__, [user_data](Connection& found) { found.user_data = user_data; }, connection);
}

doca_data doca_comch_connection_get_user_data(const doca_comch_connection* connection) {
  return api::value(__func__, doca_data{}, &Connection::user_data, connection);
}

doca_error_t doca_comch_connection_update_info(doca_comch_connection* comch_connection) {
  return api::call(__func__, &Connection::update_info, comch_connection);
}

doca_error_t doca_comch_connection_get_counter(const doca_comch_connection* comch_connection,
                                               doca_comch_counter counter_type,
                                               uint64_t* counter_value) {
  return api::get(__func__, counter_value, &Connection::counter, comch_connection,
                  static_cast<uint32_t>(counter_type));
}
