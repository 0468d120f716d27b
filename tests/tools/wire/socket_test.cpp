// SPDX-License-Identifier: Apache-2.0
// `softdpu wire socket`.

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "program.hpp"

namespace softdpu::test {
namespace {

class Socket {
 public:
  explicit Socket(int type) : fd_(socket(AF_UNIX, type | SOCK_CLOEXEC, 0)) {
    const timeval limit{.tv_sec = 60};
    setsockopt(fd_, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  }
  ~Socket() { close(fd_); }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  void bind_to(const std::string& path) const { with_address(bind, path); }
  void connect_to(const std::string& path) const { with_address(connect, path); }
  void write(const std::string& bytes) const {
    EXPECT_EQ(send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  }
  /// One datagram, or that much of a stream.
  std::string read(size_t size = SOFTDPU_LONGEST_FRAME) const {
    std::string bytes(size, '\0');
    bytes.resize(std::max<ssize_t>(recv(fd_, bytes.data(), size, MSG_WAITALL), 0));
    return bytes;
  }

 private:
  void with_address(int (*call)(int, const sockaddr*, socklen_t), const std::string& path) const {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    EXPECT_EQ(call(fd_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }

  const int fd_;
};

std::string with_lengths(const Frames& frames) {
  std::string bytes;
  for (const std::string& frame : frames) {
    const uint32_t length = htonl(frame.size());
    bytes.append(reinterpret_cast<const char*>(&length), sizeof length).append(frame);
  }
  return bytes;
}

class SocketTest : public testing::Test {
 protected:
  const std::string path = in_scratch("p0.sock"), own_path = in_scratch("own.sock");
  const Frames burst = varied_frames(2000);  // more than any socket buffers
};

TEST_F(SocketTest, RepliesGoToTheLastSenderAndWaitUntilItReads) {
  TestPort port(TestPort::p0);
  const Attached relay({"socket", "p0", path}, "listening");
  for (const char* name : {"first.sock", "second.sock"}) {
    const Socket client(SOCK_DGRAM);
    client.bind_to(in_scratch(name));
    client.connect_to(path);
    client.write(noise(SOFTDPU_LONGEST_FRAME + 1));
    client.write(noise(SOFTDPU_LONGEST_FRAME));
    EXPECT_TRUE(port.receive(1) == Frames{noise(SOFTDPU_LONGEST_FRAME)});
    port.send(burst);
    for (const std::string& frame : burst) ASSERT_EQ(client.read(), frame);
  }
}

TEST_F(SocketTest, APeerGetsFramesWithoutSendingAny) {
  TestPort port(TestPort::p0);
  const Socket peer(SOCK_DGRAM);
  peer.bind_to(own_path);
  const Attached relay({"socket", "p0", path, "--peer", own_path}, "listening");
  port.send(burst);
  for (const std::string& frame : burst) ASSERT_EQ(peer.read(), frame);
}

TEST_F(SocketTest, AStreamCarriesFramesBehindTheirLengthsAndOutlivesABadClient) {
  TestPort port(TestPort::p0);
  Attached relay({"socket", "p0", path, "--stream"}, "listening");
  const Socket bad(SOCK_STREAM), good(SOCK_STREAM);
  bad.connect_to(path);
  bad.write("text");
  EXPECT_EQ(bad.read(), "");

  good.connect_to(path);
  for (const char byte : with_lengths(varied_frames(4))) good.write({byte});
  EXPECT_EQ(port.receive(4), varied_frames(4));
  port.send(burst);
  EXPECT_TRUE(good.read(with_lengths(burst).size()) == with_lengths(burst));
  EXPECT_THAT(relay.stop().err, HasSubstr("announced a frame of 1952807028 bytes"));
}

TEST_F(SocketTest, ThePathIsPrivateAndReplacesOnlyAnAbandonedSocket) {
  namespace fs = std::filesystem;
  Attached killed({"socket", "p0", path, "--stream"}, "listening");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THAT(launch({"wire", "socket", "p1", path}), FailedWith("another process has the socket"));
  killed.stop(SIGKILL);
  EXPECT_THAT(Attached({"socket", "p0", path}, "listening").stop(SIGTERM), Succeeded());
  EXPECT_FALSE(fs::exists(path));

  EXPECT_THAT(launch({"wire", "socket", "p0", write_file(path, "mine")}),
              FailedWith("is not a socket"));
  EXPECT_EQ(read_file(path), "mine");
  EXPECT_THAT(launch({"wire", "socket", "p0", in_scratch(std::string(108, 'x'))}),
              FailedWith("at most 107"));
}

TEST_F(SocketTest, ScapyGetsItsPacketBackThroughAForwardingProgram) {
  const Forwarder forwarder;
  const Attached in({"socket", "p0", path}, "listening");
  const Attached out({"socket", "p1", in_scratch("p1.sock"), "--peer", own_path}, "listening");
  const Outcome outcome = run_python(R"(
import socket, sys
from scapy.layers.inet import IP, UDP, Ether
wire = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
wire.bind(sys.argv[2])
wire.settimeout(60)
sent = (Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
        / IP(src="192.0.2.1", dst="192.0.2.2") / UDP(sport=1000, dport=2000) / b"hello")
wire.sendto(bytes(sent), sys.argv[1])
got = Ether(wire.recv(16384))
print(bytes(got) == bytes(sent), got[IP].dst, got[UDP].dport, got.load.decode())
)",
                                     {path, own_path});
  EXPECT_EQ(outcome.out, "True 192.0.2.2 2000 hello\n") << outcome.err;
}

}  // namespace
}  // namespace softdpu::test
