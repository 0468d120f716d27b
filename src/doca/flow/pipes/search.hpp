// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/pipes/pipe.hpp"

namespace softdpu::flow {

/// One frame's look-up in a pipe. It goes in steps, each of which starts to fetch the memory for
/// the next, so that a burst's look-ups can take turns and wait together.
class Search {
 public:
  /// The frame must have been prepared. These two give false once the search is over.
  bool begin(const Pipe& pipe, const Packet& packet) {
    const std::span<Group* const> groups = pipe.searched();
    group_ = groups.data();
    end_ = group_ + groups.size();
    found_ = nullptr;
    return aim(packet);
  }
  bool go_on(const Packet& packet) {
    const Group& group = **group_++;
    if (!has_candidate_) return aim(packet);
    group.table.find(hash_, [&](Entry& entry) {
      if ((found_ && found_->priority <= entry.priority) || !entry.matches(packet)) return false;
      found_ = &entry;
      return entry.priority == group.best_priority;
    });
    return aim(packet);
  }

  /// Before each go_on().
  void fetch_candidate() {
    has_candidate_ = false;
    (*group_)->table.find(hash_, [this](const Entry& entry) {
      __builtin_prefetch(&entry.priority);
      __builtin_prefetch(&entry.tally);
      return has_candidate_ = true;
    });
  }

  Entry* found() const { return found_; }

  static Entry* run(const Pipe& pipe, const Packet& packet) {
    Search search;
    for (bool is_on = search.begin(pipe, packet); is_on; is_on = search.go_on(packet))
      search.fetch_candidate();
    return search.found();
  }

 private:
  bool aim(const Packet& packet) {
    if (group_ == end_ || (found_ && found_->priority <= (*group_)->best_priority)) return false;
    hash_ = (*group_)->layout.hash(packet);
    (*group_)->table.prefetch(hash_);
    return true;
  }

  Group *const *group_, *const *end_;
  Entry* found_;
  uint32_t hash_;
  bool has_candidate_;
};

}  // namespace softdpu::flow
