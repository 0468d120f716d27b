// SPDX-License-Identifier: Apache-2.0
#include "doca/dma/dma.hpp"

#include "doca/core/engine/progress_engine.hpp"
#include "doca/dma/profile_limits.hpp"
#include "doca/dma/rules.hpp"

namespace softdpu::dma {
Status CopyTask::validate() {
  SOFTDPU_TRY(map());
  if (input.length() == 0)
    return misuse(rules::dma_source_has_data, "{} holds no data", input.list()->name());
  if (input.length() <= output.length()) return {};
  return explain_no_room(fmt::format("the source holds {} bytes", input.length()));
}

/// Calls `copy(to, to_address, from, from_address, length)` for each run of bytes that is
/// contiguous on both sides.
template <class Copy>
Status CopyTask::for_each_move(Copy copy) const {
  uint64_t copied = 0;
  for (const core::Sge& from : input.entries()) {
    const auto copy_run = [&](const core::Sge& to, uint64_t skip, uint64_t done, uint64_t length) {
      return copy(to, to.range.start + skip, from, from.range.start + done, length);
    };
    SOFTDPU_TRY(output.for_each_run(copied, from.range.length, copy_run));
    copied += from.range.length;
  }
  return {};
}

/// The mmaps must be known to be started.
Status CopyTask::copy() const {
  return for_each_move([](auto& to, auto to_address, auto& from, auto from_address, auto length) {
    return to.memory->try_copy_from(to_address, *from.memory, from_address, length);
  });
}

void CopyTask::join_backlog(Status refusal) {
  auto& dma = owner<Context>();
  std::vector<Backlog::Move> moves;
  if (refusal.ok()) {
    refusal =
        for_each_move([&](auto& to, auto to_address, auto& from, auto from_address, auto length) {
          moves.push_back({to.registration, from.registration, to_address, from_address, length});
          return Status{};
        });
  }
  if (!dma.backlog_) {
    dma.shared_queue();
    dma.backlog_ = std::make_shared<Backlog>(dma.engine()->poll_set());
  }
  dma.backlog_->add(*this, moves, std::move(refusal));
}

[[gnu::flatten]] Status CopyTask::post(uint32_t) {
  auto& dma = owner<Context>();
  Status copied = validate();
  if (dma.copies_late_ || (dma.backlog_ && !dma.backlog_->is_clear())) [[unlikely]] {
    join_backlog(std::move(copied));
    return {};
  }
  if (dma.halted_) copied = Context::flushed;
  if (copied.ok()) copied = copy();
  if (copied.code() == DOCA_ERROR_AGAIN) [[unlikely]] {
    join_backlog({});
  } else {
    dma.halted_ = !copied.ok();
    dma.complete(*this, std::move(copied));
  }
  return {};
}

void CopyTask::conclude() {
  if (!outcome().ok()) [[unlikely]]
    return halt();
  if (!cancelled()) output.append(input.length());
}

Context::Context(const core::Device& device)
    : accelerator::Context(
          kind, device,
          {limits::max_buffer_size.value(), limits::max_list_length.value(),
           rules::dma_task_has_buffers, rules::dma_size_fits, rules::dma_list_fits}),
      copies(*this, limits::max_tasks.value()) {}

Status Context::prepare_destroy() const {
  return core::Context::prepare_destroy(rules::dma_is_idle_to_destroy);
}

Status Context::set_ordered(uint8_t ordered) {
  SOFTDPU_TRY(require_idle());
  ordered_ = ordered != 0;
  return {};
}

void Context::poll() {
  if (copies_late_ && backlog_) [[unlikely]]
    backlog_->expect_completions();
}

bool Context::arm() {
  poll();
  return false;
}

void Context::on_idle() {
  if (backlog_) std::exchange(backlog_, nullptr)->close();
}

}  // namespace softdpu::dma
