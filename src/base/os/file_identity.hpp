// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>

namespace softdpu {

/// Tells a file that we opened from whatever the program may put at the same descriptor, after
/// closing descriptors that it does not know. A signal handler may use it.
class FileIdentity {
 public:
  FileIdentity() = default;
  explicit FileIdentity(int fd);

  bool is_at(int fd) const;
  struct Look {
    bool is_ours;
    std::optional<uint64_t> size;  // empty also where the file system fails to say
  };
  Look look_at(int fd) const;
  bool operator==(const FileIdentity&) const = default;

 private:
  uint64_t device_ = 0, inode_ = 0;
  int mark_ = 0;  // for eventfds and their like, which all share one inode
};

}  // namespace softdpu
