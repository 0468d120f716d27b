/* SPDX-License-Identifier: Apache-2.0 */
/* What the DPA tests and their kernels share. */
#ifndef TESTS_DOCA_DPA_KERNELS_H_
#define TESTS_DOCA_DPA_KERNELS_H_

#include <stdint.h>

struct ten_words {
  uint64_t words[10];
};

/* All that a kernel can learn of a completion element. */
struct entry {
  uint64_t element, timestamp;
  uint32_t type, user_data, immediate, received_bytes;
  uint32_t qpn, srqn, opcode, wqe_counter, syndrome, vendor_syndrome;
};

struct identity {
  uint64_t rank, thread_count, local_storage, value;
};

/* What scripted_thread() does in each activation, in this order. A handle of 0 skips its step. */
struct script {
  uint64_t entered;    /* an event to add 1 to */
  uint64_t gate;       /* an event that must exceed 0 */
  uint64_t completion; /* where to read one entry */
  uint64_t acks, arms; /* whether to acknowledge it, and then to arm */
  uint64_t done;       /* an event to add 1 to */
  uint64_t finishes;   /* else it reschedules */

  /* Its notes. */
  uint64_t entries_read, overlaps, inside, ran_past_the_end;
  struct identity identity;
};

/* The device functions that pass_pointer() can call. */
enum pointer_taker {
  takes_event_value,
  takes_table_value,
  takes_element,
  takes_buffer_to_copy,
  takes_buffer_to_reach,
  takes_buffer_to_send,
  takes_buffer_to_fill,
  takes_text,
  takes_message,
  takes_length,
  takes_immediate,
  pointer_taker_count
};

/* What count_on_host() does after its store. A late write-back follows the event's update. */
enum fence { fence_none, fence_writeback, fence_system, fence_others, fence_late };

/* One end of an RDMA exchange, with one word to send from and one to receive into. */
struct exchange {
  uint64_t context; /* to choose, unless 0 */
  uint64_t rdma, completion, done, notification;
  uint32_t mmap;
  uint32_t serves; /* in a rally, 1 at the end that sends first */
  uint64_t rounds;
  uint64_t outbox, inbox;

  /* Notes. */
  uint64_t activations, received, empty_activations, other_types;
  uint64_t values[128];
  uint32_t connections[128], immediates[128];
};

#endif
