// SPDX-License-Identifier: Apache-2.0
#include <array>

#include "fixture.hpp"

namespace softdpu::test {
namespace {

using DpdkEal = DpdkTest;

std::vector<unsigned> enabled_lcores() {
  std::vector<unsigned> lcores;
  unsigned lcore = 0;
  RTE_LCORE_FOREACH(lcore) lcores.push_back(lcore);
  return lcores;
}

TEST_F(DpdkEal, ACardsCommandLineIsAcceptedAndTheProgramsOwnWordsAreLeft) {
  const int parsed =
      start_eal({"-a", "auxiliary:mlx5_core.sf.2,dv_flow_en=2", "--allow=03:00.1", "--in-memory",
                 "--socket-mem", "1024", "-n", "4", "-l40-41,45", "--", "-a", "mine"});
  ASSERT_EQ(parsed, 10);
  EXPECT_EQ(Words(argv.begin() + parsed, argv.end()), (Words{"program", "-a", "mine"}));
  EXPECT_THAT(enabled_lcores(), testing::ElementsAre(40, 41, 45));
  EXPECT_EQ(rte_eth_dev_count_avail(), 2);
}

TEST_F(DpdkEal, DummyDevicesGiveNoPortAndTenLcoresRunOnAnyMachine) {
  ASSERT_EQ(start_eal({"-a", "pci:00:00.0", "-a", "auxiliary:"}), 4);
  EXPECT_EQ(rte_eth_dev_count_avail(), 0);
  std::array<int, RTE_MAX_LCORE> ran{};
  const auto note = [](void* all) { return static_cast<int*>(all)[rte_lcore_id()]++; };
  ASSERT_EQ(rte_eal_mp_remote_launch(note, ran.data(), CALL_MAIN), 0);
  rte_eal_mp_wait_lcore();
  EXPECT_EQ(std::ranges::count(ran, 1), 10);
}

TEST_F(DpdkEal, WithNoAllowListEveryDeviceThatIsNotBlockedIsAPort) {
  ASSERT_GE(start_eal({"-c", "0x1a", "-b", "08:00.0"}), 0);
  EXPECT_THAT(enabled_lcores(), testing::ElementsAre(1, 3, 4));
  EXPECT_EQ(rte_eth_dev_count_avail(), 5);
}

TEST_F(DpdkEal, BadOptionsFailAndMayBeCorrected) {
  EXPECT_EQ(start_eal({"-a", "07:00.0"}), -1);
  EXPECT_EQ(rte_errno, ENODEV);
  EXPECT_EQ(start_eal({"-c", "0xg"}), -1);
  EXPECT_EQ(rte_errno, EINVAL);
  EXPECT_EQ(start_eal({"-a"}), -1);
  EXPECT_EQ(start_eal({"-a", "03:00.0"}), 2);
}

TEST(DpdkBuild, AProgramBuiltWithEitherModuleGetsOurPortsAndNvidiasAdditions) {
  const std::string program = scratch() / "program",
                    source = write_file(scratch() / "program.c", R"(
#include <rte_ethdev.h>
#include <rte_pmd_mlx5.h>
#include <rte_tcp.h>
#ifndef DOCA_BUNDLE_DPDK_FOUND
_Static_assert(sizeof((struct rte_ipv6_hdr){0}.src_addr.a) == 16, "as from DPDK 24.11");
#endif
int main(int argc, char** argv) {
  const struct rte_tcp_hdr header = {.data_off = 0x60};
  if (rte_eal_init(argc, argv) < 0) return 1;
  printf("%d ports, %d bytes\n", rte_eth_dev_count_avail(), rte_tcp_hdr_len(&header));
  return rte_eal_cleanup();
})");
  for (const char* module : {"libdpdk", "doca-dpdk-bridge"}) {
    const Outcome built = run(
        {"sh", "-c", R"sh(eval "\"\$0\" \"\$1\" -o \"\$2\" $(pkg-config --cflags --libs "$3")")sh",
         SOFTDPU_CC, source, program, module},
        {"PKG_CONFIG_PATH=" SOFTDPU_SDK_DIR "/lib/pkgconfig"});
    ASSERT_EQ(built.status, 0) << built.err;
    const Outcome ran = run({program, "-a", "b1:00.0", "-a", "b1:00.1"});
    EXPECT_EQ(ran.status, 0) << ran.err;
    EXPECT_EQ(ran.out, "2 ports, 24 bytes\n");
    EXPECT_THAT(ran.err, testing::Not(testing::HasSubstr("softdpu:")));
  }
}

}  // namespace
}  // namespace softdpu::test
