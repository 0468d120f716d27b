/* SPDX-License-Identifier: Apache-2.0 */
/* Comch: connections and messages between a server on the DPU and its clients on the host. */
#ifndef DOCA_COMCH_H_
#define DOCA_COMCH_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

SOFTDPU_BEGIN_C

struct doca_comch_client;
struct doca_comch_connection;
struct doca_comch_event_connection_status_changed;
struct doca_comch_event_consumer;
struct doca_comch_event_msg_recv;
struct doca_comch_server;
struct doca_comch_task_send;
struct doca_ctx;
struct doca_dev;
struct doca_dev_rep;
struct doca_devinfo;
struct doca_task;

enum doca_comch_counter {
  DOCA_COMCH_COUNTER_SENT_MESSAGES = 1,
  DOCA_COMCH_COUNTER_SENT_BYTES = 2,
  DOCA_COMCH_COUNTER_RECV_MESSAGES = 3,
  DOCA_COMCH_COUNTER_RECV_BYTES = 4,
};

/** A successful send will be delivered, even if its sender ends. */
typedef void (*doca_comch_task_send_completion_cb_t)(struct doca_comch_task_send* task,
                                                     union doca_data task_user_data,
                                                     union doca_data ctx_user_data);

/** `recv_buffer` is aligned for any standard type, and valid only during the call. */
typedef void (*doca_comch_event_msg_recv_cb_t)(struct doca_comch_event_msg_recv* event,
                                               uint8_t* recv_buffer, uint32_t msg_len,
                                               struct doca_comch_connection* comch_connection);

/** A client has come or gone. Its messages arrive between the two. */
typedef void (*doca_comch_event_connection_status_changed_cb_t)(
    struct doca_comch_event_connection_status_changed* event,
    struct doca_comch_connection* comch_connection, uint8_t change_successful);

/** The peer has started or stopped the consumer `id`. */
typedef void (*doca_comch_event_consumer_cb_t)(struct doca_comch_event_consumer* event,
                                               struct doca_comch_connection* comch_connection,
                                               uint32_t id);

/** A server needs a device with representors; a client, a device that one stands for. */
DOCA_STABLE doca_error_t doca_comch_cap_server_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_comch_cap_client_is_supported(const struct doca_devinfo* devinfo);

/** The limits. A name's length counts its terminator. */
DOCA_STABLE doca_error_t doca_comch_cap_get_max_name_len(const struct doca_devinfo* devinfo,
                                                         uint32_t* max_name_len);
DOCA_STABLE doca_error_t doca_comch_cap_get_max_msg_size(const struct doca_devinfo* devinfo,
                                                         uint32_t* size);
DOCA_STABLE doca_error_t doca_comch_cap_get_max_recv_queue_size(const struct doca_devinfo* devinfo,
                                                                uint32_t* size);
DOCA_STABLE doca_error_t doca_comch_cap_get_max_clients(const struct doca_devinfo* devinfo,
                                                        uint32_t* num_clients);
DOCA_STABLE doca_error_t doca_comch_cap_get_max_send_tasks(const struct doca_devinfo* devinfo,
                                                           uint32_t* max_send_tasks);

/** A server takes the clients that give `name` on the function that `repr` stands for. It runs as
 * soon as it is started, and can be destroyed while idle. */
DOCA_STABLE doca_error_t doca_comch_server_create(struct doca_dev* dev, struct doca_dev_rep* repr,
                                                  const char* name,
                                                  struct doca_comch_server** comch_server);
DOCA_STABLE doca_error_t doca_comch_server_destroy(struct doca_comch_server* comch_server);
DOCA_STABLE struct doca_ctx* doca_comch_server_as_ctx(struct doca_comch_server* comch_server);
DOCA_STABLE doca_error_t doca_comch_server_get_device(const struct doca_comch_server* comch_server,
                                                      struct doca_dev** dev);
DOCA_STABLE doca_error_t doca_comch_server_get_device_rep(
    const struct doca_comch_server* comch_server, struct doca_dev_rep** rep);

/** Set these while the server is idle. */
DOCA_STABLE doca_error_t doca_comch_server_set_max_msg_size(struct doca_comch_server* comch_server,
                                                            uint32_t size);
DOCA_STABLE doca_error_t
doca_comch_server_get_max_msg_size(const struct doca_comch_server* comch_server, uint32_t* size);
DOCA_STABLE doca_error_t
doca_comch_server_set_recv_queue_size(struct doca_comch_server* comch_server, uint32_t size);
DOCA_STABLE doca_error_t
doca_comch_server_get_recv_queue_size(const struct doca_comch_server* comch_server, uint32_t* size);
DOCA_STABLE doca_error_t doca_comch_server_task_send_set_conf(
    struct doca_comch_server* comch_server, doca_comch_task_send_completion_cb_t task_completion_cb,
    doca_comch_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks);
DOCA_STABLE doca_error_t doca_comch_server_event_msg_recv_register(
    struct doca_comch_server* comch_server, doca_comch_event_msg_recv_cb_t recv_event_cb);
DOCA_STABLE doca_error_t doca_comch_server_event_connection_status_changed_register(
    struct doca_comch_server* comch_server,
    doca_comch_event_connection_status_changed_cb_t connect_event_cb,
    doca_comch_event_connection_status_changed_cb_t disconnect_event_cb);
/** Its name in DOCA 2.7 and 2.8. */
DOCA_STABLE doca_error_t doca_comch_server_event_connection_register(
    struct doca_comch_server* comch_server,
    doca_comch_event_connection_status_changed_cb_t connect_event_cb,
    doca_comch_event_connection_status_changed_cb_t disconnect_event_cb);
DOCA_STABLE doca_error_t doca_comch_server_event_consumer_register(
    struct doca_comch_server* comch_server, doca_comch_event_consumer_cb_t new_consumer_event_cb,
    doca_comch_event_consumer_cb_t expired_consumer_event_cb);

/** Copies the message, which must fit the size limits of both ends. */
DOCA_STABLE doca_error_t doca_comch_server_task_send_alloc_init(
    struct doca_comch_server* comch_server, struct doca_comch_connection* peer, const void* msg,
    uint32_t len, struct doca_comch_task_send** task);

/** Ends one connection, with no disconnection event. IN_USE while this side has a started producer
 * or consumer on it; AGAIN while messages wait to leave. */
DOCA_STABLE doca_error_t doca_comch_server_disconnect(struct doca_comch_server* comch_server,
                                                      struct doca_comch_connection* connection);

/** Starting a client gives IN_PROGRESS, or CONNECTION_ABORTED if there is no such server. When the
 * server goes, the client stops by itself. */
DOCA_STABLE doca_error_t doca_comch_client_create(struct doca_dev* dev, const char* name,
                                                  struct doca_comch_client** comch_client);
DOCA_STABLE doca_error_t doca_comch_client_destroy(struct doca_comch_client* comch_client);
DOCA_STABLE struct doca_ctx* doca_comch_client_as_ctx(struct doca_comch_client* comch_client);
DOCA_STABLE doca_error_t doca_comch_client_get_device(const struct doca_comch_client* comch_client,
                                                      struct doca_dev** dev);

/** Set these while the client is idle. */
DOCA_STABLE doca_error_t doca_comch_client_set_max_msg_size(struct doca_comch_client* comch_client,
                                                            uint32_t size);
DOCA_STABLE doca_error_t
doca_comch_client_get_max_msg_size(const struct doca_comch_client* comch_client, uint32_t* size);
DOCA_STABLE doca_error_t
doca_comch_client_set_recv_queue_size(struct doca_comch_client* comch_client, uint32_t size);
DOCA_STABLE doca_error_t
doca_comch_client_get_recv_queue_size(const struct doca_comch_client* comch_client, uint32_t* size);
DOCA_STABLE doca_error_t doca_comch_client_task_send_set_conf(
    struct doca_comch_client* comch_client, doca_comch_task_send_completion_cb_t task_completion_cb,
    doca_comch_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks);
DOCA_STABLE doca_error_t doca_comch_client_event_msg_recv_register(
    struct doca_comch_client* comch_client, doca_comch_event_msg_recv_cb_t recv_event_cb);
DOCA_STABLE doca_error_t doca_comch_client_event_consumer_register(
    struct doca_comch_client* comch_client, doca_comch_event_consumer_cb_t new_consumer_event_cb,
    doca_comch_event_consumer_cb_t expired_consumer_event_cb);

/** Available once the client has been started. */
DOCA_STABLE doca_error_t doca_comch_client_get_connection(
    const struct doca_comch_client* comch_client, struct doca_comch_connection** connection);

/** Copies the message, which must fit the size limits of both ends. */
DOCA_STABLE doca_error_t doca_comch_client_task_send_alloc_init(
    struct doca_comch_client* comch_client, struct doca_comch_connection* peer, const void* msg,
    uint32_t len, struct doca_comch_task_send** task);

DOCA_STABLE struct doca_task* doca_comch_task_send_as_task(struct doca_comch_task_send* task);

/** The context that a connection belongs to; NULL if that is of the other kind. */
DOCA_STABLE struct doca_comch_server* doca_comch_server_get_server_ctx(
    const struct doca_comch_connection* connection);
DOCA_STABLE struct doca_comch_client* doca_comch_client_get_client_ctx(
    const struct doca_comch_connection* connection);

DOCA_STABLE doca_error_t doca_comch_connection_set_user_data(
    struct doca_comch_connection* connection, union doca_data user_data);
DOCA_STABLE union doca_data doca_comch_connection_get_user_data(
    const struct doca_comch_connection* connection);

/** The first takes a snapshot of the connection's message counters; the second reads from it. */
DOCA_STABLE doca_error_t
doca_comch_connection_update_info(struct doca_comch_connection* comch_connection);
DOCA_STABLE doca_error_t
doca_comch_connection_get_counter(const struct doca_comch_connection* comch_connection,
                                  enum doca_comch_counter counter_type, uint64_t* counter_value);

SOFTDPU_END_C

#endif
