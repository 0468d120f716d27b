// SPDX-License-Identifier: Apache-2.0
#include <fcntl.h>
#include <pty.h>

#include <fstream>
#include <list>

#include "nvme/host/latencies.hpp"
#include "served.hpp"

namespace softdpu::test {
namespace {

void overwrite(const std::string& path, size_t offset, const std::string& bytes) {
  std::fstream(path).seekp(static_cast<std::streamoff>(offset)) << bytes;
}

TEST(Bench, FourHostsWithFourQueuesVerifyAndTheApplicationSeesNoReadOrWrite) {
  Served target(make_sparse_disk("disk", 32 * mebibyte));
  const Words block_sizes{"512", "4k", "16k", "128k"};
  std::list<Command> hosts;
  for (size_t i = 0; i < block_sizes.size(); ++i) {
    hosts.emplace_back(nvmf_command({"bench", "--pattern", "randrw", "--verify", "--queues", "4",
                                     "--depth", "8", "--block-size", block_sizes[i], "--offset",
                                     std::to_string(8 * i) + "M", "--length", "8M", "--host-nqn",
                                     disk_nqn + std::to_string(i), "--duration", "1h", "--json"}),
                       careful);
  }
  // A line of progress comes after a second of work.
  for (const Command& host : hosts) {
    ASSERT_TRUE(patiently([&] { return host.output().find("IOPS") != std::string::npos; }))
        << host.output();
  }
  EXPECT_THAT(target.statistics(), HasSubstr(" io_queues=16\n"));

  uint64_t writes = 0;
  for (const Command& host : hosts) kill(host.pid(), SIGINT);
  for (Command& host : hosts) {
    const Outcome outcome = host.wait();
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("randrw destroys the data"), Not(HasSubstr("rule "))));
    const auto result = nlohmann::json::parse(outcome.out);
    EXPECT_GT(result["verified_bytes"], 0);
    writes += result["writes"].get<uint64_t>();
  }
  const Outcome outcome = target.stop();
  EXPECT_THAT(outcome.out, ContainsRegex("offloaded to the engine: reads=[1-9][0-9]* writes=" +
                                         std::to_string(writes) + " "));
  // The others are the queues' Connect commands.
  EXPECT_THAT(outcome.out.substr(outcome.out.rfind("statistics")),
              HasSubstr("reached the application: reads=0 writes=0 others=16 "));
  EXPECT_EQ(outcome.err, "");
}

TEST(Bench, WritesNothingUnlessAskedAndCountsWhatTheTargetCounts) {
  const std::string disk = make_disk("disk");
  const Served target(disk);
  const auto result = json_from({"bench", "--duration", "100ms", "--depth", "128"});
  EXPECT_EQ(result["pattern"], "randread");
  EXPECT_EQ(result["writes"], 0);
  EXPECT_THAT(target.statistics(),
              HasSubstr("engine: reads=" + result["reads"].dump() + " writes=0"));
  EXPECT_NEAR(result["iops"].get<double>() * result["seconds"].get<double>(),
              result["reads"].get<double>(), 0.5);
  double lower = 0;
  for (const char* name : {"min", "p50", "p90", "p99", "p99.9", "p99.99", "max"}) {
    EXPECT_LE(std::exchange(lower, result["latency_us"][name]), result["latency_us"][name]) << name;
  }
  EXPECT_GT(result["latency_us"]["min"], 0);

  EXPECT_THAT(run_nvmf({"bench", "--verify", "--duration", "1ms"}),
              FailsWith(1, "there was nothing to verify"));
  EXPECT_TRUE(read_file(disk) == noise(mebibyte, 1));
}

TEST(Bench, WritesOnlyInsideItsRangeWithCommandsOfTheLargestSize) {
  const std::string disk = make_disk("disk", 4 * mebibyte), before = read_file(disk);
  const Served target(disk);
  const Outcome outcome =
      run_nvmf({"bench", "--pattern", "write", "--verify", "--bs", "1M", "--depth", "2", "--offset",
                "512", "--length", "2500k", "--duration", "50ms"});
  EXPECT_THAT(outcome.out, ContainsRegex("IOPS +[1-9](.|\n)*p99 (.|\n)*verified +2 MiB"))
      << outcome.err;
  std::string after = read_file(disk);
  EXPECT_EQ(after.substr(512, 8), "softdpu1");
  EXPECT_TRUE(after.replace(512, 2 * mebibyte, before, 512, 2 * mebibyte) == before);
}

TEST(Bench, FindsAWrongByteAndAMisplacedSector) {
  const std::string disk = make_disk("disk", 16384);
  const Served target(disk);
  const auto verify = [](const std::string& pattern) {
    return run_nvmf(
        {"bench", "--pattern", pattern, "--verify", "--depth", "4", "--duration", "1ms"});
  };
  ASSERT_EQ(verify("write").status, 0);
  ASSERT_EQ(verify("read").status, 0);
  const std::string good = read_file(disk);

  overwrite(disk, 9000, {static_cast<char>(good[9000] ^ 1)});
  EXPECT_THAT(verify("read"), FailsWith(1, "in the sector at offset 8704: byte 9000 is"));
  overwrite(disk, 8704, good.substr(512, 512));
  EXPECT_THAT(verify("read"), FailsWith(1, "it holds the data of offset 512"));
}

TEST(Bench, NoticesALostWrite) {
  const std::string disk = make_disk("disk", 4096);
  const Served target(disk);
  Command host(nvmf_command({"bench", "--pattern", "rw", "--read-percent", "99", "--verify",
                             "--depth", "1", "--duration", "1h"}),
               careful);
  std::string stale;
  ASSERT_TRUE(eventually([&] { return (stale = read_file(disk)).starts_with("softdpu1"); }));
  ASSERT_TRUE(eventually([&] {
    overwrite(disk, 0, stale);
    return host.output().find("failed") != std::string::npos;
  }));
  EXPECT_THAT(host.wait(), FailsWith(1, "verification failed"));
}

TEST(Bench, RefusesWorkloadsThatCannotRun) {
  const Served target(make_disk("disk"), {"--block-size", "4096"});
  const auto with = [](const Words& options) { return run_nvmf(Words{"bench"} + options); };
  EXPECT_THAT(with({"--bs", "512"}), FailsWith(1, "multiples of the namespace's block, 4096"));
  EXPECT_THAT(with({"--bs", "2M"}), FailsWith(1, "at most 1048576 bytes"));
  EXPECT_THAT(with({"--depth", "129"}), FailsWith(1, "a depth of 128, not 129"));
  EXPECT_THAT(with({"--queues", "129"}), FailsWith(1, "grants 128 queues"));
  EXPECT_THAT(with({"--queues", "60000", "--depth", "60000"}), FailsWith(1, "machine's memory"));
  EXPECT_THAT(with({"--length", "100"}), FailsWith(1, "less than --block-size"));
  EXPECT_THAT(with({"--length", "8k", "--verify"}), FailsWith(1, "a block of its own"));
  EXPECT_THAT(with({"--pattern", "all"}), FailsWith(2, "is not one of: randread"));
  EXPECT_THAT(with({"--read-percent", "10"}), FailsWith(2, "goes with --pattern randrw"));
  EXPECT_THAT(with({"--depth", "0"}), FailsWith(2, "from 1 to"));
  EXPECT_THAT(with({"--duration", "nan"}), FailsWith(2, "is not a time"));
}

TEST(Bench, RewritesOneLineOnATerminalWhereReadRefusesToPrint) {
  const Served target(make_disk("disk"));
  int screen = -1, terminal = -1;
  ASSERT_EQ(openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
  fcntl(screen, F_SETFL, O_NONBLOCK);
  std::string shown;
  const auto shows = [&](const std::string& text) {
    return eventually([&] {
      std::array<char, 256> bytes{};
      shown.append(bytes.data(), std::max<ssize_t>(read(screen, bytes.data(), bytes.size()), 0));
      return shown.find(text) != std::string::npos;
    });
  };
  const std::vector<Redirect> onto_it{{terminal, STDOUT_FILENO}, {terminal, STDERR_FILENO}};

  const pid_t host = spawn(nvmf_command({"bench", "--duration", "1h"}), careful, onto_it);
  EXPECT_TRUE(shows("/s\x1b[K\r "));
  kill(host, SIGINT);
  EXPECT_TRUE(shows("p99.99")) << shown;
  EXPECT_EQ(wait_for(host), 0);

  EXPECT_EQ(wait_for(spawn(nvmf_command({"read", "--length", "9"}), careful, onto_it)), 1);
  EXPECT_TRUE(shows("not for a terminal"));
  close(screen);
  close(terminal);
}

TEST(Latencies, PercentilesAreAtMostOnePercentAboveTheTrueValues) {
  const auto latencies = std::make_unique<nvmf::host::Latencies>();
  for (int i = 1; i <= 10'000; ++i) latencies->add(i * 1237ns);
  for (const double percent : {0.01, 1.0, 50.0, 99.0, 99.9, 100.0}) {
    const double exact = std::round(percent * 100) * 1237;
    EXPECT_GE(latencies->percentile(percent).count(), exact);
    EXPECT_LE(latencies->percentile(percent).count(), exact * 1.01);
  }
  EXPECT_EQ(latencies->least(), 1237ns);
  EXPECT_EQ(latencies->mean(), 10'001 * 1237ns / 2);
  latencies->add(24h);
  EXPECT_EQ(latencies->percentile(100), 24h);
}

}  // namespace
}  // namespace softdpu::test
