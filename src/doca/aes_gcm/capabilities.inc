// SPDX-License-Identifier: Apache-2.0
// What doca_caps prints.
{"task_encrypt", ask<doca_aes_gcm_cap_task_encrypt_is_supported>},
{"task_decrypt", ask<doca_aes_gcm_cap_task_decrypt_is_supported>},
{"max_buf_size", ask<doca_aes_gcm_cap_task_encrypt_get_max_buf_size>},
{"max_list_buf_num_elem", ask<doca_aes_gcm_cap_task_encrypt_get_max_list_buf_num_elem>},
{"max_iv_len", ask<doca_aes_gcm_cap_task_encrypt_get_max_iv_len>},
