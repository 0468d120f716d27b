/* SPDX-License-Identifier: Apache-2.0 */
#include <doca_dpa_dev.h>
#include <doca_dpa_dev_buf.h>
#include <dpaintrin.h>

__dpa_global__ void mark_host_byte(doca_dpa_dev_mmap_t mmap, uint64_t address) {
  *(uint8_t*)doca_dpa_dev_mmap_get_external_ptr(mmap, address) = 1;
  __dpa_thread_window_writeback();
}
