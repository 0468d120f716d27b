/* SPDX-License-Identifier: Apache-2.0 */
/* Threads and launched kernels for the tests. */
#include <doca_dpa_dev_rdma.h>
#include <doca_dpa_dev_sync_event.h>

#include "kernels.h"

static void count_on(doca_dpa_dev_sync_event_t event) {
  if (event) doca_dpa_dev_sync_event_update_add(event, 1);
}

__dpa_global__ void scripted_thread(uint64_t address) {
  struct script* script = (struct script*)address;
  doca_dpa_dev_completion_element_t element;

  script->overlaps += script->inside++;
  count_on(script->entered);
  if (script->gate) doca_dpa_dev_sync_event_wait_gt(script->gate, 0, UINT64_MAX);
  if (script->completion) {
    const int found = doca_dpa_dev_get_completion(script->completion, &element);
    script->entries_read += found;
    if (script->acks) doca_dpa_dev_completion_ack(script->completion, found);
    if (script->arms) doca_dpa_dev_completion_request_notification(script->completion);
  }
  script->identity.rank = doca_dpa_dev_thread_rank();
  script->identity.thread_count = doca_dpa_dev_num_threads();
  script->identity.local_storage = doca_dpa_dev_thread_get_local_storage();
  script->inside--;

  const uint64_t finishes = script->finishes;
  count_on(script->done);
  if (finishes) doca_dpa_dev_thread_finish();
  doca_dpa_dev_thread_reschedule();
  script->ran_past_the_end = 1;
}

__dpa_global__ void returning_thread(uint64_t event) { count_on(event); }

__dpa_global__ void thread_without_argument(void) {
  count_on(doca_dpa_dev_thread_get_local_storage());
  doca_dpa_dev_thread_reschedule();
}

/* Tells the host that it is done, and is not: it still has to pass the gate and log. */
__dpa_global__ void lingering_thread(uint64_t address) {
  const struct script script = *(struct script*)address;
  doca_dpa_dev_sync_event_update_set(script.done, 1);
  if (script.gate) doca_dpa_dev_sync_event_wait_gt(script.gate, 0, UINT64_MAX);
  DOCA_DPA_DEV_LOG_INFO("last words\n");
  doca_dpa_dev_trace(1, 2, 3, 4, 5);
  doca_dpa_dev_thread_finish();
}

__dpa_global__ void polling_thread(uint64_t address) {
  const struct script* script = (struct script*)address;
  doca_dpa_dev_completion_element_t element;
  count_on(script->entered);
  while (!doca_dpa_dev_get_completion(script->completion, &element)) continue;
  count_on(script->done);
  doca_dpa_dev_thread_finish();
}

/* Makes no device call once it has begun. */
__dpa_global__ void endless_thread(uint64_t address) {
  const struct script* script = (struct script*)address;
  count_on(script->entered);
  while (!__atomic_load_n(&script->finishes, __ATOMIC_RELAXED)) continue;
  doca_dpa_dev_thread_finish();
}

/* Spins, with no device call, until every thread of the group has arrived. */
__dpa_global__ void meeting_thread(uint64_t address) {
  struct script* script = (struct script*)address;
  const uint64_t expected = doca_dpa_dev_num_threads();
  __atomic_fetch_add(&script->inside, 1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(&script->inside, __ATOMIC_RELAXED) != expected) continue;
  count_on(script->done);
  doca_dpa_dev_thread_finish();
}

__dpa_global__ void empty_kernel(void) {}

__dpa_global__ void record_identity(uint64_t address, uint32_t narrow, struct ten_words wide) {
  struct identity* own = (struct identity*)address + doca_dpa_dev_thread_rank();
  doca_dpa_dev_yield();
  own->rank = doca_dpa_dev_thread_rank();
  own->thread_count = doca_dpa_dev_num_threads();
  own->value = narrow + wide.words[9];
}

__dpa_global__ void append_digit(uint64_t address, uint64_t digit) {
  *(uint64_t*)address = *(uint64_t*)address * 10 + digit;
}

/* The ranks take turns from the last to the first, each polling for its own. */
__dpa_global__ void count_down(uint64_t event) {
  const uint64_t turn = doca_dpa_dev_num_threads() - 1 - doca_dpa_dev_thread_rank();
  uint64_t value;
  do {
    doca_dpa_dev_sync_event_get(event, &value);
  } while (value != turn);
  count_on(event);
}

__dpa_global__ void wait_masked(uint64_t entered, uint64_t event, uint64_t value, uint64_t mask) {
  count_on(entered);
  doca_dpa_dev_sync_event_wait_gt(event, value, mask);
}

__dpa_global__ void finish_in_launch(uint64_t address) {
  doca_dpa_dev_thread_finish();
  *(uint64_t*)address = 1;
}

/* RDMA exchanges. */

static struct exchange* enter_exchange(uint64_t address) {
  struct exchange* self = (struct exchange*)address;
  if (self->context) doca_dpa_dev_device_set(self->context);
  return self;
}

static const uint32_t unreported =
    DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH | DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS;

static void offer_inbox(struct exchange* self) {
  doca_dpa_dev_rdma_post_receive(self->rdma, self->mmap, (uintptr_t)&self->inbox,
                                 sizeof self->inbox);
}

static void send_outbox(struct exchange* self) {
  doca_dpa_dev_rdma_post_send(self->rdma, 0, self->mmap, (uintptr_t)&self->outbox,
                              sizeof self->outbox, unreported);
}

static void note_message(struct exchange* self, doca_dpa_dev_completion_element_t element) {
  const doca_dpa_dev_completion_type_t type = doca_dpa_dev_get_completion_type(element);
  self->other_types +=
      type != DOCA_DPA_DEV_COMP_RECV_SEND && type != DOCA_DPA_DEV_COMP_RECV_SEND_IMM;
  self->values[self->received] = self->inbox;
  self->connections[self->received] = doca_dpa_dev_get_completion_user_data(element);
  self->immediates[self->received] = doca_dpa_dev_get_completion_immediate(element);
  self->received++;
}

__dpa_rpc__ uint64_t post_inbox(uint64_t address) {
  offer_inbox(enter_exchange(address));
  return 0;
}

__dpa_rpc__ uint64_t post_room(uint64_t address, uint32_t mmap, uint64_t room, uint64_t length) {
  doca_dpa_dev_rdma_post_receive(enter_exchange(address)->rdma, mmap, room, length);
  return 0;
}

__dpa_rpc__ uint64_t send_bytes(uint64_t address, uint32_t connection, uint32_t mmap, uint64_t from,
                                uint64_t length, uint32_t immediate, uint32_t flags) {
  doca_dpa_dev_rdma_post_send_imm(enter_exchange(address)->rdma, connection, mmap, from, length,
                                  immediate, flags);
  return 0;
}

__dpa_rpc__ uint64_t serve(uint64_t address) {
  send_outbox(enter_exchange(address));
  return 0;
}

/* Publishes what is in the inbox without asking whether anything came. */
__dpa_global__ void trusting_thread(uint64_t address) {
  struct exchange* self = enter_exchange(address);
  self->activations++;
  doca_dpa_dev_sync_event_update_set(self->done, self->inbox);
  doca_dpa_dev_thread_finish();
}

/* One entry for each activation; it reposts, then acknowledges, then arms. */
__dpa_global__ void one_by_one_thread(uint64_t address) {
  struct exchange* self = enter_exchange(address);
  doca_dpa_dev_completion_element_t element;
  self->activations++;
  if (doca_dpa_dev_get_completion(self->completion, &element)) {
    note_message(self, element);
  } else {
    self->empty_activations++;
  }
  if (self->received == self->rounds) {
    doca_dpa_dev_thread_notify(self->notification);
    doca_dpa_dev_thread_finish();
  }
  offer_inbox(self);
  doca_dpa_dev_completion_ack(self->completion, 1);
  doca_dpa_dev_completion_request_notification(self->completion);
  doca_dpa_dev_thread_reschedule();
}

/* Answers every message within one activation, polling and never arming. It changes its outbox just
 * before or just after each send, and acknowledges last. */
__dpa_global__ void rally_thread(uint64_t address) {
  struct exchange* self = enter_exchange(address);
  doca_dpa_dev_completion_element_t element;
  self->activations++;
  for (;;) {
    if (!doca_dpa_dev_get_completion(self->completion, &element)) continue;
    note_message(self, element);
    offer_inbox(self);
    if (self->serves) self->outbox++;
    send_outbox(self);
    if (self->received == self->rounds) break;
    if (!self->serves) self->outbox++;
    doca_dpa_dev_completion_ack(self->completion, 1);
  }
  count_on(self->done);
  doca_dpa_dev_thread_finish();
}

/* Once both ranks are there, each shifts its number into a word 16 times, with a device call
 * between. */
__dpa_global__ void interleave(uint64_t address) {
  static unsigned arrived;
  __atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED);
  while (__atomic_load_n(&arrived, __ATOMIC_RELAXED) < 2) continue;
  uint64_t* order = (uint64_t*)address;
  for (int turn = 0; turn < 16; ++turn) {
    const uint64_t rank = doca_dpa_dev_thread_rank();
    uint64_t seen = __atomic_load_n(order, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(order, &seen, seen << 1 | rank, 0, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
      continue;
  }
}
