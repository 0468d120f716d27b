/* SPDX-License-Identifier: Apache-2.0 */
#include "transport.h"

ucs_status_t transport_open(struct transport* transport) {
  const ucp_params_t features = {.field_mask = UCP_PARAM_FIELD_FEATURES,
                                 .features = UCP_FEATURE_RMA | UCP_FEATURE_TAG};
  const ucp_worker_params_t one_thread = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                          .thread_mode = UCS_THREAD_MODE_SINGLE};
  *transport = (struct transport){0};
  ucs_status_t status = ucp_init(&features, NULL, &transport->context);
  if (status == UCS_OK)
    status = ucp_worker_create(transport->context, &one_thread, &transport->worker);
  if (status == UCS_OK) {
    status =
        ucp_worker_get_address(transport->worker, &transport->address, &transport->address_length);
  }
  if (status != UCS_OK) transport_close(transport);
  return status;
}

void transport_close(struct transport* transport) {
  if (transport->address) ucp_worker_release_address(transport->worker, transport->address);
  if (transport->worker) ucp_worker_destroy(transport->worker);
  if (transport->context) ucp_cleanup(transport->context);
}
