#include "doca/dma/dma.hpp"

#include "doca/core/engine/progress_engine.hpp"
#include "doca/core/memory/memory_rules.hpp"
#include "doca/dma/profile_limits.hpp"
#include "doca/dma/rules.hpp"

namespace softdpu::dma {
Status CopyTask::map(core::Sgl& sgl, const Ref<core::Buffer>& list, core::Use use) const {
  const Context& dma = owner<Context>();
  const char* role = use == core::Use::read ? "source" : "destination";
  const core::Buffer* head = list.get();
  if (!head) [[unlikely]] {
    return misuse(rules::dma_task_has_buffers, "the {} {}", role,
                  list.was_set() ? "no longer exists" : "is NULL");
  }
  SOFTDPU_TRY(sgl.map(*head, *dma.nic_, use));
  if (sgl.entries().size() <= dma.longest_list_) return {};
  return misuse(rules::dma_list_fits, "the {} has {} buffers; the device takes {}", role,
                sgl.entries().size(), dma.longest_list_);
}

Status CopyTask::validate() {
  SOFTDPU_TRY(map(input, source, core::Use::read));
  SOFTDPU_TRY(map(output, destination, core::Use::write));
  const uint64_t length = input.length(), most = owner<Context>().most_bytes_;
  if (length == 0)
    return misuse(rules::dma_source_has_data, "{} holds no data", input.list()->name());
  if (length > most) {
    return misuse(rules::dma_size_fits, "the source holds {} bytes; the device copies {} at most",
                  length, most);
  }
  if (length <= output.length()) return {};
  uint64_t held = 0;
  for (const core::Buffer& member : output.list()->list()) held += member.data().length;
  return misuse(rules::buffer_has_room,
                "the source holds {} bytes; {} has room for {} behind its {} of data", length,
                output.list()->name(), output.length(), held);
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

void CopyTask::halt() {
  // Whatever was wrong, the device has one code for it.
  fail(outcome().breach() ? outcome().with_code(DOCA_ERROR_IO_FAILED) : Context::flushed);
  owner<Context>().request_stop();
}

Context::Context(const core::Device& device)
    : core::Context(kind), copies(*this, limits::max_tasks.value()), nic_(device.nic()) {}

Status Context::prepare_destroy() const {
  return core::Context::prepare_destroy(rules::dma_is_idle_to_destroy);
}

Status Context::set_ordered(uint8_t ordered) {
  SOFTDPU_TRY(require_idle());
  ordered_ = ordered != 0;
  return {};
}

Status Context::on_start() {
  halted_ = false;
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
