// SPDX-License-Identifier: Apache-2.0
// What doca_caps prints.
{"task_hash", ask<doca_sha_cap_task_hash_get_supported, DOCA_SHA_ALGORITHM_SHA256>},
{"task_partial_hash", ask<doca_sha_cap_task_partial_hash_get_supported, DOCA_SHA_ALGORITHM_SHA256>},
{"max_src_buf_size", ask<doca_sha_cap_get_max_src_buf_size>},
{"max_list_buf_num_elem", ask<doca_sha_cap_get_max_list_buf_num_elem>},
