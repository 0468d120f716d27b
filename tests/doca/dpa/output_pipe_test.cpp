// SPDX-License-Identifier: Apache-2.0
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <thread>

#include "fixture.hpp"

namespace softdpu::test {
namespace {

TEST(DpaOutput, APipeWithASlowReaderLosesNothing) {
  const std::string path = scratch() / "pipe";
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  const int room = fcntl(reader, F_SETPIPE_SZ, 4096);
  ASSERT_GT(room, 0);
  const uint64_t traces = room;  // each line is some 60 bytes
  std::thread writer([&] { rpc(Bench(path).dpa, trace_times, traces); });

  EXPECT_TRUE(eventually([&] {
    int held = 0;
    return ioctl(reader, FIONREAD, &held) == 0 && held > room / 2;
  }));
  fcntl(reader, F_SETFL, 0);
  uint64_t lines = 0;
  for (char letter = 0; read(reader, &letter, 1) == 1;) lines += letter == '\n';
  writer.join();
  close(reader);

  EXPECT_EQ(lines, traces);
}

}  // namespace
}  // namespace softdpu::test
