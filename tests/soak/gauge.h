/* SPDX-License-Identifier: Apache-2.0 */
/* A library that the referee preloads to learn the size of a program's heap. It answers each byte
 * on its socket with a uint64_t. */
#ifndef SOAK_GAUGE_H_
#define SOAK_GAUGE_H_

#define GAUGE_SOCKET 4
/* Holds the referee's process id. Only its own children answer, and not theirs. */
#define GAUGE_PARENT "SOAK_GAUGE_PARENT"

#endif
