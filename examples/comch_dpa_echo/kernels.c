/* SPDX-License-Identifier: Apache-2.0 */
/* The code that runs on the DPA. dpacc compiles it. */
#include <doca_dpa_dev.h>
#include <doca_dpa_dev_comch_msgq.h>

#include "shared.h"

/* Until this has run, the host cannot send. */
__dpa_rpc__ uint64_t post_first_receives(doca_dpa_dev_comch_consumer_t consumer) {
  doca_dpa_dev_comch_consumer_ack(consumer, DEPTH);
  return 0;
}

__dpa_rpc__ uint64_t count_answered(uint64_t state) {
  return __atomic_load_n(&((struct echo_state*)state)->answered, __ATOMIC_ACQUIRE);
}

/* Writes the text, a bar and the text's mirror image. Returns the length. */
static uint32_t mirror(const struct request* request, char* answer) {
  const uint32_t middle = request->length;
  for (uint32_t i = 0; i < middle; i++) answer[i] = answer[2 * middle - i] = request->text[i];
  answer[middle] = '|';
  return 2 * middle + 1;
}

/* Copies an answer to the host's memory, then tells the host's consumer. Nobody waits for this
 * to finish, so it asks for no completion. */
static void send_answer(const struct echo_state* echo, const struct reply* reply) {
  const uint64_t place = reply->number % DEPTH;
  doca_dpa_dev_comch_producer_dma_copy(
      echo->producer, echo->host_consumer_id, echo->host_mmap,
      echo->host_answers + place * ANSWER_ROOM, echo->own_mmap, (uintptr_t)echo->answers[place],
      reply->length, (const uint8_t*)reply, sizeof *reply,
      DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH | DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS);
}

/* A request activates this thread, from the top. It answers all that have come. */
__dpa_global__ void echo_thread(uint64_t state) {
  struct echo_state* echo = (struct echo_state*)state;
  doca_dpa_dev_comch_consumer_completion_element_t element;
  uint32_t answered = echo->answered;

  while (doca_dpa_dev_comch_consumer_get_completion(echo->completion, &element)) {
    uint32_t size;
    const struct request* request =
        (const struct request*)doca_dpa_dev_comch_consumer_get_completion_imm(element, &size);
    const struct reply reply = {request->number,
                                mirror(request, echo->answers[request->number % DEPTH])};

    /* Done with the request: free its entry, and post a receive for the host's next. */
    doca_dpa_dev_comch_consumer_completion_ack(echo->completion, 1);
    doca_dpa_dev_comch_consumer_ack(echo->consumer, 1);
    send_answer(echo, &reply);
    answered++;
  }
  doca_dpa_dev_comch_consumer_completion_request_notification(echo->completion);
  __atomic_store_n(&echo->answered, answered, __ATOMIC_RELEASE);
  doca_dpa_dev_thread_reschedule();
}
