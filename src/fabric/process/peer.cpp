// SPDX-License-Identifier: Apache-2.0
#include "fabric/process/peer.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "fabric/channel/channel.hpp"
#include "fabric/process/local_process.hpp"
#include "fabric/process/profile_summary.hpp"
#include "fabric/rules.hpp"

// System calls are made directly here: the C library's are cancellation points, and locks are held.

namespace softdpu::fabric {
namespace {

struct OneDescriptor {
  cmsghdr* header() { return reinterpret_cast<cmsghdr*>(space.data()); }
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> space{};
};

// 0 if /proc shows another namespace's processes, as we could not then see a peer's threads.
uint64_t pid_namespace() {
  std::array<char, 32> self{};
  struct stat status {};
  if (readlink("/proc/self", self.data(), self.size() - 1) < 0 ||
      std::to_string(getpid()) != self.data() || stat("/proc/self/ns/pid", &status) != 0) {
    return 0;
  }
  return status.st_ino;
}

}  // namespace

Peer::Peer(LocalProcess& process, Fd socket, std::optional<Address> address)
    : process_(process),
      socket_(std::move(socket)),
      address_(address.value_or(Address{})),
      introduced_(address.has_value()),
      takes_offers_(!address.has_value()) {
  ucred other{};
  socklen_t size = sizeof other;
  if (getsockopt(socket_.get(), SOL_SOCKET, SO_PEERCRED, &other, &size) != 0) {
    throw_errno("identify a process of the fabric");
  }
  pid_ = other.pid;
  if (other.uid != geteuid()) {
    throw Failure(misuse(rules::fabric_has_one_user, "process {} is user {}, and this one user {}",
                         pid_, other.uid, geteuid()));
  }
  // The socket alone would stay open in a child that was cloned behind the C library's back.
  if (pid_ != 0 && pid_ != getpid()) {
    pidfd_ = Fd::try_open([this] { return static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)); });
  }
  send({.kind = Control::Kind::hello,
        .value = pid_namespace(),
        .sender = process.address(),
        .pid = getpid(),
        .is_tunnel = process.directory().has_beaten()},
       summarize_profile(), is_self() ? nullptr : process.page_file());
}

bool Peer::is_self() const { return address_ == process_.address(); }

bool Peer::gone_now() const {
  std::array<pollfd, 2> watched{{{socket_.get(), POLLRDHUP, 0}, {pidfd_.get(), POLLIN, 0}}};
  const timespec no_wait{};
  return gone() || syscall(SYS_ppoll, watched.data(), watched.size(), &no_wait, nullptr, 0) > 0;
}

bool Peer::try_send(const Outgoing& message) const {
  std::array<iovec, 2> parts{{{const_cast<Control*>(&message.control), sizeof message.control},
                              {const_cast<char*>(message.trailer.data()), message.trailer.size()}}};
  msghdr header{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  OneDescriptor rights;
  if (message.attachment) {
    const int fd = message.attachment->checked();
    *rights.header() = {CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(rights.header()), &fd, sizeof fd);
    header.msg_control = rights.space.data();
    header.msg_controllen = rights.space.size();
  }
  if (syscall(SYS_sendmsg, socket(), &header, MSG_NOSIGNAL | MSG_DONTWAIT) >= 0) return true;
  // Any other error means that the peer has gone, which the service thread is about to see.
  return errno != EAGAIN && errno != ETOOMANYREFS && errno != ENOBUFS && errno != ENOMEM;
}

[[gnu::noinline]] void Peer::send(const Control& control, std::string trailer,
                                  std::shared_ptr<Fd> attachment) {
  Outgoing message{control, std::move(trailer), std::move(attachment)};
  const Lock lock(outbox_mutex_);
  if (gone() || (outbox_.empty() && try_send(message))) return;
  outbox_.push_back(std::move(message));
  if (outbox_.size() == 1) process_.retry_later();
}

bool Peer::send_queued() {
  const Lock lock(outbox_mutex_);
  while (!outbox_.empty() && try_send(outbox_.front())) outbox_.pop_front();
  return !outbox_.empty();
}

std::optional<Peer::Received> Peer::receive(bool& closed) {
  Control control;
  std::array<char, max_port_length + max_private_data> trailer;
  std::array<iovec, 2> parts{{{&control, sizeof control}, {trailer.data(), trailer.size()}}};
  OneDescriptor rights;
  msghdr header{.msg_iov = parts.data(),
                .msg_iovlen = parts.size(),
                .msg_control = rights.space.data(),
                .msg_controllen = CMSG_LEN(sizeof(int))};
  ssize_t size = 0;
  Fd attachment = Fd::try_open([&] {
    int fd = -1;
    // A peer that left some of ours unread shows as one reset, ahead of its own last messages.
    do {
      size = recvmsg(socket(), &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    } while (size < 0 && errno == ECONNRESET);
    closed = size == 0 || (size < 0 && errno != EAGAIN && errno != ENOMEM);
    if (size > 0 && header.msg_controllen >= CMSG_LEN(sizeof fd)) {
      std::memcpy(&fd, CMSG_DATA(rights.header()), sizeof fd);
    }
    return fd;
  });
  if (size <= 0) return std::nullopt;
  const size_t trailer_size = std::max<size_t>(size, sizeof control) - sizeof control;
  return Received{control, {trailer.data(), trailer_size}, std::move(attachment)};
}

void Peer::take_hello(const Received& hello) {
  if (!introduced()) {
    address_ = hello.control.sender;
    introduced_.store(true, std::memory_order_release);
  }
  // Someone else took the number between our looking it up and connecting.
  if (address_ != hello.control.sender) throw Failure(DOCA_ERROR_CONNECTION_RESET);
  // Some sandboxes answer SO_PEERCRED with the caller's own id.
  const bool same_namespace = hello.control.value != 0 && hello.control.value == pid_namespace();
  pid_is_confirmed_ = same_namespace && hello.control.pid == pid_;
  if (page() || is_self()) return;
  try {
    if (hello.attachment) {
      page_mapping_ = std::make_unique<Mapping>(hello.attachment, sizeof(ProcessPage));
      page_.store(&page_mapping_->as<ProcessPage>(), std::memory_order_release);
    }
  } catch (const std::system_error&) {
    // Channels work without it.
  }
  send({.kind = Control::Kind::ready, .value = page() && pid_is_confirmed_});
}

void Peer::take_ready(bool can_cancel) {
  if (can_cancel && page() && pid_is_confirmed_) {
    reachable_pid_.store(pid_, std::memory_order_release);
  }
  ready_.store(true, std::memory_order_release);
}

void Peer::take_answer(uint64_t offer, bool taken) {
  takes_offers_.store(taken);
  last_answered_.store(offer);
}

void Peer::await_ready(uint64_t offer) const {
  const auto settled = [&] {
    // Without direct access the owner's answer is needed anyway, and its room may have run out.
    return ready_.load(std::memory_order_acquire) &&
           ((takes_offers_.load() && reachable_pid() != 0) || last_answered_.load() >= offer);
  };
  for (Backoff backoff; !settled() && !gone();) backoff.pause();
}

void Peer::mark_gone() {
  reachable_pid_.store(0, std::memory_order_relaxed);
  gone_.store(true, std::memory_order_release);
  shutdown(socket(), SHUT_RDWR);
  const Lock lock(outbox_mutex_);
  outbox_.clear();
}

}  // namespace softdpu::fabric
