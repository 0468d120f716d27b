// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include "base/os/file_identity.hpp"
#include "base/os/mutex.hpp"

/// Keeps a forked child away from its parent's resources: the child closes our descriptors and
/// gets private zeroes in place of our shared mappings. Fd and Mapping enrol themselves here.
namespace softdpu::forks {

/// How many forks lie between the program's first process and this one.
uint32_t generation();

/// Remembers which process made the object that it is a member of.
class Birth {
 public:
  bool inherited() const { return generation_ != generation(); }

 private:
  uint32_t generation_ = generation();
};

/// Holds off fork() between making a resource and enrolling it, or the reverse.
class Ledger {
 public:
  Ledger();
  FileIdentity add_or_close(int fd);  // closes it, and throws, if there is no memory
  /// False if the descriptor is no longer that file's, and so not ours to close.
  bool remove(int fd, const FileIdentity& identity);
  void add(void* mapping, size_t size);
  void remove(void* mapping);

 private:
  Lock<Mutex> lock_;
};

}  // namespace softdpu::forks
