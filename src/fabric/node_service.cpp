// The service thread: it meets peers, hears their bells, notices their deaths and runs agents.

#include <linux/futex.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/report.hpp"
#include "fabric/node.hpp"
#include "fabric/rules.hpp"
#include "fabric/vitals.hpp"

namespace softdpu::fabric {
namespace {

constexpr auto retry_delay = std::chrono::milliseconds(2);
constexpr auto sweep_delay = std::chrono::milliseconds(20);  // a dying process's locks go last
constexpr auto never = Clock::time_point::max();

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

}  // namespace

void Node::serve() {
  const LifeSign life_sign(page().life);
  scheduler_.adopt_this_thread();
  for (;;) {
    try {
      wait_and_dispatch(std::min({scheduler_.step(), next_retry_, next_sweep_}));
      if (retry_wanted_.exchange(false) && next_retry_ == never) {
        next_retry_ = Clock::now() + retry_delay;
      }
      if (next_retry_ != never && Clock::now() >= next_retry_) retry();
      if (next_sweep_ != never && Clock::now() >= next_sweep_) {
        next_sweep_ = never;
        directory_.sweep();
      }
    } catch (...) {
      report_current_exception("the service thread");
    }
  }
}

void Node::wait_and_dispatch(Clock::time_point until) {
  std::array<epoll_event, 32> events;
  const int count =
      epoll_wait(epoll_.get(), events.data(), events.size(), milliseconds_until(until));
  if (count < 0 && errno != EINTR) {
    // The program closed descriptors that were not its own. Nothing can be served any more.
    report("the service thread",
           misuse(rules::fabric_descriptors_kept, "descriptor {} was closed", epoll_.get()));
    for (;;) pause();
  }
  for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
    const void* tag = event.data.ptr;
    if (tag == &scheduler_) {
      scheduler_.interruption().clear();
    } else if (tag == &socket_) {
      accept_peers();
    } else if (const std::shared_ptr<Peer> peer = find_peer(tag)) {
      listen_to(peer);
    }
  }
}

std::shared_ptr<Peer> Node::find_peer(const void* tag) {
  const std::lock_guard lock(peers_mutex_);
  const auto found =
      std::ranges::find(peers_, tag, [](const auto& peer) -> const void* { return peer.get(); });
  return found == peers_.end() ? nullptr : *found;
}

void Node::accept_peers() {
  for (;;) {
    Fd socket = Fd::try_open(
        [this] { return accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK); });
    if (!socket) {
      // With no descriptor to spare, accept fails even when nobody is waiting.
      pollfd waiting{socket_.get(), POLLIN, 0};
      if (errno != EAGAIN && poll(&waiting, 1, 0) > 0) retry_wanted_.store(true);
      return;
    }
    const auto peer = std::make_shared<Peer>(*this, std::move(socket), std::nullopt);
    const std::lock_guard lock(peers_mutex_);
    if (peer->same_user()) add_peer(peer);
  }
}

void Node::retry() {
  next_retry_ = never;
  accept_peers();
  for (const auto& peer : peers()) {
    if (peer->send_queued()) next_retry_ = Clock::now() + retry_delay;
  }
  if (retry_wanted_.exchange(false)) next_retry_ = Clock::now() + retry_delay;
}

// One message at a time: epoll reports the socket again while it holds more.
void Node::listen_to(const std::shared_ptr<Peer>& peer) {
  bool closed = false;
  try {
    auto message = peer->receive(closed);
    if (!message && !closed && peer->gone_now()) {
      message = peer->receive(closed);  // it may have spoken just before it died
      closed = !message;
    }
    if (message) handle(peer, *message);
  } catch (...) {
    report_current_exception("the service thread");
    closed = true;
  }
  if (closed) drop(peer);
}

void Node::handle(const std::shared_ptr<Peer>& peer, const Peer::Received& message) {
  const Control& control = message.control;
  if (control.version != Control::current_version) {
    throw Failure(misuse(rules::fabric_versions_match,
                         "process {} speaks version {} of the fabric's protocol, and this one {}",
                         peer->pid(), control.version, Control::current_version));
  }
  if (!peer->introduced() && control.kind != Control::Kind::hello) {
    throw Failure(DOCA_ERROR_CONNECTION_ABORTED);
  }
  switch (control.kind) {
    case Control::Kind::hello: return peer->take_hello(message);
    case Control::Kind::ready: return peer->take_ready(control.value != 0);
    case Control::Kind::offer: return take_offer(peer, message);
    case Control::Kind::taken: return void(settle_offer(control.value));
    case Control::Kind::bell: return scheduler_.hear(static_cast<uint32_t>(control.value));
    case Control::Kind::dropped:
      if (const auto memory = settle_offer(control.value)) {
        memory->as<Channel::Shared>().ends[1].closed.store(1, std::memory_order_release);
        scheduler_.ring_all();
      }
      return;
  }
  throw Failure(DOCA_ERROR_CONNECTION_ABORTED);
}

void Node::take_offer(const std::shared_ptr<Peer>& peer, const Peer::Received& offer) {
  const uint64_t id = offer.control.value, port_length = offer.control.port_length;
  if (port_length > offer.trailer.size()) throw Failure(DOCA_ERROR_CONNECTION_ABORTED);
  try {
    std::shared_ptr<Mapping> memory = peer->is_self() ? settle_offer(id) : map_offer(*peer, offer);
    if (!memory) return;
    const std::string_view name = std::string_view(offer.trailer).substr(0, port_length);
    std::unique_ptr<Channel> channel(new Channel(peer, std::move(memory), name, 1));
    if (name == vitals_port) return send_vitals(*this, std::move(channel));
    const std::lock_guard lock(ports_mutex_);
    const auto port = ports_.find(name);
    if (port == ports_.end()) return;
    port->second(std::move(channel), std::as_bytes(std::span(offer.trailer)).subspan(port_length));
  } catch (...) {
    report_current_exception("accepting a connection");
  }
}

std::shared_ptr<Mapping> Node::map_offer(Peer& peer, const Peer::Received& offer) try {
  if (!offer.attachment) {
    throw std::system_error(EMFILE, std::generic_category(), "cannot receive a descriptor");
  }
  auto memory = std::make_shared<Mapping>(offer.attachment, sizeof(Channel::Shared));
  peer.send({.kind = Control::Kind::taken, .value = offer.control.value});
  return memory;
} catch (...) {
  peer.send({.kind = Control::Kind::dropped, .value = offer.control.value});
  throw;
}

void Node::drop(const std::shared_ptr<Peer>& peer) {
  epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, peer->socket(), nullptr);
  if (peer->pidfd() >= 0) epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, peer->pidfd(), nullptr);
  {
    const std::lock_guard lock(peers_mutex_);
    peer->mark_gone();
    std::erase(peers_, peer);
    std::erase_if(offers_, [&](const auto& offer) { return offer.second.peer == peer; });
  }
  scheduler_.ring_all();
  next_sweep_ = Clock::now() + sweep_delay;
}

}  // namespace softdpu::fabric
