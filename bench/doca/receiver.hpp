// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/buffers.hpp"

namespace softdpu::bench {

/// Posted receives, each reposted from its callback. There are two windows of them, so that the
/// sender need not wait while one is being reposted.
class Receiver {
 public:
  Receiver(Run& run, const Device& device)
      : run_(run),
        memory_(Layout(run.settings, 2 * run.settings.window)),
        buffers_(device, memory_, DOCA_ACCESS_FLAG_PCI_READ_WRITE) {}

  size_t depth() const { return memory_.layout.slots; }
  doca_mmap* mmap() const { return buffers_.mmap(); }
  uint64_t received() const { return received_; }

  void post_tasks(const std::function<doca_task*(doca_buf* destination)>& allocate) {
    slots_.resize(depth());
    for (size_t i = 0; i < slots_.size(); ++i) {
      slots_[i] = {this, allocate(buffers_.as_destination(i)), buffers_.as_destination(i),
                   memory_.slot(i)};
      doca_task_set_user_data(slots_[i].task, {.ptr = &slots_[i]});
      MUST(doca_task_submit(slots_[i].task));
    }
  }
  /// Before the context stops, which hands the tasks back as errors.
  void expect_stop() { stopping_ = true; }

  /// Runs for each message, before its receive is reposted.
  std::function<void()> on_message;

  template <class Task>
  static void on_success(Task*, doca_data task_data, doca_data) {
    const Slot& slot = *static_cast<Slot*>(task_data.ptr);
    slot.receiver->take(slot);
  }
  template <class Task>
  static void on_error(Task*, doca_data task_data, doca_data) {
    const Slot& slot = *static_cast<Slot*>(task_data.ptr);
    if (!slot.receiver->stopping_) require_success(doca_task_get_status(slot.task), "a receive");
    doca_task_free(slot.task);
  }

 private:
  struct Slot {
    Receiver* receiver;
    doca_task* task;
    doca_buf* buffer;
    std::span<std::byte> bytes;
  };

  [[gnu::noinline]] void verify(const Slot& slot) {
    size_t length = 0;
    MUST(doca_buf_get_data_len(slot.buffer, &length));
    if (length != slot.bytes.size()) fail("a message has " + std::to_string(length) + " bytes");
    run_.check(slot.bytes, received_);
  }

  void take(const Slot& slot) {
    if (run_.settings.verify) verify(slot);
    ++received_;
    if (on_message) on_message();
    MUST(doca_buf_reset_data_len(slot.buffer));
    MUST(submitter_.submit(slot.task));
  }

  Run& run_;
  Submitter submitter_{run_.settings};
  Memory memory_;
  Buffers buffers_;
  std::vector<Slot> slots_;
  uint64_t received_ = 0;
  bool stopping_ = false;
};

}  // namespace softdpu::bench
