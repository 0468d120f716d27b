# SPDX-License-Identifier: Apache-2.0
softdpu_doca_library(sta HEADERS
  doca_sta.h doca_sta_be.h doca_sta_event.h doca_sta_handle.h doca_sta_io.h doca_sta_io_non_offload.h
  doca_sta_io_qp.h doca_sta_mem.h doca_sta_stats.h doca_sta_subsystem.h doca_sta_task.h)
