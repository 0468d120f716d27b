/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * Comch: connections and control messages between a server on the DPU and its clients on the host.
 *
 * Bulk data travels on a connection through the producers of doca_comch_producer.h and the
 * consumers of doca_comch_consumer.h. The manual's page is docs/libraries/comch.md.
 */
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

/** The counters of a connection. They count control messages only. */
enum doca_comch_counter {
  DOCA_COMCH_COUNTER_SENT_MESSAGES = 1,
  DOCA_COMCH_COUNTER_SENT_BYTES = 2,
  DOCA_COMCH_COUNTER_RECV_MESSAGES = 3,
  DOCA_COMCH_COUNTER_RECV_BYTES = 4,
};

/**
 * Called inside doca_pe_progress() when a send task has succeeded or failed. The message of a
 * successful task will be delivered even if the sending process exits.
 */
typedef void (*doca_comch_task_send_completion_cb_t)(struct doca_comch_task_send* task,
                                                     union doca_data task_user_data,
                                                     union doca_data ctx_user_data);

/**
 * Called inside doca_pe_progress() for each control message. `recv_buffer` is aligned for any
 * standard type, and is valid only during the call.
 */
typedef void (*doca_comch_event_msg_recv_cb_t)(struct doca_comch_event_msg_recv* event,
                                               uint8_t* recv_buffer, uint32_t msg_len,
                                               struct doca_comch_connection* comch_connection);

/**
 * Called on a server, inside doca_pe_progress(), when a client has connected or disconnected. The
 * client's messages arrive between those two calls. `change_successful` is always 1.
 */
typedef void (*doca_comch_event_connection_status_changed_cb_t)(
    struct doca_comch_event_connection_status_changed* event,
    struct doca_comch_connection* comch_connection, uint8_t change_successful);

/** Called inside doca_pe_progress() when the peer has started or stopped the consumer `id`. */
typedef void (*doca_comch_event_consumer_cb_t)(struct doca_comch_event_consumer* event,
                                               struct doca_comch_connection* comch_connection,
                                               uint32_t id);

/**
 * Returns DOCA_SUCCESS if the device has representors, which a server needs, and
 * DOCA_ERROR_NOT_SUPPORTED if it has none.
 */
DOCA_STABLE doca_error_t doca_comch_cap_server_is_supported(const struct doca_devinfo* devinfo);

/**
 * Returns DOCA_SUCCESS if the device is a function that has a representor on the DPU, which a
 * client needs, and DOCA_ERROR_NOT_SUPPORTED if it is not.
 */
DOCA_STABLE doca_error_t doca_comch_cap_client_is_supported(const struct doca_devinfo* devinfo);

/** Gets the largest size of a server's name, in bytes, including the terminating NUL. */
DOCA_STABLE doca_error_t doca_comch_cap_get_max_name_len(const struct doca_devinfo* devinfo,
                                                         uint32_t* max_name_len);

/** Gets the largest size of a control message, in bytes. */
DOCA_STABLE doca_error_t doca_comch_cap_get_max_msg_size(const struct doca_devinfo* devinfo,
                                                         uint32_t* size);

/** Gets the largest size of a server's or client's receive queue, in control messages. */
DOCA_STABLE doca_error_t doca_comch_cap_get_max_recv_queue_size(const struct doca_devinfo* devinfo,
                                                                uint32_t* size);

/** Gets how many clients one server can have connected at once. */
DOCA_STABLE doca_error_t doca_comch_cap_get_max_clients(const struct doca_devinfo* devinfo,
                                                        uint32_t* num_clients);

/** Gets the largest number of send tasks that a server or client can be configured with. */
DOCA_STABLE doca_error_t doca_comch_cap_get_max_send_tasks(const struct doca_devinfo* devinfo,
                                                           uint32_t* max_send_tasks);

/**
 * Creates an idle server for the clients that connect to `name` from the PCI function that `repr`
 * represents. `name` is copied. The caller destroys the server with doca_comch_server_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `name` is empty or does not fit
 * doca_comch_cap_get_max_name_len(), or if `repr` is not one of the representors of `dev`.
 */
DOCA_STABLE doca_error_t doca_comch_server_create(struct doca_dev* dev, struct doca_dev_rep* repr,
                                                  const char* name,
                                                  struct doca_comch_server** comch_server);

/**
 * Destroys a server, and the handles of its connections. Destroy the producers and consumers first:
 * any that remain cause a warning.
 *
 * Returns DOCA_ERROR_IN_USE unless the server is idle, and inside one of its task or event
 * callbacks.
 */
DOCA_STABLE doca_error_t doca_comch_server_destroy(struct doca_comch_server* comch_server);

/**
 * Returns the server as a `doca_ctx`, for doca_pe_connect_ctx(), doca_ctx_start() and
 * doca_ctx_stop().
 *
 * Starting finishes at once. It returns DOCA_ERROR_ALREADY_EXIST if another running server has that
 * name on the represented function.
 */
DOCA_STABLE struct doca_ctx* doca_comch_server_as_ctx(struct doca_comch_server* comch_server);

/** Gets the device that the server was created with. */
DOCA_STABLE doca_error_t doca_comch_server_get_device(const struct doca_comch_server* comch_server,
                                                      struct doca_dev** dev);

/** Gets the representor that the server was created with. */
DOCA_STABLE doca_error_t doca_comch_server_get_device_rep(
    const struct doca_comch_server* comch_server, struct doca_dev_rep** rep);

/**
 * Sets the largest control message, in bytes, that the server sends or receives. The default is
 * doca_comch_cap_get_max_msg_size().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the server is idle, and DOCA_ERROR_INVALID_VALUE if `size` is
 * 0 or above that default.
 */
DOCA_STABLE doca_error_t doca_comch_server_set_max_msg_size(struct doca_comch_server* comch_server,
                                                            uint32_t size);

/** Gets the size, in bytes, of the largest control message that the server sends or receives. */
DOCA_STABLE doca_error_t
doca_comch_server_get_max_msg_size(const struct doca_comch_server* comch_server, uint32_t* size);

/**
 * Sets how many control messages from each client are queued for the server's receive callback. The
 * default is 1024. A full queue delays the sender, and loses nothing.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the server is idle, and DOCA_ERROR_INVALID_VALUE if `size` is
 * 0 or above doca_comch_cap_get_max_recv_queue_size().
 */
DOCA_STABLE doca_error_t
doca_comch_server_set_recv_queue_size(struct doca_comch_server* comch_server, uint32_t size);

/** Gets the size of the server's receive queue, in control messages. */
DOCA_STABLE doca_error_t
doca_comch_server_get_recv_queue_size(const struct doca_comch_server* comch_server, uint32_t* size);

/**
 * Enables the server's send tasks: sets their success and error callbacks, and how many of these
 * tasks may be allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the server is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL or `num_send_tasks` is above doca_comch_cap_get_max_send_tasks().
 */
DOCA_STABLE doca_error_t doca_comch_server_task_send_set_conf(
    struct doca_comch_server* comch_server, doca_comch_task_send_completion_cb_t task_completion_cb,
    doca_comch_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks);

/**
 * Sets the callback that receives the server's control messages. Without one, they are dropped.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the server is idle, and DOCA_ERROR_INVALID_VALUE if the
 * callback is NULL.
 */
DOCA_STABLE doca_error_t doca_comch_server_event_msg_recv_register(
    struct doca_comch_server* comch_server, doca_comch_event_msg_recv_cb_t recv_event_cb);

/**
 * Sets the callbacks that tell the server when a client connects and when it disconnects.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the server is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_STABLE doca_error_t doca_comch_server_event_connection_status_changed_register(
    struct doca_comch_server* comch_server,
    doca_comch_event_connection_status_changed_cb_t connect_event_cb,
    doca_comch_event_connection_status_changed_cb_t disconnect_event_cb);

/**
 * Sets the callbacks that tell the server when a client connects and when it disconnects. This is
 * the name that doca_comch_server_event_connection_status_changed_register() has in DOCA 2.7 and
 * 2.8.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the server is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_STABLE doca_error_t doca_comch_server_event_connection_register(
    struct doca_comch_server* comch_server,
    doca_comch_event_connection_status_changed_cb_t connect_event_cb,
    doca_comch_event_connection_status_changed_cb_t disconnect_event_cb);

/**
 * Sets the callbacks that tell the server when a client starts a consumer, and when that consumer
 * expires because it has stopped or the connection has ended.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the server is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_STABLE doca_error_t doca_comch_server_event_consumer_register(
    struct doca_comch_server* comch_server, doca_comch_event_consumer_cb_t new_consumer_event_cb,
    doca_comch_event_consumer_cb_t expired_consumer_event_cb);

/**
 * Allocates a task that sends the `len` bytes at `msg` to the client, on the connection `peer`. The
 * message is copied, so `msg` may be reused at once. The caller frees the task with
 * doca_task_free(). Submitting returns DOCA_ERROR_NOT_CONNECTED if the connection has ended.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the server is running with send tasks enabled, and
 * DOCA_ERROR_NO_MEMORY if all of those tasks are allocated. Returns DOCA_ERROR_INVALID_VALUE if
 * `len` is above the maximum message size of either end, or if `peer` is not this server's.
 */
DOCA_STABLE doca_error_t doca_comch_server_task_send_alloc_init(
    struct doca_comch_server* comch_server, struct doca_comch_connection* peer, const void* msg,
    uint32_t len, struct doca_comch_task_send** task);

/**
 * Closes one of the server's connections, which makes its client stop. The server's disconnection
 * callback does not run for it.
 *
 * Returns DOCA_ERROR_IN_USE while this side has a producer or consumer on the connection that is
 * not idle, DOCA_ERROR_AGAIN while messages are waiting to be sent on it, and
 * DOCA_ERROR_INVALID_VALUE if `connection` is not this server's.
 */
DOCA_STABLE doca_error_t doca_comch_server_disconnect(struct doca_comch_server* comch_server,
                                                      struct doca_comch_connection* connection);

/**
 * Creates an idle client that will connect to the server called `name` on the representor of `dev`.
 * `name` is copied. The caller destroys the client with doca_comch_client_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `name` is empty or does not fit
 * doca_comch_cap_get_max_name_len().
 */
DOCA_STABLE doca_error_t doca_comch_client_create(struct doca_dev* dev, const char* name,
                                                  struct doca_comch_client** comch_client);

/**
 * Destroys a client, and the handle of its connection. Destroy the producers and consumers first:
 * any that remain cause a warning.
 *
 * Returns DOCA_ERROR_IN_USE unless the client is idle, and inside one of its task or event
 * callbacks.
 */
DOCA_STABLE doca_error_t doca_comch_client_destroy(struct doca_comch_client* comch_client);

/**
 * Returns the client as a `doca_ctx`, for doca_pe_connect_ctx(), doca_ctx_start() and
 * doca_ctx_stop().
 *
 * Starting returns DOCA_ERROR_IN_PROGRESS, and the client becomes running in doca_pe_progress()
 * once it is connected. If no such server is running, starting returns
 * DOCA_ERROR_CONNECTION_ABORTED. The client stops by itself if the server refuses it or the
 * connection ends.
 */
DOCA_STABLE struct doca_ctx* doca_comch_client_as_ctx(struct doca_comch_client* comch_client);

/** Gets the device that the client was created with. */
DOCA_STABLE doca_error_t doca_comch_client_get_device(const struct doca_comch_client* comch_client,
                                                      struct doca_dev** dev);

/**
 * Sets the largest control message, in bytes, that the client sends or receives. The default is
 * doca_comch_cap_get_max_msg_size().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the client is idle, and DOCA_ERROR_INVALID_VALUE if `size` is
 * 0 or above that default.
 */
DOCA_STABLE doca_error_t doca_comch_client_set_max_msg_size(struct doca_comch_client* comch_client,
                                                            uint32_t size);

/** Gets the size, in bytes, of the largest control message that the client sends or receives. */
DOCA_STABLE doca_error_t
doca_comch_client_get_max_msg_size(const struct doca_comch_client* comch_client, uint32_t* size);

/**
 * Sets how many control messages from the server are queued for the client's receive callback. The
 * default is 1024. A full queue delays the sender, and loses nothing.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the client is idle, and DOCA_ERROR_INVALID_VALUE if `size` is
 * 0 or above doca_comch_cap_get_max_recv_queue_size().
 */
DOCA_STABLE doca_error_t
doca_comch_client_set_recv_queue_size(struct doca_comch_client* comch_client, uint32_t size);

/** Gets the size of the client's receive queue, in control messages. */
DOCA_STABLE doca_error_t
doca_comch_client_get_recv_queue_size(const struct doca_comch_client* comch_client, uint32_t* size);

/**
 * Enables the client's send tasks: sets their success and error callbacks, and how many of these
 * tasks may be allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the client is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL or `num_send_tasks` is above doca_comch_cap_get_max_send_tasks().
 */
DOCA_STABLE doca_error_t doca_comch_client_task_send_set_conf(
    struct doca_comch_client* comch_client, doca_comch_task_send_completion_cb_t task_completion_cb,
    doca_comch_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks);

/**
 * Sets the callback that receives the client's control messages. Without one, they are dropped.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the client is idle, and DOCA_ERROR_INVALID_VALUE if the
 * callback is NULL.
 */
DOCA_STABLE doca_error_t doca_comch_client_event_msg_recv_register(
    struct doca_comch_client* comch_client, doca_comch_event_msg_recv_cb_t recv_event_cb);

/**
 * Sets the callbacks that tell the client when the server starts a consumer, and when that consumer
 * expires because it has stopped or the connection has ended.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the client is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_STABLE doca_error_t doca_comch_client_event_consumer_register(
    struct doca_comch_client* comch_client, doca_comch_event_consumer_cb_t new_consumer_event_cb,
    doca_comch_event_consumer_cb_t expired_consumer_event_cb);

/**
 * Gets the client's connection, which can be used once the client is running. The client owns the
 * handle, which is valid until the client is started again or destroyed.
 *
 * Returns DOCA_ERROR_BAD_STATE if the client is idle.
 */
DOCA_STABLE doca_error_t doca_comch_client_get_connection(
    const struct doca_comch_client* comch_client, struct doca_comch_connection** connection);

/**
 * Allocates a task that sends the `len` bytes at `msg` to the server, on the connection `peer`. The
 * message is copied, so `msg` may be reused at once. The caller frees the task with
 * doca_task_free(). Submitting returns DOCA_ERROR_NOT_CONNECTED if the connection has ended.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the client is running with send tasks enabled, and
 * DOCA_ERROR_NO_MEMORY if all of those tasks are allocated. Returns DOCA_ERROR_INVALID_VALUE if
 * `len` is above the maximum message size of either end, or if `peer` is not this client's.
 */
DOCA_STABLE doca_error_t doca_comch_client_task_send_alloc_init(
    struct doca_comch_client* comch_client, struct doca_comch_connection* peer, const void* msg,
    uint32_t len, struct doca_comch_task_send** task);

/** Returns a control message's send task as a `doca_task`, to submit or free it. */
DOCA_STABLE struct doca_task* doca_comch_task_send_as_task(struct doca_comch_task_send* task);

/** Returns the server that owns `connection`, or NULL if a client owns it. */
DOCA_STABLE struct doca_comch_server* doca_comch_server_get_server_ctx(
    const struct doca_comch_connection* connection);

/** Returns the client that owns `connection`, or NULL if a server owns it. */
DOCA_STABLE struct doca_comch_client* doca_comch_client_get_client_ctx(
    const struct doca_comch_connection* connection);

/** Stores a value in the connection, for doca_comch_connection_get_user_data() to return. */
DOCA_STABLE doca_error_t doca_comch_connection_set_user_data(
    struct doca_comch_connection* connection, union doca_data user_data);

/** Returns the value that doca_comch_connection_set_user_data() stored, or 0 if there is none. */
DOCA_STABLE union doca_data doca_comch_connection_get_user_data(
    const struct doca_comch_connection* connection);

/**
 * Takes a snapshot of the connection's counters, for doca_comch_connection_get_counter() to read.
 *
 * Returns DOCA_ERROR_CONNECTION_INPROGRESS while the client is still connecting, and
 * DOCA_ERROR_CONNECTION_ABORTED once the connection has ended.
 */
DOCA_STABLE doca_error_t
doca_comch_connection_update_info(struct doca_comch_connection* comch_connection);

/**
 * Gets one counter from the snapshot that doca_comch_connection_update_info() last took. Before the
 * first snapshot, every counter is 0. Only control messages are counted.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `counter_type` is unknown.
 */
DOCA_STABLE doca_error_t
doca_comch_connection_get_counter(const struct doca_comch_connection* comch_connection,
                                  enum doca_comch_counter counter_type, uint64_t* counter_value);

SOFTDPU_END_C

#endif
