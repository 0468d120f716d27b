/* SPDX-License-Identifier: Apache-2.0 */
/* RDMA: messages, and reads, writes and atomics on a peer's memory, over reliable connections. */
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

/** A context: the connections of one device, and one pool of receives that they share. */
struct doca_rdma;
/** One reliable connection. It lasts until it is disconnected locally or its context stops. */
struct doca_rdma_connection;
/** Where a server listens. */
struct doca_rdma_addr;

/** Names a context in DPA code. */
typedef uint64_t doca_dpa_dev_rdma_t;

/** softdpu offers RC only. */
enum doca_rdma_transport_type {
  DOCA_RDMA_TRANSPORT_TYPE_RC,
  DOCA_RDMA_TRANSPORT_TYPE_DC,
};

enum doca_rdma_addr_type {
  DOCA_RDMA_ADDR_TYPE_IPv4,
  DOCA_RDMA_ADDR_TYPE_IPv6,
  DOCA_RDMA_ADDR_TYPE_GID,
};

/** What the peer did to complete a receive. */
enum doca_rdma_opcode {
  DOCA_RDMA_OPCODE_RECV_SEND = 0,
  DOCA_RDMA_OPCODE_RECV_SEND_WITH_IMM,
  DOCA_RDMA_OPCODE_RECV_WRITE_WITH_IMM,
};

struct doca_rdma_gid {
  uint8_t raw[DOCA_GID_BYTE_LENGTH];
};

/* ---- Capabilities ---- */

/** The largest values that the setters below accept, and the longest message in bytes. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_get_max_recv_queue_size(
    const struct doca_devinfo* devinfo, uint32_t* max_recv_queue_size);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_get_max_send_queue_size(
    const struct doca_devinfo* devinfo, uint32_t* max_send_queue_size);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_get_max_send_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_send_buf_list_len);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_get_max_message_size(const struct doca_devinfo* devinfo, uint32_t* max_message_size);

/** The port's addresses. An unused entry of the table reads as zeroes. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_get_gid_table_size(const struct doca_devinfo* devinfo,
                                                                uint32_t* gid_table_size);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_get_gid(const struct doca_devinfo* devinfo,
                                                     uint32_t start_index, uint32_t num_entries,
                                                     struct doca_rdma_gid* gid_array);

/** DOCA_SUCCESS or DOCA_ERROR_NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_transport_type_is_supported(
    const struct doca_devinfo* devinfo, enum doca_rdma_transport_type transport_type);

/* ---- The context ---- */

DOCA_EXPERIMENTAL doca_error_t doca_rdma_create(struct doca_dev* dev, struct doca_rdma** rdma);
/** The context must be idle. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_destroy(struct doca_rdma* rdma);
/** For starting, stopping and joining a progress engine. Start and a quiet stop finish at once. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_rdma_as_ctx(struct doca_rdma* rdma);

/* Each setter needs an idle context, and otherwise returns DOCA_ERROR_BAD_STATE. */

/** How many operations each connection hands to the device at once; rounded up to a power of 2. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_send_queue_size(struct doca_rdma* rdma,
                                                             uint32_t send_queue_size);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_send_queue_size(const struct doca_rdma* rdma,
                                                             uint32_t* send_queue_size);

/** How many receives a DPA may have posted; rounded up to a power of 2. DPA data path only. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_recv_queue_size(struct doca_rdma* rdma,
                                                             uint32_t recv_queue_size);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_recv_queue_size(const struct doca_rdma* rdma,
                                                             uint32_t* recv_queue_size);

/** The most buffers in the local list of a send, write or read. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_max_send_buf_list_len(struct doca_rdma* rdma,
                                                                   uint32_t max_send_buf_list_len);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_max_send_buf_list_len(const struct doca_rdma* rdma,
                                                                   uint32_t* max_send_buf_list_len);

DOCA_EXPERIMENTAL doca_error_t
doca_rdma_set_transport_type(struct doca_rdma* rdma, enum doca_rdma_transport_type transport_type);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_transport_type(
    const struct doca_rdma* rdma, enum doca_rdma_transport_type* transport_type);

/** The largest packet. A connection uses the smaller of its two ends' values. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_mtu(struct doca_rdma* rdma, enum doca_mtu_size mtu);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_mtu(const struct doca_rdma* rdma,
                                                 enum doca_mtu_size* mtu);

/** What peers may do, as DOCA_ACCESS_FLAG_RDMA_* bits. The target's mmap must allow it too. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_permissions(struct doca_rdma* rdma,
                                                         uint32_t permissions);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_permissions(struct doca_rdma* rdma,
                                                         uint32_t* permissions);

/** Whether packets are addressed by GID. Only InfiniBand can do without. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_grh_enabled(struct doca_rdma* rdma,
                                                         uint8_t grh_enabled);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_grh_enabled(const struct doca_rdma* rdma,
                                                         uint8_t* grh_enabled);

/** Which of the port's GIDs exported connections use. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_gid_index(struct doca_rdma* rdma, uint32_t gid_index);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_gid_index(const struct doca_rdma* rdma,
                                                       uint32_t* gid_index);

/** The service level, from 0 to 15. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_sl(struct doca_rdma* rdma, uint32_t sl);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_sl(const struct doca_rdma* rdma, uint32_t* sl);

/** Milliseconds allowed for finding a server's address, and again for the route to it. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_connection_request_timeout(struct doca_rdma* rdma,
                                                                        uint16_t timeout);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_get_connection_request_timeout(const struct doca_rdma* rdma, uint16_t* timeout);

DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_max_num_connections(struct doca_rdma* rdma,
                                                                 uint16_t max_num_connections);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_max_num_connections(struct doca_rdma* rdma,
                                                                 uint16_t* max_num_connections);

/** How often a send is retried while the peer has no receive: 0 to 6 times, or 7 for ever. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_rnr_retry_count(struct doca_rdma* rdma,
                                                             uint8_t rnr_retry_count);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_rnr_retry_count(const struct doca_rdma* rdma,
                                                             uint8_t* rnr_retry_count);

/* ---- Other data paths ---- */

/** Chooses where a DPA learns of its finished operations. Call it before the context starts. */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_dpa_completion_attach(struct doca_rdma* rdma, struct doca_dpa_completion* dpa_comp);
/** Needs a started context whose data path is on a DPA. It need have no connection yet. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_dpa_handle(struct doca_rdma* rdma,
                                                        doca_dpa_dev_rdma_t* dpa_rdma);
/** Always fails: softdpu has no GPU. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_get_gpu_handle(struct doca_rdma* rdma,
                                                        struct doca_gpu_dev_rdma** gpu_rdma);

/* ---- Connecting by exchanging descriptions ---- */

/** Makes a connection and describes it for the peer. The bytes belong to the connection. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_export(struct doca_rdma* rdma,
                                                const void** local_rdma_conn_details,
                                                size_t* local_rdma_conn_details_size,
                                                struct doca_rdma_connection** rdma_connection);
/** Joins an exported connection to the one that the peer described. Does not wait for the peer. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connect(struct doca_rdma* rdma,
                                                 const void* remote_rdma_conn_details,
                                                 size_t remote_rdma_conn_details_size,
                                                 struct doca_rdma_connection* rdma_connection);

/* ---- Connecting through the connection manager ---- */

/** A client wants to connect. Accept or reject it, now or later. */
typedef void (*doca_rdma_connection_request_cb_t)(struct doca_rdma_connection* rdma_connection,
                                                  union doca_data ctx_user_data);
/** The connection can carry tasks. */
typedef void (*doca_rdma_connection_established_cb_t)(struct doca_rdma_connection* rdma_connection,
                                                      union doca_data connection_user_data,
                                                      union doca_data ctx_user_data);
/** The attempt is over, and the handle ends when this returns. */
typedef void (*doca_rdma_connection_failure_cb_t)(struct doca_rdma_connection* rdma_connection,
                                                  union doca_data connection_user_data,
                                                  union doca_data ctx_user_data);
/** The peer has left. The handle lasts until doca_rdma_connection_disconnect(). */
typedef void (*doca_rdma_connection_disconnection_cb_t)(
    struct doca_rdma_connection* rdma_connection, union doca_data connection_user_data,
    union doca_data ctx_user_data);

/** They run inside doca_pe_progress(). A context that never listens needs no request callback. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_set_connection_state_callbacks(
    struct doca_rdma* rdma, doca_rdma_connection_request_cb_t doca_rdma_connect_request_cb,
    doca_rdma_connection_established_cb_t doca_rdma_connect_established_cb,
    doca_rdma_connection_failure_cb_t doca_rdma_connect_failure_cb,
    doca_rdma_connection_disconnection_cb_t doca_rdma_disconnect_cb);

/** `address` is numeric: "192.0.2.1", "2001:db8::1", or a GID written like an IPv6 address. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_addr_create(enum doca_rdma_addr_type addr_type,
                                                     const char* address, uint16_t port,
                                                     struct doca_rdma_addr** addr);
/** Refused while a connection that was made to the address exists. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_addr_destroy(struct doca_rdma_addr* addr);
/** The text belongs to the address object. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_addr_get_params(struct doca_rdma_addr* addr,
                                                         enum doca_rdma_addr_type* addr_type,
                                                         const char** address, uint16_t* port);

/** Takes requests on `port` at every local address. Stopping leaves existing connections up. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_start_listen_to_port(struct doca_rdma* rdma,
                                                              uint16_t port);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_stop_listen_to_port(struct doca_rdma* rdma, uint16_t port);

/** Answers a request. Rejecting ends the handle. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connection_accept(
    struct doca_rdma_connection* rdma_connection, void* private_data, uint8_t private_data_len);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_connection_reject(struct doca_rdma_connection* rdma_connection);

/** Begins an attempt, which ends in the established or the failure callback. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connect_to_addr(struct doca_rdma* rdma,
                                                         struct doca_rdma_addr* addr,
                                                         union doca_data connection_user_data);

/**
 * For a program that listens with librdmacm itself: prepare takes over the id of a connection
 * request, accept answers it, and established follows RDMA_CM_EVENT_ESTABLISHED.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_bridge_prepare_connection(struct doca_rdma* rdma, struct rdma_cm_id* cm_id,
                                    struct doca_rdma_connection** rdma_connection);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_bridge_accept(struct doca_rdma* rdma, void* private_data, uint8_t private_data_len,
                        struct doca_rdma_connection* rdma_connection);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_bridge_established(struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection);

/* ---- Connections ---- */

/** Ends the connection and its handle, and frees its place. Its unfinished tasks fail. */
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_connection_disconnect(struct doca_rdma_connection* rdma_connection);
/** The peer's address. A connection that was exported has none. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connection_get_addr(
    const struct doca_rdma_connection* rdma_connection, struct doca_rdma_addr** addr);
/** The number that DPA code uses for it: the lowest that was free, counting from 0. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connection_get_id(
    const struct doca_rdma_connection* rdma_connection, uint32_t* connection_id);
/** The value that the connection callbacks get. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connection_set_user_data(
    struct doca_rdma_connection* rdma_connection, union doca_data connection_user_data);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_connection_get_user_data(
    const struct doca_rdma_connection* rdma_connection, union doca_data* connection_user_data);

/* ---- Tasks ----
 *
 * Each kind has the same parts. `cap_*_is_supported` answers by its return code. `set_conf` gives
 * an idle context the two callbacks and the size of the pool. `allocate_init` takes a task from the
 * pool, or returns DOCA_ERROR_NO_MEMORY, and `as_task` names it for doca_task_submit(). The setters
 * change a task between submissions; the `result` getters hold after it has succeeded.
 *
 * A source supplies its data section. A destination is appended to, and its data length grows.
 * Local buffers may be lists, except for atomics; of a remote buffer only the first counts.
 * The tasks of one connection run in the order of submission.
 */

/** Takes the next message, or write with immediate, from any connection. `dst_buf` may be NULL. */
struct doca_rdma_task_receive;
typedef void (*doca_rdma_task_receive_completion_cb_t)(struct doca_rdma_task_receive* task,
                                                       union doca_data task_user_data,
                                                       union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_receive_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_task_receive_get_max_dst_buf_list_len(
    const struct doca_devinfo* devinfo, enum doca_rdma_transport_type transport_type,
    uint32_t* max_buf_list_len);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_receive_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_receive_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_receive_completion_cb_t error_task_completion_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_receive_set_dst_buf_list_len(struct doca_rdma* rdma,
                                                                           uint32_t buf_list_len);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_task_receive_get_dst_buf_list_len(const struct doca_rdma* rdma, uint32_t* buf_list_len);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_receive_allocate_init(
    struct doca_rdma* rdma, struct doca_buf* dst_buf, union doca_data user_data,
    struct doca_rdma_task_receive** task);
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_receive_as_task(
    struct doca_rdma_task_receive* task);
DOCA_EXPERIMENTAL void doca_rdma_task_receive_set_dst_buf(struct doca_rdma_task_receive* task,
                                                          struct doca_buf* dst_buf);
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_receive_get_dst_buf(
    const struct doca_rdma_task_receive* task);
DOCA_EXPERIMENTAL enum doca_rdma_opcode doca_rdma_task_receive_get_result_opcode(
    const struct doca_rdma_task_receive* task);
DOCA_EXPERIMENTAL uint32_t
doca_rdma_task_receive_get_result_len(const struct doca_rdma_task_receive* task);
DOCA_EXPERIMENTAL doca_be32_t
doca_rdma_task_receive_get_result_immediate_data(const struct doca_rdma_task_receive* task);
DOCA_EXPERIMENTAL const struct doca_rdma_connection*
doca_rdma_task_receive_get_result_rdma_connection(const struct doca_rdma_task_receive* task);

/** Sends a message to one of the peer's receives. A NULL `src_buf` sends an empty one. */
struct doca_rdma_task_send;
typedef void (*doca_rdma_task_send_completion_cb_t)(struct doca_rdma_task_send* task,
                                                    union doca_data task_user_data,
                                                    union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_send_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_send_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_send_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_send_completion_cb_t error_task_completion_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_send_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    const struct doca_buf* src_buf, union doca_data user_data, struct doca_rdma_task_send** task);
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_send_as_task(struct doca_rdma_task_send* task);
DOCA_EXPERIMENTAL void doca_rdma_task_send_set_src_buf(struct doca_rdma_task_send* task,
                                                       const struct doca_buf* src_buf);
DOCA_EXPERIMENTAL const struct doca_buf* doca_rdma_task_send_get_src_buf(
    const struct doca_rdma_task_send* task);
DOCA_EXPERIMENTAL void doca_rdma_task_send_set_rdma_connection(
    struct doca_rdma_task_send* task, struct doca_rdma_connection* rdma_connection);
DOCA_EXPERIMENTAL const struct doca_rdma_connection* doca_rdma_task_send_get_rdma_connection(
    const struct doca_rdma_task_send* task);

/** A send that also carries 32 bits, which reach the receiver unchanged. */
struct doca_rdma_task_send_imm;
typedef void (*doca_rdma_task_send_imm_completion_cb_t)(struct doca_rdma_task_send_imm* task,
                                                        union doca_data task_user_data,
                                                        union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_send_imm_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_send_imm_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_send_imm_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_send_imm_completion_cb_t error_task_completion_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_send_imm_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    const struct doca_buf* src_buf, doca_be32_t immediate_data, union doca_data user_data,
    struct doca_rdma_task_send_imm** task);
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_send_imm_as_task(
    struct doca_rdma_task_send_imm* task);
DOCA_EXPERIMENTAL void doca_rdma_task_send_imm_set_src_buf(struct doca_rdma_task_send_imm* task,
                                                           const struct doca_buf* src_buf);
DOCA_EXPERIMENTAL const struct doca_buf* doca_rdma_task_send_imm_get_src_buf(
    const struct doca_rdma_task_send_imm* task);
DOCA_EXPERIMENTAL void doca_rdma_task_send_imm_set_immediate_data(
    struct doca_rdma_task_send_imm* task, doca_be32_t immediate_data);
DOCA_EXPERIMENTAL doca_be32_t
doca_rdma_task_send_imm_get_immediate_data(const struct doca_rdma_task_send_imm* task);
DOCA_EXPERIMENTAL void doca_rdma_task_send_imm_set_rdma_connection(
    struct doca_rdma_task_send_imm* task, struct doca_rdma_connection* rdma_connection);
DOCA_EXPERIMENTAL const struct doca_rdma_connection* doca_rdma_task_send_imm_get_rdma_connection(
    const struct doca_rdma_task_send_imm* task);

/** Copies the remote `src_buf` to the local `dst_buf`. */
struct doca_rdma_task_read;
typedef void (*doca_rdma_task_read_completion_cb_t)(struct doca_rdma_task_read* task,
                                                    union doca_data task_user_data,
                                                    union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_read_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_read_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_read_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_read_completion_cb_t error_task_completion_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_read_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    const struct doca_buf* src_buf, struct doca_buf* dst_buf, union doca_data user_data,
    struct doca_rdma_task_read** task);
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_read_as_task(struct doca_rdma_task_read* task);
DOCA_EXPERIMENTAL void doca_rdma_task_read_set_src_buf(struct doca_rdma_task_read* task,
                                                       const struct doca_buf* src_buf);
DOCA_EXPERIMENTAL const struct doca_buf* doca_rdma_task_read_get_src_buf(
    const struct doca_rdma_task_read* task);
DOCA_EXPERIMENTAL void doca_rdma_task_read_set_dst_buf(struct doca_rdma_task_read* task,
                                                       struct doca_buf* dst_buf);
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_read_get_dst_buf(
    const struct doca_rdma_task_read* task);
DOCA_EXPERIMENTAL uint32_t
doca_rdma_task_read_get_result_len(const struct doca_rdma_task_read* task);
DOCA_EXPERIMENTAL void doca_rdma_task_read_set_rdma_connection(
    struct doca_rdma_task_read* task, struct doca_rdma_connection* rdma_connection);
DOCA_EXPERIMENTAL const struct doca_rdma_connection* doca_rdma_task_read_get_rdma_connection(
    const struct doca_rdma_task_read* task);

/** Copies the local `src_buf` to the remote `dst_buf`. Both may be NULL, to write nothing. */
struct doca_rdma_task_write;
typedef void (*doca_rdma_task_write_completion_cb_t)(struct doca_rdma_task_write* task,
                                                     union doca_data task_user_data,
                                                     union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_write_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_write_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_write_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_write_completion_cb_t error_task_completion_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_write_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    const struct doca_buf* src_buf, struct doca_buf* dst_buf, union doca_data user_data,
    struct doca_rdma_task_write** task);
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_write_as_task(struct doca_rdma_task_write* task);
DOCA_EXPERIMENTAL void doca_rdma_task_write_set_src_buf(struct doca_rdma_task_write* task,
                                                        const struct doca_buf* src_buf);
DOCA_EXPERIMENTAL const struct doca_buf* doca_rdma_task_write_get_src_buf(
    const struct doca_rdma_task_write* task);
DOCA_EXPERIMENTAL void doca_rdma_task_write_set_dst_buf(struct doca_rdma_task_write* task,
                                                        struct doca_buf* dst_buf);
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_write_get_dst_buf(
    const struct doca_rdma_task_write* task);
DOCA_EXPERIMENTAL void doca_rdma_task_write_set_rdma_connection(
    struct doca_rdma_task_write* task, struct doca_rdma_connection* rdma_connection);
DOCA_EXPERIMENTAL const struct doca_rdma_connection* doca_rdma_task_write_get_rdma_connection(
    const struct doca_rdma_task_write* task);

/** A write that then completes one of the peer's receives with 32 bits, unchanged. */
struct doca_rdma_task_write_imm;
typedef void (*doca_rdma_task_write_imm_completion_cb_t)(struct doca_rdma_task_write_imm* task,
                                                         union doca_data task_user_data,
                                                         union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_write_imm_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_write_imm_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_write_imm_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_write_imm_completion_cb_t error_task_completion_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_write_imm_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    const struct doca_buf* src_buf, struct doca_buf* dst_buf, doca_be32_t immediate_data,
    union doca_data user_data, struct doca_rdma_task_write_imm** task);
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_write_imm_as_task(
    struct doca_rdma_task_write_imm* task);
DOCA_EXPERIMENTAL void doca_rdma_task_write_imm_set_src_buf(struct doca_rdma_task_write_imm* task,
                                                            const struct doca_buf* src_buf);
DOCA_EXPERIMENTAL const struct doca_buf* doca_rdma_task_write_imm_get_src_buf(
    const struct doca_rdma_task_write_imm* task);
DOCA_EXPERIMENTAL void doca_rdma_task_write_imm_set_dst_buf(struct doca_rdma_task_write_imm* task,
                                                            struct doca_buf* dst_buf);
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_write_imm_get_dst_buf(
    const struct doca_rdma_task_write_imm* task);
DOCA_EXPERIMENTAL void doca_rdma_task_write_imm_set_immediate_data(
    struct doca_rdma_task_write_imm* task, doca_be32_t immediate_data);
DOCA_EXPERIMENTAL doca_be32_t
doca_rdma_task_write_imm_get_immediate_data(const struct doca_rdma_task_write_imm* task);
DOCA_EXPERIMENTAL void doca_rdma_task_write_imm_set_rdma_connection(
    struct doca_rdma_task_write_imm* task, struct doca_rdma_connection* rdma_connection);
DOCA_EXPERIMENTAL const struct doca_rdma_connection* doca_rdma_task_write_imm_get_rdma_connection(
    const struct doca_rdma_task_write_imm* task);

/**
 * If the aligned 64-bit word at the data of the remote `dst_buf` equals `cmp_data`, replaces it
 * with `swap_data`. Either way `result_buf` gets what it held.
 */
struct doca_rdma_task_atomic_cmp_swp;
typedef void (*doca_rdma_task_atomic_cmp_swp_completion_cb_t)(
    struct doca_rdma_task_atomic_cmp_swp* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_atomic_cmp_swp_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_atomic_cmp_swp_set_conf(
    struct doca_rdma* rdma,
    doca_rdma_task_atomic_cmp_swp_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_atomic_cmp_swp_completion_cb_t error_task_completion_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_atomic_cmp_swp_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection, struct doca_buf* dst_buf,
    struct doca_buf* result_buf, uint64_t cmp_data, uint64_t swap_data, union doca_data user_data,
    struct doca_rdma_task_atomic_cmp_swp** task);
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_atomic_cmp_swp_as_task(
    struct doca_rdma_task_atomic_cmp_swp* task);
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_cmp_swp_set_dst_buf(
    struct doca_rdma_task_atomic_cmp_swp* task, struct doca_buf* dst_buf);
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_atomic_cmp_swp_get_dst_buf(
    const struct doca_rdma_task_atomic_cmp_swp* task);
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_cmp_swp_set_result_buf(
    struct doca_rdma_task_atomic_cmp_swp* task, struct doca_buf* result_buf);
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_atomic_cmp_swp_get_result_buf(
    const struct doca_rdma_task_atomic_cmp_swp* task);
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_cmp_swp_set_cmp_data(
    struct doca_rdma_task_atomic_cmp_swp* task, uint64_t cmp_data);
DOCA_EXPERIMENTAL uint64_t
doca_rdma_task_atomic_cmp_swp_get_cmp_data(const struct doca_rdma_task_atomic_cmp_swp* task);
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_cmp_swp_set_swap_data(
    struct doca_rdma_task_atomic_cmp_swp* task, uint64_t swap_data);
DOCA_EXPERIMENTAL uint64_t
doca_rdma_task_atomic_cmp_swp_get_swap_data(const struct doca_rdma_task_atomic_cmp_swp* task);
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_cmp_swp_set_rdma_connection(
    struct doca_rdma_task_atomic_cmp_swp* task, struct doca_rdma_connection* rdma_connection);
DOCA_EXPERIMENTAL const struct doca_rdma_connection*
doca_rdma_task_atomic_cmp_swp_get_rdma_connection(const struct doca_rdma_task_atomic_cmp_swp* task);

/** Adds to the aligned 64-bit word at the data of the remote `dst_buf`; gives what it held. */
struct doca_rdma_task_atomic_fetch_add;
typedef void (*doca_rdma_task_atomic_fetch_add_completion_cb_t)(
    struct doca_rdma_task_atomic_fetch_add* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_atomic_fetch_add_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_atomic_fetch_add_set_conf(
    struct doca_rdma* rdma,
    doca_rdma_task_atomic_fetch_add_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_atomic_fetch_add_completion_cb_t error_task_completion_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_atomic_fetch_add_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection, struct doca_buf* dst_buf,
    struct doca_buf* result_buf, uint64_t add_data, union doca_data user_data,
    struct doca_rdma_task_atomic_fetch_add** task);
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_atomic_fetch_add_as_task(
    struct doca_rdma_task_atomic_fetch_add* task);
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_fetch_add_set_dst_buf(
    struct doca_rdma_task_atomic_fetch_add* task, struct doca_buf* dst_buf);
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_atomic_fetch_add_get_dst_buf(
    const struct doca_rdma_task_atomic_fetch_add* task);
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_fetch_add_set_result_buf(
    struct doca_rdma_task_atomic_fetch_add* task, struct doca_buf* result_buf);
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_atomic_fetch_add_get_result_buf(
    const struct doca_rdma_task_atomic_fetch_add* task);
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_fetch_add_set_add_data(
    struct doca_rdma_task_atomic_fetch_add* task, uint64_t add_data);
DOCA_EXPERIMENTAL uint64_t
doca_rdma_task_atomic_fetch_add_get_add_data(const struct doca_rdma_task_atomic_fetch_add* task);
DOCA_EXPERIMENTAL void doca_rdma_task_atomic_fetch_add_set_rdma_connection(
    struct doca_rdma_task_atomic_fetch_add* task, struct doca_rdma_connection* rdma_connection);
DOCA_EXPERIMENTAL const struct doca_rdma_connection*
doca_rdma_task_atomic_fetch_add_get_rdma_connection(
    const struct doca_rdma_task_atomic_fetch_add* task);

/** Reads the 8 bytes of a peer's sync event into `dst_buf`. */
struct doca_rdma_task_remote_net_sync_event_get;
typedef void (*doca_rdma_task_remote_net_sync_event_get_completion_cb_t)(
    struct doca_rdma_task_remote_net_sync_event_get* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t
doca_rdma_cap_task_remote_net_sync_event_get_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_remote_net_sync_event_get_set_conf(
    struct doca_rdma* rdma,
    doca_rdma_task_remote_net_sync_event_get_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_remote_net_sync_event_get_completion_cb_t error_task_completion_cb,
    uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_remote_net_sync_event_get_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    const struct doca_sync_event_remote_net* event, struct doca_buf* dst_buf,
    union doca_data user_data, struct doca_rdma_task_remote_net_sync_event_get** task);
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_remote_net_sync_event_get_as_task(
    struct doca_rdma_task_remote_net_sync_event_get* task);
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_get_set_sync_event(
    struct doca_rdma_task_remote_net_sync_event_get* task,
    const struct doca_sync_event_remote_net* event);
DOCA_EXPERIMENTAL const struct doca_sync_event_remote_net*
doca_rdma_task_remote_net_sync_event_get_get_sync_event(
    const struct doca_rdma_task_remote_net_sync_event_get* task);
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_get_set_dst_buf(
    struct doca_rdma_task_remote_net_sync_event_get* task, struct doca_buf* dst_buf);
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_remote_net_sync_event_get_get_dst_buf(
    const struct doca_rdma_task_remote_net_sync_event_get* task);
DOCA_EXPERIMENTAL uint32_t doca_rdma_task_remote_net_sync_event_get_get_result_len(
    const struct doca_rdma_task_remote_net_sync_event_get* task);
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_get_set_rdma_connection(
    struct doca_rdma_task_remote_net_sync_event_get* task,
    struct doca_rdma_connection* rdma_connection);
DOCA_EXPERIMENTAL const struct doca_rdma_connection*
doca_rdma_task_remote_net_sync_event_get_get_rdma_connection(
    const struct doca_rdma_task_remote_net_sync_event_get* task);

/** Sets a peer's sync event to the 8 bytes in `src_buf`. */
struct doca_rdma_task_remote_net_sync_event_notify_set;
typedef void (*doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t)(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_task_remote_net_sync_event_notify_set_is_supported(
    const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_remote_net_sync_event_notify_set_set_conf(
    struct doca_rdma* rdma,
    doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t error_task_completion_cb,
    uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_remote_net_sync_event_notify_set_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    struct doca_sync_event_remote_net* event, const struct doca_buf* src_buf,
    union doca_data user_data, struct doca_rdma_task_remote_net_sync_event_notify_set** task);
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_remote_net_sync_event_notify_set_as_task(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task);
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_set_set_sync_event(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task,
    struct doca_sync_event_remote_net* event);
DOCA_EXPERIMENTAL struct doca_sync_event_remote_net*
doca_rdma_task_remote_net_sync_event_notify_set_get_sync_event(
    const struct doca_rdma_task_remote_net_sync_event_notify_set* task);
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_set_set_rdma_connection(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task,
    struct doca_rdma_connection* rdma_connection);
DOCA_EXPERIMENTAL const struct doca_rdma_connection*
doca_rdma_task_remote_net_sync_event_notify_set_get_rdma_connection(
    const struct doca_rdma_task_remote_net_sync_event_notify_set* task);
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_set_set_src_buf(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task, const struct doca_buf* src_buf);
DOCA_EXPERIMENTAL const struct doca_buf*
doca_rdma_task_remote_net_sync_event_notify_set_get_src_buf(
    const struct doca_rdma_task_remote_net_sync_event_notify_set* task);

/** Adds to a peer's sync event atomically; `result_buf` gets what it held. */
struct doca_rdma_task_remote_net_sync_event_notify_add;
typedef void (*doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t)(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_cap_task_remote_net_sync_event_notify_add_is_supported(
    const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_remote_net_sync_event_notify_add_set_conf(
    struct doca_rdma* rdma,
    doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t successful_task_completion_cb,
    doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t error_task_completion_cb,
    uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_rdma_task_remote_net_sync_event_notify_add_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* rdma_connection,
    struct doca_sync_event_remote_net* event, struct doca_buf* result_buf, uint64_t add_data,
    union doca_data user_data, struct doca_rdma_task_remote_net_sync_event_notify_add** task);
DOCA_EXPERIMENTAL struct doca_task* doca_rdma_task_remote_net_sync_event_notify_add_as_task(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task);
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_add_set_sync_event(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task,
    struct doca_sync_event_remote_net* event);
DOCA_EXPERIMENTAL struct doca_sync_event_remote_net*
doca_rdma_task_remote_net_sync_event_notify_add_get_sync_event(
    const struct doca_rdma_task_remote_net_sync_event_notify_add* task);
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_add_set_result_buf(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task, struct doca_buf* result_buf);
DOCA_EXPERIMENTAL struct doca_buf* doca_rdma_task_remote_net_sync_event_notify_add_get_result_buf(
    const struct doca_rdma_task_remote_net_sync_event_notify_add* task);
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_add_set_add_data(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task, uint64_t add_data);
DOCA_EXPERIMENTAL uint64_t doca_rdma_task_remote_net_sync_event_notify_add_get_add_data(
    const struct doca_rdma_task_remote_net_sync_event_notify_add* task);
DOCA_EXPERIMENTAL void doca_rdma_task_remote_net_sync_event_notify_add_set_rdma_connection(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task,
    struct doca_rdma_connection* rdma_connection);
DOCA_EXPERIMENTAL const struct doca_rdma_connection*
doca_rdma_task_remote_net_sync_event_notify_add_get_rdma_connection(
    const struct doca_rdma_task_remote_net_sync_event_notify_add* task);

SOFTDPU_END_C

#endif
