// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <string_view>

#include "base/os/fd.hpp"

namespace softdpu {

/// A file in the Chrome trace format that many processes add to. It is whole JSON between any two
/// additions, as nobody knows which process will be the last, or whether it will be killed.
///
/// A writer locks byte 0 while it adds, and shares a lock on byte 1 for as long as it lives.
class TraceFile {
 public:
  /// Makes the file if need be. Throws Failure if it cannot, or if the file is no trace of ours.
  explicit TraceFile(const std::string& path);

  /// Empties the trace, unless a living process adds to it.
  void restart();

  /// `events` are JSON objects, each after a comma and a newline. False if another process is
  /// adding just now. Throws std::system_error, leaving the trace as it was.
  [[nodiscard]] bool try_add(std::string_view events);

 private:
  enum class Byte { adding, present };
  class Locked;

  bool try_lock(Byte byte, short type) const;
  off_t end_of_events() const;
  bool write_at(off_t offset, std::string_view text) const;

  std::string path_;
  Fd file_;
};

}  // namespace softdpu
