// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_urom.h>

#include "doca/urom/codec.hpp"
#include "doca/urom/port_names.hpp"
#include "fabric/process/address.hpp"

/// What hosts, the daemon and workers say to each other. Every context has links of its own:
///
///   service context -- daemon           the catalog and group queries
///   worker context  -- daemon           a lease: a worker process lives while it has one
///   worker context  -- worker process   commands and notifications
///   domain context  -- worker process   its addresses, then the members, kept while the link lasts
///   worker process  -- daemon           `ready`; the process ends when the link does
namespace softdpu::urom {

// The fabric's version covers this protocol, so processes of two releases find and name each other.

/// Message sizes count the header of a command or notification.
inline constexpr size_t default_message_size = 4096;
inline constexpr size_t least_message_size = sizeof(urom_worker_notify) + 1;
inline constexpr size_t most_message_size = size_t{64} << 20;

inline constexpr uint32_t no_group = UINT32_MAX;

enum class Topic : uint32_t {
  closed,  // never sent: an Exchange says that the link has ended

  catalog,  // asked with no body; answered with a Catalog
  group,    // asked with a tag, and the group id as word; answered with the tag and the ids

  lease,      // a Lease
  grant,      // a Grant
  release,    // asked, then answered once the worker has ended or still has other leases
  no_worker,  // a sentence: why there is no worker, or no longer one

  ready,  // the tag is the worker's ticket

  size_limit,    // the word is the largest notification that this host takes
  command,       // the tag is the urom_context, and the word the plugin's id
  notification,  // the tag is the urom_context, and the word a Verdict
  rejection,     // as notification, for a command that has none; a body says what was too big

  addresses,  // asked with no body; answered with Addresses
  members,    // a vector of Member; answered with no body
};

struct Frame {
  Topic topic;
  uint32_t length = 0;  // of the body; the Exchange fills it in
  uint64_t tag = 0, word = 0;
};

struct Verdict {
  uint32_t status;
  uint32_t response_length = 0;
};

struct Catalog {
  std::vector<doca_urom_service_plugin_info> plugins;
  uint32_t cpus = 0;        // numbered from 0
  uint64_t size_limit = 0;  // the daemon's own
  static auto fields(auto& self) { return std::tie(self.plugins, self.cpus, self.size_limit); }
};

struct Lease {
  uint64_t id = DOCA_UROM_WORKER_ID_ANY;
  uint32_t group = no_group;
  uint64_t plugins = 0;
  std::vector<uint32_t> cpus;  // empty for all
  std::vector<std::string> environment, net_devices;
  static auto fields(auto& self) {
    return std::tie(self.id, self.group, self.plugins, self.cpus, self.environment,
                    self.net_devices);
  }
};

struct Grant {
  uint64_t id = 0;
  uint32_t group = no_group;
  uint64_t plugins = 0;
  fabric::Address process;
  static auto fields(auto& self) {
    return std::tie(self.id, self.group, self.plugins, self.process);
  }
};

/// Goes by the plugin's name, as each daemon has its own ids.
struct PluginAddress {
  std::string plugin, bytes;
  static auto fields(auto& self) { return std::tie(self.plugin, self.bytes); }
};

struct Addresses {
  std::vector<PluginAddress> all;
  std::string fault;  // empty if every hook worked
  static auto fields(auto& self) { return std::tie(self.all, self.fault); }
};

struct Segment {
  uint64_t start = 0, length = 0;
  std::string memh, mkey;
  static auto fields(auto& self) { return std::tie(self.start, self.length, self.memh, self.mkey); }
};

struct Member {
  uint64_t id = 0;
  fabric::Address process;
  std::vector<PluginAddress> addresses;
  std::vector<Segment> segments;
  static auto fields(auto& self) {
    return std::tie(self.id, self.process, self.addresses, self.segments);
  }
};

}  // namespace softdpu::urom
