// SPDX-License-Identifier: Apache-2.0
// The part of an activation that deals with its kernel's pointers.

#include "doca/dpa/activation.hpp"
#include "doca/dpa/process.hpp"
#include "doca/dpa/rules.hpp"

namespace softdpu::dpa {
namespace {

/// Catches NULL, small numbers and the tagged handles of objects.
bool could_be_buffer(doca_dpa_dev_buf_t handle) {
  return handle >= uint64_t{1} << 16 && handle < uint64_t{1} << 52;
}

}  // namespace

// The sanitizers are left to judge the body's own access.
__attribute__((no_sanitize("address", "thread"))) void Activation::probe(Call function,
                                                                         const Access& access) {
  Activation* const self = current_;
  if (!self || access.address == 0 || access.length == 0) return;
  self->call_ = function.function;
  if (self->process_.image().is_checked()) check_access(access, function.caller);
  for (const uint64_t end : {access.address, access.address + access.length - 1}) {
    auto* const byte = pointer_to<volatile char>(end);
    const char value = *byte;
    if (access.stores) *byte = value;
  }
  self->call_ = nullptr;
}

void Activation::check_access(const Access& access, CodeAddress code) {
  Activation* const self = current_;
  if (!self || access.length == 0) return;  // the image also packs arguments, for the host
  const uint64_t here = address_of(__builtin_frame_address(0));
  const uint64_t top =
      here <= self->stack_top_ ? self->stack_top_ : UINT64_MAX;  // a stack of its own
  if (AddressRange{here, top - here}.contains(access.address, access.length) ||
      self->arguments.contains(access.address, access.length)) {
    return;
  }
  const bool is_known = self->check_ && self->check_->recognises(access, code);
  if (is_known && !self->check_->polls.has_found()) return;
  self->require_stack();
  self->holds_nothing_ = false;
  if (!is_known && !self->judge(access, code)) self->leave(Ending::aborted);
  self->warn_of_polling();
  self->holds_nothing_ = true;
}

bool Activation::judge(const Access& access, CodeAddress code) {
  if (!check_) check_ = std::make_unique<AccessCheck>(process_);
  const Status verdict = check_->judge(access, code);
  if (verdict.ok()) return true;
  fault(Stack::current(), verdict);
  return false;
}

void Activation::announce_store(AddressRange bytes) {
  Activation* const self = current_;
  if (!self || !self->process_.import_windows().may_hold(bytes.start)) return;
  self->require_stack();
  self->holds_nothing_ = false;
  self->finish_store();
  auto& window = self->stored_to_;
  if (!window || !window->view().contains(bytes.start, 1))
    window = self->process_.import_windows().find(bytes.start);
  if (window && window->begin_store(bytes)) self->announced_ = bytes;
  self->holds_nothing_ = true;
}

void Activation::settle_store(bool was_made) {
  Activation* const self = current_;
  if (!self || self->announced_.length == 0) return;
  self->require_stack();
  self->holds_nothing_ = false;
  self->finish_store(was_made);
  self->holds_nothing_ = true;
}

void Activation::finish_store(bool was_made) {
  if (announced_.length != 0) stored_to_->end_store(std::exchange(announced_, {}), was_made);
}

Status Activation::write_back_window() {
  finish_store();
  return process_.import_windows().write_back();
}

void Activation::invalidate_window() {
  process_.import_windows().invalidate();
  if (!check_) [[likely]]
    return;
  check_->polls.end_loops();
  warn_of_polling();
}

void Activation::warn_of_polling() {
  const auto poll = check_->polls.take_found();
  if (!poll) return;
  report_kernel(Stack(poll->code),
                misuse(rules::dpa_window_is_invalidated,
                       "{} polled host memory at {:#x} without invalidating the window", who(),
                       poll->address));
}

void Activation::record_writeback() {
  if (current_ && current_->check_) current_->check_->take_unwritten();
}

void Activation::warn_if_unwritten(const char* before) {
  const auto store = check_->take_unwritten();
  if (!store) return;
  report_kernel(Stack(store->code),
                misuse(rules::dpa_stores_are_written_back,
                       "{} stored to host memory at {:#x}, and had not written it back when {}",
                       who(), store->address, before));
}

void probe_buffer(Call function, doca_dpa_dev_buf_t handle) {
  if (could_be_buffer(handle))
    Activation::probe(function, {handle, sizeof(doca_dpa_dev_buf), false});
}

Result<doca_dpa_dev_buf> find_buffer(doca_dpa_dev_buf_t handle) {
  if (could_be_buffer(handle)) return *pointer_to<const doca_dpa_dev_buf>(handle);
  return misuse(rules::dpa_buffer_handle, "{:#x} is not a buffer", handle);
}

}  // namespace softdpu::dpa
