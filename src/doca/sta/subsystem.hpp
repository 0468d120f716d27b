// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <unordered_map>
#include <vector>

#include "doca/sta/counters.hpp"

/// What the hosts' NSIDs mean. Under the engine's lock; pinned, as other threads may name them.
namespace softdpu::sta {

struct BackEnd;
class MainContext;
class Port;
class Subsystem;

struct Namespace final : Object {
  static constexpr Kind kind{"STA namespace"};
  static constexpr bool pinned_in_calls = true;

  Namespace(Subsystem& subsystem, uint32_t nsid, uint32_t block_size, uint32_t drive_nsid,
            BackEnd& back_end)
      : Object(kind),
        subsystem(subsystem),
        back_end(back_end),
        nsid(nsid),
        block_size(block_size),
        drive_nsid(drive_nsid) {}

  Subsystem& subsystem;
  BackEnd& back_end;
  const uint32_t nsid, block_size, drive_nsid;
  Counters counters{namespace_count_names};
  uint32_t at_drive = 0;  // commands, until they complete or time out
  bool closing = false;
  bool unconfirmed = false;  // a drive got its NSID later, if at all, so each command is checked
  bool mismatch_reported = false;
};

class Subsystem final : public Object {
 public:
  static constexpr Kind kind{"STA subsystem"};
  static constexpr bool pinned_in_calls = true;

  Subsystem(MainContext& context, std::string nqn)
      : Object(kind), context(context), nqn(std::move(nqn)) {}

  /// Null unless the NSID takes new commands.
  Namespace* find(uint32_t nsid) const {
    const auto found = namespaces.find(nsid);
    return found == namespaces.end() || found->second->closing ? nullptr : found->second;
  }

  Status prepare_destroy();

  MainContext& context;
  const std::string nqn;
  std::vector<const Port*> ports;
  std::unordered_map<uint32_t, Namespace*> namespaces;
};

}  // namespace softdpu::sta
