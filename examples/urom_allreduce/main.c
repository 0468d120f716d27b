/* SPDX-License-Identifier: Apache-2.0 */
/* An allreduce that the ranks hand to their UROM workers, and then verify. See
 * docs/libraries/urom.md. */

#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>

#include "offload.h"

enum { ROUNDS = 2, DEFAULT_COUNT = 100000, MOST = 1 << 27 };

/* Differs by rank, place and round, so that no misplaced or stale element passes. */
static int64_t element(int rank, size_t index, int round) {
  return (int64_t)((index + 1) * 2654435761U % 1000003) * (rank + 1) - (int64_t)rank * rank + round;
}

static size_t count_argument(int argc, char** argv) {
  if (argc == 1) return DEFAULT_COUNT;
  char* end = NULL;
  const unsigned long count = strtoul(argv[1], &end, 10);
  if (argc > 2 || *end != '\0' || count == 0 || count > MOST) {
    give_up("usage", "mpirun -n RANKS urom_allreduce [COUNT], with a COUNT from 1 to 134217728");
  }
  return count;
}

static uint64_t count_wrong(const int64_t* output, size_t count, int ranks, int round) {
  uint64_t wrong = 0;
  for (size_t index = 0; index < count; ++index) {
    int64_t sum = 0;
    for (int rank = 0; rank < ranks; ++rank) sum += element(rank, index, round);
    wrong += output[index] != sum;
  }
  return wrong;
}

int main(int argc, char** argv) {
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const size_t count = count_argument(argc, argv);
  int64_t *input = calloc(count, sizeof *input), *output = calloc(count, sizeof *output);
  if (!input || !output) give_up("the buffers", "there is no memory");

  struct offload offload;
  struct allreduce_response slice = {0};
  uint64_t wrong = 0;
  offload_open(&offload, input, output, count);
  for (int round = 0; round < ROUNDS; ++round) {
    for (size_t index = 0; index < count; ++index) input[index] = element(rank, index, round);
    slice = offload_allreduce(&offload);
    wrong += count_wrong(output, count, ranks, round);
  }
  offload_close(&offload);
  printf("rank %d: its worker summed %" PRIu64 " elements from %" PRIu64 "; %" PRIu64
         " sums are wrong\n",
         rank, slice.count, slice.first, wrong);

  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0 && wrong == 0)
    printf("%d ranks verified all %zu sums, in %d rounds\n", ranks, count, ROUNDS);
  free(input);
  free(output);
  MPI_Finalize();
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
