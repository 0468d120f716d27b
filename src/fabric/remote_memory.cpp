#include "fabric/remote_memory.hpp"

#include "fabric/node.hpp"
#include "fabric/peer.hpp"
#include "fabric/vitals.hpp"

namespace softdpu::fabric {

/// Asks one process for what cannot be done directly, one request at a time. It polls rather than
/// wait for a bell, since the caller may be the thread that answers bells.
class MemoryClient {
 public:
  using Request = memory_protocol::Request;

  explicit MemoryClient(std::unique_ptr<Channel> channel) : channel_(std::move(channel)) {}

  const Channel& channel() const { return *channel_; }

  /// Direct accesses take no lock, so any number of threads add to these.
  struct Traffic {
    void add(size_t length, size_t count = 1) {
      accesses.fetch_add(count, std::memory_order_relaxed);
      bytes.fetch_add(length, std::memory_order_relaxed);
    }
    std::atomic<uint64_t> accesses{0}, bytes{0};
  } reads, writes;

  AccessError read(Key key, uint64_t address, Bytes to) {
    const std::lock_guard lock(mutex_);
    if (!send({Request::Op::read, key, address, to.size()}, {})) return AccessError::owner_gone;
    do {
      const Bytes piece = to.first(std::min(to.size(), max_payload));
      const AccessError error = receive(piece).value_or(AccessError::owner_gone);
      if (error != AccessError::none) return error;
      to = to.subspan(piece.size());
    } while (!to.empty());
    return AccessError::none;
  }

  AccessError write(Key key, uint64_t address, ConstBytes from) {
    const std::lock_guard lock(mutex_);
    do {
      const ConstBytes piece = from.first(next_piece(from.size()));
      if (!send({Request::Op::write, key, address, from.size()}, piece)) {
        return AccessError::owner_gone;
      }
      address += piece.size();
      from = from.subspan(piece.size());
    } while (!from.empty());
    const std::optional<AccessError> reply = receive({});
    return reply ? *reply : last_word();
  }

  AccessError apply(Key key, uint64_t address, const AtomicOp& op, uint64_t& before) {
    const std::lock_guard lock(mutex_);
    if (!send({Request::Op::atomic, key, address, 8}, std::as_bytes(std::span(&op, 1)))) {
      return AccessError::owner_gone;
    }
    if (const auto reply = receive(std::as_writable_bytes(std::span(&before, 1)))) return *reply;
    before = channel_->peer_note(memory_protocol::old_value_note);
    return last_word();
  }

 private:
  template <class Done>
  bool wait(Done done) {
    if (done()) return true;
    channel_->flush();
    Backoff backoff;
    for (uint32_t round = 1; !done(); ++round, backoff.pause()) {
      const bool overdue = round % 64 == 0;
      if (channel_->ended() || (overdue && channel_->peer().gone_now())) return done();
      if (overdue) channel_->peer().node().memory_service().serve_all();
    }
    return true;
  }

  bool send(const Request& request, ConstBytes payload) {
    if (channel_->ended() || !wait([&] { return channel_->try_send(request, payload); })) {
      return false;
    }
    channel_->flush();
    return true;
  }

  /// Empty if the owner ended without replying.
  std::optional<AccessError> receive(Bytes to) {
    if (!wait([&] { return channel_->in().peek() != nullptr; })) return std::nullopt;
    const Message& reply = *channel_->in().peek();
    AccessError error = reply.header<memory_protocol::Reply>().error;
    if (error == AccessError::none && reply.payload.size() < to.size()) {
      error = AccessError::owner_gone;
    }
    if (error == AccessError::none && !to.empty()) {
      move_bytes(to.data(), reply.payload.data(), to.size());
    }
    channel_->in().consume();
    return error;
  }

  AccessError last_word() {
    const bool applied = channel_->out().committed() == channel_->out().published();
    return applied ? AccessError::none : AccessError::owner_gone;
  }

  void describe(VitalsEntry& entry) const {
    entry.name = "PCI import";
    entry.peer = channel_->peer_address();
    entry.sent = writes.accesses;
    entry.sent_bytes = writes.bytes;
    entry.received = reads.accesses;
    entry.received_bytes = reads.bytes;
  }

  std::mutex mutex_;
  std::unique_ptr<Channel> channel_;
  VitalsSource vitals_{[this](VitalsEntry& entry) { describe(entry); }};
};

std::shared_ptr<RemoteMemory> RemoteMemory::open(Address owner, Key key) {
  Node& node = Node::get();
  if (owner == node.address()) return std::make_shared<RemoteMemory>(nullptr, key);
  auto channel = node.open_channel(owner, memory_protocol::port, {});
  if (!channel) return nullptr;
  // Until then an access would go through the owner, and wait if that is stopped in the meantime.
  channel->peer().await_ready(channel->id());
  if (channel->ended()) return nullptr;
  return std::make_shared<RemoteMemory>(std::make_shared<MemoryClient>(std::move(channel)), key);
}

[[gnu::noinline]] AccessError RemoteMemory::read(uint64_t address, Bytes to) const {
  if (!client_) {
    return RegionAccess(key_, Domain::pci, address, to.size(), Access::remote_read).read(0, to);
  }
  client_->reads.add(to.size());
  const iovec local{to.data(), to.size()};
  const auto direct = access_directly(client_->channel(), Direction::read,
                                      {key_, Domain::pci, address}, {&local, 1});
  return direct ? *direct : client_->read(key_, address, to);
}

[[gnu::noinline]] AccessError RemoteMemory::write(uint64_t address, ConstBytes from) const {
  if (!client_) {
    return RegionAccess(key_, Domain::pci, address, from.size(), Access::remote_write)
        .write_in_order(0, from, [] {});
  }
  client_->writes.add(from.size());
  const iovec local{const_cast<std::byte*>(from.data()), from.size()};
  const auto direct = access_directly(client_->channel(), Direction::write,
                                      {key_, Domain::pci, address}, {&local, 1});
  return direct ? *direct : client_->write(key_, address, from);
}

bool RemoteMemory::needs_owners_help() const {
  return client_ && client_->channel().peer().reachable_pid() == 0;
}

bool RemoteMemory::can_write_directly(uint64_t address, uint64_t length) const {
  return client_ &&
         fabric::can_write_directly(client_->channel(), {key_, Domain::pci, address}, length);
}

size_t RemoteMemory::write_directly(std::span<const SmallWrite> writes) const {
  const size_t landed = fabric::write_directly(client_->channel(), key_, Domain::pci, writes);
  size_t length = 0;
  for (const SmallWrite& write : writes.first(landed)) length += write.bytes.size();
  client_->writes.add(length, landed);
  return landed;
}

[[gnu::noinline]] AccessError RemoteMemory::apply(uint64_t address, const AtomicOp& op,
                                                  uint64_t& before) const {
  if (client_) return client_->apply(key_, address, op, before);
  return RegionAccess(key_, Domain::pci, address, 8, Access::remote_write).apply(op, before);
}

}  // namespace softdpu::fabric
