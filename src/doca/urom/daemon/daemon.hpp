// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <set>

#include "doca/urom/daemon/launcher.hpp"
#include "doca/urom/exchange.hpp"

namespace softdpu::urom {

/// Lists plugins, and keeps a worker process alive for as long as some host holds a lease on it.
/// Commands do not pass through it. All of it runs on the main thread.
class Daemon {
 public:
  /// Throws if the fabric has a daemon already.
  explicit Daemon(uint64_t size_limit);
  ~Daemon();

  /// Until SIGINT or SIGTERM, and then until its workers have ended.
  void run();

 private:
  struct Process {
    Grant grant;
    std::unique_ptr<Child> child;
    LinkId link = LinkId::none;  // once it is ready
    std::set<LinkId> leases;
    std::set<LinkId> released;   // those that wait for it to end
    bool leaving = false;        // it takes no new lease, and its id is free
    bool end_announced = false;  // its hosts have been told; it may still be writing a core dump
    Clock::time_point kill_at = Clock::time_point::max();
  };

  void wait();
  void take_signals();
  void take(LinkId from, const Frame& frame, ConstBytes body);
  void send_catalog(LinkId host);
  void send_group(LinkId host, const Frame& query);

  void lease(LinkId host, Lease wanted);
  Process& find_or_spawn(Lease wanted);
  Process* find(uint64_t id);
  void welcome(LinkId worker, uint64_t ticket);
  void end_lease(LinkId host, bool host_waits);
  void dismiss(Process& process);
  void reap();
  void announce_end(Process& process);

  const uint64_t size_limit_;
  Fd signals_;
  WorkerLauncher launcher_;
  PluginFinder finder_{launcher_.program()};
  std::shared_ptr<EventFd> doorbell_ = std::make_shared<EventFd>();
  std::shared_ptr<Exchange> exchange_;
  std::unique_ptr<fabric::Listener> listener_;

  std::map<uint64_t, Process> processes_;  // by ticket
  uint64_t last_ticket_ = 0;
  uint64_t next_id_ = 4'000'000'001;  // above any rank, and below any job number << 32
  bool stopping_ = false;
};

}  // namespace softdpu::urom
