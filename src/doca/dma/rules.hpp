// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule dma_is_idle_to_destroy{
    "dma.destroy-when-idle", DOCA_ERROR_IN_USE,
    "stop the context, free its tasks and call doca_pe_progress() until it is idle"};
inline constexpr Rule dma_task_has_buffers{
    "dma.no-buffer", DOCA_ERROR_INVALID_VALUE,
    "give the task a source and a destination, and keep them until it completes"};
inline constexpr Rule dma_source_has_data{
    "dma.empty-source", DOCA_ERROR_INVALID_VALUE,
    "a source supplies its data section: take it with doca_buf_inventory_buf_get_by_data(), or "
    "call doca_buf_set_data()"};
inline constexpr Rule dma_size_fits{
    "dma.too-big", DOCA_ERROR_INVALID_VALUE,
    "split the copy; doca_dma_cap_task_memcpy_get_max_buf_size() gives the limit"};
inline constexpr Rule dma_list_fits{
    "dma.list-too-long", DOCA_ERROR_INVALID_VALUE,
    "split the copy; doca_dma_cap_task_memcpy_get_max_buf_list_len() gives the limit"};

}  // namespace softdpu::rules
