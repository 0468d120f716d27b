/* SPDX-License-Identifier: Apache-2.0 */
/* UCX, as ranks and workers both set it up. */
#ifndef UROM_ALLREDUCE_TRANSPORT_H_
#define UROM_ALLREDUCE_TRANSPORT_H_

#include <ucp/api/ucp.h>

struct transport {
  ucp_context_h context;
  ucp_worker_h worker;
  ucp_address_t* address;
  size_t address_length;
};

/* Leaves nothing to close if it fails. */
ucs_status_t transport_open(struct transport* transport);
void transport_close(struct transport* transport);

#endif
