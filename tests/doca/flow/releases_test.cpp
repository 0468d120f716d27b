// SPDX-License-Identifier: Apache-2.0
// `--doca-version`: what a build sees of each release, and what its program then does.

#include "fixture.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

class EachRelease : public testing::TestWithParam<int> {
 protected:
  static Outcome shell(const std::string& script) {
    return run(Words{launcher, "run", "--side", "dpu", "--doca-version",
                     "3." + std::to_string(GetParam())} +
               Words{"--", "sh", "-ec", script});
  }
  static std::string version() {
    return std::array{"3.0.0058", "3.1.0105", "3.2.0118", "3.3.0109"}.at(GetParam());
  }

  const std::string compiler = SOFTDPU_CC " -DDOCA_ALLOW_EXPERIMENTAL_API -Wall -Werror ";
};

TEST_P(EachRelease, AProgramWrittenForItRuns) {
  const std::string program = scratch() / "program";
  const Outcome outcome = shell(
      compiler + SOFTDPU_SOURCE_DIR "/tests/doca/flow/every_release.c -o " + program +
      " $(pkg-config --cflags --libs doca-flow); pkg-config --modversion doca-flow; " + program);
  const bool is_early = GetParam() < 2;
  EXPECT_EQ(outcome.out, version() + '\n' + version() + ' ' + version() +
                             "\nwaiting:" + (is_early ? " 1/0" : "") +
                             "\nbasic: 0/20\nupdated: 0/10\nLPM: 0/20\nhash: 0/20\nACL: 0/10\nCT: "
                             "17, in 96 bytes\nSA: 6\n" +
                             (is_early ? "mirror: 0/10 1/10\n" : ""))
      << outcome.err;
}

TEST_P(EachRelease, ABuildThatAsksNoPkgConfigSeesOnlyItsFunctions) {
  const std::vector<std::tuple<std::string, int, int>> first_and_last{
      {"doca_flow_pipe_add_entry", 0, 2},    {"doca_eth_rxq_apply_queue_id", 1, 3},
      {"doca_eth_txq_apply_queue_id", 2, 3}, {"doca_flow_port_shared_resource_get", 2, 3},
      {"doca_flow_ct_pipe_iterate", 2, 3},   {"doca_flow_pipe_basic_add_entry", 3, 3}};
  std::string text =
      "#include <doca_eth_rxq.h>\n#include <doca_eth_txq.h>\n#include <doca_flow_ct.h>\nvoid "
      "use(void) {\n";
  for (const auto& [name, first, last] : first_and_last) text += "(void)" + name + ";\n";
  const Outcome outcome = shell(compiler + "-fsyntax-only -I" SOFTDPU_SOURCE_DIR "/include " +
                                write_file(scratch() / "use.c", text + "}\n"));
  for (const auto& [name, first, last] : first_and_last)
    EXPECT_EQ(outcome.err.find("(void)" + name) == std::string::npos,
              first <= GetParam() && GetParam() <= last)
        << name << '\n'
        << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(Doca3, EachRelease, testing::Range(0, 4));

RULE_CASE(SettingUpALibrarysResourceInPortModeUnder32, "flow.resources") {
  doca_flow_cfg* cfg = nullptr;
  doca_flow_shared_resource_cfg counter{};
  ASSERT_OK(softdpu_flow_cfg_create_3_2(&cfg));
  ASSERT_OK(doca_flow_cfg_set_pipe_queues(cfg, 1));
  ASSERT_OK(doca_flow_cfg_set_nr_shared_resource(cfg, 1, DOCA_FLOW_SHARED_RESOURCE_COUNTER));
  ASSERT_OK(doca_flow_cfg_set_resource_mode(
      cfg, faulty ? DOCA_FLOW_RESOURCE_MODE_PORT : DOCA_FLOW_RESOURCE_MODE_SYSTEM));
  ASSERT_OK(doca_flow_init(cfg));
  EXPECT_OK(doca_flow_shared_resource_set_cfg(DOCA_FLOW_SHARED_RESOURCE_COUNTER, 0, &counter));
  EXPECT_OK(doca_flow_cfg_destroy(cfg));
  doca_flow_destroy();
}

TEST(Releases, TheInnerOfTwoRunsChooses) {
  const Outcome outcome = run({launcher, "run", "--doca-version", "3.0", "--", launcher, "run",
                               "--doca-version", "3.2", "--with-module", "doca-gpunetio", "--",
                               "pkg-config", "--modversion", "doca-common", "doca-gpunetio"});
  EXPECT_EQ(outcome.out, "3.2.0118\n3.2.0118\n") << outcome.err;
}

TEST(Releases, AnUnknownOneIsRefused) {
  const Outcome outcome = run({launcher, "run", "--", "true"}, {"SOFTDPU_DOCA_VERSION=2.9"});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("must be 3.0, 3.1, 3.2 or 3.3"));
}

}  // namespace
}  // namespace softdpu::test
