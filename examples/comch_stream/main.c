/* SPDX-License-Identifier: Apache-2.0 */
/* Streams a file from the host to the DPU over Comch. The DPU verifies it, and may keep a copy.
 *
 *   softdpu run --side dpu -- comch_stream receive [COPY]
 *   softdpu run -- comch_stream send FILE
 */
#include <stdio.h>
#include <string.h>

#include "common.h"

int main(int argc, char** argv) {
  if (argc == 3 && strcmp(argv[1], "send") == 0) return send_file(argv[2]);
  if ((argc == 2 || argc == 3) && strcmp(argv[1], "receive") == 0) return receive_file(argv[2]);
  fputs(
      "usage: comch_stream receive [COPY]    on the DPU, first\n"
      "       comch_stream send FILE         on the host\n",
      stderr);
  return 2;
}
