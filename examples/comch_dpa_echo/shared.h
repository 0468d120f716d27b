/* SPDX-License-Identifier: Apache-2.0 */
/* What the host program and its kernels both know. */
#ifndef COMCH_DPA_ECHO_SHARED_H_
#define COMCH_DPA_ECHO_SHARED_H_

#include <stdint.h>

/* Each MsgQ has DEPTH receives, so that many requests may be unanswered. Request n is answered
 * in place n % DEPTH. */
enum { DEPTH = 4, TEXT_ROOM = 24, ANSWER_ROOM = 2 * TEXT_ROOM + 1 };

/* Both travel as immediate data, of which a message has at most 32 bytes. */
struct request {
  uint32_t number;
  uint32_t length;
  char text[TEXT_ROOM];
};
struct reply {
  uint32_t number;
  uint32_t length; /* of the answer, which is too long to travel here */
};

/* All that the echo thread has, in DPA memory. */
struct echo_state {
  /* Handles and addresses, from the host. */
  uint64_t completion;
  uint64_t consumer;
  uint64_t producer;
  uint64_t host_answers;
  uint32_t host_consumer_id;
  uint32_t host_mmap;
  uint32_t own_mmap;

  uint32_t answered; /* stored last in each activation, for the host's clean-up */

  char answers[DEPTH][ANSWER_ROOM];
};

#endif
