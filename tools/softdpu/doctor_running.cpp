// SPDX-License-Identifier: Apache-2.0
// What programs need from the machine, beside the fabric.

#include <sched.h>
#include <sys/resource.h>

#include <sstream>

#include "base/api/settings.hpp"
#include "diagnosis.hpp"
#include "install.hpp"

namespace softdpu::command {
namespace {

rlim_t soft_limit(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) throw_errno("read a resource limit");
  return limit.rlim_cur;
}

std::string device_names_in(const std::string& capabilities) {
  std::string names;
  std::istringstream words(capabilities);
  for (std::string word; words >> word;) {
    if (word == "ibdev_name" && words >> word) names += (names.empty() ? "" : ", ") + word;
  }
  return names;
}

}  // namespace

Diagnosis check_demo() {
  const Probe::Outcome demo =
      Probe::run({"/usr/bin/env", "SOFTDPU_RDMA=software", "SOFTDPU_PROFILE=", "softdpu", "demo"});
  if (demo.succeeded) return {Diagnosis::Grade::ok, "the demo's kernels exchanged their messages"};
  return Diagnosis::of_failure(Diagnosis::Grade::broken, demo,
                               "`softdpu demo` shows more; if a file is missing, install again");
}

Diagnosis check_descriptors() {
  constexpr rlim_t usual = 1024;
  const rlim_t limit = soft_limit(RLIMIT_NOFILE);
  if (limit >= usual) return {Diagnosis::Grade::ok, fmt::format("a process may open {}", limit)};
  return {Diagnosis::Grade::optional,
          fmt::format("a process may open only {}, and needs two for each peer process and each "
                      "progress engine",
                      limit),
          fmt::format("raise the limit: ulimit -n {}", usual)};
}

Diagnosis check_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return {Diagnosis::Grade::ok, fmt::format("more than {}", CPU_SETSIZE)};
  }
  const int cores = CPU_COUNT(&allowed);
  if (cores > 1) return {Diagnosis::Grade::ok, fmt::format("programs may use {}", cores)};
  return {Diagnosis::Grade::slower,
          "programs may use only one, so each message costs a task switch",
          "give them two (taskset; Docker: --cpuset-cpus)"};
}

Diagnosis check_rdma_devices() {
  const bool needed = settings().system_rdma;
  const Probe::Outcome listed =
      Probe::run({"softdpu", "run", "--system-rdma", "--", "doca_caps", "--lib", "rdma"});
  // A device that does not open is a finding, and the listing goes on.
  if (!listed.succeeded || listed.output.find("\n  rule ") != std::string::npos) {
    Diagnosis diagnosis = Diagnosis::of_failure(
        needed && !listed.succeeded ? Diagnosis::Grade::broken : Diagnosis::Grade::optional, listed,
        "`softdpu run --system-rdma -- doca_caps` shows more");
    if (!needed) diagnosis.found += "; only --system-rdma needs one";
    return diagnosis;
  }
  constexpr rlim_t enough_for_sta = 64 << 20;
  const std::string found = "--system-rdma finds " + device_names_in(listed.output);
  const rlim_t lockable = soft_limit(RLIMIT_MEMLOCK);
  if (lockable >= enough_for_sta) return {Diagnosis::Grade::ok, found};
  return {Diagnosis::Grade::optional,
          fmt::format("{}, but an ordinary user may register only {} KiB with them", found,
                      lockable >> 10),
          "raise the limit on locked memory: ulimit -l unlimited"};
}

}  // namespace softdpu::command
