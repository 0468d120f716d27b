// SPDX-License-Identifier: Apache-2.0
// The rules of the fabric and the profile.

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#include <array>
#include <filesystem>
#include "support/other_threads.hpp"
#include "twins.hpp"
#include "verbs_library.hpp"

namespace softdpu::test {
namespace {

namespace fs = std::filesystem;

RULE_CASE(MistypingAKeyOfTheProfile, "profile.invalid", .says = {"lab.yaml:2"}) {
  const std::string key = faulty ? "limit" : "limits";
  const std::string text = "version: 1\n" + key + ": {dma_max_tasks: 16}\n";
  setenv("SOFTDPU_PROFILE", write_file(scratch() / "lab.yaml", text).c_str(), 1);
  Held<doca_devinfo*, doca_devinfo_destroy_list> list;
  uint32_t count = 0;
  FAILS_IF_FAULTY(doca_devinfo_create_list(Into(list), &count));
}

/// The fabric's directory is there, but this process has not joined yet.
struct WithFabric : MemoryTest {
  WithFabric() {
    fs::create_directory(folder);
    fs::permissions(folder, fs::perms::owner_all);
  }
  doca_error_t join() {
    const Mmap mmap = started_mmap(dev.get(), memory, pci_access);
    Export made;
    return doca_mmap_export_pci(mmap.get(), dev.get(), &made.bytes, &made.size);
  }

  fs::path folder = std::getenv("SOFTDPU_FABRIC");
};

RULE_CASE_F(WithFabric, LettingOthersWriteToTheFabric, "fabric.not-private") {
  if (faulty) fs::permissions(folder, fs::perms::all);
  FAILS_IF_FAULTY(join());
}

RULE_CASE_F(WithFabric, JoiningAFullFabric, "fabric.full") {
  // The nth process holds a lock at n << 40 in this file, so one long lock stands for many.
  const off_t processes = faulty ? 1023 : 1022, stride = off_t{1} << 40;
  struct flock places {
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = stride, .l_len = processes * stride
  };
  const int lock_file = open(write_file(folder / "lock", "").c_str(), O_RDWR);
  ASSERT_EQ(fcntl(lock_file, F_OFD_SETLK, &places), 0);
  FAILS_IF_FAULTY(join());
  close(lock_file);
}

/// Connects to the one process on the fabric in `folder`.
int connect_to_only_node(const fs::path& folder) {
  fs::current_path(folder);  // the whole path might not fit a socket's address
  sockaddr_un address{.sun_family = AF_UNIX};
  for (const fs::directory_entry& entry : fs::directory_iterator(".")) {
    if (entry.is_socket())
      entry.path().string().copy(address.sun_path, sizeof address.sun_path - 1);
  }
  const int node = socket(AF_UNIX, SOCK_SEQPACKET, 0);
  EXPECT_EQ(connect(node, reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  return node;
}

RULE_CASE_F(WithFabric, MeetingAProcessOfALaterRelease, "fabric.version-mismatch") {
  ASSERT_OK(join());
  // A mock peer answers this process's greeting in kind. The version comes first in all of them.
  const int node = connect_to_only_node(folder);
  std::array<uint32_t, 1024> greeting{};
  const ssize_t size = recv(node, greeting.data(), sizeof greeting, 0);
  ASSERT_GT(size, 0);
  if (faulty) ++greeting[0];
  ASSERT_EQ(send(node, greeting.data(), size, 0), size);
  shutdown(node, SHUT_WR);
  while (recv(node, greeting.data(), sizeof greeting, 0) > 0)
    continue;  // until it has heard us out
  close(node);
}

SOFTDPU_PEER(daemon_that_closes_descriptors) {
  constexpr unsigned first_unneeded = 4;  // after the standard streams and the wire
  if (!is_faulty_twin()) close_range(first_unneeded, ~0U, 0);
  const Dev dev = open_device();
  std::vector<uint8_t> memory(4096);
  export_pci(started_mmap(dev.get(), memory, pci_access).get(), dev.get());
  settle();
  if (is_faulty_twin()) close_range(first_unneeded, ~0U, 0);
  parent.signal();
  parent.await();
}

RULE_CASE(ClosingAllDescriptorsAfterTheFirstCall, "fabric.descriptor-closed") {
  const Peer program(daemon_that_closes_descriptors);
  program.await();
  // The service thread finds out when it next wakes, and with its sockets gone no peer can wake it.
  program.stop();
  program.resume();
  EXPECT_TRUE(!faulty || eventually([] { return was_reported("fabric.descriptor-closed"); }));
  program.signal();
}

RULE_CASE(RegisteringEachRecordOnItsOwn, "fabric.out-of-keys") {
  const OwnDomain domain(our_verbs);
  const auto register_range = domain.find<ibv_mr*(ibv_pd*, void*, size_t, int)>("ibv_reg_mr");
  const auto deregister = domain.find<int(ibv_mr*)>("ibv_dereg_mr");
  std::vector<uint64_t> records(300'000);
  const size_t per_range = faulty ? 1 : 1000;
  std::vector<ibv_mr*> regions;
  for (size_t at = 0; at < records.size(); at += per_range) {
    ibv_mr* region = register_range(domain.get(), &records[at], per_range * sizeof records[0], 0);
    if (!region) break;
    regions.push_back(region);
  }
  EXPECT_EQ(regions.size() * per_range < records.size(), faulty);
  for (ibv_mr* region : regions) deregister(region);
}

}  // namespace
}  // namespace softdpu::test
