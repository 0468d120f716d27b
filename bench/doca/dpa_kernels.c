/* SPDX-License-Identifier: Apache-2.0 */
/* Two DPA threads pass a number back and forth, and each adds 1 to it. */
#include <doca_dpa_dev.h>
#include <doca_dpa_dev_rdma.h>
#include <doca_dpa_dev_sync_event.h>

#include "dpa_state.h"

static void post_inbox(struct relay* relay) {
  doca_dpa_dev_rdma_post_receive(relay->rdma, relay->mmap, (uintptr_t)&relay->inbox,
                                 sizeof relay->inbox);
}

static void pass_on(struct relay* relay, uint64_t number) {
  relay->outbox = number;
  doca_dpa_dev_rdma_post_send(
      relay->rdma, relay->connection, relay->mmap, (uintptr_t)&relay->outbox, sizeof relay->outbox,
      DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH | DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS);
}

__dpa_rpc__ uint64_t open_relay(doca_dpa_dev_uintptr_t state) {
  post_inbox((struct relay*)state);
  return 0;
}

__dpa_rpc__ uint64_t start_relay(doca_dpa_dev_uintptr_t state, uint64_t number,
                                 uint64_t round_trips) {
  struct relay* relay = (struct relay*)state;
  relay->round_trips_left = round_trips;
  pass_on(relay, number);
  return 0;
}

/* It takes one message and reschedules, so that each message costs an activation. */
__dpa_global__ void relay_thread(uint64_t state) {
  struct relay* relay = (struct relay*)state;
  doca_dpa_dev_completion_element_t element;

  if (doca_dpa_dev_get_completion(relay->completion, &element)) {
    if (doca_dpa_dev_get_completion_type(element) != DOCA_DPA_DEV_COMP_RECV_SEND) __builtin_trap();
    const uint64_t number = relay->inbox;
    doca_dpa_dev_completion_ack(relay->completion, 1);
    post_inbox(relay);
    if (relay->round_trips_left != 0 && --relay->round_trips_left == 0) {
      doca_dpa_dev_sync_event_update_add(relay->done_event, 1);
    } else {
      pass_on(relay, number + 1);
    }
  }
  doca_dpa_dev_completion_request_notification(relay->completion);
  doca_dpa_dev_thread_reschedule();
}

__dpa_rpc__ uint64_t add_one(uint64_t number) { return number + 1; }

__dpa_global__ void add_one_for_each_rank(doca_dpa_dev_uintptr_t number) {
  __atomic_fetch_add((uint64_t*)number, 1, __ATOMIC_RELAXED);
}
