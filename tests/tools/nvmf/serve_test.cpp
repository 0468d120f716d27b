// SPDX-License-Identifier: Apache-2.0
#include <fstream>

#include "nvme/target/identity.hpp"
#include "served.hpp"
#include "support/other_threads.hpp"

namespace softdpu::test {
namespace {

Outcome try_to_serve(const Words& options) {
  return run_nvmf(Words{"serve", "--nqn", disk_nqn} + options);
}

nlohmann::json only_subsystem(const Words& options = {}) {
  return json_from(Words{"identify"} + options).at("subsystems").at(0);
}

TEST(Serve, ListensAtTheDefaultAddressAndStopsCleanlyUnderAHost) {
  const std::string disk = make_disk("disk");
  for (const int signal : {SIGINT, SIGTERM}) {
    Served target(disk);
    EXPECT_THAT(target.output(), HasSubstr("listening on 127.0.0.1:4420 as " + disk_nqn));
    const Client client;
    EXPECT_EQ(client.read(1, 512), noise(1024, 1).substr(512));

    const Outcome outcome = target.stop(signal);
    EXPECT_THAT(outcome.out, HasSubstr("offloaded to the engine: reads=1 writes=0"));
    EXPECT_EQ(outcome.err, "");
    EXPECT_THROW(client.read(1, 512), std::runtime_error);
  }
  EXPECT_TRUE(read_file(disk) == noise(mebibyte, 1));
}

TEST(Serve, RefusesFilesThatItCannotServeWithTheCause) {
  const std::string disk = make_disk("disk"), missing = scratch() / "missing";
  EXPECT_THAT(try_to_serve({"--namespace", missing}),
              AllOf(FailsWith(1, missing), FailsWith(1, "No such file")));
  EXPECT_FALSE(std::filesystem::exists(missing));
  EXPECT_THAT(try_to_serve({"--namespace", scratch()}), FailsWith(1, "directory"));
  EXPECT_THAT(try_to_serve({"--namespace", make_disk("empty", 0)}), FailsWith(1, "block"));
  EXPECT_THAT(try_to_serve({"--namespace", disk, "--namespace", disk}),
              FailsWith(1, "is namespace 1 already"));

  const Served first(disk);
  EXPECT_THAT(try_to_serve({"--namespace", disk, "--listen", "127.0.0.1:4421"}),
              AllOf(FailsWith(1, disk), FailsWith(1, "another")));
  EXPECT_THAT(try_to_serve({"--namespace", make_disk("other")}),
              FailsWith(1, "cannot listen on 127.0.0.1:4420: Address already in use"));
  EXPECT_EQ(Client().read(0, 512), noise(512, 1));
}

TEST(Serve, RefusesBadOptions) {
  const auto with = [disk = make_disk("disk")](const Words& options) {
    return try_to_serve(Words{"--namespace", disk} + options);
  };
  EXPECT_THAT(with({"--listen", "127.0.0.1:65536"}), FailsWith(2, "'65536' is not a port"));
  EXPECT_THAT(with({"--block-size", "520"}), FailsWith(2, "520 is not 512, 1024"));
  EXPECT_THAT(with({"--allow-host", "laptop"}), FailsWith(2, "'laptop' is not of the form"));
  EXPECT_THAT(run_nvmf({"serve", "--namespace", "x", "--nqn", NVME_DISC_SUBSYS_NAME}),
              FailsWith(2, "discovery's own"));
  EXPECT_THAT(try_to_serve({}), FailsWith(2, "--namespace is required"));
}

TEST(Serve, EveryCommandHasHelpWithAnExampleAndAVersion) {
  for (const std::string command : {"serve", "identify", "read", "write", "bench"}) {
    const Outcome help = run_nvmf({command, "--help"}), version = run_nvmf({command, "--version"});
    EXPECT_EQ(help.status + version.status, 0) << help.err << version.err;
    EXPECT_THAT(help.out, ContainsRegex("Example(.|\n)*softdpu nvmf " + command));
    EXPECT_THAT(version.out, ContainsRegex("^softdpu [0-9]"));
  }
  EXPECT_THAT(run_nvmf({}), FailsWith(2, "Example"));
}

TEST(Serve, DescribesEachNamespaceInTheBlockSizeThatWasAskedFor) {
  const Served target(
      make_disk("first", 8192 + 100),
      {"--namespace", make_sparse_disk("second", 5ULL << 40), "--block-size", "4k"});
  const auto spaces = only_subsystem().at("namespaces");
  ASSERT_EQ(spaces.size(), 2);
  EXPECT_EQ(spaces[0]["block_size"], 4096);
  EXPECT_EQ(spaces[0]["blocks"], 2);
  EXPECT_EQ(spaces[1]["size"], 5ULL << 40);
  EXPECT_THAT(run_nvmf({"identify"}).out, ContainsRegex("namespace 2 +5 TiB"));

  EXPECT_THAT(run_nvmf({"read"}), FailsWith(1, "choose a namespace with --nsid"));
  EXPECT_EQ(run_nvmf({"read", "--nsid", "1"}).out, noise(8192, 1));
  EXPECT_EQ(script("echo far | nvmf write --nsid 2 --offset 4T").status, 0);
  std::string word;
  std::ifstream file(scratch() / "second");
  file.seekg(4LL << 40) >> word;
  EXPECT_EQ(word, "far");
}

// Hosts store these names. If this test fails, the change is wrong, not the test.
TEST(Identity, TheDerivationNeverChanges) {
  EXPECT_EQ(nvmf::target::serial_number(disk_nqn), "19d15152cdaf5728b012");
  EXPECT_EQ(nvmf::target::namespace_uuid(disk_nqn, "/srv/disk.img").text(),
            "508fa144-b0d8-5c88-a4c4-4df1e39a87e4");
}

TEST(Identity, FollowsTheFileAcrossRestartsFoldersLinksAndOrders) {
  const std::string a = make_disk("disks/a"), b = make_disk("disks/b");
  std::filesystem::create_symlink(a, scratch() / "link");
  const auto serve = [](const std::string& first, const std::string& second) {
    const Served target(first, {"--namespace", second}, {"env", "-C", scratch() / "disks"});
    return only_subsystem();
  };
  const auto before = serve(a, b), after = serve("./b", "../link");

  const auto uuid = nvmf::target::namespace_uuid(disk_nqn, std::filesystem::canonical(a).string());
  EXPECT_EQ(before["namespaces"][0]["uuid"], uuid.text());
  EXPECT_EQ(after["namespaces"][1]["uuid"], uuid.text());
  EXPECT_EQ(after["namespaces"][1]["nguid"], uuid.hex());
  EXPECT_EQ(after["namespaces"][0]["uuid"], before["namespaces"][1]["uuid"]);
  EXPECT_NE(after["namespaces"][0]["uuid"], uuid.text());
  EXPECT_EQ(before["serial"], nvmf::target::serial_number(disk_nqn));
  EXPECT_EQ(after["serial"], before["serial"]);
  EXPECT_TRUE(read_file(a) == noise(mebibyte, 1));
}

TEST(Serve, AdmitsOnlyTheAllowedHosts) {
  const std::string alice = disk_nqn + ".alice", bob = disk_nqn + ".bob", eve = disk_nqn + ".eve";
  const Served target(make_disk("disk"), {"--allow-host", alice, "--allow-host", bob});
  EXPECT_EQ(only_subsystem({"--host-nqn", alice})["nqn"], disk_nqn);
  EXPECT_EQ(run_nvmf({"read", "--length", "9", "--host-nqn", bob}).out, noise(9, 1));

  EXPECT_THAT(run_nvmf({"identify", "--host-nqn", eve}), FailsWith(1, "offers no subsystem"));
  EXPECT_THAT(run_nvmf({"read", "--host-nqn", eve, "--nqn", disk_nqn}),
              FailsWith(1, "the host is not allowed (NVMe status 0x184)"));
  EXPECT_THAT(target.output(), ContainsRegex("refused .*host " + eve));
}

nvmf_disc_log_entry discovery_entry(const std::string& address) {
  nvmf::host::Destination discovery = destination(NVME_DISC_SUBSYS_NAME);
  discovery.address = nvmf::Address::parse(address);
  std::array<std::byte, 1024> entry{};
  nvmf::host::Controller(discovery).read_log(NVME_LOG_LID_DISCOVER, 1024, entry);
  return nvmf::load<nvmf_disc_log_entry>(entry);
}

TEST(Serve, OnEveryAddressTellsEachHostTheOneThatItUsed) {
  const Served target(make_disk("disk"), {"--listen", "[::]:4431"});
  const nvmf_disc_log_entry ipv4 = discovery_entry("127.0.0.2:4431");
  EXPECT_EQ(ipv4.adrfam, NVMF_ADDR_FAMILY_IP4);
  EXPECT_EQ(nvmf::text_of(ipv4.traddr), "127.0.0.2");
  EXPECT_EQ(nvmf::text_of(ipv4.trsvcid), "4431");
  const nvmf_disc_log_entry ipv6 = discovery_entry("[::1]:4431");
  EXPECT_EQ(ipv6.adrfam, NVMF_ADDR_FAMILY_IP6);
  EXPECT_EQ(nvmf::text_of(ipv6.traddr), "::1");
  for (const std::string address : {"127.0.0.2:4431", "[::1]:4431"}) {
    EXPECT_EQ(run_nvmf({"read", "--address", address, "--length", "99"}).out, noise(99, 1));
  }
}

TEST(Serve, WorksOnEverySide) {
  const std::string disk = make_disk("disk");
  for (const std::string side : {"dpu", "both"}) {
    const Served target(disk, {}, {launcher, "run", "--side", side, "--"});
    EXPECT_EQ(run_nvmf({"read", "--length", "99"}).out, noise(99, 1));
    EXPECT_EQ(run_nvmf({"read", "--length", "99", "--side", side}).out, noise(99, 1));
  }
  // That address is a device's on the DPU side alone.
  const Served target(disk, {"--side=dpu", "--listen", "127.0.0.5"});
  EXPECT_EQ(run_nvmf({"read", "--length", "99", "--address", "127.0.0.5"}).out, noise(99, 1));
  EXPECT_THAT(run_nvmf({"identify", "--side", "left"}), FailsWith(1, "'left'"));
}

TEST(Serve, NoThreadRunsWhileTheHostsAreIdle) {
  const Served target(make_disk("disk"));
  const Client client;
  client.read(0, 4096);
  // TSan has a thread of its own, which wakes every 100 ms.
  EXPECT_TRUE(come_to_rest(60ms, "", std::to_string(target.pid())));
}

}  // namespace
}  // namespace softdpu::test
