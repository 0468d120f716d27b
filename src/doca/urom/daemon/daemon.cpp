// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/daemon/daemon.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/api/settings.hpp"
#include "doca/urom/log.hpp"

namespace softdpu::urom {
namespace {

constexpr auto time_to_leave = std::chrono::seconds(5);

Fd watch_signals() {
  std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, no exit status would be kept
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&watched, signal);
  pthread_sigmask(SIG_BLOCK, &watched, nullptr);
  return Fd::open("watch signals",
                  [&] { return signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK); });
}

}  // namespace

Daemon::Daemon(uint64_t size_limit)
    : size_limit_(size_limit),
      signals_(watch_signals()),
      exchange_(std::make_shared<Exchange>(nullptr, [bell = doorbell_] { bell->raise(); })),
      listener_(fabric::Listener::publish(std::string(daemon_port), exchange_->acceptor())) {
  if (listener_) return;
  throw std::runtime_error(
      fmt::format("another doca_urom_daemon serves the fabric {}; use it, stop it, or give this "
                  "one a fabric of its own with `softdpu run --fabric DIR`",
                  settings().fabric));
}

Daemon::~Daemon() {
  listener_.reset();
  exchange_->close_all();
}

void Daemon::run() {
  finder_.scan();
  UROM_LOG(INFO, "ready on the fabric {}", settings().fabric);
  for (Mail mail; !stopping_ || !processes_.empty();) {
    wait();
    take_signals();
    if (exchange_->collect(mail)) {
      for (const Letter& letter : mail.letters) take(letter.from, letter.frame, mail.body(letter));
    }
    reap();
  }
}

void Daemon::wait() {
  auto until = Clock::time_point::max();
  for (const auto& [ticket, process] : processes_) until = std::min(until, process.kill_at);
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - Clock::now());
  const int timeout = until == Clock::time_point::max() ? -1 : std::max<int>(left.count(), 0);
  std::array<pollfd, 2> watched{{{signals_.get(), POLLIN, 0}, {doorbell_->get(), POLLIN, 0}}};
  poll(watched.data(), watched.size(), timeout);
  doorbell_->clear();
}

void Daemon::take_signals() {
  for (signalfd_siginfo signal{}; read(signals_.get(), &signal, sizeof signal) > 0;) {
    if (signal.ssi_signo == SIGCHLD || std::exchange(stopping_, true)) continue;
    UROM_LOG(INFO, "stopping");
    listener_.reset();
    for (auto& [ticket, process] : processes_) {
      dismiss(process);
      process.kill_at = Clock::now() + time_to_leave;
    }
  }
}

void Daemon::take(LinkId from, const Frame& frame, ConstBytes body) {
  switch (frame.topic) {
    case Topic::catalog: return send_catalog(from);
    case Topic::group: return send_group(from, frame);
    case Topic::lease: return lease(from, decode<Lease>(body).value_or(Lease{}));
    case Topic::ready: return welcome(from, frame.tag);
    case Topic::release: return end_lease(from, true);
    case Topic::closed:
      for (auto& [ticket, process] : processes_) {
        if (process.link == from) dismiss(process);
      }
      return end_lease(from, false);
    default: return exchange_->close(from);
  }
}

void Daemon::send_catalog(LinkId host) {
  finder_.scan();
  Catalog catalog{.cpus = launcher_.cpu_count(), .size_limit = size_limit_};
  for (const auto& plugin : finder_.plugins()) catalog.plugins.push_back(plugin.info);
  exchange_->send(host, {Topic::catalog}, bytes_of(encode(catalog)));
}

void Daemon::send_group(LinkId host, const Frame& query) {
  std::vector<uint64_t> ids;
  for (const auto& [ticket, process] : processes_) {
    const bool serves = process.link != LinkId::none && !process.leaving;
    const uint32_t group = process.grant.group;
    if (serves && group == query.word && group != no_group) ids.push_back(process.grant.id);
  }
  std::ranges::sort(ids);
  exchange_->send(host, query, bytes_of(encode(ids)));
}

void Daemon::lease(LinkId host, Lease wanted) try {
  Process& process = find_or_spawn(std::move(wanted));
  process.leases.insert(host);
  if (process.link != LinkId::none) {
    exchange_->send(host, {Topic::grant}, bytes_of(encode(process.grant)));
  }
} catch (const std::runtime_error& refusal) {
  UROM_LOG(WARNING, "refusing a host: {}", refusal.what());
  exchange_->send(host, {Topic::no_worker}, bytes_of(refusal.what()));
}

Daemon::Process* Daemon::find(uint64_t id) {
  for (auto& [ticket, process] : processes_) {
    if (process.grant.id == id && !process.leaving && !process.child->is_over()) return &process;
  }
  return nullptr;
}

Daemon::Process& Daemon::find_or_spawn(Lease wanted) {
  if (stopping_) throw std::runtime_error("the daemon is stopping");
  if (wanted.id == DOCA_UROM_WORKER_ID_ANY) {
    while (find(next_id_)) ++next_id_;
    wanted.id = next_id_++;
  }
  if (Process* existing = find(wanted.id)) {
    if (!wanted.environment.empty()) {
      throw std::runtime_error(fmt::format(
          "worker {} is running already, so it cannot be given an environment", wanted.id));
    }
    if (const uint64_t lacking = wanted.plugins & ~existing->grant.plugins; lacking != 0) {
      throw std::runtime_error(fmt::format(
          "worker {} is running already, without the plugins {:#x}", wanted.id, lacking));
    }
    return *existing;
  }
  const uint64_t ticket = ++last_ticket_;
  Process fresh{{wanted.id, wanted.group, wanted.plugins},
                launcher_.launch(wanted, ticket, finder_.plugins())};
  UROM_LOG(INFO, "worker {} is process {}", wanted.id, fresh.child->pid());
  return processes_.emplace(ticket, std::move(fresh)).first->second;
}

void Daemon::welcome(LinkId worker, uint64_t ticket) {
  const auto found = processes_.find(ticket);
  if (found == processes_.end() || found->second.leaving) return exchange_->close(worker);
  const std::optional<fabric::Address> address = exchange_->peer(worker);
  if (!address) return;  // it has ended already
  Process& process = found->second;
  process.link = worker;
  process.grant.process = *address;
  for (const LinkId host : process.leases) {
    exchange_->send(host, {Topic::grant}, bytes_of(encode(process.grant)));
  }
}

void Daemon::end_lease(LinkId host, bool host_waits) {
  for (auto& [ticket, process] : processes_) {
    if (process.leases.erase(host) == 0 || !process.leases.empty()) continue;
    if (!host_waits) UROM_LOG(INFO, "the host of worker {} went away", process.grant.id);
    dismiss(process);
    process.released.insert(host);
    return;
  }
  exchange_->send(host, {Topic::release});
}

void Daemon::dismiss(Process& process) {
  if (std::exchange(process.leaving, true)) return;
  exchange_->close(process.link);
  if (!launcher_.wrapped()) process.kill_at = Clock::now() + time_to_leave;
}

void Daemon::reap() {
  std::vector<const Process*> just_ended;
  for (auto& [ticket, process] : processes_) {
    if (!process.end_announced && process.child->is_over()) {
      announce_end(process);
      just_ended.push_back(&process);
    } else if (Clock::now() >= process.kill_at) {
      UROM_LOG(WARNING, "killing worker {}, which has not ended in {} seconds", process.grant.id,
               time_to_leave.count());
      process.child->kill();
      process.kill_at = Clock::time_point::max();
    }
  }
  // Reading debug information is slow, so every host hears first.
  for (const Process* process : just_ended) {
    int depth = 0;
    for (const std::string& line : process->child->stack()) {
      UROM_LOG(ERROR, "worker {}:   #{} {}", process->grant.id, depth++, line);
    }
  }
  std::erase_if(processes_, [](const auto& each) {
    return each.second.end_announced && each.second.child->has_ended();
  });
}

void Daemon::announce_end(Process& process) {
  const bool as_asked = process.child->ended_cleanly() && (stopping_ || process.leases.empty());
  const std::string cause = as_asked ? "its daemon was stopped" : process.child->cause();
  if (as_asked) {
    UROM_LOG(INFO, "worker {} has ended", process.grant.id);
  } else {
    UROM_LOG(ERROR, "worker {} has failed: {}", process.grant.id, cause);
  }
  for (const LinkId host : process.leases)
    exchange_->send(host, {Topic::no_worker}, bytes_of(cause));
  for (const LinkId host : process.released) exchange_->send(host, {Topic::release});
  process.leases.clear();
  process.end_announced = process.leaving = true;
  if (!stopping_) process.kill_at = Clock::time_point::max();  // that would cut a core dump short
}

}  // namespace softdpu::urom
