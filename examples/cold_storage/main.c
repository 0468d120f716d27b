/* SPDX-License-Identifier: Apache-2.0 */
/* The host hands a file to the DPU side, which compresses, encrypts and erasure-codes it, loses two
 * blocks of each stripe, and gives the file back.
 *
 *   softdpu run -- cold_storage FILE COPY
 *
 * On a card the halves would run on two machines. Here they are a parent and its child. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

int main(int argc, char** argv) {
  if (argc != 3) fail("usage: cold_storage FILE COPY");
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0) fail("socketpair: %s", strerror(errno));
  const pid_t dpu = fork();
  if (dpu < 0) fail("fork: %s", strerror(errno));
  setenv("SOFTDPU_SIDE", dpu == 0 ? "dpu" : "host", 1);
  close(ends[dpu == 0 ? 0 : 1]);
  if (dpu == 0) return run_dpu(ends[1]);

  const int result = run_host(ends[0], argv[1], argv[2]);
  int status;
  return waitpid(dpu, &status, 0) == dpu && status == 0 ? result : EXIT_FAILURE;
}
