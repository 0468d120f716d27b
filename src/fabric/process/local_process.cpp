// SPDX-License-Identifier: Apache-2.0
// What the program's threads ask of LocalProcess. The rest of it is in service_thread.cpp.

#include "fabric/process/local_process.hpp"

#include <sys/epoll.h>

#include <poll.h>
#include <sys/inotify.h>
#include <sys/syscall.h>
#include <stdexcept>

#include "base/api/settings.hpp"
#include "base/check/symbols/stack.hpp"
#include "base/os/uncancellable.hpp"
#include "fabric/process/refusal.hpp"

namespace softdpu::fabric {

Address self() { return LocalProcess::get().address(); }

Status refusal_by(Address address) { return LocalProcess::get().refusal_by(address); }

[[gnu::noinline]] LocalProcess& LocalProcess::join() {
  return PerProcess<LocalProcess>::start("softdpu", settings().fabric);
}

// Runs after the program's own exit handlers and destructors, which may still need the fabric.
void LocalProcess::leave() {
  LocalProcess* process = PerProcess<LocalProcess>::current();
  if (!process) return;
  in_signal_handler() ? process->directory_.remove_own_entries() : process->directory_.leave();
}

LocalProcess::LocalProcess(const std::string& path)
    : directory_(path),
      page_file_(std::make_shared<Fd>(make_memory_file("softdpu-keys", sizeof(ProcessPage)))),
      page_(*page_file_, sizeof(ProcessPage)),
      keys_(page()),
      epoll_(Fd::open("create an epoll descriptor", [] { return epoll_create1(EPOLL_CLOEXEC); })),
      socket_(directory_.listen()) {
  // Edge-triggered, so that a process with no descriptor to spare does not spin on it.
  watch(socket_.get(), EPOLLIN | EPOLLET, &socket_);
  watch(scheduler_.interruption().get(), EPOLLIN, &scheduler_);
  add_port(std::string(memory_protocol::port),
           [this](std::unique_ptr<Channel> channel, ConstBytes) {
             memory_service_.accept(std::move(channel));
           });
}

void LocalProcess::watch(int fd, uint32_t events, const void* tag) const {
  epoll_event event{.events = events, .data = {.ptr = const_cast<void*>(tag)}};
  if (epoll_ctl(epoll_.checked(), EPOLL_CTL_ADD, fd, &event) != 0)
    throw_errno("watch a descriptor");
}

Directory& LocalProcess::mended_directory() {
  if (directory_.mend()) retry_later();  // which listens anew
  return directory_;
}

bool LocalProcess::publish(std::string_view port) {
  // A user has only 128 inotify instances, so they are kept for servers, who look nothing up.
  std::call_once(watching_folder_, [this] {
    folder_watch_ = Fd::try_open([] { return inotify_init1(IN_CLOEXEC | IN_NONBLOCK); });
    if (!folder_watch_) return;
    directory_.report_removals_to(folder_watch_);
    watch(folder_watch_.get(), EPOLLIN, &folder_watch_);
  });
  return mended_directory().publish(port);
}

void LocalProcess::await_hearing(const std::function<bool()>& done) const {
  const auto has_events = [this] {
    pollfd ready{epoll_.get(), POLLIN, 0};
    const timespec no_wait{};
    return (syscall(SYS_ppoll, &ready, 1, &no_wait, nullptr, 0) > 0 && ready.revents == POLLIN) ||
           hearing_.load();
  };
  // Peers that never fall silent must not keep the caller.
  const Clock::time_point give_up = Clock::now() + std::chrono::seconds(1);
  for (Backoff backoff; !done() && has_events() && Clock::now() < give_up;) backoff.pause();
}

std::vector<std::shared_ptr<Peer>> LocalProcess::peers() {
  const Lock lock(peers_mutex_);
  return peers_;
}

void LocalProcess::add_peer(const std::shared_ptr<Peer>& peer) {
  peers_.reserve(peers_.size() + 1);
  watch(peer->socket(), EPOLLIN, peer.get());
  peers_.push_back(peer);
  if (peer->pidfd() >= 0) watch(peer->pidfd(), EPOLLIN, peer.get());
}

std::shared_ptr<Peer> LocalProcess::reach(Address address) {
  if (mended_directory().find(address.number) != address) return nullptr;
  for (const auto& peer : peers_) {
    if (peer->introduced() && peer->address() == address) return peer;
  }
  Fd socket = directory_.connect(address.number);
  if (!socket) return nullptr;
  auto peer = std::make_shared<Peer>(*this, std::move(socket), address);
  add_peer(peer);
  return peer;
}

[[gnu::noinline]] std::unique_ptr<Channel> LocalProcess::open_channel(Address to,
                                                                      std::string_view port,
                                                                      ConstBytes private_data) {
  if (port.size() > max_port_length || private_data.size() > max_private_data) {
    throw std::logic_error("a channel's port or greeting is too long");
  }
  auto file = std::make_shared<Fd>(make_memory_file("softdpu-channel", sizeof(Channel::Shared)));
  auto memory = std::make_shared<Mapping>(*file, sizeof(Channel::Shared));
  std::string trailer(port);
  trailer.append(reinterpret_cast<const char*>(private_data.data()), private_data.size());

  const Lock lock(peers_mutex_);
  std::shared_ptr<Peer> peer = reach(to);
  if (!peer) return nullptr;
  memory->as<Channel::Shared>().id.store(++last_offer_);
  // Made before the offer, or a failure would leave the peer with a channel that nobody closes.
  std::unique_ptr<Channel> channel(new Channel(peer, memory, port, Channel::opener));
  offers_.emplace(last_offer_, Offer{peer, std::move(memory)});
  // Within one process both ends use one mapping, which also lets TSan follow the ring.
  peer->send({.kind = Control::Kind::offer,
              .value = last_offer_,
              .port_length = static_cast<uint32_t>(port.size())},
             std::move(trailer), peer->is_self() ? nullptr : std::move(file));
  return channel;
}

std::shared_ptr<Mapping> LocalProcess::settle_offer(uint64_t id) {
  const Lock lock(peers_mutex_);
  auto offer = offers_.extract(id);
  return offer ? std::move(offer.mapped().memory) : nullptr;
}

Status LocalProcess::refusal_by(Address address) {
  const Lock lock(peers_mutex_);
  const auto found = refusals_.find(address.number);
  const bool stands = found != refusals_.end() && found->second.first == address &&
                      directory_.find(address.number) == address;
  return stands ? found->second.second : Status{};
}

bool LocalProcess::add_port(const std::string& port, Listener::Accept accept) {
  const Lock lock(ports_mutex_);
  if (ports_.contains(port)) return false;
  ports_[port] = std::move(accept);
  return true;
}

void LocalProcess::remove_port(const std::string& port) {
  Lock lock(ports_mutex_);
  const auto removed = ports_.extract(port);  // what it captured is released after the unlock
  lock.unlock();
}

void LocalProcess::expect_heartbeats(Peer& tunnel) {
  if (tunnel.is_self() || tunnel.is_tunnel.exchange(true)) return;
  has_new_tunnel_.store(true);
  scheduler_.interrupt();
}

void LocalProcess::retry_later() {
  retry_wanted_.store(true);
  scheduler_.interrupt();
}

}  // namespace softdpu::fabric
