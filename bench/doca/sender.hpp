// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/buffers.hpp"

namespace softdpu::bench {

/// A window of tasks that each move one message out of local memory: sends, writes or copies. They
/// are allocated once, and resubmitted from their callbacks.
class Sender {
 public:
  Sender(Run& run, const Device& device)
      : run_(run), device_(device), memory_(Layout(run.settings)), sources_(device, memory_) {}

  /// Fills the window with `allocate(source, slot)`. Tasks that append need their `destinations`.
  void allocate_tasks(const std::function<doca_task*(doca_buf* source, size_t slot)>& allocate,
                      const Buffers* destinations = nullptr) {
    slots_.resize(memory_.layout.slots);
    for (size_t i = 0; i < slots_.size(); ++i) {
      slots_[i] = {this, allocate(sources_.as_source(i), i),
                   destinations ? destinations->as_destination(i) : nullptr};
      doca_task_set_user_data(slots_[i].task, {.ptr = &slots_[i]});
    }
  }
  /// Before the context stops.
  void free_tasks() {
    drain();
    for (const Slot& slot : slots_) doca_task_free(slot.task);
    slots_.clear();
  }

  /// Submits as many as fit; the rest follow from callbacks and poll().
  void send(uint64_t count) {
    wanted_ += count;
    submit();
  }
  uint64_t wanted() const { return wanted_; }
  void poll() {
    device_.poll();
    if (refused_) submit();
  }
  void drain() {
    while (completed_ < wanted_) poll();
  }
  void send_all(uint64_t count) {
    send(count);
    drain();
  }

  template <class Task>
  static void on_success(Task*, doca_data task_data, doca_data) {
    Slot& slot = *static_cast<Slot*>(task_data.ptr);
    if (slot.destination) MUST(doca_buf_reset_data_len(slot.destination));
    slot.in_flight = false;
    ++slot.sender->completed_;
    slot.sender->submit();
  }
  template <class Task>
  static void on_error(Task*, doca_data task_data, doca_data) {
    fail(std::string("a task ended with ") +
         doca_error_get_name(doca_task_get_status(static_cast<Slot*>(task_data.ptr)->task)));
  }

 private:
  struct Slot {
    Sender* sender;
    doca_task* task;
    doca_buf* destination;
    bool in_flight = false;
  };

  void submit() {
    while (submitted_ < wanted_ && !slots_[next_].in_flight) {
      if (run_.settings.verify && !refused_) run_.fill(memory_.slot(next_), submitted_);
      const doca_error_t result = submitter_.submit(slots_[next_].task, submitted_ + 1 == wanted_);
      refused_ = result == DOCA_ERROR_AGAIN;  // a Comch consumer has no receive posted
      if (refused_) return;
      require_success(result, "doca_task_submit");
      slots_[next_].in_flight = true;
      ++submitted_;
      if (++next_ == slots_.size()) next_ = 0;
    }
  }

  Run& run_;
  const Device& device_;
  Submitter submitter_{run_.settings};
  Memory memory_;
  Buffers sources_;
  std::vector<Slot> slots_;
  size_t next_ = 0;
  uint64_t wanted_ = 0, submitted_ = 0, completed_ = 0;
  bool refused_ = false;
};

}  // namespace softdpu::bench
