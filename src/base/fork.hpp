#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>

/// Keeps a forked child away from its parent's resources: the child closes our descriptors and
/// gets private zeroes in place of our shared mappings. Fd and Mapping enrol themselves here.
namespace softdpu::forks {

/// How many forks lie between the program's first process and this one.
uint32_t generation();

/// Holds off fork() between making a resource and enrolling it, or the reverse.
class Ledger {
 public:
  Ledger();
  void add_or_close(int fd);  // closes it, and throws, if there is no memory
  void remove(int fd);
  void add(void* mapping, size_t size);
  void remove(void* mapping);

 private:
  std::lock_guard<std::mutex> lock_;
};

}  // namespace softdpu::forks
