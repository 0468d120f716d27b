#include "doca/dma/dma.hpp"

#include "doca/core/memory_rules.hpp"
#include "doca/core/progress_engine.hpp"
#include "doca/dma/rules.hpp"

namespace softdpu::dma {
namespace {

Result<core::ListShape> check_list(const Ref<core::Buffer>& list, const char* role,
                                   const core::Nic& nic, core::Use use, uint32_t most_buffers) {
  const core::Buffer* head = list.get();
  if (!head) [[unlikely]] {
    return misuse(rules::dma_task_has_buffers, "the {} {}", role,
                  list.was_set() ? "no longer exists" : "is NULL");
  }
  Result<core::ListShape> shape = head->check(nic, use);
  if (shape.ok() && shape->buffers > most_buffers) [[unlikely]] {
    return misuse(rules::dma_list_fits, "the {} has {} buffers; the device takes {}", role,
                  shape->buffers, most_buffers);
  }
  return shape;
}

}  // namespace

Status CopyTask::validate() const {
  const Context& dma = owner<Context>();
  const uint32_t most_buffers = dma.limits_.dma_max_list_length;
  const auto from = check_list(source, "source", *dma.nic_, core::Use::read, most_buffers);
  SOFTDPU_TRY(from);
  const auto to = check_list(destination, "destination", *dma.nic_, core::Use::write, most_buffers);
  SOFTDPU_TRY(to);

  const uint64_t length = from->data_length;
  if (length == 0)
    return misuse(rules::dma_source_has_data, "{} holds no data", source.get()->name());
  if (length > dma.limits_.dma_max_buffer_size) {
    return misuse(rules::dma_size_fits, "the source holds {} bytes; the device copies {} at most",
                  length, dma.limits_.dma_max_buffer_size);
  }
  if (length > to->tail_room) {
    return misuse(rules::buffer_has_room,
                  "the source holds {} bytes; {} has room for {} behind its {} of data", length,
                  destination.get()->name(), to->tail_room, to->data_length);
  }
  return {};
}

std::optional<CopyTask::LoneCopy> CopyTask::as_lone_copy() const {
  const Context& dma = owner<Context>();
  const core::Buffer *from = source.get(), *to = destination.get();
  if (!from || !to || from->next() || to->next()) return std::nullopt;
  const core::Registration* from_memory = from->try_reach(*dma.nic_, core::Use::read);
  const core::Registration* to_memory = to->try_reach(*dma.nic_, core::Use::write);
  const AddressRange data = from->data(), room = to->tail();
  if (!from_memory || !to_memory || data.length == 0 ||
      data.length > std::min<uint64_t>(room.length, dma.limits_.dma_max_buffer_size)) {
    return std::nullopt;
  }
  return LoneCopy{*from_memory, *to_memory, data, room.start};
}

Status CopyTask::copy() {
  const std::optional<LoneCopy> lone = as_lone_copy();
  if (!lone) return copy_lists();
  copied_ = lone->data.length;
  return lone->to.try_copy_from(lone->room, lone->from, lone->data.start, lone->data.length);
}

void CopyTask::join_backlog() {
  auto& dma = owner<Context>();
  std::vector<Backlog::Move> moves;
  Status refusal = validate();
  if (refusal.ok()) {
    copied_ = *destination.get()->plan_copy(
        *dma.nic_, *source.get(),
        [&](auto& to, auto to_address, auto& from, auto from_address, auto length) {
          moves.push_back({to, from, to_address, from_address, length});
          return Status{};
        });
  }
  if (!dma.backlog_)
    dma.backlog_ = std::make_shared<Backlog>(dma.engine()->agents(), dma.engine()->notifier());
  dma.backlog_->add(moves, std::move(refusal));
  dma.backlogged_.push_back(*this);
  in_backlog_ = true;
}

Status CopyTask::copy_lists() {
  SOFTDPU_TRY(validate());
  const auto copied = destination.get()->plan_copy(*owner<Context>().nic_, *source.get(),
                                                   &core::Registration::try_copy_from);
  SOFTDPU_TRY(copied);
  copied_ = *copied;
  return {};
}

/// Empty for imported memory, which its owner may change at any time.
std::vector<std::byte> CopyTask::read_source() const {
  if (!validate().ok()) return {};
  const core::Buffer& list = *source.get();
  for (const core::Buffer& member : list.list()) {
    if (member.mmap()->imported()) return {};
  }
  std::vector<std::byte> bytes(list.shape().data_length);
  if (!list.read(*owner<Context>().nic_, 0, bytes).ok()) bytes.clear();
  return bytes;
}

// Putting the copy off would hang a program that waits for its effect without polling. Copying a
// source again only if it has changed shows the same bugs.
[[gnu::noinline]] void CopyTask::read_late() {
  if (!outcome_.ok()) return;
  const std::vector<std::byte> now = read_source();
  if (now.empty() || now == as_submitted_) return;
  if (const Status again = copy(); again.code() != DOCA_ERROR_AGAIN) outcome_ = again;
}

[[gnu::flatten]] Status CopyTask::launch(uint32_t) {
  auto& dma = owner<Context>();
  if (dma.reads_late_) [[unlikely]]
    as_submitted_ = read_source();
  outcome_ = dma.halted_ ? Status(Context::flushed) : DOCA_ERROR_AGAIN;
  if (!dma.halted_ && dma.backlogged_.empty()) outcome_ = copy();
  if (outcome_.code() == DOCA_ERROR_AGAIN || !dma.backlogged_.empty()) [[unlikely]] {
    join_backlog();
  } else {
    dma.halted_ = !outcome_.ok();
    dma.unreported_.push_back(*this);
  }
  flight_watch().add(source.get(), core::FlightWatch::Role::source);
  flight_watch().add(destination.get(), core::FlightWatch::Role::destination);
  return {};
}

bool CopyTask::withdraw() {
  if (in_backlog_) return false;
  owner<Context>().unreported_.remove(*this);
  return true;
}

Context::Context(const core::Device& device)
    : core::Context(kind),
      copies(*this, fabric::profile().limits.dma_max_tasks),
      nic_(device.nic()),
      limits_(fabric::profile().limits) {}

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

void Context::on_idle() {
  if (backlog_) std::exchange(backlog_, nullptr)->close();
}

void Context::collect_from_backlog() {
  std::optional<Status> outcome = backlog_->take_outcome();
  if (!outcome) return;
  CopyTask& task = *backlogged_.pop_front();
  task.in_backlog_ = false;
  task.outcome_ = std::move(*outcome);
  halted_ |= !task.outcome_.ok();
  unreported_.push_back(task);
}

// One task a round, so that each destination grows just ahead of its own callback.
[[gnu::flatten]] void Context::poll() {
  if (unreported_.empty() && !backlogged_.empty()) collect_from_backlog();
  CopyTask* task = unreported_.pop_front();
  if (!task) return;
  if (task->cancelled() && task->outcome_.ok()) return complete(*task);
  if (reads_late_) [[unlikely]]
    task->read_late();
  if (task->outcome_.ok()) [[likely]] {
    if (core::Buffer* destination = task->destination.get()) destination->grow(task->copied_);
    complete(*task);
    return;
  }
  halt_at(*task);
}

void Context::halt_at(CopyTask& task) {
  // Whatever was wrong, the device has one code for it.
  if (const Status::Breach* breach = task.outcome_.breach()) {
    const Rule rule{breach->rule.id, DOCA_ERROR_IO_FAILED, breach->rule.advice};
    Status failure(rule, breach->found);
    for (const auto& [what, place] : breach->notes) failure = failure.noting(what, place);
    complete_with(task, failure);
  } else {
    complete(task, flushed);
  }
  request_stop();
}

}  // namespace softdpu::dma
