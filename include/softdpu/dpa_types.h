/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The types that the host's doca_dpa.h and the device's doca_dpa_dev.h share. Include one of those
 * headers instead of this one.
 */
#ifndef SOFTDPU_DPA_TYPES_H_
#define SOFTDPU_DPA_TYPES_H_

#include <stdint.h>

/* dpacc defines these to find a file's entry points. Anywhere else they mean nothing. */
#ifndef __dpa_global__
#define __dpa_global__
#endif
#ifndef __dpa_rpc__
#define __dpa_rpc__
#endif

/** A context prints the device's messages whose level is at most its own. */
typedef enum doca_dpa_dev_log_level {
  DOCA_DPA_DEV_LOG_LEVEL_DISABLE = 10,
  DOCA_DPA_DEV_LOG_LEVEL_ERROR = 30,
  DOCA_DPA_DEV_LOG_LEVEL_WARNING = 40,
  DOCA_DPA_DEV_LOG_LEVEL_INFO = 50,
  DOCA_DPA_DEV_LOG_LEVEL_DEBUG = 60,
} doca_dpa_dev_log_level_t;

/** An address in DPA memory. Kernels cast it to a pointer. */
typedef uint64_t doca_dpa_dev_uintptr_t;

/** The names that kernels use for the host's objects. None is ever 0. */
typedef uint64_t doca_dpa_dev_t;
typedef uint64_t doca_dpa_dev_hash_table_t;
typedef uint64_t doca_dpa_dev_completion_t;
typedef uint64_t doca_dpa_dev_async_ops_t;
typedef uint64_t doca_dpa_dev_notification_completion_t;
typedef uint64_t doca_dpa_dev_verbs_qp_t;
typedef uint64_t doca_dpa_dev_verbs_srq_t;
typedef uint64_t doca_dpa_dev_verbs_eth_sq_t;
typedef uint64_t doca_dpa_dev_verbs_eth_rq_t;

#endif
