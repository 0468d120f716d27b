// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <vector>

#include "base/os/mutex.hpp"
#include "fabric/channel/channel.hpp"
#include "fabric/memory/memory_key.hpp"

namespace softdpu::fabric {

/// How a process asks another to touch its memory of Domain::pci. Each request gets replies in
/// order: a read one for each fragment, a write one after its last fragment, an atomic one.
namespace memory_protocol {

inline constexpr std::string_view port = "memory";
inline constexpr size_t old_value_register =
    0;  // an atomic's result, should the owner exit on seeing it

struct Request {
  enum class Op : uint32_t { read, write, atomic } op;
  Key key;
  uint64_t address;
  uint64_t length;  // a write's fragment gives what is left, itself included
};

struct Reply {
  AccessError error;
};

}  // namespace memory_protocol

/// Answers those requests.
class MemoryService {
 public:
  void accept(std::unique_ptr<Channel> channel);

 private:
  class Server;
  void forget(const Server& server);

  Mutex mutex_;
  std::vector<std::shared_ptr<Server>> servers_ SOFTDPU_GUARDED_BY(mutex_);
};

}  // namespace softdpu::fabric
