/* SPDX-License-Identifier: Apache-2.0 */
#include "kernels.h"

#include <doca_dpa_dev_rdma.h>

static void post_by_buffer(const struct order* order) {
  struct doca_dpa_dev_buf records[] = {{order->local, order->length, order->local_mmap, {0}},
                                       {order->remote, order->length, order->remote_mmap, {0}}};
  records[order->verb == READ ? 0 : 1].len -= order->missing_room;
  const doca_dpa_dev_buf_t local = (uintptr_t)&records[0], remote = (uintptr_t)&records[1];
  const doca_dpa_dev_rdma_t rdma = order->rdma;
  const uint32_t id = order->connection, flags = order->flags;
  switch (order->verb) {
    case READ: doca_dpa_dev_rdma_post_buf_read(rdma, id, local, remote, flags); break;
    case WRITE: doca_dpa_dev_rdma_post_buf_write(rdma, id, remote, local, flags); break;
    case WRITE_IMM:
      doca_dpa_dev_rdma_post_buf_write_imm(rdma, id, remote, local, order->value, flags);
      break;
    case SEND: doca_dpa_dev_rdma_post_buf_send(rdma, id, local, flags); break;
    case SEND_IMM: doca_dpa_dev_rdma_post_buf_send_imm(rdma, id, local, order->value, flags); break;
    case FETCH_ADD:
      doca_dpa_dev_rdma_post_buf_atomic_fetch_add(rdma, id, remote, order->value, flags);
      break;
    default: doca_dpa_dev_rdma_post_buf_receive(rdma, local); break;
  }
}

static void post_by_address(const struct order* order) {
  const doca_dpa_dev_rdma_t rdma = order->rdma;
  const uint32_t id = order->connection, flags = order->flags;
  const doca_dpa_dev_mmap_t near = order->local_mmap, far = order->remote_mmap;
  const uint64_t local = order->local, remote = order->remote;
  const uint64_t length = order->length, value = order->value;
  switch (order->verb) {
    case READ:
      doca_dpa_dev_rdma_post_read(rdma, id, near, local, far, remote, length, flags);
      break;
    case WRITE:
      doca_dpa_dev_rdma_post_write(rdma, id, far, remote, near, local, length, flags);
      break;
    case WRITE_IMM:
      doca_dpa_dev_rdma_post_write_imm(rdma, id, far, remote, near, local, length, value, flags);
      break;
    case SEND: doca_dpa_dev_rdma_post_send(rdma, id, near, local, length, flags); break;
    case SEND_IMM:
      doca_dpa_dev_rdma_post_send_imm(rdma, id, near, local, length, value, flags);
      break;
    case FETCH_ADD:
      doca_dpa_dev_rdma_post_atomic_fetch_add(rdma, id, far, remote, value, flags);
      break;
    case RECEIVE: doca_dpa_dev_rdma_post_receive(rdma, near, local, length); break;
    case ACK: doca_dpa_dev_rdma_receive_ack(rdma, value); break;
    case SIGNAL_SET: doca_dpa_dev_rdma_signal_set(rdma, id, remote, value); break;
    case SIGNAL_ADD: doca_dpa_dev_rdma_signal_add(rdma, id, remote, value); break;
  }
}

__dpa_rpc__ uint64_t carry_out(struct order order) {
  (order.by_buffer ? post_by_buffer : post_by_address)(&order);
  return 0;
}

/* Sends or receives with `buffer` as it is given. */
__dpa_rpc__ uint64_t post_with_buffer(struct order order, uint64_t buffer) {
  if (order.verb == RECEIVE) {
    doca_dpa_dev_rdma_post_buf_receive(order.rdma, buffer);
  } else {
    doca_dpa_dev_rdma_post_buf_send(order.rdma, order.connection, buffer, order.flags);
  }
  return 0;
}

/* Posts `count` times from one word, which holds 1, 2, 3... and then 0. */
__dpa_rpc__ uint64_t post_numbers(struct order order, uint64_t count) {
  for (uint64_t number = 1; number <= count; ++number) {
    *(uint64_t*)order.local = number;
    post_by_address(&order);
  }
  *(uint64_t*)order.local = 0;
  return 0;
}

__dpa_global__ void post_from_every_thread(struct order order, uint64_t count) {
  while (count-- > 0) post_by_address(&order);
}

/* Says whether there was one. */
__dpa_rpc__ uint64_t take_entry(uint64_t completion, uint64_t into) {
  doca_dpa_dev_completion_element_t element;
  if (!doca_dpa_dev_get_completion(completion, &element)) return 0;
  struct entry entry = {
      .type = doca_dpa_dev_get_completion_type(element),
      .user_data = doca_dpa_dev_get_completion_user_data(element),
      .wr_index = doca_dpa_dev_rdma_completion_get_wr_index(element),
      .received_bytes = doca_dpa_dev_completion_element_get_received_bytes(element),
      .syndrome = doca_dpa_dev_completion_element_get_error_syndrome(element)};
  if (entry.type == DOCA_DPA_DEV_COMP_RECV_SEND_IMM ||
      entry.type == DOCA_DPA_DEV_COMP_RECV_RDMA_WRITE_IMM) {
    entry.immediate = doca_dpa_dev_get_completion_immediate(element);
  }
  *(struct entry*)into = entry;
  doca_dpa_dev_completion_ack(completion, 1);
  return 1;
}

/* One message for each activation. */
__dpa_global__ void answer(uint64_t argument) {
  const struct echo* echo = (const struct echo*)argument;
  doca_dpa_dev_completion_element_t element;
  const int found = doca_dpa_dev_get_completion(echo->completion, &element);
  const int is_message =
      found && doca_dpa_dev_get_completion_type(element) == DOCA_DPA_DEV_COMP_RECV_SEND;
  *(uint64_t*)echo->reply.local = is_message ? *(const uint64_t*)echo->receive.local + 1 : 0;
  post_by_address(&echo->receive);
  post_by_address(&echo->reply);
  doca_dpa_dev_completion_ack(echo->completion, found);
  doca_dpa_dev_completion_request_notification(echo->completion);
  doca_dpa_dev_thread_reschedule();
}
