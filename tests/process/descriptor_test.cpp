// SPDX-License-Identifier: Apache-2.0
// Programs that close descriptors which they did not open, as daemons do.

#include <fcntl.h>

#include "doca/comch/connected.hpp"
#include "doca/dma/copier.hpp"
#include "support/command.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

SOFTDPU_PEER(has_no_standard_streams) {
  for (int stream = 0; stream < 3; ++stream) close(stream);
  ComchServer server;
  ComchClient client;
  server.start();
  client.connect();
  EXPECT_GT(server.engine.handle(), 2);
  for (int stream = 0; stream < 3; ++stream) parent.send(fcntl(stream, F_GETFD));
}

TEST(Descriptors, TheStandardStreamsAreNeverTaken) {
  const Peer program(has_no_standard_streams,
                     {"SOFTDPU_TRACE=" + (scratch() / "trace.json").string()});
  for (int stream = 0; stream < 3; ++stream) EXPECT_EQ(program.receive<int>(), -1) << stream;
}

#if !defined(__SANITIZE_THREAD__)  // to which replacing another thread's descriptor is a race
std::set<int> open_descriptors() {
  std::set<int> found;
  for (int fd = 0; fd < 256; ++fd) {
    if (fcntl(fd, F_GETFD) >= 0) found.insert(fd);
  }
  return found;
}

SOFTDPU_PEER(reuses_our_descriptors) {
  const int precious = open((scratch() / "precious").c_str(), O_RDWR);
  const std::set<int> its_own = open_descriptors();
  std::set<int> taken;
  {
    Copier copier;
    Bytes memory = pattern(16, 1);
    const Mmap mmap = started_mmap(copier.dev.get(), memory);
    copier.engine.handle();
    EXPECT_OK(copier.copy(copier.source(mmap, 0, 8), copier.room(mmap, 8, 8)));
    for (const int fd : open_descriptors()) {
      if (!its_own.contains(fd)) taken.insert(dup2(precious, fd));
    }
    EXPECT_OK(doca_pe_request_notification(copier.engine.get()));
    EXPECT_OK(copier.copy(copier.source(mmap, 0, 8), copier.room(mmap, 8, 8)));
  }
  EXPECT_GE(taken.size(), 3);
  for (const int fd : taken) EXPECT_GE(fcntl(fd, F_GETFD), 0) << "the program's file was closed";
}

TEST(Descriptors, OneThatIsTheProgramsByNowIsNeitherWrittenNorClosed) {
  const std::string precious = write_file(scratch() / "precious", "the program's data");
  // The service thread notices the loss only if it is awake.
  Peer program(reuses_our_descriptors,
               {"SOFTDPU_TRACE=" + (scratch() / "trace.json").string(),
                "SOFTDPU_ALLOW=system.call-failed,fabric.descriptor-closed"});
  EXPECT_EQ(program.join(), 0);
  EXPECT_EQ(read_file(precious), "the program's data");
}
#endif

}  // namespace
}  // namespace softdpu::test
