// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/uio.h>

#include <optional>
#include <span>

#include "base/util/bytes.hpp"
#include "fabric/memory/memory_key.hpp"

namespace softdpu::fabric {

class Channel;
class LocalProcess;

enum class Direction { read, write };

struct RemoteSpot {
  Key key;
  Domain domain;
  uint64_t address;
};

/// Moves bytes between `local` and the registered memory of the process that `channel` was opened
/// to, without its help, checking the key.
/// A write's last 8 bytes land last. False if the kernel refuses, cannot reach all the pages, or
/// the key does not allow it outright. The caller then asks the owner, who also explains any error.
bool access_directly(const Channel& channel, Direction direction, RemoteSpot remote,
                     std::span<const iovec> local);

/// One cross-memory call costs several times what each small write adds to it.
struct SmallWrite {
  static constexpr size_t longest = 256, most_in_a_call = 16;

  uint64_t address;
  ConstBytes bytes;  // not empty
};

/// Makes them in order, each as access_directly() would, and says how many of the first have
/// landed. Any others must go that way, which explains what is wrong.
size_t write_directly(const Channel& channel, Key key, Domain domain,
                      std::span<const SmallWrite> writes);

/// For a key that was just revoked: returns once no peer's call can touch its memory.
/// A peer that is stopped, as in a debugger, is not waited for.
void cancel_direct_access(LocalProcess& node, Key key);

/// The same for the calls made through a channel whose listening end has just closed: programs
/// reuse their buffers once a queue pair is torn down.
void cancel_direct_access(const Channel& channel);

}  // namespace softdpu::fabric
