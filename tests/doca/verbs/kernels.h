/* SPDX-License-Identifier: Apache-2.0 */
/* What the DOCA Verbs tests and their kernels share. */
#ifndef SOFTDPU_TESTS_VERBS_KERNELS_H_
#define SOFTDPU_TESTS_VERBS_KERNELS_H_

#include <doca_dpa_dev_verbs.h>

enum verbs_queue { QP_SENDS, QP_RECEIVES, SRQ_RECEIVES, ETH_SENDS, ETH_RECEIVES };

/* One post. */
struct verbs_order {
  enum verbs_queue kind;
  uint32_t opcode, flags;
  uint32_t sge_count;
  struct doca_dpa_dev_verbs_sge list[3];
  uint64_t remote, value;
  uint32_t rkey;
  uint32_t omits_commit, commits_lightweight;
  uint64_t dpa, queue;
};

/* All that a completion says. */
struct verbs_entry {
  uint32_t type, user_data, immediate, bytes, qpn, srqn, counter, syndrome;
  uint64_t timestamp;
};

/* What the echo thread works with. */
struct verbs_echo_state {
  uint64_t qp, completion;
  struct doca_dpa_dev_verbs_sge room;
};

#endif
