// SPDX-License-Identifier: Apache-2.0
#include "nvme/controller/queue.hpp"

#include "nvme/controller/controller.hpp"
#include "nvme/controller/rules.hpp"
#include "nvme/controller/volatile_cache.hpp"

namespace softdpu::nvme {
namespace {

constexpr size_t transfer_threads = 8, sync_threads = 4;

}  // namespace

Queue::Queue(Controller& controller, QueueMemory memory)
    : Object(kind),
      DirectDrive(memory.rings().sq),
      controller_(controller),
      memory_(std::move(memory)),
      operations_(memory_.rings().depth - 1),
      batch_(operations_.size()) {
  for (Operation& operation : operations_) spare_.push_back(&operation);
}

Queue::~Queue() {
  for (Backoff backoff; in_background_ != 0;) {
    if (reads_) reads_->flush();
    if (!take_back()) backoff.pause();
  }
}

Status Queue::require_unclaimed() const {
  return claimed() ? misuse(rules::nvme_queue_is_free, "STA has {}", name()) : Status{};
}

Status Queue::prepare_destroy() {
  SOFTDPU_TRY(require_unclaimed());
  controller_.forget(*this);
  return {};
}

std::optional<uint32_t> Queue::block_size(uint32_t nsid) const {
  const BackingFile* file = controller_.find(nsid);
  return file ? std::optional(file->shape().block_size) : std::nullopt;
}

void Queue::process() {
  while (in_background_ != 0 && take_back()) {
  }
  start_new_commands();
  if (held_) [[unlikely]]
    held_->release(wake(), [this](Operation& operation) { begin(operation); });
  if (in_background_ != 0 && reads_) reads_->flush();
}

void Queue::abort_unstarted() {
  if (!held_) return;
  held_->abort();
  wake()->raise();
}

// A command starts only if the CQ has a place for its completion, so post() never has to wait.
void Queue::start_new_commands() {
  const Rings& rings = memory_.rings();
  const uint32_t sq_tail = rings.read(*rings.sq_doorbell), cq_head = rings.read(*rings.cq_doorbell);
  // Only the engine's buffers are sure to be valid.
  const bool may_gather = claimed();
  while (rings.index(sq_head_) != sq_tail && rings.index(cq_tail_ - cq_head) < spare_.size()) {
    const Submission command = rings.submission(sq_head_++);
    Operation& operation = *spare_.back();
    spare_.pop_back();
    operation.prepare(command, controller_.find(command.nsid));
    if (held_ && !operation.done()) [[unlikely]] {
      held_->add(operation, command);
      continue;
    }
    MappedFile* const mapped =
        may_gather && ReadBatch::suits(operation) ? controller_.find_mapped(command.nsid) : nullptr;
    if (mapped != batch_.file()) run_batch();
    if (mapped) {
      batch_.add(operation, *mapped);
    } else {
      begin(operation);
    }
  }
  run_batch();
}

void Queue::run_batch() {
  batch_.run([this](Operation& read) { begin(read); });
}

void Queue::begin(Operation& operation) {
  operation.try_without_blocking();
  operation.done() ? post(operation) : send_to_background(operation);
}

Background& Queue::background_for(const Operation& operation) {
  if (operation.syncs()) {
    if (!syncs_) syncs_ = Background::with_threads(sync_threads, wake());
    return *syncs_;
  }
  if (operation.type() == Operation::Type::write) {
    if (!writes_) writes_ = Background::with_threads(transfer_threads, wake());
    return *writes_;
  }
  if (!reads_) reads_ = Background::with_io_uring(memory_.rings().depth, wake());
  if (!reads_) reads_ = Background::with_threads(transfer_threads, wake());
  return *reads_;
}

void Queue::send_to_background(Operation& operation) {
  if (operation.syncs())
    operation.file().slow_calls_under_way.fetch_add(1, std::memory_order_relaxed);
  background_for(operation).start(operation);
  ++in_background_;
}

/// False if no call has ended.
bool Queue::take_back() {
  Operation* operation = nullptr;
  for (Background* background : {syncs_.get(), writes_.get(), reads_.get()}) {
    if (!operation && background) operation = background->take();
  }
  if (!operation) return false;
  --in_background_;
  if (operation->syncs())
    operation->file().slow_calls_under_way.fetch_sub(1, std::memory_order_relaxed);
  operation->done() ? post(*operation) : send_to_background(*operation);
  return true;
}

void Queue::post(Operation& operation) {
  if (held_) [[unlikely]]
    VolatileCache::halt_if_cut();
  const Rings& rings = memory_.rings();
  rings.put(cq_tail_++,
            Completion{.sq_head = static_cast<uint16_t>(rings.index(sq_head_)),
                       .command_id = operation.command_id(),
                       .status_and_phase = static_cast<uint16_t>(operation.status() << 1)});
  spare_.push_back(&operation);
}

}  // namespace softdpu::nvme
