/* SPDX-License-Identifier: Apache-2.0 */
/* A second app, whose attributes turn nothing on. */
#include <doca_dpa_dev.h>
#include <doca_dpa_dev_sync_event.h>

__dpa_rpc__ uint64_t plain_notify(doca_dpa_dev_notification_completion_t notification) {
  doca_dpa_dev_thread_notify(notification);
  return 0;
}

__dpa_global__ void plain_thread(doca_dpa_dev_sync_event_t event) {
  doca_dpa_dev_sync_event_update_add(event, 1);
  doca_dpa_dev_thread_reschedule();
}
