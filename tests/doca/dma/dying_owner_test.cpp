// SPDX-License-Identifier: Apache-2.0
// An owner that dies while it cancels one of our cross-memory calls.

#include <csignal>
#include <future>

#include "doca/dma/copier.hpp"
#include "support/peer.hpp"
#include "support/system_calls.hpp"

namespace softdpu::test {
namespace {

constexpr int died_cancelling = 42;

/// With a call pending, it holds that call's slot while it looks up the caller's thread in /proc.
SOFTDPU_PEER(owner_that_dies_cancelling) {
  const Dev dev = open_device();
  Bytes memory(8);
  const Mmap mmap = started_mmap(dev.get(), memory, pci_access);
  const std::string blob = export_pci(mmap.get(), dev.get());
  parent.send_bytes(blob.data(), blob.size());
  parent.await();
  std::signal(SIGSYS, [](int) { _exit(died_cancelling); });
  filter_calls({SYS_openat}, SECCOMP_RET_TRAP);
  doca_mmap_stop(mmap.get());
  _exit(EXIT_FAILURE);
}

TEST(DmaToDyingOwners, CopiesStayDirectAfterMoreDeathsThanThereAreCallSlots) {
  constexpr int call_slots = 64;
  setenv("SOFTDPU_SIDE", "dpu", 1);
  setenv("SOFTDPU_ALLOW", "access.import-lost", 1);
  Copier copier;
  Bytes mine(8);
  const Mmap local = started_mmap(copier.dev.get(), mine);
  on_own_thread([&] {
    const CallGate gate({SYS_process_vm_writev});
    for (int deaths = 0; deaths <= call_slots; ++deaths) {
      Peer owner(owner_that_dies_cancelling, {"SOFTDPU_SIDE=host"});
      const Mmap remote = import_mmap(copier.dev.get(), owner.receive_bytes());
      auto copied = std::async(std::launch::async, [&] {
        return copier.copy(copier.source(local, 0, 8), copier.room(remote, 0, 8));
      });
      while (!gate.is_reached_within(10)) {
        if (copied.wait_for(std::chrono::seconds(0)) != std::future_status::ready) continue;
        owner.kill();
        FAIL() << "the copy went through its owner, after " << deaths << " deaths";
      }
      const seccomp_notif call = gate.next();

      owner.signal();
      EXPECT_EQ(owner.join(), died_cancelling);

      gate.fail(call, ESRCH);
      EXPECT_EQ(copied.get(), DOCA_ERROR_IO_FAILED);
    }
  });
}

}  // namespace
}  // namespace softdpu::test
