// SPDX-License-Identifier: Apache-2.0
// What doca_caps prints.
{"task_galois_mul", ask<doca_ec_cap_task_galois_mul_is_supported>},
{"task_create", ask<doca_ec_cap_task_create_is_supported>},
{"task_update", ask<doca_ec_cap_task_update_is_supported>},
{"task_recover", ask<doca_ec_cap_task_recover_is_supported>},
{"max_block_size", ask<doca_ec_cap_get_max_block_size>},
{"max_buf_list_len", ask<doca_ec_cap_get_max_buf_list_len>},
