/* SPDX-License-Identifier: Apache-2.0 */
#include <doca_dma.h>

int main(void) { return doca_dma_cap_task_memcpy_is_supported(NULL) == DOCA_SUCCESS; }
