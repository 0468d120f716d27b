// SPDX-License-Identifier: Apache-2.0
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include <sys/prctl.h>
#include <csignal>

#include "commands.hpp"
#include "units.hpp"

namespace softdpu::nvmf::tool {
namespace {

/// Before any thread starts, so that all of them leave these signals to the descriptor.
Descriptor take_signals() {
  // A reader of our output that leaves, and a file that reaches its size limit, must not end us.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) sigaddset(&wanted, signal);
  pthread_sigmask(SIG_BLOCK, &wanted, nullptr);
  return {signalfd(-1, &wanted, SFD_CLOEXEC), "create a signalfd"};
}

int next_signal(const Descriptor& signals) {
  signalfd_siginfo taken{};
  if (read(signals.get(), &taken, sizeof taken) < 0) throw_system_error("read a signal");
  return static_cast<int>(taken.ssi_signo);
}

/// Each namespace and connection costs descriptors, and the usual soft limit is for select().
void allow_many_descriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

/// Unlike print(), this cannot fail: hosts are served even when nobody reads.
void say(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

std::string announcement(const target::Target& server) {
  std::string text;
  for (const target::Namespace& space : server.subsystem().namespaces) {
    text += fmt::format("namespace {}: {}, {} in blocks of {} bytes, UUID {}\n", space.id,
                        printable(space.path),
                        size_text(static_cast<double>(space.blocks * space.block_size)),
                        space.block_size, space.uuid.text());
  }
  return text +
         fmt::format("listening on {} as {}\n", server.address().text(), server.subsystem().nqn);
}

}  // namespace

void serve(target::Settings settings, bool verbose) {
  const Descriptor signals = take_signals();
  allow_many_descriptors();
  // A host on this machine may need us to free memory, so our allocations must not wait for its
  // writes. Threads inherit this. It takes CAP_SYS_RESOURCE, and we serve without it too.
  prctl(PR_SET_IO_FLUSHER, 1, 0, 0, 0);
  settings.warn = [](const std::string& line) {
    std::fprintf(stderr, "softdpu nvmf: %s\n", line.c_str());
  };
  settings.note = [verbose](const std::string& line) {
    if (verbose) say(line + '\n');
  };

  target::Target server(settings);
  say(announcement(server));
  for (;;) {
    server.serve_until(signals.get());
    if (next_signal(signals) != SIGUSR1) break;
    say(server.statistics());
  }
  server.finish();
  say(server.statistics());
}

}  // namespace softdpu::nvmf::tool
