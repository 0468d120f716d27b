// SPDX-License-Identifier: Apache-2.0
// What doca_caps prints.
{"task_memcpy", ask<doca_dma_cap_task_memcpy_is_supported>},
{"max_buf_size", ask<doca_dma_cap_task_memcpy_get_max_buf_size>},
{"max_buf_list_len", ask<doca_dma_cap_task_memcpy_get_max_buf_list_len>},
