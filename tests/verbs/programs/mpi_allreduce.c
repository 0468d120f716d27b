/* SPDX-License-Identifier: Apache-2.0 */
/* Sums arrays from one element to a few megabytes over all ranks, and checks each element. */

#include <mpi.h>
#include <stdio.h>

enum { most = 1 << 18 };

int main(int argc, char** argv) {
  static long mine[most], sums[most];
  int rank = 0, ranks = 0, wrong = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int count = 1; count <= most; count *= 8) {
    for (long i = 0; i < count; ++i) mine[i] = (i + count) * (rank + 1);
    MPI_Allreduce(mine, sums, count, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    for (long i = 0; i < count; ++i) wrong += sums[i] != (i + count) * ranks * (ranks + 1) / 2;
  }
  puts(wrong ? "some sums are wrong" : "every sum is right");
  MPI_Finalize();
  return wrong != 0;
}
