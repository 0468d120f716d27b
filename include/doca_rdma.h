/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * RDMA: sends and receives, and reads, writes and atomics on a peer's memory, over reliable
 * connections.
 *
 * Create a context, configure the task types that you need, connect it to a progress engine and
 * start it. Then make connections, either by exchanging the bytes of doca_rdma_export() or through
 * the connection manager, and submit tasks. The manual's page is docs/libraries/rdma.md.
 */
#ifndef DOCA_RDMA_H_
#define DOCA_RDMA_H_

#include <rdma/rdma_cma.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_buf;
struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_dpa_completion;
struct doca_gpu_dev_rdma;
struct doca_sync_event_remote_net;
struct doca_task;

/** An RDMA context: connections on one device, and the receive queue that they share. */
struct doca_rdma;

/**
 * One reliable connection. The handle is valid until the program disconnects or rejects it, its
 * failure callback returns, or its context becomes idle.
 */
struct doca_rdma_connection;

/** An address and a port, for the connection manager. */
struct doca_rdma_addr;

/** The handle by which DPA kernels refer to an RDMA context. */
typedef uint64_t doca_dpa_dev_rdma_t;

/** The transport of a context's connections. softdpu supports only RC (reliable connection). */
enum doca_rdma_transport_type {
  DOCA_RDMA_TRANSPORT_TYPE_RC,
  DOCA_RDMA_TRANSPORT_TYPE_DC,
};

/** The form in which an address is written. */
enum doca_rdma_addr_type {
  DOCA_RDMA_ADDR_TYPE_IPv4,
  DOCA_RDMA_ADDR_TYPE_IPv6,
  DOCA_RDMA_ADDR_TYPE_GID,
};

/** The operation of the peer that completed a receive task. */
enum doca_rdma_opcode {
  DOCA_RDMA_OPCODE_RECV_SEND = 0,
  DOCA_RDMA_OPCODE_RECV_SEND_WITH_IMM,
  DOCA_RDMA_OPCODE_RECV_WRITE_WITH_IMM,
};

/** A global identifier (GID): one address of an RDMA port. */
struct doca_rdma_gid {
  uint8_t raw[DOCA_GID_BYTE_LENGTH]; /**< The address, in network byte order. */
};

/* ---- Capabilities ---- */

/** Gets the largest size that doca_rdma_set_recv_queue_size() accepts on the device. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_get_max_recv_queue_size(
    const struct doca_devinfo* devinfo, uint32_t* max_recv_queue_size);

/** Gets the largest size that doca_rdma_set_send_queue_size() accepts on the device. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_get_max_send_queue_size(
    const struct doca_devinfo* devinfo, uint32_t* max_send_queue_size);

/** Gets the largest length that doca_rdma_set_max_send_buf_list_len() accepts on the device. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_get_max_send_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_send_buf_list_len);

/** Gets the largest number of bytes that one task can transfer on the device. */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_get_max_message_size(const struct doca_devinfo* devinfo, uint32_t* max_message_size);

/** Gets the number of entries in the GID table of the device's port, unused ones included. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_get_gid_table_size(const struct doca_devinfo* devinfo,
                                                                uint32_t* gid_table_size);

/**
 * Copies `num_entries` entries of the device's GID table, from `start_index` on, into the caller's
 * `gid_array`. An unused entry is all zeros.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the range goes past the end of the table.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_get_gid(const struct doca_devinfo* devinfo,
                                                     uint32_t start_index, uint32_t num_entries,
                                                     struct doca_rdma_gid* gid_array);

/**
 * Returns DOCA_SUCCESS for DOCA_RDMA_TRANSPORT_TYPE_RC, and DOCA_ERROR_NOT_SUPPORTED for any other
 * transport.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_transport_type_is_supported(
    const struct doca_devinfo* devinfo, enum doca_rdma_transport_type transport_type);

/* ---- The context ---- */

/** Creates an idle RDMA context on `dev`. The caller destroys it with doca_rdma_destroy(). */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_create(struct doca_dev* dev, struct doca_rdma** rdma);

/**
 * Destroys an RDMA context.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and inside a task or connection callback
 * of the context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_destroy(struct doca_rdma* rdma);

/**
 * Returns the RDMA context as a `doca_ctx`, for doca_pe_connect_ctx(), doca_ctx_start() and
 * doca_ctx_stop().
 *
 * Starting finishes at once. Stopping ends every connection, and finishes at once if no task is
 * allocated and no callback of the context is running.
 */
DOCA_EXPERIMENTAL struct doca_ctx* doca_rdma_as_ctx(struct doca_rdma* rdma);

/**
 * Sets how many operations each connection may have posted to the device at once. Further tasks
 * wait in order. The size is rounded up to a power of two, and the default is 128.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_NOT_SUPPORTED if
 * `send_queue_size` is 0 or above doca_rdma_cap_get_max_send_queue_size().
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_send_queue_size(struct doca_rdma* rdma,
                                                             uint32_t send_queue_size);

/** Gets the size of each connection's send queue, after rounding. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_send_queue_size(const struct doca_rdma* rdma,
                                                             uint32_t* send_queue_size);

/**
 * Sets how many receives DPA kernels may have posted on the context. The size is rounded up to a
 * power of two, and the default is 1024. Call doca_ctx_set_datapath_on_dpa() first: on the CPU, the
 * number of receive tasks sizes the queue.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle. Returns DOCA_ERROR_NOT_SUPPORTED if the
 * data path is on the CPU, or if `recv_queue_size` is 0 or above
 * doca_rdma_cap_get_max_recv_queue_size().
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_recv_queue_size(struct doca_rdma* rdma,
                                                             uint32_t recv_queue_size);

/**
 * Gets the size of the receive queue of a context on the DPA, after rounding.
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED if the data path is on the CPU.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_recv_queue_size(const struct doca_rdma* rdma,
                                                             uint32_t* recv_queue_size);

/**
 * Sets how many buffers the local list of a send, write or read task may have. The default is 1.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if
 * `max_send_buf_list_len` is 0 or above doca_rdma_cap_get_max_send_buf_list_len().
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_max_send_buf_list_len(struct doca_rdma* rdma,
                                                                   uint32_t max_send_buf_list_len);

/** Gets how many buffers the local list of a send, write or read task may have. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_max_send_buf_list_len(const struct doca_rdma* rdma,
                                                                   uint32_t* max_send_buf_list_len);

/**
 * Selects the transport of the context's connections. RC is the default.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_NOT_SUPPORTED for any
 * transport but DOCA_RDMA_TRANSPORT_TYPE_RC.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_set_transport_type(struct doca_rdma* rdma, enum doca_rdma_transport_type transport_type);

/** Gets the context's transport, which is always DOCA_RDMA_TRANSPORT_TYPE_RC. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_transport_type(
    const struct doca_rdma* rdma, enum doca_rdma_transport_type* transport_type);

/**
 * Sets the MTU of the connections that doca_rdma_export() makes. Each uses the smaller of its two
 * ends' values. The default is the port's active MTU. The connection manager chooses the MTU of its
 * own connections.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_NOT_SUPPORTED if `mtu` is
 * above the port's active MTU.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_mtu(struct doca_rdma* rdma, enum doca_mtu_size mtu);

/**
 * Gets the MTU that doca_rdma_set_mtu() set. If none was set, gets the port's active MTU, or the
 * smallest MTU that doca_rdma_connect() has agreed with a peer while the context has been running.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_mtu(const struct doca_rdma* rdma,
                                                 enum doca_mtu_size* mtu);

/**
 * Sets what peers may do to this process's memory through the context's connections. `permissions`
 * combines DOCA_ACCESS_FLAG_RDMA_READ, DOCA_ACCESS_FLAG_RDMA_WRITE and
 * DOCA_ACCESS_FLAG_RDMA_ATOMIC; the default is none. The mmap that a peer accesses must have the
 * permission too. DOCA_ACCESS_FLAG_LOCAL_READ_WRITE is accepted and grants nothing.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE for any
 * other flag.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_permissions(struct doca_rdma* rdma,
                                                         uint32_t permissions);

/** Gets the access flags that doca_rdma_set_permissions() set, or 0 if it was not called. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_permissions(struct doca_rdma* rdma,
                                                         uint32_t* permissions);

/**
 * Sets whether packets carry a global routing header (GRH), which addresses them by GID. The
 * default is on, and both ends of a connection must agree. Only connections from doca_rdma_export()
 * use this setting.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_NOT_SUPPORTED if
 * `grh_enabled` is 0 on an Ethernet port.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_grh_enabled(struct doca_rdma* rdma,
                                                         uint8_t grh_enabled);

/** Gets 1 if packets carry a global routing header (GRH), and 0 if they do not. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_grh_enabled(const struct doca_rdma* rdma,
                                                         uint8_t* grh_enabled);

/**
 * Selects the entry of the port's GID table that is the local address of the connections from
 * doca_rdma_export(). The default is 0. On a RoCE NIC, choose the entry that holds the NIC's IP
 * address.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if
 * `gid_index` is outside the table. An unused entry is accepted here, and refused by
 * doca_rdma_export().
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_gid_index(struct doca_rdma* rdma, uint32_t gid_index);

/** Gets the index of the GID that the connections from doca_rdma_export() use. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_gid_index(const struct doca_rdma* rdma,
                                                       uint32_t* gid_index);

/**
 * Sets the service level, which is 0 by default. Only connections from doca_rdma_export() use this
 * setting.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if `sl` is
 * above 15.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_sl(struct doca_rdma* rdma, uint32_t sl);

/** Gets the service level of the connections from doca_rdma_export(). */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_sl(const struct doca_rdma* rdma, uint32_t* sl);

/**
 * Sets how many milliseconds doca_rdma_connect_to_addr() allows for resolving the server's address,
 * and then again for resolving the route. The default is 5000.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if
 * `timeout` is 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_connection_request_timeout(struct doca_rdma* rdma,
                                                                        uint16_t timeout);

/** Gets the timeout, in milliseconds, for resolving a server's address or the route to it. */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_get_connection_request_timeout(const struct doca_rdma* rdma, uint16_t* timeout);

/**
 * Sets how many connections the context may have at once. The default is 1. A connection whose peer
 * has left still counts until doca_rdma_connection_disconnect().
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_NOT_SUPPORTED if
 * `max_num_connections` is 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_max_num_connections(struct doca_rdma* rdma,
                                                                 uint16_t max_num_connections);

/** Gets how many connections the context may have at once. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_max_num_connections(struct doca_rdma* rdma,
                                                                 uint16_t* max_num_connections);

/**
 * Sets how often a send is retried when the peer has no receive posted (receiver not ready, RNR). 0
 * to 6 is a number of retries, 0.64 ms apart. 7, the default, retries without limit. With any count
 * below 7, softdpu's own device waits at least 100 ms.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_NOT_SUPPORTED if
 * `rnr_retry_count` is above 7.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_rnr_retry_count(struct doca_rdma* rdma,
                                                             uint8_t rnr_retry_count);

/** Gets how often a send is retried when the peer has no receive posted. 7 means no limit. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_rnr_retry_count(const struct doca_rdma* rdma,
                                                             uint8_t* rnr_retry_count);

/* ---- Other data paths ---- */

/**
 * Selects the DPA completion context that receives the results of the operations that kernels post
 * on `rdma`. Without one, the results are dropped. `dpa_comp` must be started before `rdma` is, or
 * doca_ctx_start() returns DOCA_ERROR_BAD_STATE.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the RDMA context is idle.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_dpa_completion_attach(struct doca_rdma* rdma, struct doca_dpa_completion* dpa_comp);

/**
 * Gets the handle that DPA kernels pass to the functions of doca_dpa_dev_rdma.h. The context need
 * not have a connection yet. The handle is valid until the context stops.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running with its data path on the DPA.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_dpa_handle(struct doca_rdma* rdma,
                                                        doca_dpa_dev_rdma_t* dpa_rdma);

/** Returns DOCA_ERROR_NOT_SUPPORTED, since softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_gpu_handle(struct doca_rdma* rdma,
                                                        struct doca_gpu_dev_rdma** gpu_rdma);

/* ---- Connecting by exchanging connection details ---- */

/**
 * Creates a connection, and gets the connection details that the peer must pass to
 * doca_rdma_connect(). The details belong to the connection, and are valid as long as its handle.
 * The connection takes tasks once this side has called doca_rdma_connect() too.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running, DOCA_ERROR_FULL if it has its maximum
 * number of connections, and DOCA_ERROR_INVALID_VALUE if the selected GID entry is unused. If the
 * device cannot create a queue pair, returns DOCA_ERROR_NO_MEMORY or DOCA_ERROR_DRIVER.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_export(struct doca_rdma* rdma,
                                                const void** local_rdma_conn_details,
                                                size_t* local_rdma_conn_details_size,
                                                struct doca_rdma_connection** rdma_connection);

/**
 * Connects `rdma_connection`, which came from doca_rdma_export(), to the peer that exported
 * `remote_rdma_conn_details`. The call does not wait for the peer, and no connection callback runs.
 * The caller may free the details afterwards.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and the connection is still
 * unconnected, and DOCA_ERROR_INVALID_VALUE if the connection is another context's. Returns
 * DOCA_ERROR_CONNECTION_ABORTED if the details are damaged, come from another kind of device,
 * disagree about GRH, or give an address that the local GID cannot reach.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connect(struct doca_rdma* rdma,
                                                 const void* remote_rdma_conn_details,
                                                 size_t remote_rdma_conn_details_size,
                                                 struct doca_rdma_connection* rdma_connection);

/* ---- Connecting through the connection manager ---- */

/**
 * Called on a server when a client asks to connect. Answer with doca_rdma_connection_accept() or
 * doca_rdma_connection_reject(), in the callback or later.
 */
typedef void (*doca_rdma_connection_request_cb_t)(struct doca_rdma_connection* rdma_connection,
                                                  union doca_data ctx_user_data);

/** Called when a connection is ready for tasks, before any receive completes on it. */
typedef void (*doca_rdma_connection_established_cb_t)(struct doca_rdma_connection* rdma_connection,
                                                      union doca_data connection_user_data,
                                                      union doca_data ctx_user_data);

/**
 * Called when a connection could not be established. The connection no longer counts towards the
 * context's maximum, and its handle is invalid once the callback returns.
 */
typedef void (*doca_rdma_connection_failure_cb_t)(struct doca_rdma_connection* rdma_connection,
                                                  union doca_data connection_user_data,
                                                  union doca_data ctx_user_data);

/**
 * Called when the peer has disconnected or exited. The handle stays valid until the program calls
 * doca_rdma_connection_disconnect().
 */
typedef void (*doca_rdma_connection_disconnection_cb_t)(
    struct doca_rdma_connection* rdma_connection, union doca_data connection_user_data,
    union doca_data ctx_user_data);

/**
 * Sets the callbacks of the connection manager, which run inside doca_pe_progress().
 * `doca_rdma_connect_request_cb` may be NULL if the context never listens.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if one of
 * the other three callbacks is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_connection_state_callbacks(
    struct doca_rdma* rdma, doca_rdma_connection_request_cb_t doca_rdma_connect_request_cb,
    doca_rdma_connection_established_cb_t doca_rdma_connect_established_cb,
    doca_rdma_connection_failure_cb_t doca_rdma_connect_failure_cb,
    doca_rdma_connection_disconnection_cb_t doca_rdma_disconnect_cb);

/**
 * Creates a server address for doca_rdma_connect_to_addr(). `address` is copied, and must be
 * numeric: `192.0.2.1`, `2001:db8::1`, or a GID written as an IPv6 address. A link-local address
 * takes a `%interface` suffix. The caller destroys the object with doca_rdma_addr_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `addr_type` is unknown, or `address` is not of that type.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_addr_create(enum doca_rdma_addr_type addr_type,
                                                     const char* address, uint16_t port,
                                                     struct doca_rdma_addr** addr);

/**
 * Destroys an address that doca_rdma_addr_create() made.
 *
 * Returns DOCA_ERROR_BAD_STATE while a connection that was made to the address exists, and for a
 * client's address that a server got from doca_rdma_connection_get_addr().
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_addr_destroy(struct doca_rdma_addr* addr);

/** Gets the type, text and port of an address. The text is valid as long as `addr` is. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_addr_get_params(struct doca_rdma_addr* addr,
                                                         enum doca_rdma_addr_type* addr_type,
                                                         const char** address, uint16_t* port);

/**
 * Starts listening for connection requests on `port`, at every local IPv4 and IPv6 address. Each
 * request goes to the request callback. A context may listen on several ports.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and has all four connection callbacks,
 * and DOCA_ERROR_NOT_SUPPORTED if it has no progress engine. Returns DOCA_ERROR_CONNECTION_ABORTED
 * if the port cannot be used, as when something listens on it already.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_start_listen_to_port(struct doca_rdma* rdma,
                                                              uint16_t port);

/**
 * Stops listening on `port`. Existing connections stay up. On a context that is stopping, the call
 * succeeds and does nothing, because the stop has closed every listener.
 *
 * Returns DOCA_ERROR_BAD_STATE if the context is idle, DOCA_ERROR_NOT_SUPPORTED if it has no
 * progress engine, and DOCA_ERROR_CONNECTION_ABORTED if it does not listen on `port`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_stop_listen_to_port(struct doca_rdma* rdma, uint16_t port);

/**
 * Accepts a connection that the request callback reported, and sends the client `private_data_len`
 * bytes of `private_data`, which may be NULL if the length is 0. The established or the failure
 * callback follows.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and the request is still unanswered.
 * Returns DOCA_ERROR_CONNECTION_ABORTED if the client has given up or the connection manager
 * refuses the call; the failure callback then follows.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connection_accept(
    struct doca_rdma_connection* rdma_connection, void* private_data, uint8_t private_data_len);

/**
 * Rejects a connection that the request callback reported, and destroys its handle. The client gets
 * its failure callback.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running, and if the connection has been
 * accepted or did not come from a request.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_connection_reject(struct doca_rdma_connection* rdma_connection);

/**
 * Starts connecting to the server at `addr`. The result comes to the established or the failure
 * callback, with the new connection and `connection_user_data`. `addr` cannot be destroyed while
 * that connection exists.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and has connection callbacks, and
 * DOCA_ERROR_FULL if it has its maximum number of connections. Returns DOCA_ERROR_NOT_SUPPORTED if
 * the context has no progress engine, or for a GID on InfiniBand. Returns
 * DOCA_ERROR_CONNECTION_ABORTED if address resolution cannot start.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connect_to_addr(struct doca_rdma* rdma,
                                                         struct doca_rdma_addr* addr,
                                                         union doca_data connection_user_data);

/**
 * Creates a connection for a request that the program received on its own librdmacm listener.
 * `cm_id` is the id of the RDMA_CM_EVENT_CONNECT_REQUEST. Call doca_rdma_bridge_accept() next.
 *
 * On success the connection owns `cm_id`, and destroys it when the connection is destroyed. The
 * id's events still go to the program's event channel. On failure the program keeps the id.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running, DOCA_ERROR_FULL if it has its maximum
 * number of connections, and DOCA_ERROR_CONNECTION_ABORTED if the request arrived on another NIC
 * than the context's. Returns DOCA_ERROR_NOT_SUPPORTED if the context has no progress engine, or if
 * the id is not on a device that softdpu uses: run the program with `softdpu run --verbs` or
 * `--system-rdma`.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_bridge_prepare_connection(struct doca_rdma* rdma, struct rdma_cm_id* cm_id,
                                    struct doca_rdma_connection** rdma_connection);

/**
 * Accepts a connection from doca_rdma_bridge_prepare_connection(), and sends the client
 * `private_data_len` bytes of `private_data`, which may be NULL if the length is 0.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and the request is still unanswered,
 * and DOCA_ERROR_INVALID_VALUE if the connection is another context's. Returns
 * DOCA_ERROR_CONNECTION_ABORTED if the connection manager refuses the call; a later
 * doca_pe_progress() then destroys the connection.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_bridge_accept(struct doca_rdma* rdma, void* private_data, uint8_t private_data_len,
                        struct doca_rdma_connection* rdma_connection);

/**
 * Tells the context that the program has read RDMA_CM_EVENT_ESTABLISHED for a connection from
 * doca_rdma_bridge_prepare_connection(). The established callback follows, if one is set.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running and the connection has been accepted,
 * and DOCA_ERROR_INVALID_VALUE if the connection is another context's.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_bridge_established(struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection);

/* ---- Connections ---- */

/**
 * Closes a connection and destroys its handle, so that it no longer counts towards the context's
 * maximum. Its unfinished tasks fail with DOCA_ERROR_IO_FAILED; receive tasks stay posted for the
 * other connections. No disconnection callback runs on this side.
 *
 * The connection may be in any state. Call this also after the peer has disconnected.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_connection_disconnect(struct doca_rdma_connection* rdma_connection);

/**
 * Gets the peer's address. On a client, this is the object that was given to
 * doca_rdma_connect_to_addr(). On a server, the connection owns the object.
 *
 * Returns DOCA_ERROR_BAD_STATE for a connection from doca_rdma_export(), which has no address.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connection_get_addr(
    const struct doca_rdma_connection* rdma_connection, struct doca_rdma_addr** addr);

/**
 * Gets the id by which DPA kernels refer to the connection. A new connection takes the lowest id
 * that is free in its context, counting from 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connection_get_id(
    const struct doca_rdma_connection* rdma_connection, uint32_t* connection_id);

/** Sets the `connection_user_data` that the connection's callbacks receive. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connection_set_user_data(
    struct doca_rdma_connection* rdma_connection, union doca_data connection_user_data);

/** Gets the `connection_user_data` that the connection's callbacks receive. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connection_get_user_data(
    const struct doca_rdma_connection* rdma_connection, union doca_data* connection_user_data);

/* ---- Tasks ----
 *
 * A task reads the data section of a source buffer. It appends to a destination buffer, whose data
 * length grows. Local buffers may be lists, except for atomics; only the first buffer of a remote
 * list is used. The tasks of one connection run in the order of submission.
 */

/** A task that takes the next send, or write with immediate, from any connection. */
struct doca_rdma_task_receive;

/**
 * Called inside doca_pe_progress() when a receive task has succeeded or failed. The program may
 * then submit the task again or free it.
 */
typedef void (*doca_rdma_task_receive_completion_cb_t)(struct doca_rdma_task_receive* task,
                                                       union doca_data task_user_data,
                                                       union doca_data ctx_user_data);

/** Returns DOCA_SUCCESS, because every device supports receive tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_receive_is_supported(const struct doca_devinfo* devinfo);

/**
 * Gets the largest length that doca_rdma_task_receive_set_dst_buf_list_len() accepts on the device.
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED for any transport but DOCA_RDMA_TRANSPORT_TYPE_RC.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_task_receive_get_max_dst_buf_list_len(
    const struct doca_devinfo* devinfo, enum doca_rdma_transport_type transport_type,
    uint32_t* max_buf_list_len);

/**
 * Enables receive tasks: sets their success and error callbacks, and how many of these tasks may be
 * allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_receive_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_receive_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_receive_completion_cb_t error_task_completion_cb, uint32_t num_tasks);

/**
 * Sets how many buffers the destination list of a receive task may have. The default is 1.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if
 * `buf_list_len` is 0 or above doca_rdma_cap_task_receive_get_max_dst_buf_list_len().
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_receive_set_dst_buf_list_len(struct doca_rdma* rdma,
                                                                           uint32_t buf_list_len);

/** Gets how many buffers the destination list of a receive task may have. */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_task_receive_get_dst_buf_list_len(const struct doca_rdma* rdma, uint32_t* buf_list_len);

/**
 * Allocates a task that takes the next send, or write with immediate, from any connection of the
 * context. A send's bytes are appended to `dst_buf`, which may be a list, or NULL to receive an
 * empty message. A write with immediate leaves `dst_buf` unchanged. A message that does not fit
 * fails the task and breaks its connection. The task may be submitted before any connection exists.
 *
 * The caller frees the task with doca_task_free(), and must keep its buffer valid from submission
 * until the callback.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running on the CPU with receive tasks enabled,
 * and DOCA_ERROR_NO_MEMORY if all of those tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_receive_allocate_init(
    struct doca_rdma* rdma, struct doca_buf* dst_buf, union doca_data user_data,
    struct doca_rdma_task_receive** task);

/** Returns a receive task as a `doca_task`, to submit or free it. */
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_receive_as_task(
    struct doca_rdma_task_receive* task);

/**
 * Sets the destination buffer of a receive task. The call is ignored while the task is in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_receive_set_dst_buf(struct doca_rdma_task_receive* task,
                                                          struct doca_buf* dst_buf);

/** Returns the destination buffer of a receive task. */
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_receive_get_dst_buf(
    const struct doca_rdma_task_receive* task);

/** Returns which operation of the peer completed a successful receive task. */
DOCA_EXPERIMENTAL enum doca_rdma_opcode doca_rdma_task_receive_get_result_opcode(
    const struct doca_rdma_task_receive* task);

/**
 * Returns how many bytes a successful receive task received. For a write with immediate, this is
 * the number of bytes that the peer wrote.
 */
DOCA_EXPERIMENTAL uint32_t
doca_rdma_task_receive_get_result_len(const struct doca_rdma_task_receive* task);

/**
 * Returns the immediate data of a successful receive task, with no byte swap, or 0 if the peer sent
 * none.
 */
DOCA_EXPERIMENTAL doca_be32_t
doca_rdma_task_receive_get_result_immediate_data(const struct doca_rdma_task_receive* task);

/** Returns the connection on which the message of a successful receive task arrived. */
DOCA_EXPERIMENTAL const struct doca_rdma_connection*
doca_rdma_task_receive_get_result_rdma_connection(const struct doca_rdma_task_receive* task);

/** A task that sends a message to one of the peer's receives. */
struct doca_rdma_task_send;

/**
 * Called inside doca_pe_progress() when a send task has succeeded or failed. The program may then
 * submit the task again or free it.
 */
typedef void (*doca_rdma_task_send_completion_cb_t)(struct doca_rdma_task_send* task,
                                                    union doca_data task_user_data,
                                                    union doca_data ctx_user_data);

/** Returns DOCA_SUCCESS, because every device supports send tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_send_is_supported(const struct doca_devinfo* devinfo);

/**
 * Enables send tasks: sets their success and error callbacks, and how many of these tasks may be
 * allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_send_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_send_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_send_completion_cb_t error_task_completion_cb, uint32_t num_tasks);

/**
 * Allocates a task that sends the data of `src_buf` to the peer's next posted receive. `src_buf`
 * may be a list, or NULL for an empty message.
 *
 * The caller frees the task with doca_task_free(), and must keep its buffer valid from submission
 * until the callback. Submitting returns DOCA_ERROR_NOT_CONNECTED if `rdma_connection` is not
 * connected yet, or the program has disconnected it.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running on the CPU with send tasks enabled,
 * and DOCA_ERROR_NO_MEMORY if all of those tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_send_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    const struct doca_buf* src_buf, union doca_data user_data, struct doca_rdma_task_send** task);

/** Returns a send task as a `doca_task`, to submit or free it. */
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_send_as_task(struct doca_rdma_task_send* task);

/** Sets the local source buffer of a send task. The call is ignored while the task is in flight. */
DOCA_EXPERIMENTAL void doca_rdma_task_send_set_src_buf(struct doca_rdma_task_send* task,
                                                       const struct doca_buf* src_buf);

/** Returns the local source buffer of a send task. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_rdma_task_send_get_src_buf(
    const struct doca_rdma_task_send* task);

/** Sets the connection of a send task. The call is ignored while the task is in flight. */
DOCA_EXPERIMENTAL void doca_rdma_task_send_set_rdma_connection(
    struct doca_rdma_task_send* task, struct doca_rdma_connection* rdma_connection);

/** Returns the connection of a send task. */
DOCA_EXPERIMENTAL const struct doca_rdma_connection* doca_rdma_task_send_get_rdma_connection(
    const struct doca_rdma_task_send* task);

/** A task that sends a message and 32 bits of immediate data to one of the peer's receives. */
struct doca_rdma_task_send_imm;

/**
 * Called inside doca_pe_progress() when a send-with-immediate task has succeeded or failed. The
 * program may then submit the task again or free it.
 */
typedef void (*doca_rdma_task_send_imm_completion_cb_t)(struct doca_rdma_task_send_imm* task,
                                                        union doca_data task_user_data,
                                                        union doca_data ctx_user_data);

/** Returns DOCA_SUCCESS, because every device supports send-with-immediate tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_send_imm_is_supported(const struct doca_devinfo* devinfo);

/**
 * Enables send-with-immediate tasks: sets their success and error callbacks, and how many of these
 * tasks may be allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_send_imm_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_send_imm_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_send_imm_completion_cb_t error_task_completion_cb, uint32_t num_tasks);

/**
 * Allocates a task that sends the data of `src_buf`, and `immediate_data`, to the peer's next
 * posted receive. `src_buf` may be a list, or NULL for an empty message. `immediate_data` arrives
 * with no byte swap.
 *
 * The caller frees the task with doca_task_free(), and must keep its buffer valid from submission
 * until the callback. Submitting returns DOCA_ERROR_NOT_CONNECTED if `rdma_connection` is not
 * connected yet, or the program has disconnected it.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running on the CPU with send-with-immediate
 * tasks enabled, and DOCA_ERROR_NO_MEMORY if all of those tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_send_imm_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    const struct doca_buf* src_buf, doca_be32_t immediate_data, union doca_data user_data,
    struct doca_rdma_task_send_imm** task);

/** Returns a send-with-immediate task as a `doca_task`, to submit or free it. */
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_send_imm_as_task(
    struct doca_rdma_task_send_imm* task);

/**
 * Sets the local source buffer of a send-with-immediate task. The call is ignored while the task is
 * in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_send_imm_set_src_buf(struct doca_rdma_task_send_imm* task,
                                                           const struct doca_buf* src_buf);

/** Returns the local source buffer of a send-with-immediate task. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_rdma_task_send_imm_get_src_buf(
    const struct doca_rdma_task_send_imm* task);

/**
 * Sets the immediate data of a send-with-immediate task. The call is ignored while the task is in
 * flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_send_imm_set_immediate_data(
    struct doca_rdma_task_send_imm* task, doca_be32_t immediate_data);

/** Returns the immediate data of a send-with-immediate task. */
DOCA_EXPERIMENTAL doca_be32_t
doca_rdma_task_send_imm_get_immediate_data(const struct doca_rdma_task_send_imm* task);

/**
 * Sets the connection of a send-with-immediate task. The call is ignored while the task is in
 * flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_send_imm_set_rdma_connection(
    struct doca_rdma_task_send_imm* task, struct doca_rdma_connection* rdma_connection);

/** Returns the connection of a send-with-immediate task. */
DOCA_EXPERIMENTAL const struct doca_rdma_connection* doca_rdma_task_send_imm_get_rdma_connection(
    const struct doca_rdma_task_send_imm* task);

/** A task that copies from the peer's memory to local memory. */
struct doca_rdma_task_read;

/**
 * Called inside doca_pe_progress() when a read task has succeeded or failed. The program may then
 * submit the task again or free it.
 */
typedef void (*doca_rdma_task_read_completion_cb_t)(struct doca_rdma_task_read* task,
                                                    union doca_data task_user_data,
                                                    union doca_data ctx_user_data);

/** Returns DOCA_SUCCESS, because every device supports read tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_read_is_supported(const struct doca_devinfo* devinfo);

/**
 * Enables read tasks: sets their success and error callbacks, and how many of these tasks may be
 * allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_read_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_read_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_read_completion_cb_t error_task_completion_cb, uint32_t num_tasks);

/**
 * Allocates a task that reads the data of the remote `src_buf` and appends it to the local
 * `dst_buf`. `dst_buf` may be a list, but only the first buffer of `src_buf` is read. A NULL
 * `src_buf` reads nothing. The peer's context and mmap must both have DOCA_ACCESS_FLAG_RDMA_READ.
 *
 * The caller frees the task with doca_task_free(), and must keep its buffers valid from submission
 * until the callback. Submitting returns DOCA_ERROR_NOT_CONNECTED if `rdma_connection` is not
 * connected yet, or the program has disconnected it.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running on the CPU with read tasks enabled,
 * and DOCA_ERROR_NO_MEMORY if all of those tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_read_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    const struct doca_buf* src_buf, struct doca_buf* dst_buf, union doca_data user_data,
    struct doca_rdma_task_read** task);

/** Returns a read task as a `doca_task`, to submit or free it. */
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_read_as_task(struct doca_rdma_task_read* task);

/**
 * Sets the remote source buffer of a read task. The call is ignored while the task is in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_read_set_src_buf(struct doca_rdma_task_read* task,
                                                       const struct doca_buf* src_buf);

/** Returns the remote source buffer of a read task. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_rdma_task_read_get_src_buf(
    const struct doca_rdma_task_read* task);

/**
 * Sets the local destination buffer of a read task. The call is ignored while the task is in
 * flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_read_set_dst_buf(struct doca_rdma_task_read* task,
                                                       struct doca_buf* dst_buf);

/** Returns the local destination buffer of a read task. */
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_read_get_dst_buf(
    const struct doca_rdma_task_read* task);

/** Returns how many bytes a successful read task read. */
DOCA_EXPERIMENTAL uint32_t
doca_rdma_task_read_get_result_len(const struct doca_rdma_task_read* task);

/** Sets the connection of a read task. The call is ignored while the task is in flight. */
DOCA_EXPERIMENTAL void doca_rdma_task_read_set_rdma_connection(
    struct doca_rdma_task_read* task, struct doca_rdma_connection* rdma_connection);

/** Returns the connection of a read task. */
DOCA_EXPERIMENTAL const struct doca_rdma_connection* doca_rdma_task_read_get_rdma_connection(
    const struct doca_rdma_task_read* task);

/** A task that copies from local memory to the peer's memory. */
struct doca_rdma_task_write;

/**
 * Called inside doca_pe_progress() when a write task has succeeded or failed. The program may then
 * submit the task again or free it.
 */
typedef void (*doca_rdma_task_write_completion_cb_t)(struct doca_rdma_task_write* task,
                                                     union doca_data task_user_data,
                                                     union doca_data ctx_user_data);

/** Returns DOCA_SUCCESS, because every device supports write tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_write_is_supported(const struct doca_devinfo* devinfo);

/**
 * Enables write tasks: sets their success and error callbacks, and how many of these tasks may be
 * allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_write_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_write_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_write_completion_cb_t error_task_completion_cb, uint32_t num_tasks);

/**
 * Allocates a task that appends the data of the local `src_buf` to the remote `dst_buf`. `src_buf`
 * may be a list, but only the first buffer of `dst_buf` is written. Both may be NULL, to write
 * nothing. The peer's context and mmap must both have DOCA_ACCESS_FLAG_RDMA_WRITE.
 *
 * The caller frees the task with doca_task_free(), and must keep its buffers valid from submission
 * until the callback. Submitting returns DOCA_ERROR_NOT_CONNECTED if `rdma_connection` is not
 * connected yet, or the program has disconnected it.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running on the CPU with write tasks enabled,
 * and DOCA_ERROR_NO_MEMORY if all of those tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_write_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    const struct doca_buf* src_buf, struct doca_buf* dst_buf, union doca_data user_data,
    struct doca_rdma_task_write** task);

/** Returns a write task as a `doca_task`, to submit or free it. */
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_write_as_task(struct doca_rdma_task_write* task);

/**
 * Sets the local source buffer of a write task. The call is ignored while the task is in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_write_set_src_buf(struct doca_rdma_task_write* task,
                                                        const struct doca_buf* src_buf);

/** Returns the local source buffer of a write task. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_rdma_task_write_get_src_buf(
    const struct doca_rdma_task_write* task);

/**
 * Sets the remote destination buffer of a write task. The call is ignored while the task is in
 * flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_write_set_dst_buf(struct doca_rdma_task_write* task,
                                                        struct doca_buf* dst_buf);

/** Returns the remote destination buffer of a write task. */
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_write_get_dst_buf(
    const struct doca_rdma_task_write* task);

/** Sets the connection of a write task. The call is ignored while the task is in flight. */
DOCA_EXPERIMENTAL void doca_rdma_task_write_set_rdma_connection(
    struct doca_rdma_task_write* task, struct doca_rdma_connection* rdma_connection);

/** Returns the connection of a write task. */
DOCA_EXPERIMENTAL const struct doca_rdma_connection* doca_rdma_task_write_get_rdma_connection(
    const struct doca_rdma_task_write* task);

/** A task that writes to the peer's memory, and then completes one of the peer's receives. */
struct doca_rdma_task_write_imm;

/**
 * Called inside doca_pe_progress() when a write-with-immediate task has succeeded or failed. The
 * program may then submit the task again or free it.
 */
typedef void (*doca_rdma_task_write_imm_completion_cb_t)(struct doca_rdma_task_write_imm* task,
                                                         union doca_data task_user_data,
                                                         union doca_data ctx_user_data);

/** Returns DOCA_SUCCESS, because every device supports write-with-immediate tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_write_imm_is_supported(const struct doca_devinfo* devinfo);

/**
 * Enables write-with-immediate tasks: sets their success and error callbacks, and how many of these
 * tasks may be allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_write_imm_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_write_imm_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_write_imm_completion_cb_t error_task_completion_cb, uint32_t num_tasks);

/**
 * Allocates a task that appends the data of the local `src_buf` to the remote `dst_buf`, and then
 * completes the peer's next posted receive with `immediate_data`, which arrives with no byte swap.
 * `src_buf` may be a list, but only the first buffer of `dst_buf` is written. Both may be NULL, to
 * send only the immediate data. The peer's context and mmap must both have
 * DOCA_ACCESS_FLAG_RDMA_WRITE.
 *
 * The caller frees the task with doca_task_free(), and must keep its buffers valid from submission
 * until the callback. Submitting returns DOCA_ERROR_NOT_CONNECTED if `rdma_connection` is not
 * connected yet, or the program has disconnected it.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running on the CPU with write-with-immediate
 * tasks enabled, and DOCA_ERROR_NO_MEMORY if all of those tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_write_imm_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    const struct doca_buf* src_buf, struct doca_buf* dst_buf, doca_be32_t immediate_data,
    union doca_data user_data, struct doca_rdma_task_write_imm** task);

/** Returns a write-with-immediate task as a `doca_task`, to submit or free it. */
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_write_imm_as_task(
    struct doca_rdma_task_write_imm* task);

/**
 * Sets the local source buffer of a write-with-immediate task. The call is ignored while the task
 * is in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_write_imm_set_src_buf(struct doca_rdma_task_write_imm* task,
                                                            const struct doca_buf* src_buf);

/** Returns the local source buffer of a write-with-immediate task. */
DOCA_EXPERIMENTAL const struct doca_buf* doca_rdma_task_write_imm_get_src_buf(
    const struct doca_rdma_task_write_imm* task);

/**
 * Sets the remote destination buffer of a write-with-immediate task. The call is ignored while the
 * task is in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_write_imm_set_dst_buf(struct doca_rdma_task_write_imm* task,
                                                            struct doca_buf* dst_buf);

/** Returns the remote destination buffer of a write-with-immediate task. */
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_write_imm_get_dst_buf(
    const struct doca_rdma_task_write_imm* task);

/**
 * Sets the immediate data of a write-with-immediate task. The call is ignored while the task is in
 * flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_write_imm_set_immediate_data(
    struct doca_rdma_task_write_imm* task, doca_be32_t immediate_data);

/** Returns the immediate data of a write-with-immediate task. */
DOCA_EXPERIMENTAL doca_be32_t
doca_rdma_task_write_imm_get_immediate_data(const struct doca_rdma_task_write_imm* task);

/**
 * Sets the connection of a write-with-immediate task. The call is ignored while the task is in
 * flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_write_imm_set_rdma_connection(
    struct doca_rdma_task_write_imm* task, struct doca_rdma_connection* rdma_connection);

/** Returns the connection of a write-with-immediate task. */
DOCA_EXPERIMENTAL const struct doca_rdma_connection* doca_rdma_task_write_imm_get_rdma_connection(
    const struct doca_rdma_task_write_imm* task);

/** A task that atomically compares and swaps a 64-bit word in the peer's memory. */
struct doca_rdma_task_atomic_cmp_swp;

/**
 * Called inside doca_pe_progress() when a compare-and-swap task has succeeded or failed. The
 * program may then submit the task again or free it.
 */
typedef void (*doca_rdma_task_atomic_cmp_swp_completion_cb_t)(
    struct doca_rdma_task_atomic_cmp_swp* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Returns DOCA_SUCCESS if the device has RDMA atomics, which compare-and-swap tasks need, and
 * DOCA_ERROR_NOT_SUPPORTED if it does not.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_atomic_cmp_swp_is_supported(const struct doca_devinfo* devinfo);

/**
 * Enables compare-and-swap tasks: sets their success and error callbacks, and how many of these
 * tasks may be allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_atomic_cmp_swp_set_conf(
    struct doca_rdma* rdma,
    doca_rdma_task_atomic_cmp_swp_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_atomic_cmp_swp_completion_cb_t error_task_completion_cb, uint32_t num_tasks);

/**
 * Allocates a task that atomically replaces the 64-bit word at the start of the data of the remote
 * `dst_buf` with `swap_data`, if the word equals `cmp_data`. Either way, the word's old value is
 * appended to the local `result_buf`. The word must be aligned to 8 bytes. The peer's context and
 * mmap must both have DOCA_ACCESS_FLAG_RDMA_ATOMIC.
 *
 * The caller frees the task with doca_task_free(), and must keep its buffers valid from submission
 * until the callback. Submitting returns DOCA_ERROR_NOT_CONNECTED if `rdma_connection` is not
 * connected yet, or the program has disconnected it.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running on the CPU with compare-and-swap tasks
 * enabled, and DOCA_ERROR_NO_MEMORY if all of those tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_atomic_cmp_swp_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection, struct doca_buf* dst_buf,
    struct doca_buf* result_buf, uint64_t cmp_data, uint64_t swap_data, union doca_data user_data,
    struct doca_rdma_task_atomic_cmp_swp** task);

/** Returns a compare-and-swap task as a `doca_task`, to submit or free it. */
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_atomic_cmp_swp_as_task(
    struct doca_rdma_task_atomic_cmp_swp* task);

/**
 * Sets the remote destination buffer of a compare-and-swap task. The call is ignored while the task
 * is in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_cmp_swp_set_dst_buf(
    struct doca_rdma_task_atomic_cmp_swp* task, struct doca_buf* dst_buf);

/** Returns the remote destination buffer of a compare-and-swap task. */
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_atomic_cmp_swp_get_dst_buf(
    const struct doca_rdma_task_atomic_cmp_swp* task);

/**
 * Sets the local result buffer of a compare-and-swap task. The call is ignored while the task is in
 * flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_cmp_swp_set_result_buf(
    struct doca_rdma_task_atomic_cmp_swp* task, struct doca_buf* result_buf);

/** Returns the local result buffer of a compare-and-swap task. */
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_atomic_cmp_swp_get_result_buf(
    const struct doca_rdma_task_atomic_cmp_swp* task);

/**
 * Sets the compare value of a compare-and-swap task. The call is ignored while the task is in
 * flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_cmp_swp_set_cmp_data(
    struct doca_rdma_task_atomic_cmp_swp* task, uint64_t cmp_data);

/** Returns the compare value of a compare-and-swap task. */
DOCA_EXPERIMENTAL uint64_t
doca_rdma_task_atomic_cmp_swp_get_cmp_data(const struct doca_rdma_task_atomic_cmp_swp* task);

/**
 * Sets the swap value of a compare-and-swap task. The call is ignored while the task is in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_cmp_swp_set_swap_data(
    struct doca_rdma_task_atomic_cmp_swp* task, uint64_t swap_data);

/** Returns the swap value of a compare-and-swap task. */
DOCA_EXPERIMENTAL uint64_t
doca_rdma_task_atomic_cmp_swp_get_swap_data(const struct doca_rdma_task_atomic_cmp_swp* task);

/**
 * Sets the connection of a compare-and-swap task. The call is ignored while the task is in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_cmp_swp_set_rdma_connection(
    struct doca_rdma_task_atomic_cmp_swp* task, struct doca_rdma_connection* rdma_connection);

/** Returns the connection of a compare-and-swap task. */
DOCA_EXPERIMENTAL const struct doca_rdma_connection*
doca_rdma_task_atomic_cmp_swp_get_rdma_connection(const struct doca_rdma_task_atomic_cmp_swp* task);

/** A task that atomically adds to a 64-bit word in the peer's memory. */
struct doca_rdma_task_atomic_fetch_add;

/**
 * Called inside doca_pe_progress() when a fetch-and-add task has succeeded or failed. The program
 * may then submit the task again or free it.
 */
typedef void (*doca_rdma_task_atomic_fetch_add_completion_cb_t)(
    struct doca_rdma_task_atomic_fetch_add* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Returns DOCA_SUCCESS if the device has RDMA atomics, which fetch-and-add tasks need, and
 * DOCA_ERROR_NOT_SUPPORTED if it does not.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_atomic_fetch_add_is_supported(const struct doca_devinfo* devinfo);

/**
 * Enables fetch-and-add tasks: sets their success and error callbacks, and how many of these tasks
 * may be allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_atomic_fetch_add_set_conf(
    struct doca_rdma* rdma,
    doca_rdma_task_atomic_fetch_add_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_atomic_fetch_add_completion_cb_t error_task_completion_cb, uint32_t num_tasks);

/**
 * Allocates a task that atomically adds `add_data` to the 64-bit word at the start of the data of
 * the remote `dst_buf`, and appends the word's old value to the local `result_buf`. The word must
 * be aligned to 8 bytes. The peer's context and mmap must both have DOCA_ACCESS_FLAG_RDMA_ATOMIC.
 *
 * The caller frees the task with doca_task_free(), and must keep its buffers valid from submission
 * until the callback. Submitting returns DOCA_ERROR_NOT_CONNECTED if `rdma_connection` is not
 * connected yet, or the program has disconnected it.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running on the CPU with fetch-and-add tasks
 * enabled, and DOCA_ERROR_NO_MEMORY if all of those tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_atomic_fetch_add_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection, struct doca_buf* dst_buf,
    struct doca_buf* result_buf, uint64_t add_data, union doca_data user_data,
    struct doca_rdma_task_atomic_fetch_add** task);

/** Returns a fetch-and-add task as a `doca_task`, to submit or free it. */
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_atomic_fetch_add_as_task(
    struct doca_rdma_task_atomic_fetch_add* task);

/**
 * Sets the remote destination buffer of a fetch-and-add task. The call is ignored while the task is
 * in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_fetch_add_set_dst_buf(
    struct doca_rdma_task_atomic_fetch_add* task, struct doca_buf* dst_buf);

/** Returns the remote destination buffer of a fetch-and-add task. */
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_atomic_fetch_add_get_dst_buf(
    const struct doca_rdma_task_atomic_fetch_add* task);

/**
 * Sets the local result buffer of a fetch-and-add task. The call is ignored while the task is in
 * flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_fetch_add_set_result_buf(
    struct doca_rdma_task_atomic_fetch_add* task, struct doca_buf* result_buf);

/** Returns the local result buffer of a fetch-and-add task. */
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_atomic_fetch_add_get_result_buf(
    const struct doca_rdma_task_atomic_fetch_add* task);

/** Sets the addend of a fetch-and-add task. The call is ignored while the task is in flight. */
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_fetch_add_set_add_data(
    struct doca_rdma_task_atomic_fetch_add* task, uint64_t add_data);

/** Returns the addend of a fetch-and-add task. */
DOCA_EXPERIMENTAL uint64_t
doca_rdma_task_atomic_fetch_add_get_add_data(const struct doca_rdma_task_atomic_fetch_add* task);

/** Sets the connection of a fetch-and-add task. The call is ignored while the task is in flight. */
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_fetch_add_set_rdma_connection(
    struct doca_rdma_task_atomic_fetch_add* task, struct doca_rdma_connection* rdma_connection);

/** Returns the connection of a fetch-and-add task. */
DOCA_EXPERIMENTAL const struct doca_rdma_connection*
doca_rdma_task_atomic_fetch_add_get_rdma_connection(
    const struct doca_rdma_task_atomic_fetch_add* task);

/** A task that reads the value of a peer's sync event. */
struct doca_rdma_task_remote_net_sync_event_get;

/**
 * Called inside doca_pe_progress() when a sync event get task has succeeded or failed. The program
 * may then submit the task again or free it.
 */
typedef void (*doca_rdma_task_remote_net_sync_event_get_completion_cb_t)(
    struct doca_rdma_task_remote_net_sync_event_get* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/** Returns DOCA_SUCCESS, because every device supports sync event get tasks. */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_remote_net_sync_event_get_is_supported(const struct doca_devinfo* devinfo);

/**
 * Enables sync event get tasks: sets their success and error callbacks, and how many of these tasks
 * may be allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_remote_net_sync_event_get_set_conf(
    struct doca_rdma* rdma,
    doca_rdma_task_remote_net_sync_event_get_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_remote_net_sync_event_get_completion_cb_t error_task_completion_cb,
    uint32_t num_tasks);

/**
 * Allocates a task that reads the 8-byte value of the peer's sync event `event`, and appends it to
 * the local `dst_buf`. The peer's context must have DOCA_ACCESS_FLAG_RDMA_READ.
 *
 * The caller frees the task with doca_task_free(), and must keep its buffer and event valid from
 * submission until the callback. Submitting returns DOCA_ERROR_NOT_CONNECTED if `rdma_connection`
 * is not connected yet, or the program has disconnected it.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running on the CPU with sync event get tasks
 * enabled, and DOCA_ERROR_NO_MEMORY if all of those tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_remote_net_sync_event_get_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    const struct doca_sync_event_remote_net* event, struct doca_buf* dst_buf,
    union doca_data user_data, struct doca_rdma_task_remote_net_sync_event_get** task);

/** Returns a sync event get task as a `doca_task`, to submit or free it. */
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_remote_net_sync_event_get_as_task(
    struct doca_rdma_task_remote_net_sync_event_get* task);

/**
 * Sets the remote sync event of a sync event get task. The call is ignored while the task is in
 * flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_get_set_sync_event(
    struct doca_rdma_task_remote_net_sync_event_get* task,
    const struct doca_sync_event_remote_net* event);

/** Returns the remote sync event of a sync event get task. */
DOCA_EXPERIMENTAL const struct doca_sync_event_remote_net*
doca_rdma_task_remote_net_sync_event_get_get_sync_event(
    const struct doca_rdma_task_remote_net_sync_event_get* task);

/**
 * Sets the local destination buffer of a sync event get task. The call is ignored while the task is
 * in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_get_set_dst_buf(
    struct doca_rdma_task_remote_net_sync_event_get* task, struct doca_buf* dst_buf);

/** Returns the local destination buffer of a sync event get task. */
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_remote_net_sync_event_get_get_dst_buf(
    const struct doca_rdma_task_remote_net_sync_event_get* task);

/** Returns how many bytes a successful sync event get task read, which is 8. */
DOCA_EXPERIMENTAL uint32_t doca_rdma_task_remote_net_sync_event_get_get_result_len(
    const struct doca_rdma_task_remote_net_sync_event_get* task);

/**
 * Sets the connection of a sync event get task. The call is ignored while the task is in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_get_set_rdma_connection(
    struct doca_rdma_task_remote_net_sync_event_get* task,
    struct doca_rdma_connection* rdma_connection);

/** Returns the connection of a sync event get task. */
DOCA_EXPERIMENTAL const struct doca_rdma_connection*
doca_rdma_task_remote_net_sync_event_get_get_rdma_connection(
    const struct doca_rdma_task_remote_net_sync_event_get* task);

/** A task that sets the value of a peer's sync event. */
struct doca_rdma_task_remote_net_sync_event_notify_set;

/**
 * Called inside doca_pe_progress() when a sync event notify-set task has succeeded or failed. The
 * program may then submit the task again or free it.
 */
typedef void (*doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t)(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/** Returns DOCA_SUCCESS, because every device supports sync event notify-set tasks. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_task_remote_net_sync_event_notify_set_is_supported(
    const struct doca_devinfo* devinfo);

/**
 * Enables sync event notify-set tasks: sets their success and error callbacks, and how many of
 * these tasks may be allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_remote_net_sync_event_notify_set_set_conf(
    struct doca_rdma* rdma,
    doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t error_task_completion_cb,
    uint32_t num_tasks);

/**
 * Allocates a task that sets the peer's sync event `event` to the data of the local `src_buf`,
 * which must be exactly 8 bytes. The peer's context must have DOCA_ACCESS_FLAG_RDMA_WRITE.
 *
 * The caller frees the task with doca_task_free(), and must keep its buffer and event valid from
 * submission until the callback. Submitting returns DOCA_ERROR_NOT_CONNECTED if `rdma_connection`
 * is not connected yet, or the program has disconnected it.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running on the CPU with sync event notify-set
 * tasks enabled, and DOCA_ERROR_NO_MEMORY if all of those tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_remote_net_sync_event_notify_set_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    struct doca_sync_event_remote_net* event, const struct doca_buf* src_buf,
    union doca_data user_data, struct doca_rdma_task_remote_net_sync_event_notify_set** task);

/** Returns a sync event notify-set task as a `doca_task`, to submit or free it. */
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_remote_net_sync_event_notify_set_as_task(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task);

/**
 * Sets the remote sync event of a sync event notify-set task. The call is ignored while the task is
 * in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_set_set_sync_event(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task,
    struct doca_sync_event_remote_net* event);

/** Returns the remote sync event of a sync event notify-set task. */
DOCA_EXPERIMENTAL struct doca_sync_event_remote_net*
doca_rdma_task_remote_net_sync_event_notify_set_get_sync_event(
    const struct doca_rdma_task_remote_net_sync_event_notify_set* task);

/**
 * Sets the connection of a sync event notify-set task. The call is ignored while the task is in
 * flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_set_set_rdma_connection(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task,
    struct doca_rdma_connection* rdma_connection);

/** Returns the connection of a sync event notify-set task. */
DOCA_EXPERIMENTAL const struct doca_rdma_connection*
doca_rdma_task_remote_net_sync_event_notify_set_get_rdma_connection(
    const struct doca_rdma_task_remote_net_sync_event_notify_set* task);

/**
 * Sets the local source buffer of a sync event notify-set task. The call is ignored while the task
 * is in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_set_set_src_buf(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task, const struct doca_buf* src_buf);

/** Returns the local source buffer of a sync event notify-set task. */
DOCA_EXPERIMENTAL const struct doca_buf*
doca_rdma_task_remote_net_sync_event_notify_set_get_src_buf(
    const struct doca_rdma_task_remote_net_sync_event_notify_set* task);

/** A task that atomically adds to a peer's sync event. */
struct doca_rdma_task_remote_net_sync_event_notify_add;

/**
 * Called inside doca_pe_progress() when a sync event notify-add task has succeeded or failed. The
 * program may then submit the task again or free it.
 */
typedef void (*doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t)(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/**
 * Returns DOCA_SUCCESS if the device has RDMA atomics, which sync event notify-add tasks need, and
 * DOCA_ERROR_NOT_SUPPORTED if it does not.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_task_remote_net_sync_event_notify_add_is_supported(
    const struct doca_devinfo* devinfo);

/**
 * Enables sync event notify-add tasks: sets their success and error callbacks, and how many of
 * these tasks may be allocated at once.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is idle, and DOCA_ERROR_INVALID_VALUE if a
 * callback is NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_remote_net_sync_event_notify_add_set_conf(
    struct doca_rdma* rdma,
    doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t error_task_completion_cb,
    uint32_t num_tasks);

/**
 * Allocates a task that atomically adds `add_data` to the peer's sync event `event`, and appends
 * the event's old 8-byte value to the local `result_buf`. The peer's context must have
 * DOCA_ACCESS_FLAG_RDMA_ATOMIC.
 *
 * The caller frees the task with doca_task_free(), and must keep its buffer and event valid from
 * submission until the callback. Submitting returns DOCA_ERROR_NOT_CONNECTED if `rdma_connection`
 * is not connected yet, or the program has disconnected it.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the context is running on the CPU with sync event notify-add
 * tasks enabled, and DOCA_ERROR_NO_MEMORY if all of those tasks are allocated.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_remote_net_sync_event_notify_add_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    struct doca_sync_event_remote_net* event, struct doca_buf* result_buf, uint64_t add_data,
    union doca_data user_data, struct doca_rdma_task_remote_net_sync_event_notify_add** task);

/** Returns a sync event notify-add task as a `doca_task`, to submit or free it. */
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_remote_net_sync_event_notify_add_as_task(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task);

/**
 * Sets the remote sync event of a sync event notify-add task. The call is ignored while the task is
 * in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_add_set_sync_event(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task,
    struct doca_sync_event_remote_net* event);

/** Returns the remote sync event of a sync event notify-add task. */
DOCA_EXPERIMENTAL struct doca_sync_event_remote_net*
doca_rdma_task_remote_net_sync_event_notify_add_get_sync_event(
    const struct doca_rdma_task_remote_net_sync_event_notify_add* task);

/**
 * Sets the local result buffer of a sync event notify-add task. The call is ignored while the task
 * is in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_add_set_result_buf(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task, struct doca_buf* result_buf);

/** Returns the local result buffer of a sync event notify-add task. */
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_remote_net_sync_event_notify_add_get_result_buf(
    const struct doca_rdma_task_remote_net_sync_event_notify_add* task);

/**
 * Sets the addend of a sync event notify-add task. The call is ignored while the task is in flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_add_set_add_data(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task, uint64_t add_data);

/** Returns the addend of a sync event notify-add task. */
DOCA_EXPERIMENTAL uint64_t doca_rdma_task_remote_net_sync_event_notify_add_get_add_data(
    const struct doca_rdma_task_remote_net_sync_event_notify_add* task);

/**
 * Sets the connection of a sync event notify-add task. The call is ignored while the task is in
 * flight.
 */
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_add_set_rdma_connection(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task,
    struct doca_rdma_connection* rdma_connection);

/** Returns the connection of a sync event notify-add task. */
DOCA_EXPERIMENTAL const struct doca_rdma_connection*
doca_rdma_task_remote_net_sync_event_notify_add_get_rdma_connection(
    const struct doca_rdma_task_remote_net_sync_event_notify_add* task);

SOFTDPU_END_C

#endif
