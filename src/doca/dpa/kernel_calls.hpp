// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dpa_dev_buf.h>
#include <dpaintrin.h>

#include "doca/core/sync_event/sync_event.hpp"
#include "doca/dpa/context.hpp"

/// The bodies of the device calls that belong to no DPA object. Each acts for the current
/// activation.
namespace softdpu::dpa::kernel {

Status choose_context(const Context& context);
uint64_t local_storage();
Status yield();

/// The activation for the entry point to leave.
Result<Activation*> may_end_activation();

Result<uint64_t> external_pointer(doca_dpa_dev_mmap_t mmap, uint64_t address);
Result<uint64_t> buffer_external_pointer(doca_dpa_dev_buf_t buffer);
/// `accesses` is a set of __DPA_R and __DPA_W.
Status fence_window(int accesses);
/// Adds to, or replaces, the `size` bytes at `pointer`, and gives their value before.
Result<uint64_t> update_atomically(uint64_t pointer, size_t size, bool replaces, uint64_t operand);

Status read_event(core::SyncEvent& event, uint64_t& value);
Status update_event(core::SyncEvent& event, core::SyncUpdate update);
Status await_event(core::SyncEvent& event, uint64_t threshold, uint64_t mask);

}  // namespace softdpu::dpa::kernel
