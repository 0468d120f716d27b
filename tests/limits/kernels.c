/* SPDX-License-Identifier: Apache-2.0 */
#include <doca_dpa_dev.h>
#include <doca_dpa_dev_sync_event.h>

__dpa_rpc__ uint64_t log_and_double(uint64_t value) {
  DOCA_DPA_DEV_LOG_INFO("doubling\n");
  return 2 * value;
}

__dpa_global__ void add_one(uint64_t event) { doca_dpa_dev_sync_event_update_add(event, 1); }
