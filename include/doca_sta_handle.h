/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The handle types and the NVMe completion type that the other STA headers share.
 */
#ifndef DOCA_STA_HANDLE_H_
#define DOCA_STA_HANDLE_H_

#include <stdint.h>

#include <doca_compat.h>

SOFTDPU_BEGIN_C

struct doca_sta;
struct doca_sta_be_handle;
struct doca_sta_be_q_handle;
struct doca_sta_eu_handle;
struct doca_sta_io;
struct doca_sta_ns_handle;
struct doca_sta_qp_handle;
struct doca_sta_subs_handle;

/** The size of an NVMe completion queue entry, in bytes. */
#define DOCA_STA_COMPLETION_SIZE (16)

/** An NVMe completion queue entry, in the format in which it is sent to the host. */
typedef uint8_t doca_sta_nvme_completion_t[DOCA_STA_COMPLETION_SIZE];

SOFTDPU_END_C

#endif
