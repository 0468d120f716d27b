// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "nvme/controller/operation.hpp"

namespace softdpu::nvme {

/// Makes the calls that would wait for a device, so that the queue's thread need not. One thread
/// uses it at a time, and takes back every operation before destroying it.
class Background {
 public:
  /// Both raise `wake`, unless it is null, as each one ends.
  /// The first holds `capacity` reads and nothing else, and is null where io_uring is refused.
  static std::unique_ptr<Background> with_io_uring(uint32_t capacity,
                                                   std::shared_ptr<EventFd> wake);
  static std::unique_ptr<Background> with_threads(size_t most, std::shared_ptr<EventFd> wake);

  virtual ~Background() = default;

  /// Has the operation carried on, perhaps only after flush().
  virtual void start(Operation& operation) = 0;
  virtual void flush() {}
  /// An operation that is done or must be started again; null if there is none.
  virtual Operation* take() = 0;
};

}  // namespace softdpu::nvme
