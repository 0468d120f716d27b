/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The result codes of every DOCA call.
 */
#ifndef DOCA_ERROR_H_
#define DOCA_ERROR_H_

#include <doca_common_defines.h>
#include <doca_compat.h>

SOFTDPU_BEGIN_C

typedef enum doca_error {
  DOCA_SUCCESS = 0,
  DOCA_ERROR_UNKNOWN = 1,
  DOCA_ERROR_NOT_PERMITTED = 2,
  DOCA_ERROR_IN_USE = 3,
  DOCA_ERROR_NOT_SUPPORTED = 4,
  DOCA_ERROR_AGAIN = 5,
  DOCA_ERROR_INVALID_VALUE = 6,
  DOCA_ERROR_NO_MEMORY = 7,
  DOCA_ERROR_INITIALIZATION = 8,
  DOCA_ERROR_TIME_OUT = 9,
  DOCA_ERROR_SHUTDOWN = 10,
  DOCA_ERROR_CONNECTION_RESET = 11,
  DOCA_ERROR_CONNECTION_ABORTED = 12,
  DOCA_ERROR_CONNECTION_INPROGRESS = 13,
  DOCA_ERROR_NOT_CONNECTED = 14,
  DOCA_ERROR_NO_LOCK = 15,
  DOCA_ERROR_NOT_FOUND = 16,
  DOCA_ERROR_IO_FAILED = 17,
  DOCA_ERROR_BAD_STATE = 18,
  DOCA_ERROR_UNSUPPORTED_VERSION = 19,
  DOCA_ERROR_OPERATING_SYSTEM = 20,
  DOCA_ERROR_DRIVER = 21,
  DOCA_ERROR_UNEXPECTED = 22,
  DOCA_ERROR_ALREADY_EXIST = 23,
  DOCA_ERROR_FULL = 24,
  DOCA_ERROR_EMPTY = 25,
  DOCA_ERROR_IN_PROGRESS = 26,
  DOCA_ERROR_TOO_BIG = 27,
  DOCA_ERROR_AUTHENTICATION = 28,
  DOCA_ERROR_BAD_CONFIG = 29,
  DOCA_ERROR_SKIPPED = 30,
} doca_error_t;

/** Tests whether `result` is anything but DOCA_SUCCESS. */
#define DOCA_IS_ERROR(result) doca_unlikely(DOCA_SUCCESS != (result))

/** Stores `next` in `first` unless that already holds an error. */
#define DOCA_ERROR_PROPAGATE(first, next)          \
  do {                                             \
    if (DOCA_SUCCESS == (first)) (first) = (next); \
  } while (0)

/**
 * Returns the code's name as a static string, such as "DOCA_ERROR_AGAIN". An unknown code gives
 * "unrecognized error code".
 */
DOCA_STABLE const char* doca_error_get_name(doca_error_t error);

/**
 * Returns a short description of the code as a static string. An unknown code gives "unrecognized
 * error code".
 */
DOCA_STABLE const char* doca_error_get_descr(doca_error_t error);

SOFTDPU_END_C

#endif
