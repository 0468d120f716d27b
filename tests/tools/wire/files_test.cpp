// SPDX-License-Identifier: Apache-2.0
// The commands that read and write capture files. The format is written out here, so that libpcap
// does not check itself.

#include <sys/wait.h>

#include <cstring>

#include "program.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

constexpr uint32_t pcap_magic = 0xa1b2c3d4, pcap_version = 0x00040002, ethernet = 1;
constexpr size_t file_header_size = 24, record_header_size = 16;

std::string words(std::initializer_list<size_t> values) {
  std::string bytes;
  for (const size_t value : values) {
    const auto word = static_cast<uint32_t>(value);
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  return bytes;
}

std::string as_pcap(const Frames& frames, uint32_t link_type = ethernet) {
  std::string bytes = words({pcap_magic, pcap_version, 0, 0, 262144, link_type});
  for (const std::string& frame : frames)
    bytes += words({0, 0, frame.size(), frame.size()}) + frame;
  return bytes;
}

std::string as_pcapng(const Frames& frames) {
  std::string bytes = words({0x0a0d0d0a, 28, 0x1a2b3c4d, 1, UINT32_MAX, UINT32_MAX, 28}) +
                      words({1, 20, ethernet, 0, 20});
  for (std::string frame : frames) {
    const size_t length = frame.size();
    frame.resize((length + 3) / 4 * 4);
    bytes +=
        words({6, 32 + frame.size(), 0, 0, 0, length, length}) + frame + words({32 + frame.size()});
  }
  return bytes;
}

Frames frames_in(const std::string& pcap) {
  EXPECT_EQ(pcap.substr(0, file_header_size), as_pcap({}));
  Frames frames;
  for (size_t at = file_header_size; at + record_header_size <= pcap.size();) {
    uint32_t length = 0;
    std::memcpy(&length, &pcap[at + 8], sizeof length);
    frames.push_back(pcap.substr(at + record_header_size, length));
    at += record_header_size + length;
  }
  return frames;
}

std::string input(const std::string& bytes) { return write_file(scratch() / "in.pcap", bytes); }

TEST(Send, DeliversEveryFrameInOrderThroughASmallQueue) {
  Frames frames = varied_frames(3000);
  frames.push_back(noise(SOFTDPU_LONGEST_FRAME));
  Command sender(
      {launcher, "wire", "send", "p0", input(as_pcap(frames)), "--repeat", "7", "--timeout", "0"});
  TestPort port(TestPort::p0, TestPort::Of::device, 16);

  Frames expected;
  for (int round = 0; round < 7; ++round)
    expected.insert(expected.end(), frames.begin(), frames.end());
  EXPECT_TRUE(port.receive(expected.size()) == expected);
  EXPECT_THAT(sender.wait(), Succeeded());
}

TEST(Send, ReadsPcapngFromItsInputAndReturnsWithTheFramesQueued) {
  TestPort port(TestPort::p1);
  port.poll();
  input(as_pcapng(varied_frames(20)));
  EXPECT_THAT(shell("cat in.pcap | $0 wire send p1 -"), Succeeded());
  EXPECT_EQ(port.poll(), varied_frames(20));
}

TEST(Send, RefusesABadFileBeforeSendingAnyOfIt) {
  TestPort port(TestPort::p0);
  port.poll();
  const std::string good = as_pcap(varied_frames(2));
  const std::vector<std::pair<std::string, std::string>> cases{
      {as_pcap({noise(60)}, 113), "link type LINUX_SLL"},
      {good + words({0, 0, 60, 1500}) + noise(60), "frame 3 of .* is truncated to 60 of its 1500"},
      {as_pcap({noise(60), noise(SOFTDPU_LONGEST_FRAME + 1)}), "frame 2 of .* has 16385 bytes"},
      {good.substr(0, good.size() - 1), "frame 2 of .* cannot be read"},
      {"some text, and no frames at all", "as pcap or pcapng"},
      {"", "as pcap or pcapng"}};
  for (const auto& [bytes, message] : cases) {
    const Outcome outcome = launch({"wire", "send", "p0", input(bytes)});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, ContainsRegex(message));
  }
  EXPECT_THAT(launch({"wire", "send", "p0", in_scratch("absent")}), FailedWith("No such file"));
  EXPECT_EQ(launch({"wire", "send", "p0", input(good), "--repeat", "-1"}).status, 2);
  EXPECT_EQ(port.poll(), Frames{});
}

TEST(Send, FailsWithNoProgramAndGoesAheadWithOneThatIsNotReady) {
  const Words send{"wire", "send", "p0", input(as_pcap(varied_frames(3))), "--timeout", "50ms"};
  EXPECT_THAT(launch(send), FailedWith("no program has p0"));

  TestPort port(TestPort::p0);
  const Outcome outcome = launch(send);
  EXPECT_THAT(outcome, Succeeded());
  EXPECT_THAT(outcome.err, HasSubstr("sending anyway"));
  EXPECT_EQ(port.poll(), varied_frames(3));
}

TEST(Send, FailsIfTheProgramLeavesMidway) {
  Command sender({launcher, "wire", "send", "p0", input(as_pcap(varied_frames(10))), "--repeat",
                  "4000000000"});
  TestPort(TestPort::p0).receive(100);
  EXPECT_THAT(sender.wait(), FailedWith("the program left p0 after"));
}

TEST(Capture, HasEveryFrameThatWasSentBeforeTheSignal) {
  TestPort port(TestPort::p0);
  const Frames frames = varied_frames(5000);
  for (const int signal : {SIGINT, SIGTERM}) {
    Attached capture({"capture", "p0", in_scratch("out.pcap")}, "capturing");
    port.send(frames);
    EXPECT_THAT(capture.stop(signal), Succeeded());
    EXPECT_TRUE(frames_in(read_file(in_scratch("out.pcap"))) == frames);
  }
}

TEST(Capture, HasTheFramesThatWereWaitingForRoomAtTheSignal) {
  TestPort port(TestPort::p0);
  Attached capture({"capture", "p0", "-"}, "capturing");
  kill(capture.pid(), SIGSTOP);
  siginfo_t stopped{};
  ASSERT_EQ(waitid(P_PID, capture.pid(), &stopped, WSTOPPED), 0);
  Frames frames = varied_frames(1000);
  frames.erase(std::ranges::find_if_not(frames, [&](auto& frame) { return port.try_send(frame); }),
               frames.end());
  ASSERT_LT(frames.size(), 1000U);

  kill(capture.pid(), SIGINT);
  EXPECT_TRUE(frames_in(capture.stop(SIGCONT).out) == frames);
}

TEST(Capture, HasTheFramesOfAProgramThatCameAndWent) {
  Attached capture({"capture", "p0", "-"}, "capturing");
  TestPort(TestPort::p0).send(varied_frames(600));
  EXPECT_TRUE(frames_in(capture.stop().out) == varied_frames(600));
}

SOFTDPU_PEER(brief_sender) { TestPort(TestPort::p0).send(varied_frames(5)); }

TEST(Capture, HasTheFramesOfAProcessThatEndedAtOnce) {
  Attached capture({"capture", "p0", "-"}, "capturing");
  EXPECT_EQ(Peer(brief_sender).join(), 0);
  EXPECT_EQ(frames_in(capture.stop().out), varied_frames(5));
}

TEST(Capture, OpeningAPortWaitsASecondForOneThatDoesNotRun) {
  const Attached capture({"capture", "p0", "-"}, "capturing");
  kill(capture.pid(), SIGSTOP);
  siginfo_t stopped{};
  ASSERT_EQ(waitid(P_PID, capture.pid(), &stopped, WSTOPPED), 0);
  const auto began = std::chrono::steady_clock::now();
  const TestPort port(TestPort::p0);
  EXPECT_GE(std::chrono::steady_clock::now() - began, std::chrono::seconds(1));
}

TEST(Capture, StopsByItselfAtTheCount) {
  Attached capture({"capture", "p0", in_scratch("out.pcap"), "--count", "3"}, "capturing");
  TestPort port(TestPort::p0);
  port.send(varied_frames(10));
  EXPECT_THAT(capture.wait(), Succeeded());
  EXPECT_EQ(frames_in(read_file(in_scratch("out.pcap"))), varied_frames(3));
}

TEST(Capture, SaysWhyItCannotWrite) {
  EXPECT_THAT(launch({"wire", "capture", "p0", in_scratch("absent/out")}),
              FailedWith("No such file"));
  EXPECT_THAT(launch({"wire", "capture", "p0", "/dev/full"}), FailedWith("No space left"));
}

TEST(Trace, TellsEachFramesWayAndDeliversNone) {
  const Words trace{"flow", "trace", "p0", input(as_pcap({noise(60), noise(5)}))};
  EXPECT_THAT(launch(trace), FailedWith("no program has p0"));
  TestPort port(TestPort::p0);
  EXPECT_THAT(launch(trace).out,
              testing::MatchesRegex("frame 1, 60 bytes:\n  RSS .*queue 0 of p0\n"
                                    "frame 2, 5 bytes:\n  dropped: too-short\n"));
  EXPECT_EQ(port.poll(), Frames{});
}

}  // namespace
}  // namespace softdpu::test
