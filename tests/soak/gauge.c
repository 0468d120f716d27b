/* SPDX-License-Identifier: Apache-2.0 */
#include "gauge.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

static uint64_t heap_in_use(void) {
  if (__sanitizer_get_current_allocated_bytes) return __sanitizer_get_current_allocated_bytes();
  return mallinfo2().uordblks;
}

static void* answer(void* unused) {
  for (char question = 0; read(GAUGE_SOCKET, &question, 1) == 1;) {
    const uint64_t bytes = heap_in_use();
    if (write(GAUGE_SOCKET, &bytes, sizeof bytes) < 0) break;
  }
  return unused;
}

__attribute__((constructor)) static void start_answering(void) {
  const char* parent = getenv(GAUGE_PARENT);
  if (!parent || strtol(parent, NULL, 10) != getppid()) return;
  sigset_t all, before; /* the program's signals are not this thread's to take */
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  if (pthread_create(&thread, NULL, answer, NULL) != 0) abort();
  pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}
