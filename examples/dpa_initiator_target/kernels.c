/* SPDX-License-Identifier: Apache-2.0 */
/* The code that runs on the DPA. dpacc compiles it. */
#include <doca_dpa_dev.h>
#include <doca_dpa_dev_rdma.h>
#include <doca_dpa_dev_sync_event.h>

#include "shared.h"

/* The initiator: sends one message, with its checksum as the immediate. */
__dpa_rpc__ uint64_t send_message(doca_dpa_dev_rdma_t rdma, uint32_t connection,
                                  doca_dpa_dev_mmap_t mmap, uint64_t address, uint32_t length,
                                  uint32_t immediate) {
  /* Nobody waits for this send, so it asks for no completion. */
  doca_dpa_dev_rdma_post_send_imm(
      rdma, connection, mmap, address, length, immediate,
      DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH | DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS);
  return 0;
}

/* One receive serves both connections. A message that comes before it is posted waits. */
static void offer_inbox(struct target_state* target) {
  doca_dpa_dev_rdma_post_receive(target->rdma, target->mmap, (uintptr_t)target->inbox,
                                 sizeof target->inbox);
}

__dpa_rpc__ uint64_t post_first_receive(doca_dpa_dev_uintptr_t state) {
  offer_inbox((struct target_state*)state);
  return 0;
}

static void write_receipt(struct receipt* receipt, doca_dpa_dev_completion_element_t element,
                          const char* inbox) {
  receipt->connection = doca_dpa_dev_get_completion_user_data(element);
  receipt->immediate = doca_dpa_dev_get_completion_immediate(element);
  receipt->length = doca_dpa_dev_completion_element_get_received_bytes(element);
  for (uint32_t i = 0; i < receipt->length; i++) receipt->text[i] = inbox[i];
  receipt->intact = checksum(receipt->text, receipt->length) == receipt->immediate;
}

/* Wakes the second thread and ends this one. Does not return. */
static void hand_over(const struct target_state* target) {
  doca_dpa_dev_thread_notify(target->reporter);
  doca_dpa_dev_thread_finish();
}

/* The target's first thread. Each completion activates it, from the top. */
__dpa_global__ void receiver_thread(uint64_t state) {
  struct target_state* target = (struct target_state*)state;
  doca_dpa_dev_completion_element_t element;

  while (doca_dpa_dev_get_completion(target->completion, &element)) {
    if (doca_dpa_dev_get_completion_type(element) != DOCA_DPA_DEV_COMP_RECV_SEND_IMM) {
      DOCA_DPA_DEV_LOG_ERR("thread 1: a receive failed\n");
      hand_over(target);
    }
    struct receipt* receipt = &target->receipts[target->received++];
    write_receipt(receipt, element, target->inbox);
    doca_dpa_dev_completion_ack(target->completion, 1);
    DOCA_DPA_DEV_LOG_INFO("thread 1: %u bytes on connection %u, checksum %s\n", receipt->length,
                          receipt->connection, receipt->intact ? "good" : "BAD");

    if (target->received == MESSAGE_COUNT) hand_over(target);
    offer_inbox(target);
  }
  doca_dpa_dev_completion_request_notification(target->completion);
  doca_dpa_dev_thread_reschedule();
}

/* The target's second thread. The first one's notification activates it. */
__dpa_global__ void reporter_thread(uint64_t state) {
  const struct target_state* target = (const struct target_state*)state;
  DOCA_DPA_DEV_LOG_INFO("thread 2: notified after %u messages; waking the host\n",
                        target->received);
  doca_dpa_dev_sync_event_update_set(target->done_event, 1);
  doca_dpa_dev_thread_finish();
}
