// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule accelerator_library_is_installed{
    "accelerator.no-library", DOCA_ERROR_NOT_SUPPORTED,
    "install the engine's libraries; on Debian, libisal2, liblz4-1, libxxhash0 and libssl3"};
inline constexpr Rule accelerator_is_idle_to_destroy{
    "accelerator.destroy-when-idle", DOCA_ERROR_IN_USE,
    "stop the context, free its tasks and call doca_pe_progress() until it is idle"};
inline constexpr Rule accelerator_task_has_buffers{
    "accelerator.no-buffer", DOCA_ERROR_INVALID_VALUE,
    "give the task a source and a destination, and keep them until it completes"};
inline constexpr Rule accelerator_size_fits{
    "accelerator.too-big", DOCA_ERROR_INVALID_VALUE,
    "split the work; the library's capability queries give the limit"};
inline constexpr Rule accelerator_list_fits{
    "accelerator.list-too-long", DOCA_ERROR_INVALID_VALUE,
    "use fewer buffers; the library's capability queries give the limit"};
inline constexpr Rule accelerator_source_has_data{
    "accelerator.empty-source", DOCA_SUCCESS,
    "a source supplies its data section: take it with doca_buf_inventory_buf_get_by_data(), or "
    "call doca_buf_set_data()"};
inline constexpr Rule accelerator_buffers_are_apart{
    "accelerator.overlap", DOCA_SUCCESS,
    "a card may overwrite bytes before it has read them: give the destination memory of its own"};

}  // namespace softdpu::rules
