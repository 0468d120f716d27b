# SPDX-License-Identifier: Apache-2.0
softdpu_doca_library(common HEADERS
  doca_buf.h doca_buf_array.h doca_buf_inventory.h doca_buf_pool.h doca_clock.h doca_ctx.h doca_dev.h
  doca_error.h doca_graph.h doca_log.h doca_mmap.h doca_mmap_advise.h doca_pe.h
  doca_sync_event.h doca_uar.h doca_umem.h)
