/* SPDX-License-Identifier: Apache-2.0 */
/* The start of a target that sets STA up before it makes any rdma_cm call. */
#include <doca_dev.h>
#include <doca_sta.h>
#include <doca_sta_io_qp.h>

/* A whole target would call this. */
__typeof__(doca_sta_io_qp_connect)* hand_over = doca_sta_io_qp_connect;

int main(void) {
  struct doca_devinfo** list;
  uint32_t count;
  struct doca_dev* dev;
  struct doca_sta* sta;
  return doca_devinfo_create_list(&list, &count) || doca_dev_open(list[0], &dev) ||
         doca_sta_create(dev, &sta) || doca_sta_destroy(sta) || doca_dev_close(dev) ||
         doca_devinfo_destroy_list(list);
}
