// SPDX-License-Identifier: Apache-2.0
#include "fabric/memory/remote_memory.hpp"

#include "base/os/mutex.hpp"
#include "fabric/process/local_process.hpp"
#include "fabric/process/peer.hpp"
#include "fabric/process/stats.hpp"

namespace softdpu::fabric {

struct RemoteMemory::Owner {
  /// Direct accesses take no lock, so any number of threads add to these.
  struct Traffic {
    AccessError count(AccessError outcome, size_t length) {
      if (outcome == AccessError::pending) return outcome;
      accesses.fetch_add(1, std::memory_order_relaxed);
      bytes.fetch_add(length, std::memory_order_relaxed);
      return outcome;
    }
    std::atomic<uint64_t> accesses{0}, bytes{0};
  };

  explicit Owner(std::unique_ptr<Channel> opened) : channel(std::move(opened)) {}

  void describe(StatsEntry& entry) const {
    entry.name = "PCI import";
    entry.peer = channel->peer_address();
    entry.sent = writes.accesses;
    entry.sent_bytes = writes.bytes;
    entry.received = reads.accesses;
    entry.received_bytes = reads.bytes;
  }

  const std::unique_ptr<Channel> channel;  // direct accesses are made in its name
  Traffic reads, writes;
  SpareChannel spare;
  Mutex waiting;
  MemoryClient client SOFTDPU_GUARDED_BY(waiting){nullptr};
  StatsSource stats{[this](StatsEntry& entry) { describe(entry); }};
};

std::shared_ptr<RemoteMemory> RemoteMemory::open(Address owner, Key key) {
  LocalProcess& process = LocalProcess::get();
  if (owner == process.address()) return std::make_shared<RemoteMemory>(nullptr, key);
  const auto connect = [&]() -> std::unique_ptr<Channel> {
    auto channel = process.open_channel(owner, memory_protocol::port, {});
    // Until then an access would go through the owner, and wait if that is stopped in the meantime.
    if (channel) channel->peer().await_ready(channel->id());
    return channel && !channel->ended() ? std::move(channel) : nullptr;
  };
  auto channel = connect();
  if (!channel) return nullptr;
  const bool is_direct = channel->peer().reachable_pid() != 0;
  auto memory = std::make_shared<RemoteMemory>(std::move(channel), key);
  const Lock lock(memory->owner_->spare.mutex);
  // An owner that has no room for the channel that every access needs must refuse the import.
  return is_direct || (memory->owner_->spare.channel = connect()) ? memory : nullptr;
}

RemoteMemory::RemoteMemory(std::unique_ptr<Channel> to_owner, Key key)
    : owner_(to_owner ? std::make_unique<Owner>(std::move(to_owner)) : nullptr), key_(key) {}

RemoteMemory::~RemoteMemory() = default;

OwnedSpot RemoteMemory::spot(uint64_t address) const {
  return {owner_->channel->peer_address(), key_, address, owner_->spare};
}

/// Empty if the access is the client's to make.
std::optional<AccessError> RemoteMemory::try_directly(Direction direction, uint64_t address,
                                                      iovec local,
                                                      const MemoryClient* client) const {
  if (client && client->is_busy()) return std::nullopt;
  if (access_directly(*owner_->channel, direction, {key_, Domain::pci, address}, {&local, 1}))
    return AccessError::none;
  if (owner_->channel->ended()) return AccessError::owner_gone;
  return client ? std::nullopt : std::optional(AccessError::pending);
}

[[gnu::noinline]] AccessError RemoteMemory::read(uint64_t address, Bytes to,
                                                 MemoryClient* client) const {
  if (!owner_)
    return RegionAccess(key_, Domain::pci, address, to.size(), Access::remote_read).read(0, to);
  const auto direct = try_directly(Direction::read, address, {to.data(), to.size()}, client);
  return owner_->reads.count(direct ? *direct : client->read(spot(address), to), to.size());
}

[[gnu::noinline]] AccessError RemoteMemory::write(uint64_t address, ConstBytes from,
                                                  MemoryClient* client) const {
  if (!owner_) {
    return RegionAccess(key_, Domain::pci, address, from.size(), Access::remote_write)
        .write_in_order(0, from, [] {});
  }
  const auto direct = try_directly(Direction::write, address,
                                   {const_cast<std::byte*>(from.data()), from.size()}, client);
  return owner_->writes.count(direct ? *direct : client->write(spot(address), from), from.size());
}

[[gnu::noinline]] AccessError RemoteMemory::apply(uint64_t address, std::span<const AtomicOp> ops,
                                                  uint64_t& before, MemoryClient* client) const {
  if (owner_) return client ? client->apply(spot(address), ops, before) : AccessError::pending;
  const RegionAccess region(key_, Domain::pci, address, 8 * ops.size(), Access::remote_write);
  AccessError error = region.error();
  for (size_t word = 0; word < ops.size() && error == AccessError::none; ++word)
    error = region.apply(8 * word, ops[word], before);
  return error;
}

AccessError RemoteMemory::post_write(uint64_t address, ConstBytes from,
                                     MemoryClient& client) const {
  return owner_->writes.count(client.post_write(spot(address), from), from.size());
}

template <class Attempt>
AccessError RemoteMemory::see_through(Attempt attempt) const {
  AccessError error = attempt(nullptr);
  if (error != AccessError::pending) return error;
  const Lock lock(owner_->waiting);
  for (Backoff backoff; (error = attempt(&owner_->client)) == AccessError::pending;)
    backoff.pause();
  return error;
}

AccessError RemoteMemory::read(uint64_t address, Bytes to) const {
  return see_through([&](MemoryClient* client) { return read(address, to, client); });
}

AccessError RemoteMemory::write(uint64_t address, ConstBytes from) const {
  return see_through([&](MemoryClient* client) { return write(address, from, client); });
}

AccessError RemoteMemory::apply(uint64_t address, std::span<const AtomicOp> ops,
                                uint64_t& before) const {
  return see_through([&](MemoryClient* client) { return apply(address, ops, before, client); });
}

AccessError RemoteMemory::write(std::span<const SmallWrite> writes) const {
  while (!writes.empty()) {
    size_t landed = owner_ ? write_directly(*owner_->channel, key_, Domain::pci, writes) : 0;
    for (const SmallWrite& made : writes.first(landed))
      owner_->writes.count(AccessError::none, made.bytes.size());
    if (landed == 0) {
      const AccessError error = write(writes.front().address, writes.front().bytes);
      if (error != AccessError::none) return error;
      landed = 1;
    }
    writes = writes.subspan(landed);
  }
  return AccessError::none;
}

}  // namespace softdpu::fabric
