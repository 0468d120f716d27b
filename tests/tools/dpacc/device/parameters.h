/* SPDX-License-Identifier: Apache-2.0 */
/* The types that the test and its kernels share. */
#ifndef PARAMETERS_H_
#define PARAMETERS_H_

#include <stdint.h>

#ifndef __dpa_global__
#define __dpa_global__
#endif

struct wide {
  uint64_t words[10];
} __dpa_global__;

__dpa_global__ typedef struct {
  float real;
  int8_t small;
} mixed_t;

struct __attribute__((aligned(64))) aligned {
  uint64_t value;
};

__dpa_global__ enum __attribute__((packed)) colour { red = 1, green = 200 };

#endif
