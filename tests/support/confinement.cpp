// SPDX-License-Identifier: Apache-2.0
#include "support/confinement.hpp"

#include <grp.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <stdexcept>
#include <system_error>

#include "support/command.hpp"
#include "support/tunnels.hpp"

namespace softdpu::test {
namespace {

bool use_containers = false;

void must(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), call);
}

// The build may lie under root's home, so the user keeps the right to read files, and no other.
void become_nobody() {
  if (geteuid() != 0) return;
  constexpr uid_t nobody = 65534;
  constexpr uint32_t read_any_file = 1U << CAP_DAC_READ_SEARCH;
  must(prctl(PR_SET_KEEPCAPS, 1) == 0 && setgroups(0, nullptr) == 0 && setgid(nobody) == 0 &&
           setuid(nobody) == 0,
       "setuid");
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> sets{{{read_any_file, read_any_file, read_any_file}}};
  if (syscall(SYS_capset, &header, sets.data()) == 0) {
    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_READ_SEARCH, 0, 0);
  }
  prctl(PR_SET_DUMPABLE, 1);
}

std::string prepare_containers() {
  try {
    wait_for(spawn({"true"}, {}, {}, true));
  } catch (const std::system_error&) {
    return "making PID and network namespaces needs root (CAP_SYS_ADMIN)";
  }
  use_containers = true;
  // LeakSanitizer looks for its threads in /proc, which belongs to the outer PID namespace.
  setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
  return "";
}

}  // namespace

void refuse_cross_memory_calls() {
  std::array<sock_filter, 5> program{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
  }};
  const sock_fprog filter{program.size(), program.data()};
  must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter) == 0,
       "seccomp");
}

std::string confine(std::string_view name) {
  if (name == "containers") return prepare_containers();
  if (name == "tunnel") {
    setenv("SOFTDPU_TEST_TUNNELLED", "1", 1);
    setenv("SOFTDPU_NODE", "1", 1);
    return "";
  }
  if (name == "unprivileged") {
    become_nobody();
  } else if (name == "no-cross-memory") {
    refuse_cross_memory_calls();
  } else {
    throw std::invalid_argument("no such confinement: " + std::string(name));
  }
  return "";
}

bool is_tunnelled() { return getenv("SOFTDPU_TEST_TUNNELLED") != nullptr; }

Words peers_place() { return is_tunnelled() ? on_node(2, "far") : Words{}; }

std::string other_end(const std::string& own_address) {
  if (!is_tunnelled()) return own_address;
  return own_address == "127.64.1.1" ? "127.64.2.1" : "127.64.1.1";
}

bool peers_get_containers() { return use_containers; }

}  // namespace softdpu::test
