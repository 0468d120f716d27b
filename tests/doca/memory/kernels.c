/* SPDX-License-Identifier: Apache-2.0 */
#include <doca_dpa_dev.h>
#include <doca_dpa_dev_buf.h>
#include <dpaintrin.h>

/* Fills one element of a buffer array, and returns its mmap handle. */
__dpa_rpc__ uint64_t fill_array_element(doca_dpa_dev_buf_arr_t array, uint64_t index,
                                        uint64_t value) {
  const doca_dpa_dev_buf_t element = doca_dpa_dev_buf_array_get_buf(array, index);
  uint8_t* bytes = (uint8_t*)doca_dpa_dev_buf_get_external_ptr(element);
  for (uint64_t at = 0; at < doca_dpa_dev_buf_get_len(element); ++at) bytes[at] = (uint8_t)value;
  __dpa_thread_window_writeback();
  return doca_dpa_dev_buf_get_mmap(element);
}
