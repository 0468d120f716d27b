// SPDX-License-Identifier: Apache-2.0
// A target or a host that dies, or falls silent.

#include <sys/wait.h>

#include "nvme/target/drive.hpp"
#include "served.hpp"
#include "support/system_calls.hpp"

namespace softdpu::test {
namespace {

size_t descriptors_of(pid_t pid) {
  const std::filesystem::directory_iterator all("/proc/" + std::to_string(pid) + "/fd");
  return std::distance(begin(all), end(all));
}

Command busy_host(const Words& options = {}) {
  return Command(nvmf_command(Words{"bench", "--duration", "1h", "--queues", "2"} + options),
                 careful);
}

TEST(Deaths, EveryAcknowledgedWriteIsInTheFileAfterKill9) {
  constexpr uint32_t depth = 32, size = 8192, before_the_kill = 300;
  const std::string disk = make_sparse_disk("disk", 64 * mebibyte);
  Served target(disk);
  const Client client(depth, size);
  // Write n has 4 KiB, in the capsule, or 8 KiB, outside it.
  const auto data_of = [](uint32_t n) { return noise(size >> n % 2, n); };
  std::vector<uint32_t> in_slot(depth), acknowledged;
  uint32_t next = 0;
  const auto begin = [&](nvmf::host::Slot slot) {
    const std::string data = data_of(in_slot[slot] = next++);
    client.put(data, slot);
    client.queue->submit(
        slot, nvmf::block_command(nvme_cmd_write, 1, in_slot[slot] * size / 512, data.size() / 512),
        data.size());
  };
  const auto write_until_it_fails = [&] {
    for (uint32_t slot = 0; slot < depth; ++slot) begin(slot);
    for (;;) {
      for (const nvmf::Completion& response : client.queue->wait()) {
        ASSERT_EQ(response.status(), Status::success);
        acknowledged.push_back(in_slot[response.command_id]);
        if (acknowledged.size() == before_the_kill) target.stop(SIGKILL);
        begin(response.command_id);
      }
    }
  };
  EXPECT_THROW(write_until_it_fails(), std::runtime_error);

  ASSERT_GE(acknowledged.size(), before_the_kill);
  const std::string file = read_file(disk);
  for (const uint32_t n : acknowledged) {
    const std::string data = data_of(n);
    ASSERT_EQ(file.compare(n * size, data.size(), data), 0) << "write " << n;
  }
  const Served successor(disk);
  EXPECT_EQ(Client().read(0, size), file.substr(0, size));
}

TEST(Deaths, AKilledHostIsCleanedUp) {
  const Served target(make_disk("disk"), {"--verbose"});
  const Client bystander;
  const size_t descriptors = descriptors_of(target.pid());
  for (int round = 0; round < 3; ++round) {
    const Command host = busy_host({"--pattern", "randrw", "--bs", "16k"});
    ASSERT_TRUE(target.comes_to("io_queues=3\n"));
  }
  EXPECT_TRUE(target.comes_to("admin_queues=1 io_queues=1\n"));
  EXPECT_TRUE(eventually([&] { return descriptors_of(target.pid()) <= descriptors; }));
  EXPECT_THAT(target.output(), ContainsRegex("\ncontroller 3 of host nqn.* has gone"));
  EXPECT_EQ(bystander.write(0, noise(512, 2)), Status::success);
}

TEST(Deaths, ADeadHostsWaitingDiscardAndWriteZeroesChangeNothing) {
  const std::string disk = make_disk("disk");
  std::vector<Status> outcomes;
  const auto note = [&](Status status) { outcomes.push_back(status); };
  on_own_thread([&] {
    const CallGate gate({SYS_fdatasync});
    nvmf::target::Drive drive;
    const uint32_t nsid = drive.add(disk_nqn, disk, 512).id;
    const auto host = std::make_shared<nvmf::target::Attachment>();
    drive.flush(nsid, note);
    const seccomp_notif slow = gate.next();
    drive.discard(host, nsid, {{0, 8}}, note);
    drive.write_zeroes(host, nvmf::block_command(nvme_cmd_write_zeroes, nsid, 8, 8), note);

    host->ended = true;
    gate.pass(slow);

    EXPECT_TRUE(eventually([&] {
      drive.deliver();
      return outcomes.size() == 3;
    }));
  });

  const Status aborted{NVME_SC_ABORT_REQ};
  EXPECT_THAT(outcomes, testing::ElementsAre(Status::success, aborted, aborted));
  EXPECT_TRUE(read_file(disk) == noise(mebibyte, 1));
}

TEST(Deaths, AHostThatFreezesInTheMiddleOfLargeCommandsHoldsUpNoOther) {
  const Served target(make_sparse_disk("disk", 8 * mebibyte));
  const Command host = busy_host({"--pattern", "randrw", "--bs", "1M", "--depth", "64"});
  ASSERT_TRUE(eventually(
      [&] { return target.statistics().find("written_bytes=0 ") == std::string::npos; }));
  kill(host.pid(), SIGSTOP);

  const Outcome other =
      run_nvmf({"bench", "--pattern", "read", "--bs", "1M", "--duration", "50ms"});
  EXPECT_EQ(other.status, 0) << other.err;
}

TEST(Deaths, AHostThatFallsSilentLosesItsControllerAndItsQueues) {
  const Served target(make_disk("disk"));
  const Client bystander;
  Client silent;
  // Its own thread sends the next keep-alive a quarter of a minute from now.
  const nvmf::Command shorten{
      .opcode = nvme_admin_set_features, .cdw10 = NVME_FEAT_FID_KATO, .cdw11 = 1};
  ASSERT_EQ(silent.controller.execute(shorten).status(), Status::success);

  EXPECT_THROW(silent.queue->wait(), std::runtime_error);
  EXPECT_TRUE(target.comes_to("admin_queues=1 io_queues=1\n"));
  EXPECT_THAT(target.output(), ContainsRegex("dropped controller 2 of host .*: .* gone silent"));
  EXPECT_EQ(bystander.read(0, 512), noise(512, 1));
}

TEST(Deaths, AHostWithNothingToDoSendsKeepAlives) {
  const Served target(make_disk("disk"));
  nvmf::host::Destination talkative = destination();
  talkative.keep_alives_per_timeout = 600;  // a short timeout would not outlast a stalled machine
  const nvmf::host::Controller controller(talkative);
  // Only the count of admin commands can change, unless the host is dropped.
  const std::string before = target.statistics();
  EXPECT_TRUE(eventually([&] {
    std::this_thread::sleep_for(50ms);
    return target.statistics() != before;
  }));
  EXPECT_THAT(target.statistics(), HasSubstr("admin_queues=1 "));
}

TEST(Deaths, ADeadTargetIsAnErrorForTheHost) {
  EXPECT_THAT(run_nvmf({"identify"}), FailsWith(1, "target 127.0.0.1:4420: nothing listens there"));

  Served target(make_disk("disk"));
  Command host = busy_host();
  ASSERT_TRUE(target.comes_to("io_queues=2\n"));
  target.stop(SIGKILL);
  EXPECT_THAT(host.wait(), FailsWith(1, "target 127.0.0.1:4420: "));
}

TEST(Deaths, AFrozenTargetIsAnErrorForTheHostAndCarriesOnWhenItThaws) {
  const Served target(make_disk("disk"));
  const Client patient;
  nvmf::host::Queue waiting(destination().address, {0, 7, 1, 1024}, destination().timeout);
  waiting.set_timeout(300ms);
  kill(target.pid(), SIGSTOP);
  waitpid(target.pid(), nullptr, WUNTRACED);
  Command late(nvmf_command({"identify", "--timeout", "200ms"}), careful);
  EXPECT_THAT([&] { send_connect(waiting, destination(), nvmf::any_controller, 0ms); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("no answer for 0.3 s")));
  EXPECT_THAT(late.wait(), FailsWith(1, "no answer for 0.2 s"));

  kill(target.pid(), SIGCONT);
  EXPECT_EQ(patient.read(0, 512), noise(512, 1));
}

}  // namespace
}  // namespace softdpu::test
