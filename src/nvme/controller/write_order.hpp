#pragma once

#include <algorithm>
#include <vector>

#include "nvme/controller/operation.hpp"

namespace softdpu::nvme {

/// Makes a queue's writes to the same blocks land in the order in which they came. NVMe does not
/// ask for that, but STA gives up on commands that we still run, and their hosts then write anew.
///
/// It knows only the writes that did not finish at once.
class WriteOrder {
 public:
  explicit WriteOrder(size_t capacity) { writes_.reserve(capacity); }

  /// If a new write must wait for others, adds it and returns true.
  bool hold_back(Operation& write) {
    const size_t ahead = std::count_if(writes_.begin(), writes_.end(), [&](const Write& earlier) {
      return earlier.operation->overlaps(write);
    });
    if (ahead != 0) writes_.push_back({&write, ahead});
    return ahead != 0;
  }

  /// For one that was not held back.
  void add(Operation& write) { writes_.push_back({&write, 0}); }

  /// Calls `start` with each write that waited for this one alone.
  template <class Start>
  void remove(const Operation& finished, Start start) {
    const auto place = std::find_if(writes_.begin(), writes_.end(), [&](const Write& write) {
      return write.operation == &finished;
    });
    for (auto later = writes_.erase(place); later != writes_.end(); ++later) {
      if (later->operation->overlaps(finished) && --later->ahead == 0) start(*later->operation);
    }
  }

 private:
  struct Write {
    Operation* operation;
    size_t ahead;  // the earlier writes that it overlaps
  };

  std::vector<Write> writes_;  // oldest first
};

}  // namespace softdpu::nvme
