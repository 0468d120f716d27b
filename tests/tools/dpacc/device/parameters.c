/* SPDX-License-Identifier: Apache-2.0 */
/* Entries in every form that dpacc must read. Each checks or combines its arguments. */
#include "parameters.h"

#include <doca_dpa_dev.h>
#include <stdbool.h>

typedef uint64_t triple_t[3];
typedef uint64_t operation_t(uint64_t);
typedef const uint16_t fixed_t;
typedef uint64_t rpc_t(uint64_t);

static const char decoy[] = "__dpa_rpc__ uint64_t in_a_string(void) { \" ' ;";
static const struct wide table = {{1, 2, 3}};
static uint64_t seen;

static inline uint64_t sum(const uint64_t* values, int count) {
  uint64_t total = 0;
  for (int i = 0; i < count; i++) total += values[i];
  return total;
}

__dpa_rpc__ uint64_t no_parameters(void) { return decoy['}' - '}'] + table.words[2]; }

__dpa_rpc__ uint64_t narrow_integers(int8_t a, unsigned short b, bool c, const signed char d,
                                     fixed_t e, enum colour f, register int g, long long h) {
  return a == -5 && b == 65535 && c && d == -128 && e == 40000 && f == green && g == -7 &&
         h == -(1LL << 40);
}

__dpa_rpc__ uint64_t floating(float a, uint32_t b, double c, long double d) {
  return (uint64_t)(a * 4 + (float)b + c * 8 + d * 16);
}

__dpa_rpc__ uint64_t structures(struct wide first, mixed_t mixed, const struct wide second,
                                struct aligned aligned) {
  return sum(first.words, 10) + 1000 * sum(second.words, 10) +
         (uint64_t)(mixed.real * (float)mixed.small) + aligned.value;
}

__dpa_rpc__ uint64_t arrays(int count, const uint64_t values[count], triple_t triple,
                            uint64_t grid[static 2][2], const char* const restrict text) {
  return sum(values, count) + triple[2] + grid[1][0] + (uint64_t)text[1];
}

__dpa_rpc__ uint64_t functions(uint64_t (*pointer)(uint64_t, uint64_t), operation_t by_typedef,
                               uint64_t plain(uint64_t), __typeof__(table.words[0])(value)) {
  return pointer(by_typedef(value), plain(value));
}

__dpa_rpc__ uint64_t marked_on_prototype(uint32_t);
uint64_t marked_on_prototype(uint32_t value) { return value + 1; }

__dpa_rpc__ rpc_t marked_by_typedef, defined_elsewhere;
uint64_t marked_by_typedef(uint64_t value) { return value + 2; }

uint64_t __attribute__((noinline)) __dpa_rpc__(oddly_declared)(uint64_t __attribute__((unused)) a,
                                                               uint64_t b __attribute__((unused))) {
  return b - a;
}

#define DEFINE_MULTIPLIER(factor) \
  __dpa_rpc__ uint64_t times_##factor(uint64_t value) { return value * factor; }
DEFINE_MULTIPLIER(3)
DEFINE_MULTIPLIER(5)

static __dpa_rpc__ uint64_t last_seen(void) { return __atomic_load_n(&seen, __ATOMIC_ACQUIRE); }
uint64_t (*const keeps_last_seen)(void) = last_seen;

__dpa_rpc__ uint64_t wake(doca_dpa_dev_notification_completion_t thread) {
  doca_dpa_dev_thread_notify(thread);
  return 0;
}

static void see(uint64_t value) { __atomic_store_n(&seen, value, __ATOMIC_RELEASE); }
static void see_and_finish(uint64_t value) {
  see(value);
  doca_dpa_dev_thread_finish();
}

__dpa_global__ void takes_nothing(void) { see_and_finish(1); }
__dpa_global__ void takes_short(int16_t value) { see_and_finish((uint64_t)(int64_t)value); }
__dpa_global__ void takes_pointer(const uint64_t* value) { see_and_finish(*value); }
__dpa_global__ void takes_two(uint32_t a, struct wide b) { see(a + b.words[9]); }

/* Names that the generated code also uses. */
#define name 1
#define call 2
#define block 3
