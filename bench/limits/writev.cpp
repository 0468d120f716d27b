// SPDX-License-Identifier: Apache-2.0
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>
#include <cerrno>
#include "cases.hpp"
#include "harness/one_sided.hpp"

namespace softdpu::bench {

void bare_writev(Run& run) {
  struct Target {
    pid_t process;
    std::byte* start;
  };
  auto& target = run.shared<Target>();
  const Memory memory{Layout(run.settings)};
  if (!run.leads()) {
    prctl(PR_SET_PTRACER, getppid());  // Yama then admits the supervisor's other child
    target = {getpid(), memory.start()};
  }
  run.meet();
  if (!run.leads()) return undergo_writes(run, memory);

  uint64_t sent = 0;
  measure_writes(run, [&](uint64_t count) {
    for (const uint64_t goal = sent + count; sent < goal; ++sent) {
      const size_t slot = sent % memory.layout.slots, size = memory.layout.size;
      if (run.settings.verify) run.fill(memory.slot(slot), sent);
      const iovec from{memory.slot(slot).data(), size};
      const iovec to{target.start + memory.layout.offset(slot), size};
      const ssize_t written = process_vm_writev(target.process, &from, 1, &to, 1, 0);
      if (written < 0 && (errno == EPERM || errno == ENOSYS)) skip("process_vm_writev is refused");
      if (written != static_cast<ssize_t>(size)) fail_with_errno("write to the other process");
    }
  });
}

}  // namespace softdpu::bench
