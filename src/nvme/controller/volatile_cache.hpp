// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <mutex>

#include "nvme/controller/extent.hpp"

namespace softdpu::nvme {

class BackingFile;

/// Models a drive's write cache, while a fault may cut the power. Writes go to their files as
/// always, and this keeps what they replaced until a flush. Without such a fault it does nothing.
/// There is one for all the namespaces of the process. Any thread.
class VolatileCache {
 public:
  /// Call before changing these bytes, and keep the result until they have been changed.
  [[nodiscard]] static std::unique_lock<std::mutex> before_change(const BackingFile& file,
                                                                  Extent extent);

  /// With that result still held: the change was a write with FUA.
  static void record_durable(const BackingFile& file, Extent extent);

  /// For a flush, and for a file that is being closed.
  static void write_back(const BackingFile& file);

  /// Call before completing a command. Never returns once the power is being cut, as the command
  /// may have read data that was being undone.
  static void halt_if_cut();

  /// Undoes what is in the cache, or under `--chaos` some of it, and kills the process.
  [[noreturn]] static void cut_power();
};

}  // namespace softdpu::nvme
