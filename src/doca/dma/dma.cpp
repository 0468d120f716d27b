#include "doca/dma/dma.hpp"

#include "doca/core/memory_rules.hpp"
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
  return lone->to.copy_from(lone->room, lone->from, lone->data.start, lone->data.length);
}

/// False, with nothing done to this task, unless it is a small write to an import that is sure to
/// need no help from the owner.
bool CopyTask::gather() {
  const std::optional<LoneCopy> lone = as_lone_copy();
  if (!lone || lone->data.length > fabric::SmallWrite::longest) return false;
  const auto [start, length] = lone->data;
  const std::shared_ptr<fabric::RemoteMemory>& remote = lone->to.memory().remote;
  const std::byte* bytes = lone->from.local(start);
  if (!remote || !bytes || !lone->from.check(start, length, core::Use::read).ok() ||
      !lone->to.check(lone->room, length, core::Use::write).ok() ||
      !remote->can_write_directly(lone->room, length)) {
    return false;
  }
  auto& dma = owner<Context>();
  if (!dma.writes_) dma.writes_ = std::make_shared<GatheredWrites>();
  if (!dma.writes_->add(remote, lone->room, {bytes, length})) return false;
  copied_ = length;
  dma.gathered_.push_back(*this);
  if (dma.gathered_.size() == fabric::SmallWrite::most_at_once) dma.settle_gathered();
  return true;
}

void CopyTask::carry_out() {
  auto& dma = owner<Context>();
  outcome_ = dma.halted_ ? Status(Context::flushed) : copy();
  dma.halted_ = !outcome_.ok();
  dma.unreported_.push_back(*this);
}

Status CopyTask::copy_lists() {
  SOFTDPU_TRY(validate());
  const auto copied = destination.get()->copy_to_tail(*owner<Context>().nic_, *source.get());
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
  if (!now.empty() && now != as_submitted_) outcome_ = copy();
}

[[gnu::flatten]] Status CopyTask::launch(uint32_t) {
  auto& dma = owner<Context>();
  if (dma.reads_late_) [[unlikely]]
    as_submitted_ = read_source();
  if (!dma.is_streaming() || flight_watch().closely() || !gather()) {
    if (!dma.gathered_.empty()) dma.settle_gathered();
    carry_out();
  }
  flight_watch().add(source.get(), core::FlightWatch::Role::source);
  flight_watch().add(destination.get(), core::FlightWatch::Role::destination);
  return {};
}

bool CopyTask::withdraw() {
  auto& dma = owner<Context>();
  if (!dma.gathered_.empty()) dma.settle_gathered();
  dma.unreported_.remove(*this);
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

bool Context::is_streaming() const {
  const bool has_backlog = unreported_.size() >= fabric::SmallWrite::least_backlog;
  return (has_backlog || !gathered_.empty()) && gathers_ && !halted_;
}

void Context::settle_gathered() {
  for (size_t landed = writes_->settle(); landed > 0; --landed) {
    CopyTask& task = *gathered_.pop_front();
    task.outcome_ = {};
    unreported_.push_back(task);
  }
  while (CopyTask* task = gathered_.pop_front()) task->carry_out();  // which explains the failure
}

// One task a round, so that each destination grows just ahead of its own callback.
[[gnu::flatten]] void Context::poll() {
  if (unreported_.empty() && !gathered_.empty()) settle_gathered();
  CopyTask* task = unreported_.pop_front();
  if (!task) return;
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
