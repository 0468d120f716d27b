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
