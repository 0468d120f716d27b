/* SPDX-License-Identifier: Apache-2.0 */
/* A replicated key-value store. A client asks its own DPU over Comch, the DPU moves the value by
 * DMA, and writes it by RDMA to the other DPUs before it answers.
 *
 *   softdpu up cluster.yaml */

#include <stdlib.h>
#include <string.h>

#include "common.h"

static unsigned number(const char* text, unsigned most) {
  char* end;
  const unsigned long value = strtoul(text, &end, 10);
  if (*end != '\0' || value < 1 || value > most) fail("'%s' is not from 1 to %u", text, most);
  return value;
}

int main(int argc, char** argv) {
  if (argc == 4 && strcmp(argv[1], "serve") == 0) {
    const unsigned node_count = number(argv[3], MOST_NODES);
    serve(number(argv[2], node_count), node_count);
  } else if (argc == 4 && strcmp(argv[1], "put") == 0) {
    put_values(argv[2], number(argv[3], 1000000));
  } else if (argc == 2 && strcmp(argv[1], "check") == 0) {
    check_values();
  } else {
    fail("usage: kv_cluster serve NODE NODE_COUNT | put PREFIX COUNT > KEYS | check < KEYS");
  }
  return EXIT_SUCCESS;
}
