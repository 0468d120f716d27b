// SPDX-License-Identifier: Apache-2.0
// Takes the place of files_test.cpp in a build without libpcap.

#include "program.hpp"

namespace softdpu::test {
namespace {

TEST(WithoutPcap, EachFileCommandSaysWhatIsMissing) {
  for (const Words& command :
       {Words{"wire", "send"}, Words{"wire", "capture"}, Words{"flow", "trace"}})
    EXPECT_THAT(launch(command + Words{"p0", in_scratch("frames.pcap")}),
                FailedWith("built without libpcap"));
}

}  // namespace
}  // namespace softdpu::test
