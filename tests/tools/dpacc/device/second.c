/* SPDX-License-Identifier: Apache-2.0 */
#include <stdint.h>

/* Shares its name with a helper of the other source. */
static uint64_t sum(uint64_t a, uint64_t b) { return a + b; }

uint64_t defined_elsewhere(uint64_t value) { return sum(value, 3); }
