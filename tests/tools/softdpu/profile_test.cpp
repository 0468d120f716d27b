// SPDX-License-Identifier: Apache-2.0
#include "launcher.hpp"

namespace softdpu::test {
namespace {

const std::string lab_profile = R"(# The lab's card
version: 1
devices:
  - name: mlx5_4
    side: host
    pci: 0001:ca:00.0   # in the second domain
    interface: eth4
  - {name: mlx5_5, side: host, pci: ca:00.2, type: vf}
  - name: mlx5_0
    side: dpu
    pci: 0f:00.0
    representors: [eth4, ca:00.2]
limits:
  dma_max_buffer_size: 64 KiB
  rdma_max_message_size: 0x1000
)";

std::string save_profile(const std::string& text) {
  return write_file(scratch() / "lab.yaml", text);
}

Outcome devices_of(const std::string& text) {
  return launch({"devices", "--profile", save_profile(text)});
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

TEST(Devices, ListsThisSideThenTheOtherAndHowTheyPair) {
  EXPECT_THAT(launch({"devices"}).out,
              ContainsRegex("This side \\(host\\).*mlx5_0 +host +0000:b1:00.0[^\n]*represented on "
                            "dpu 0000:03:00.0.*--side dpu.*mlx5_3 +dpu"));
  EXPECT_THAT(launch({"devices", "--side", "dpu"}).out,
              ContainsRegex("This side \\(dpu\\).*mlx5_1 +dpu +0000:03:00.1[^\n]*represents host "
                            "0000:b1:00.1.*--side host"));
  EXPECT_THAT(launch({"devices", "--side", "both"}).out, ContainsRegex("mlx5_7 +dpu"));
}

TEST(Profile, ProgramsSeeItsDevicesRepresentorsAndLimits) {
  const std::string path = save_profile(lab_profile);
  EXPECT_THAT(
      launch({"run", "--profile", path, "doca_caps", "-p", "0001:ca:00.0"}).out,
      AllOf(ContainsRegex("ibdev_name +mlx5_4\n +iface_name +eth4\n"), Not(HasSubstr("mlx5_5")),
            ContainsRegex("max_buf_size +65536\n"), ContainsRegex("max_message_size +4096\n")));
  EXPECT_THAT(
      launch({"run", "--profile", path, "--side", "dpu", "doca_caps", "--list-rep-devs"}).out,
      ContainsRegex("PCI: 0000:0f:00.0.*representor-PCI: 0001:ca:00.0.*PF.*representor-PCI: "
                    "0000:ca:00.2.*VF"));
}

TEST(Profile, ReadsTheSameHoweverItWasSaved) {
  const Outcome plain = devices_of(lab_profile);
  ASSERT_EQ(plain.status, 0) << plain.err;
  for (const std::string& text :
       {"\xef\xbb\xbf" + replaced(lab_profile, "\n", "\r\n"), replaced(lab_profile, "ca:", "CA:"),
        replaced(lab_profile, "ca:00.2", "\"0000:ca:00.2\""), replaced(lab_profile, "dpu", "DPU"),
        replaced(lab_profile, ": ", ":\xc2\xa0"), "---\n" + lab_profile + "...\n"}) {
    EXPECT_EQ(devices_of(text).out, plain.out) << text;
  }
}

TEST(Profile, WhatIsLeftOutIsStandard) {
  EXPECT_EQ(devices_of("version: 1\nlimits:\n").out, launch({"devices"}).out);
  EXPECT_THAT(devices_of(replaced(lab_profile, "representors", "#")).out,
              HasSubstr("represents host 0001:ca:00.0\n"));
}

TEST(Profile, ABadOneGetsItsFileLineAndCause) {
  const struct {
    const char *from, *to, *message;
  } cases[] = {
      {"version: 1", "version: 2\nnew: x", "2: this is a version 2 profile"},
      {"version: 1", "", "3: the profile needs the line `version: 1`"},
      {"interface:", "iface:", "7: unknown key 'iface'"},
      {"interface: eth4", "side: dpu", "7: side is given twice"},
      {"interface: eth4", "interface:", "7: interface needs a single value"},
      {"interface: eth4", "interface: a: b", "7: this is not valid YAML"},
      {"    interface", "\tinterface", "7: this is not valid YAML"},
      {"interface: eth4", "representors: []", "7: only DPU devices"},
      {"interface: eth4", "type: sf", "4: this device has no sf_index"},
      {"side: dpu", "side: arm", "10: side is 'arm', but must be host or dpu"},
      {"0f:00.0", "0f:00.8", "11: '0f:00.8' is not a PCI address"},
      {"mlx5_5", "mlx5_4", "8: this device has the same name as the one on line 4"},
      {"[eth4,", "[eth9,", "12: 'eth9' is not"},
      {"[eth4,", "[ca:00.2,", "12: ca:00.2 already has a representor"},
      {"64 KiB", "64k", "14: dma_max_buffer_size is '64k', which is not a whole number"},
      {"64 KiB", "0", "14: dma_max_buffer_size is 0, but must be from 1 to"},
      {"64 KiB", "17179869185 GiB", "14: dma_max_buffer_size is 17179869185 GiB, but must be"},
      {"limits:", "---\nlimits:", "14: a profile is a single YAML document"},
  };
  for (const auto& [from, to, message] : cases) {
    const Outcome outcome = devices_of(replaced(lab_profile, from, to));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(std::string("lab.yaml:") + message));
  }
  EXPECT_THAT(devices_of("").err, HasSubstr("lab.yaml:1: the file is empty"));
  EXPECT_THAT(launch({"run", "--profile", "absent.yaml", "true"}).err,
              HasSubstr("absent.yaml: No such file"));
}

TEST(Profile, ABadOneFailsTheFirstCallOfAProgramRunDirectly) {
  const Outcome outcome =
      run({sdk + "/tools/doca_caps"}, {"SOFTDPU_PROFILE=" + save_profile("version: 1\nlimit: 2")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("lab.yaml:2: unknown key 'limit'"),
                                 HasSubstr("rule profile.invalid")));
}

TEST(Profile, TheManualsExampleIsTheStandardOne) {
  const std::string manual = read_file(SOFTDPU_SOURCE_DIR "/docs/reference/profile.md");
  const size_t start = manual.rfind("```yaml\n") + 8;
  EXPECT_EQ(devices_of(manual.substr(start, manual.find("```", start) - start)).out,
            launch({"devices"}).out);
}

}  // namespace
}  // namespace softdpu::test
