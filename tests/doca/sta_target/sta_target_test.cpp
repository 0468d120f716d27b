// SPDX-License-Identifier: Apache-2.0
// examples/sta_target, as a process, used by our host.

#include "support/rule_case.hpp"
#include "tools/nvmf/served.hpp"

namespace softdpu::test {
namespace {

/// The example under --strict, once it listens. It must stop cleanly.
class Example {
 public:
  explicit Example(const std::string& file)
      : command_({launcher, "run", "--strict", "--side", "dpu", "--verbs", "--", STA_TARGET,
                  disk_nqn, file},
                 {"ASAN_OPTIONS=detect_leaks=1"}) {
    if (!patiently([&] { return !command_.output().empty(); }) || !has_said("listening")) {
      throw std::runtime_error("the example did not start: " + command_.output());
    }
  }
  ~Example() {
    if (command_.pid() != 0) stop();
  }

  bool has_said(const std::string& text) const {
    return command_.output().find(text) != std::string::npos;
  }
  /// Returns the counters.
  std::string stop(int signal = SIGTERM) {
    kill(command_.pid(), signal);
    const Outcome outcome = command_.wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

 private:
  Command command_;
};

TEST(StaExample, OurHostDiscoversItAndWritesAndReadsThroughTheEngine) {
  const std::string disk = make_disk("disk", 4 * mebibyte);
  const std::string piece = noise(2 * mebibyte + 1, 2);
  const std::string wanted = read_file(disk).replace(12345, piece.size(), piece);
  Example example(disk);

  const std::string input = write_file(scratch() / "piece", piece);
  EXPECT_EQ(run_nvmf({"write", "--offset", "12345", "--input", input}).status, 0);

  EXPECT_TRUE(read_file(disk) == wanted);
  EXPECT_TRUE(run_nvmf({"read"}).out == wanted);
  EXPECT_THAT(example.stop(SIGINT),
              ContainsRegex(" offloaded_reads=[1-9][0-9]* offloaded_writes=[1-9][0-9]* "
                            "offloaded_flushes=1 non_offloaded_reads=0 non_offloaded_writes=0 "));
}

TEST(StaExample, TwoHostsVerifyAtOnceOnSeveralQueues) {
  Example example(make_disk("disk", 4 * mebibyte));
  const Words bench = nvmf_command({"bench", "--pattern", "randrw", "--verify", "--queues", "3",
                                    "--duration", "200ms", "--length", "2M"});

  Command first(bench + Words{"--host-nqn", "nqn.2025-01.com.example:first"});
  Command second(bench + Words{"--offset", "2M", "--block-size", "16k"});

  for (const Outcome& outcome : {first.wait(), second.wait()}) {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("all correct"));
  }
}

TEST(StaExample, HasAWriteCacheAndTakesFua) {
  const std::string disk = make_disk("disk"), data = noise(512, 3);
  Example example(disk);
  Client client;
  EXPECT_TRUE(client.controller.identity().vwc & NVME_CTRL_VWC_PRESENT);
  nvmf::Command write = nvmf::block_command(nvme_cmd_write, 1, 2, 1);
  write.cdw12 |= NVME_IO_FUA << 16;
  client.put(data);

  EXPECT_EQ(client.queue->execute(write, data.size()).status(), Status::success);

  EXPECT_TRUE(read_file(disk).substr(1024, 512) == data);
}

TEST(StaExample, AHostThatIsKilledUnderLoadHarmsNoOther) {
  Example example(make_disk("disk"));
  const Client survivor;
  Command victim(nvmf_command({"bench", "--queues", "2", "--duration", "1h"}));
  ASSERT_TRUE(patiently([&] { return victim.output().find("IOPS") != std::string::npos; }));

  kill(victim.pid(), SIGKILL);
  victim.wait();

  const std::string data = noise(8192, 4);
  EXPECT_EQ(survivor.write(8, data), Status::success);
  EXPECT_TRUE(Client().read(8, data.size()) == data);
  example.stop();  // with the survivor still connected
}

TEST(StaExample, ASilentHostIsDroppedWithItsIoQueues) {
  Example example(make_disk("disk"));
  nvmf::host::Controller controller(destination());
  const auto queues = controller.open_queues(1, 4, 512);

  const nvmf::Command shortest_keep_alive{
      .opcode = nvme_admin_set_features, .cdw10 = NVME_FEAT_FID_KATO, .cdw11 = 1};
  ASSERT_EQ(controller.execute(shortest_keep_alive).status(), Status::success);

  ASSERT_TRUE(patiently([&] { return example.has_said("gone silent"); }));
  EXPECT_THAT([&] { queues[0]->wait(); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("connection")));
}

TEST(StaExample, TheNamespaceKeepsTheUuidThatTheReferenceTargetGivesIt) {
  const std::string disk = make_disk("disk"), link = scratch() / "link";
  std::filesystem::create_symlink(disk, link);
  const auto uuid_from = [](const auto& /*target*/) {
    return nvmf::host::Controller(destination()).namespace_uuid(1).text();
  };

  const std::string first = uuid_from(Example(disk));

  EXPECT_EQ(uuid_from(Example(link)), first);
  EXPECT_EQ(uuid_from(Served(disk)), first);
  EXPECT_NE(uuid_from(Example(make_disk("other"))), first);
}

TEST(StaExample, BadCommandsGetAStatusAndTheConnectionCarriesOn) {
  Example example(make_disk("disk"));
  Client client;
  const auto status_of = [&](uint8_t opcode, uint32_t nsid, uint64_t block) {
    return client.queue->execute(nvmf::block_command(opcode, nsid, block, 1), 512).status();
  };

  EXPECT_EQ(status_of(nvme_cmd_read, 2, 0), Status::invalid_namespace);
  EXPECT_EQ(status_of(nvme_cmd_read, 1, mebibyte / 512), Status::lba_out_of_range);
  EXPECT_EQ(status_of(nvme_cmd_compare, 1, 0), Status::invalid_opcode);
  EXPECT_EQ(client.controller.execute({.opcode = nvme_admin_format_nvm}).status(),
            Status::invalid_opcode);
  EXPECT_THAT(run_nvmf({"identify", "--nqn", disk_nqn + "2"}), FailsWith(1, "no such subsystem"));

  EXPECT_EQ(status_of(nvme_cmd_read, 1, 0), Status::success);
}

TEST(StaExample, AnIoQueueJoinsOnlyAControllerOfItsOwnHost) {
  Example example(make_disk("disk"));
  const Client client;
  const uint16_t id = client.controller.identity().cntlid;
  nvmf::host::Destination stranger = destination();
  stranger.host_nqn += "2";
  nvmf::host::Queue queue(stranger.address,
                          {.id = 2, .last_entry = 1, .depth = 1, .buffer_size = 1024}, 60s);
  const nvmf::Command read = nvmf::block_command(nvme_cmd_read, 1, 0, 1);

  EXPECT_EQ(send_connect(queue, stranger, id, {}).status(), Status::connect_bad_parameter);
  EXPECT_EQ(send_connect(queue, destination(), id + 1, {}).status(), Status::connect_bad_parameter);
  EXPECT_EQ(queue.execute(read, 512).status(), Status::sequence_error);

  EXPECT_EQ(send_connect(queue, destination(), id, {}).status(), Status::success);
  EXPECT_EQ(queue.execute(read, 512).status(), Status::success);
}

TEST(StaExample, BadArgumentsAreNamed) {
  const Words example{launcher, "run", "--verbs", "--", STA_TARGET};
  const std::string disk = make_disk("disk");
  EXPECT_THAT(run(example), FailsWith(2, "usage"));
  EXPECT_THAT(run(example + Words{disk, disk}), FailsWith(2, "is not an NQN"));
  EXPECT_THAT(run(example + Words{disk_nqn, disk + "2"}), FailsWith(1, "disk2: No such file"));
  EXPECT_THAT(run(example + Words{disk_nqn, disk, "127.0.0.1", "65536"}), FailsWith(2, "a port"));
  const Example first(disk);
  EXPECT_THAT(run(example + Words{disk_nqn, disk, "127.0.0.1", "4421"}), FailsWith(1, disk));
}

Outcome run_target(bool with_verbs, const Words& target) {
  return run(Words{launcher, "run"} + (with_verbs ? Words{"--verbs", "--"} : Words{"--"}) + target);
}

RULE_CASE(CreatingStaWithoutVerbs, "sta.no-verbs") {
  const Outcome outcome = run_target(!faulty, {STA_BEFORE_LISTENER});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(occurrences(outcome.err, "`softdpu run --verbs`"), faulty ? 1 : 0);
}

// The file is too short to serve, so both twins fail before STA, with RDMA devices or without.
RULE_CASE(GivingUpBeforeStaWithoutVerbs, "sta.no-verbs") {
  const Outcome outcome = run_target(!faulty, {STA_TARGET, disk_nqn, make_disk("disk", 1)});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err, "`softdpu run --verbs`"), faulty ? 1 : 0);
}

}  // namespace
}  // namespace softdpu::test
