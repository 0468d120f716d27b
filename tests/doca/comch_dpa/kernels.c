/* SPDX-License-Identifier: Apache-2.0 */
#include "kernels.h"

#include <doca_dpa_dev_comch_msgq.h>

static void copy_bytes(char* to, const void* from, uint32_t length) {
  for (uint32_t i = 0; i < length; i++) to[i] = ((const char*)from)[i];
}

__dpa_rpc__ uint64_t post_receives(uint64_t consumer, uint32_t count) {
  doca_dpa_dev_comch_consumer_ack(consumer, count);
  return 0;
}

__dpa_rpc__ uint64_t read_message(uint64_t completion, uint64_t into) {
  struct seen_message* seen = (struct seen_message*)into;
  doca_dpa_dev_comch_consumer_completion_element_t element;
  if (!doca_dpa_dev_comch_consumer_get_completion(completion, &element)) return 0;
  const uint8_t* bytes = doca_dpa_dev_comch_consumer_get_completion_imm(element, &seen->length);
  copy_bytes(seen->bytes, bytes, seen->length);
  seen->producer_id = doca_dpa_dev_comch_consumer_get_completion_producer_id(element);
  seen->user_data = doca_dpa_dev_get_completion_user_data(element);
  return element;
}

__dpa_rpc__ uint64_t first_byte_of(uint64_t element) {
  uint32_t length;
  return *doca_dpa_dev_comch_consumer_get_completion_imm(element, &length);
}

__dpa_rpc__ uint64_t free_messages(uint64_t completion, uint64_t count) {
  doca_dpa_dev_comch_consumer_completion_ack(completion, count);
  return 0;
}

__dpa_rpc__ uint64_t arm_messages(uint64_t completion) {
  doca_dpa_dev_comch_consumer_completion_request_notification(completion);
  return 0;
}

__dpa_rpc__ uint64_t is_empty(uint64_t producer, uint32_t consumer_id) {
  return doca_dpa_dev_comch_producer_is_consumer_empty(producer, consumer_id);
}

__dpa_rpc__ uint64_t send_immediate(uint64_t producer, uint32_t consumer_id, uint64_t bytes,
                                    uint32_t length, uint32_t flags) {
  doca_dpa_dev_comch_producer_post_send_imm_only(producer, consumer_id, (const uint8_t*)bytes,
                                                 length, flags);
  return 0;
}

__dpa_rpc__ uint64_t copy_and_send(uint64_t producer, uint32_t consumer_id, uint32_t to_mmap,
                                   uint64_t to, uint32_t from_mmap, uint64_t from,
                                   uint64_t length) {
  doca_dpa_dev_comch_producer_dma_copy(producer, consumer_id, to_mmap, to, from_mmap, from, length,
                                       (const uint8_t*)"copied", 6, DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH);
  return 0;
}

__dpa_rpc__ uint64_t read_result(uint64_t completion, uint64_t into) {
  doca_dpa_dev_completion_element_t element;
  if (!doca_dpa_dev_get_completion(completion, &element)) return 0;
  *(struct seen_result*)into = (struct seen_result){
      doca_dpa_dev_get_completion_type(element), doca_dpa_dev_get_completion_user_data(element),
      doca_dpa_dev_completion_element_get_wqe_counter(element),
      doca_dpa_dev_completion_element_get_error_syndrome(element)};
  doca_dpa_dev_completion_ack(completion, 1);
  return element;
}

/* Counts its activations, and neither reads nor arms. */
__dpa_global__ void counting_thread(uint64_t argument) {
  doca_dpa_dev_sync_event_update_add(((const struct plan*)argument)->entered, 1);
  doca_dpa_dev_thread_reschedule();
}

/* Sends back one message an activation, so that it depends on every wake-up. */
__dpa_global__ void reflecting_thread(uint64_t argument) {
  const struct plan* plan = (const struct plan*)argument;
  struct seen_message seen;
  if (!read_message(plan->completion, (uintptr_t)&seen)) {
    doca_dpa_dev_sync_event_update_add(plan->entered, 1); /* woken for nothing */
    doca_dpa_dev_thread_finish();
  }
  free_messages(plan->completion, 1);
  post_receives(plan->consumer, 1);
  send_immediate(plan->producer, plan->reply_to, (uintptr_t)seen.bytes, seen.length,
                 DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH | DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS);
  arm_messages(plan->completion);
  doca_dpa_dev_thread_reschedule();
}

/* Takes a pointer to a message, and reads through it only once the gate opens. */
__dpa_global__ void holding_thread(uint64_t argument) {
  struct plan* plan = (struct plan*)argument;
  doca_dpa_dev_comch_consumer_completion_element_t element = 0;
  doca_dpa_dev_comch_consumer_get_completion(plan->completion, &element);
  const uint8_t* bytes =
      doca_dpa_dev_comch_consumer_get_completion_imm(element, &plan->held.length);
  doca_dpa_dev_sync_event_update_add(plan->entered, 1);
  doca_dpa_dev_sync_event_wait_gt(plan->gate, 0, UINT64_MAX);
  copy_bytes(plan->held.bytes, bytes, plan->held.length);
  doca_dpa_dev_sync_event_update_add(plan->entered, 1);
  doca_dpa_dev_thread_finish();
}

/* Passes messages to itself for ever, and counts them. */
__dpa_global__ void circling_thread(uint64_t argument) {
  const struct plan* plan = (const struct plan*)argument;
  for (struct seen_message seen;;) {
    if (!read_message(plan->completion, (uintptr_t)&seen)) continue;
    free_messages(plan->completion, 1);
    post_receives(plan->consumer, 1);
    send_immediate(plan->producer, plan->reply_to, (uintptr_t)seen.bytes, seen.length,
                   DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS);
    doca_dpa_dev_sync_event_update_add(plan->entered, 1);
  }
}

__dpa_rpc__ uint64_t send_burst(uint64_t producer, uint32_t consumer_id, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    send_immediate(producer, consumer_id, (uintptr_t)&i, sizeof i, DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH);
  return 0;
}

/* Reads a producer's completions as they come. */
__dpa_global__ void reaping_thread(uint64_t argument) {
  const uint64_t completion = ((const struct plan*)argument)->completion;
  for (struct seen_result seen; read_result(completion, (uintptr_t)&seen);) {
  }
  doca_dpa_dev_completion_request_notification(completion);
  doca_dpa_dev_thread_reschedule();
}
