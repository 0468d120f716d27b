// SPDX-License-Identifier: Apache-2.0
// What doca_caps prints.
{"task_compress_deflate", ask<doca_compress_cap_task_compress_deflate_is_supported>},
{"task_decompress_deflate", ask<doca_compress_cap_task_decompress_deflate_is_supported>},
{"task_decompress_lz4_block", ask<doca_compress_cap_task_decompress_lz4_block_is_supported>},
{"task_decompress_lz4_stream", ask<doca_compress_cap_task_decompress_lz4_stream_is_supported>},
{"max_buf_size", ask<doca_compress_cap_task_decompress_deflate_get_max_buf_size>},
{"max_buf_list_len", ask<doca_compress_cap_task_decompress_deflate_get_max_buf_list_len>},
