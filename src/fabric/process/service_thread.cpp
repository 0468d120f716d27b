// SPDX-License-Identifier: Apache-2.0
// The service thread: it meets peers, hears their doorbells, notices their deaths and runs
// endpoints.

#include <linux/futex.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <thread>

#include "base/api/rules.hpp"
#include "base/check/finding.hpp"
#include "base/check/report.hpp"
#include "base/os/scarcity.hpp"
#include "fabric/process/local_process.hpp"
#include "fabric/process/profile_summary.hpp"
#include "fabric/process/stats.hpp"
#include "fabric/rules.hpp"

namespace softdpu::fabric {
namespace {

constexpr auto retry_delay = std::chrono::milliseconds(2);
constexpr auto sweep_delay = std::chrono::milliseconds(20);  // a dying process's locks go last
constexpr auto scarcity_delay = std::chrono::milliseconds(100);
constexpr auto sweep_patience = std::chrono::seconds(5);
constexpr auto heartbeat_check_interval = std::chrono::seconds(1);
constexpr auto never = Clock::time_point::max();
constexpr int most_offers_in_a_row = 64;
constexpr const char* accepting = "accepting a connection";

/// Has the kernel mark `word` when the calling thread ends. The thread uses no robust mutex, so
/// the C library's own list is not missed.
class LifeSign {
 public:
  explicit LifeSign(std::atomic<uint32_t>& word) {
    word.store(static_cast<uint32_t>(gettid()));
    entry_.next = &head_.list;
    head_.list.next = &entry_;
    head_.futex_offset = static_cast<long>(address_of(&word) - address_of(&entry_));
    syscall(SYS_set_robust_list, &head_, sizeof head_);
  }

 private:
  robust_list_head head_{};
  robust_list entry_{};
};

int milliseconds_until(Clock::time_point deadline) {
  if (deadline == never) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return static_cast<int>(std::clamp<int64_t>(left.count(), 0, 60'000));
}

Status exhaustion_of(const Peer& peer, const std::string& cause) {
  return misuse(rules::fabric_peer_has_resources, "process {} cannot take a connection, as it {}",
                peer.pid(), cause);
}

}  // namespace

void LocalProcess::serve() {
  const LifeSign life_sign(page().life);
  scheduler_.adopt_this_thread();
  for (;;) {
    try {
      wait_and_dispatch(
          std::min({scheduler_.step(), next_retry_, next_sweep_, next_heartbeat_check_}));
      if (retry_wanted_.exchange(false)) {
        next_retry_ = std::min(next_retry_, Clock::now() + retry_delay);
      }
      if (next_retry_ != never && Clock::now() >= next_retry_) retry();
      if (next_sweep_ != never && Clock::now() >= next_sweep_) sweep_and_mend();
      if (has_new_tunnel_.exchange(false))
        next_heartbeat_check_ =
            std::min(next_heartbeat_check_, Clock::now() + heartbeat_check_interval);
      if (next_heartbeat_check_ != never && Clock::now() >= next_heartbeat_check_)
        check_heartbeats();
    } catch (...) {
      report_current_exception("the service thread");
      std::this_thread::sleep_for(scarcity_delay);  // it would most likely fail again at once
      hearing_.store(false);
      retry_wanted_.store(true);  // a peer may have been left at the socket
      scheduler_.interrupt();
    }
  }
}

void LocalProcess::wait_and_dispatch(Clock::time_point until) {
  std::array<epoll_event, 32> events;
  const int descriptor = epoll_.get();
  const int count = epoll_wait(descriptor, events.data(), events.size(), milliseconds_until(until));
  if ((count < 0 && errno != EINTR) || (count > 0 && epoll_.checked() < 0)) {
    // The program closed descriptors that were not its own. Nothing can be served any more.
    report("the service thread",
           misuse(rules::fabric_descriptors_kept, "descriptor {} was closed", descriptor));
    for (;;) pause();
  }
  if (count <= 0) return;
  hearing_.store(true);
  for (const epoll_event& event : std::span(events).first(count)) {
    const void* tag = event.data.ptr;
    if (tag == &scheduler_) {
      scheduler_.interruption().clear();
    } else if (tag == &socket_) {
      accept_peers();
    } else if (tag == &folder_watch_) {
      std::array<char, 4096> removals;
      std::ignore = read(folder_watch_.checked(), removals.data(), removals.size());
      next_sweep_ = std::min(next_sweep_, Clock::now() + Directory::removal_delay);
    } else if (const std::shared_ptr<Peer> peer = find_peer(tag)) {
      listen_to(peer);
    }
  }
  hearing_.store(false);
}

void LocalProcess::sweep_and_mend() {
  next_sweep_ = never;
  // A dead process's child holds its locks until that runs, and a dropped peer may not be dead.
  std::erase_if(leaving_, [this](const Leaver& leaver) {
    return directory_.find(leaver.address.number) != leaver.address ||
           Clock::now() > leaver.give_up;
  });
  if (!leaving_.empty()) next_sweep_ = Clock::now() + scarcity_delay;
  mended_directory().sweep();
}

void LocalProcess::check_heartbeats() {
  next_heartbeat_check_ = never;
  for (const auto& peer : peers()) {
    if (!peer->is_tunnel) continue;
    // Twice, as it may have been frozen together with this process.
    const bool is_silent = directory_.is_silent(peer->address().number);
    if (!std::exchange(peer->was_silent, is_silent) || !is_silent) {
      next_heartbeat_check_ = Clock::now() + heartbeat_check_interval;
    } else {
      print_note(fmt::format("the tunnel, process {}, has gone silent", peer->pid()));
      drop(peer);
    }
  }
}

std::shared_ptr<Peer> LocalProcess::find_peer(const void* tag) {
  const Lock lock(peers_mutex_);
  const auto found =
      std::ranges::find(peers_, tag, [](const auto& peer) -> const void* { return peer.get(); });
  return found == peers_.end() ? nullptr : *found;
}

void LocalProcess::accept_peers() {
  // With no descriptor to spare, accept fails even when nobody is waiting.
  for (pollfd waiting{socket_.checked(), POLLIN, 0};
       poll(&waiting, 1, 0) != 0 && waiting.revents == POLLIN;) {
    Fd socket = Fd::try_open(
        [this] { return accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK); });
    if (!socket) {
      if (errno == EAGAIN) return;
      if (turn_away_a_peer(errno)) continue;
      next_retry_ = std::min(next_retry_, Clock::now() + scarcity_delay);
      return;
    }
    try {
      const auto peer = std::make_shared<Peer>(*this, std::move(socket), std::nullopt);
      const Lock lock(peers_mutex_);
      add_peer(peer);
    } catch (...) {
      report_current_exception(accepting);
    }
  }
}

/// Tells the process that has waited longest why we cannot take it, lest it wait for ever.
bool LocalProcess::turn_away_a_peer(int error) {
  const std::system_error failure(error, std::generic_category(), "cannot accept a socket");
  report(accepting, misuse(rules::system_call_works, "{}", with_limits(failure)));
  const Control refusal{.kind = Control::Kind::refusal};
  const std::string message =
      std::string(reinterpret_cast<const char*>(&refusal), sizeof refusal) + with_limits(failure);
  long socket = -1;
  // Made directly, as TSan knows of only one descriptor table.
  with_a_spare_descriptor([&, listener = socket_.get()] {
    socket = syscall(SYS_accept4, listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0) return;
    syscall(SYS_sendto, socket, message.data(), message.size(), MSG_NOSIGNAL, nullptr, 0);
  });
  return socket >= 0;
}

void LocalProcess::retry() {
  next_retry_ = never;
  if (directory_.needs_socket()) {
    Fd fresh = directory_.listen();
    watch(fresh.get(), EPOLLIN | EPOLLET, &socket_);
    accept_peers();  // those who reached the old one
    socket_ = std::move(fresh);
  }
  accept_peers();
  for (const auto& peer : peers()) {
    if (peer->send_queued()) next_retry_ = Clock::now() + retry_delay;
  }
  if (retry_wanted_.exchange(false)) next_retry_ = Clock::now() + retry_delay;
}

// Mostly one message at a time: epoll reports the socket again while it holds more. But offers come
// in thousands, and between two reports each busy endpoint looks at all of its channels.
void LocalProcess::listen_to(const std::shared_ptr<Peer>& peer) {
  bool closed = false;
  try {
    for (int left = most_offers_in_a_row; left != 0; --left) {
      auto message = peer->receive(closed);
      if (!message && !closed && peer->gone_now()) {
        message = peer->receive(closed);  // it may have spoken just before it died
        closed = !message;
      }
      if (!message) break;
      const Control::Kind kind = message->control.kind;
      handle(peer, *message);
      if (peer->gone() || (kind != Control::Kind::offer && kind != Control::Kind::taken)) break;
    }
  } catch (...) {
    report_current_exception("the service thread");
    closed = true;
  }
  if (closed) drop(peer);
}

void LocalProcess::handle(const std::shared_ptr<Peer>& peer, const Peer::Received& message) {
  const Control& control = message.control;
  if (control.version != Control::current_version) {
    record_refusal(*peer,
                   misuse(rules::fabric_versions_match,
                          "process {} speaks version {} of the fabric's protocol, and this one {}",
                          peer->pid(), control.version, Control::current_version));
    return drop(peer);
  }
  if (!peer->introduced() && control.kind != Control::Kind::hello) {
    throw Failure(DOCA_ERROR_CONNECTION_ABORTED);
  }
  switch (control.kind) {
    case Control::Kind::hello:
      if (!peer->is_self() && !message.trailer.empty()) name_process_in_findings();
      report("meeting a process", require_same_profile(message.trailer, peer->pid()));
      peer->take_hello(message);
      if (control.is_tunnel) expect_heartbeats(*peer);
      return;
    case Control::Kind::ready: return peer->take_ready(control.value != 0);
    case Control::Kind::offer: return take_offer(peer, message);
    case Control::Kind::taken:
    case Control::Kind::dropped: return take_answer(*peer, message);
    case Control::Kind::doorbell: return scheduler_.hear(static_cast<uint32_t>(control.value));
    case Control::Kind::refusal:
      record_refusal(*peer, exhaustion_of(*peer, message.trailer));
      return drop(peer);
  }
  throw Failure(DOCA_ERROR_CONNECTION_ABORTED);
}

void LocalProcess::take_offer(const std::shared_ptr<Peer>& peer, const Peer::Received& offer) {
  const uint64_t id = offer.control.value, port_length = offer.control.port_length;
  if (port_length > offer.trailer.size()) throw Failure(DOCA_ERROR_CONNECTION_ABORTED);
  std::shared_ptr<Mapping> memory;
  try {
    memory = peer->is_self() ? settle_offer(id) : map_offer(*peer, offer);
    if (!memory) return;
    const std::string_view name = std::string_view(offer.trailer).substr(0, port_length);
    std::unique_ptr<Channel> channel(new Channel(peer, memory, name, Channel::listener));
    if (name == stats_port) return send_stats(*this, std::move(channel));
    const Lock lock(ports_mutex_);
    const auto port = ports_.find(name);
    if (port == ports_.end()) return;
    port->second(std::move(channel), std::as_bytes(std::span(offer.trailer)).subspan(port_length));
  } catch (...) {
    report_current_exception(accepting);
    if (memory) Channel::refuse(*peer, *memory);
  }
}

std::shared_ptr<Mapping> LocalProcess::map_offer(Peer& peer, const Peer::Received& offer) try {
  if (!offer.attachment) {
    throw std::system_error(EMFILE, std::generic_category(), "cannot receive a descriptor");
  }
  auto memory = std::make_shared<Mapping>(offer.attachment, sizeof(Channel::Shared));
  peer.send({.kind = Control::Kind::taken, .value = offer.control.value});
  return memory;
} catch (const std::exception& failure) {
  report_current_exception(accepting);
  const auto* system = dynamic_cast<const std::system_error*>(&failure);
  peer.send({.kind = Control::Kind::dropped, .value = offer.control.value},
            system ? with_limits(*system) : "is out of memory");
  return nullptr;
}

void LocalProcess::take_answer(Peer& peer, const Peer::Received& answer) {
  const bool taken = answer.control.kind == Control::Kind::taken;
  const std::shared_ptr<Mapping> memory = settle_offer(answer.control.value);
  if (taken) {
    const Lock lock(peers_mutex_);
    refusals_.erase(peer.address().number);
  } else if (memory) {
    record_refusal(peer, exhaustion_of(peer, answer.trailer));
    memory->as<Channel::Shared>().ends[Channel::listener].closed.store(1,
                                                                       std::memory_order_release);
    scheduler_.notify_all();
  }
  peer.take_answer(answer.control.value, taken);
}

/// Comes before the channels end, so that whoever sees that can learn why.
void LocalProcess::record_refusal(const Peer& peer, const Status& why) {
  report("meeting a process", why);
  const Lock lock(peers_mutex_);
  if (peer.introduced()) refusals_[peer.address().number] = {peer.address(), why};
}

void LocalProcess::drop(const std::shared_ptr<Peer>& peer) {
  epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, peer->socket(), nullptr);
  if (peer->pidfd() >= 0) epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, peer->pidfd(), nullptr);
  {
    const Lock lock(peers_mutex_);
    peer->mark_gone();
    std::erase(peers_, peer);
    std::erase_if(offers_, [&](const auto& offer) { return offer.second.peer == peer; });
  }
  scheduler_.notify_all();
  next_sweep_ = Clock::now() + sweep_delay;
  if (peer->introduced()) leaving_.push_back({peer->address(), Clock::now() + sweep_patience});
}

}  // namespace softdpu::fabric
