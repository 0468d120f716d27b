// SPDX-License-Identifier: Apache-2.0
// The nbdkit plugin that `softdpu nvmf nbd` runs. That command has checked the parameters.

#define NBDKIT_API_VERSION 2
#define THREAD_MODEL NBDKIT_THREAD_MODEL_PARALLEL
#include <fmt/format.h>
#include <nbdkit-plugin.h>

#include <fcntl.h>
#include <cstdio>
#include <map>

#include "nvme/host/disk.hpp"

namespace softdpu::nvmf::plugin {
namespace {

using host::Disk;

std::map<std::string, std::string> parameters;
std::optional<Disk> connected;
int announcements = -1;  // the standard output, which nbdkit replaces with /dev/null

void note(const std::string& text) { std::fprintf(stderr, "softdpu nvmf: %s\n", text.c_str()); }

template <class Work>
int answer(Work work) try {
  work(connected.value());
  return 0;
} catch (const std::exception& error) {
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  nbdkit_error("%s", error.what());
  nbdkit_set_error(system ? system->code().value() : ENOMEM);
  return -1;
}

Disk::Durability durability_of(uint32_t flags) {
  return flags & NBDKIT_FLAG_FUA ? Disk::Durability::durable : Disk::Durability::cached;
}

int connect_to_target() try {
  const host::Destination destination{Address::parse(parameters.at("address")),
                                      parameters.at("nqn"), parameters.at("host-nqn"),
                                      Clock::duration(std::stoll(parameters.at("timeout")))};
  const auto nsid = static_cast<uint32_t>(std::stoul(parameters.at("nsid")));
  const Disk& disk =
      connected.emplace(destination, nsid == 0 ? std::nullopt : std::optional(nsid), note);
  dprintf(announcements, "listening on %s, with namespace %u of %s\n",
          printable(parameters.at("socket")).c_str(), disk.space().id,
          printable(disk.destination().subsystem_nqn).c_str());
  return 0;
} catch (const std::exception& error) {
  note(error.what());
  return -1;
}

Disk::LossesSeen& losses_seen_by(void* client) { return *static_cast<Disk::LossesSeen*>(client); }

nbdkit_plugin describe_plugin() {
  nbdkit_plugin plugin{.name = "softdpu", .version = SOFTDPU_VERSION};
  plugin.load = [] { announcements = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3); };
  plugin.config = [](const char* key, const char* value) {
    parameters[key] = value;
    return 0;
  };
  plugin.after_fork = connect_to_target;
  plugin.unload = [] { connected.reset(); };
  plugin.open = [](int) -> void* {
    return new (std::nothrow) Disk::LossesSeen(connected->losses_reported());
  };
  plugin.close = [](void* client) { delete &losses_seen_by(client); };

  plugin.get_size = [](void*) { return static_cast<int64_t>(connected->space().size()); };
  plugin.can_trim = [](void*) -> int { return connected->can_discard(); };
  plugin.can_zero = [](void*) -> int { return connected->can_zero(); };  // else nbdkit writes zeros
  plugin.can_fua = [](void*) { return NBDKIT_FUA_NATIVE; };
  plugin.can_multi_conn = [](void*) { return 1; };

  plugin.pread = [](void*, void* to, uint32_t size, uint64_t offset, uint32_t) {
    return answer([&](Disk& disk) { disk.read(offset, {static_cast<std::byte*>(to), size}); });
  };
  plugin.pwrite = [](void*, const void* from, uint32_t size, uint64_t offset, uint32_t flags) {
    return answer([&](Disk& disk) {
      disk.write(offset, {static_cast<const std::byte*>(from), size}, durability_of(flags));
    });
  };
  plugin.zero = [](void*, uint32_t size, uint64_t offset, uint32_t flags) {
    return answer([&](Disk& disk) {
      disk.zero(offset, size, flags & NBDKIT_FLAG_MAY_TRIM, durability_of(flags));
    });
  };
  plugin.trim = [](void*, uint32_t size, uint64_t offset, uint32_t flags) {
    return answer([&](Disk& disk) { disk.discard(offset, size, durability_of(flags)); });
  };
  plugin.flush = [](void* client, uint32_t) {
    return answer([&](Disk& disk) { disk.flush(losses_seen_by(client)); });
  };
  return plugin;
}

nbdkit_plugin description = describe_plugin();

}  // namespace
}  // namespace softdpu::nvmf::plugin

NBDKIT_REGISTER_PLUGIN(softdpu::nvmf::plugin::description)
