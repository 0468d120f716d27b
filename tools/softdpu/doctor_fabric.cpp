// SPDX-License-Identifier: Apache-2.0
// Two processes meet on the fabric, and one reaches the other's memory. They are siblings, as a
// server and its client are: Yama would allow a parent what it refuses them.

#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <sstream>

#include "base/api/settings.hpp"
#include "diagnosis.hpp"
#include "fabric/memory/region.hpp"
#include "fabric/memory/remote_memory.hpp"
#include "fabric/process/local_process.hpp"
#include "kernel_setting.hpp"
#include "output.hpp"

namespace softdpu::command {
namespace {

/// At one address in both processes, since both are forks of this one.
uint64_t lent_word = 0;
const auto lent_address = reinterpret_cast<uint64_t>(&lent_word);

/// Prints where the word is to be found, and lends it until SIGTERM.
int lend_word() {
  sigset_t done;
  sigemptyset(&done);
  sigaddset(&done, SIGTERM);
  sigprocmask(SIG_BLOCK, &done, nullptr);
  using fabric::Access;
  const fabric::Region region(
      {.range = {lent_address, sizeof lent_word},
       .access = Access::local_write | Access::remote_read | Access::remote_write,
       .memory = &lent_word});
  const fabric::Address self = fabric::self();
  print(fmt::format("{} {} {}\n", static_cast<uint32_t>(self.number), self.incarnation,
                    static_cast<uint32_t>(region.key())));
  while (sigwaitinfo(&done, nullptr) < 0) continue;
  fabric::LocalProcess::get().directory().leave();
  return EXIT_SUCCESS;
}

std::string why_access_is_indirect(pid_t owner) {
  uint64_t word = 0;
  const iovec local{&word, sizeof word}, remote{&lent_word, sizeof lent_word};
  if (process_vm_readv(owner, &local, 1, &remote, 1, 0) < 0) {
    return fmt::format("process_vm_readv is refused ({})", std::strerror(errno));
  }
  return "process_vm_writev is refused, or /proc is another PID namespace's";
}

/// Prints nothing if the bytes went straight to the owner's memory, and otherwise why not.
int borrow_word(pid_t owner_pid, fabric::Address owner, fabric::Key key) {
  const auto memory = fabric::RemoteMemory::open(owner, key);
  if (!memory) throw std::runtime_error("a second process cannot reach the first");
  const std::array<uint64_t, 1> written{0x50f7'd9f0'0000'0000 | static_cast<uint64_t>(getpid())};
  std::array<uint64_t, 1> read{};
  fabric::AccessError error = memory->write(lent_address, std::as_bytes(std::span(written)));
  if (error == fabric::AccessError::none) {
    error = memory->read(lent_address, std::as_writable_bytes(std::span(read)));
  }
  if (error != fabric::AccessError::none) {
    throw std::runtime_error(fmt::format("an access failed because {}", fabric::describe(error)));
  }
  if (read != written) throw std::runtime_error("a process read back other bytes than it wrote");

  fabric::LocalProcess& process = fabric::LocalProcess::get();
  const auto is_reached = [&](const auto& peer) { return peer->reachable_pid() == owner_pid; };
  if (!std::ranges::any_of(process.peers(), is_reached)) print(why_access_is_indirect(owner_pid));
  process.directory().leave();
  return EXIT_SUCCESS;
}

std::string how_to_allow_cross_memory_calls() {
  const std::string yama = kernel_setting("kernel/yama/ptrace_scope");
  if (!yama.empty() && yama != "0") {
    return fmt::format("Yama's ptrace_scope is {}; as root, `sysctl kernel.yama.ptrace_scope=0`",
                       yama);
  }
  if (prctl(PR_GET_SECCOMP) != 0) {
    return "allow process_vm_readv and process_vm_writev in the seccomp filter (Docker: --cap-add "
           "SYS_PTRACE)";
  }
  return "run both programs in one PID namespace that has its own /proc, and allow them ptrace";
}

std::string how_to_mend_fabric(const std::string& failure) {
  const auto mentions = [&](const char* words) { return failure.find(words) != std::string::npos; };
  if (mentions(std::strerror(EMFILE))) return "raise the limit on descriptors: ulimit -n 1024";
  if (mentions("RLIMIT_"))
    return "raise that limit with ulimit; docs/reference/limits.md says what a process needs";
  return "a fabric needs a directory of yours where sockets and file locks work: name one with "
         "--fabric or SOFTDPU_FABRIC";
}

}  // namespace

FabricDiagnoses check_fabric() {
  using Grade = Diagnosis::Grade;
  const auto broken = [](const Probe::Outcome& outcome) {
    return FabricDiagnoses{
        Diagnosis::of_failure(Grade::broken, outcome, how_to_mend_fabric(outcome.output))};
  };
  Probe owner(lend_word);
  uint32_t number = 0, incarnation = 0, key = 0;
  if (!(std::istringstream(owner.first_line()) >> number >> incarnation >> key)) {
    return broken(owner.finish());
  }
  const Probe::Outcome borrowed =
      Probe([&] {
        return borrow_word(owner.pid(), {fabric::ProcessNumber{number}, incarnation},
                           fabric::Key{key});
      }).finish();
  kill(owner.pid(), SIGTERM);
  owner.finish();
  if (!borrowed.succeeded) return broken(borrowed);

  const Diagnosis fabric{Grade::ok, "two processes met in " + settings().fabric};
  if (borrowed.output.empty()) {
    return {fabric, {Grade::ok, "one wrote and read the other's memory directly"}};
  }
  return {fabric,
          {Grade::slower, borrowed.first_line() + ", so a thread in the memory's owner copies",
           how_to_allow_cross_memory_calls()}};
}

}  // namespace softdpu::command
