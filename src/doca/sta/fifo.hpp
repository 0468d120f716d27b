// SPDX-License-Identifier: Apache-2.0
#pragma once

namespace softdpu::sta {

/// A queue that allocates nothing. An entry has a `next` pointer, and is in one queue at most.
template <class Entry>
class Fifo {
 public:
  bool empty() const { return first_ == nullptr; }
  Entry* front() const { return first_; }

  void push(Entry& entry) {
    entry.next = nullptr;
    (first_ ? last_->next : first_) = &entry;
    last_ = &entry;
  }

  /// Null if it is empty.
  Entry* pop() {
    Entry* entry = first_;
    if (entry) first_ = entry->next;
    return entry;
  }

  void remove(const Entry& unwanted) {
    Fifo kept;
    while (Entry* entry = pop()) {
      if (entry != &unwanted) kept.push(*entry);
    }
    *this = kept;
  }

 private:
  Entry* first_ = nullptr;
  Entry* last_ = nullptr;
};

}  // namespace softdpu::sta
