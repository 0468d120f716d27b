// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/types.h>

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"
#include "base/os/thread_state.hpp"
#include "fabric/process/address.hpp"

namespace softdpu::fabric {

class LocalProcess;
struct ProcessPage;

/// What processes say on their socket. Everything else travels in channels.
struct Control {
  /// Covers all that processes share: these messages, the NodePage, the rings, and what Comch,
  /// verbs, the CM, UROM and the stats say in them. Raise it when any of that changes.
  static constexpr uint32_t current_version = 4;
  enum class Kind : uint32_t {
    hello,     // the first message each way; carries the sender's NodePage and profile summary
    ready,     // answers a hello: whether the sender can cancel our cross-memory calls
    offer,     // a new channel's memory, followed by its port and private data
    taken,     // the answers to an offer: the memory was mapped,
    dropped,   // or could not be, followed by the cause
    doorbell,  // run an endpoint
    refusal,   // in place of a hello: the sender has no descriptor for us; followed by the cause

  };

  uint32_t version = current_version;  // stays first in every version
  Kind kind{};
  // hello: the PID namespace; ready: 1 or 0; offer and its answers: the offer's; doorbell: the
  // doorbell
  uint64_t value = 0;
  Address sender{};          // hello
  uint32_t port_length = 0;  // offer
  pid_t pid = 0;             // hello: the sender's, as it knows it

  uint64_t is_tunnel = 0;  // hello
};

/// A connection to another process of the fabric, or to this one.
class Peer {
 public:
  struct Received {
    Control control;
    std::string trailer;
    Fd attachment;
  };

  /// `address` is known to the side that connected; the other learns it from the hello.
  /// Throws Failure, having sent nothing, if the process is another user's.
  Peer(LocalProcess& process, Fd socket, std::optional<Address> address);

  LocalProcess& local_process() const { return process_; }
  Address address() const { return address_; }
  bool is_self() const;

  /// The process has ended, as far as the service thread has seen.
  bool gone() const { return gone_.load(std::memory_order_acquire); }
  /// The same, asking the kernel.
  bool gone_now() const;

  /// Never blocks: what the socket will not take waits for send_queued(). Any thread.
  void send(const Control& control, std::string trailer = {}, std::shared_ptr<Fd> attachment = {});

  /// Null until the hello, and for good if it could not be mapped.
  ProcessPage* page() const { return page_.load(std::memory_order_acquire); }

  /// Its process id, if cross-memory calls to it are safe and have not been refused; else 0.
  pid_t reachable_pid() const { return reachable_pid_.load(std::memory_order_acquire); }
  /// Waits until reachable_pid() is known, or the process has gone. Unless it has been taking our
  /// channels, also until it has answered `offer`. It takes both service threads, so hold no lock.
  void await_ready(uint64_t offer) const;
  void cross_memory_refused() { reachable_pid_.store(0, std::memory_order_relaxed); }
  pid_t pid() const { return pid_; }
  /// As in a debugger. False if it is in a PID namespace that we cannot see into.
  bool is_stopped() const { return state_of_thread(pid(), pid()) == ThreadState::stopped; }

  // The rest is for the service thread.

  int socket() const { return socket_.checked(); }
  int pidfd() const { return pidfd_.checked(); }
  bool introduced() const { return introduced_.load(std::memory_order_acquire); }

  /// Empty when nothing waits; sets `closed` if nothing ever will.
  std::optional<Received> receive(bool& closed);
  void take_hello(const Received& hello);
  void take_ready(bool can_cancel);
  void take_answer(uint64_t offer, bool taken);
  /// Returns whether some is left.
  bool send_queued();
  void mark_gone();

  /// Any thread may set it; see LocalProcess::expect_heartbeats().
  std::atomic<bool> is_tunnel{false};
  bool was_silent = false;  // at the last check

 private:
  struct Outgoing {
    Control control;
    std::string trailer;
    std::shared_ptr<Fd> attachment;
  };

  bool try_send(const Outgoing& message) const;

  LocalProcess& process_;
  Fd socket_;
  Fd pidfd_;
  pid_t pid_ = 0;
  bool pid_is_confirmed_ = false;  // the peer knows itself by `pid_`, in our PID namespace
  Address address_;                // written before `introduced_` is released, and never after
  std::atomic<bool> introduced_;
  std::atomic<bool> gone_{false};
  std::unique_ptr<Mapping> page_mapping_;
  std::atomic<ProcessPage*> page_{nullptr};
  std::atomic<pid_t> reachable_pid_{0};
  std::atomic<bool> ready_{false};          // released after `reachable_pid_` is stored
  std::atomic<bool> takes_offers_;          // the service thread stores it before the next
  std::atomic<uint64_t> last_answered_{0};  // stored once a dropped offer's channel has ended
  Mutex outbox_mutex_;
  std::deque<Outgoing> outbox_ SOFTDPU_GUARDED_BY(outbox_mutex_);
};

}  // namespace softdpu::fabric
