// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <softdpu/port.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "support/doca_memory.hpp"
#include "support/eventually.hpp"
#include "support/pattern.hpp"
#include "tools/softdpu/launcher.hpp"

/// The test's own process is the program whose ports the commands reach.
namespace softdpu::test {

using Frames = std::vector<std::string>;

/// Each differs from the others, in length too.
inline Frames varied_frames(size_t count) {
  Frames frames;
  frames.reserve(count);
  for (size_t index = 0; index < count; ++index)
    frames.push_back(noise(14 + index * 37 % 1500, index));
  return frames;
}

/// A port of the DPU, with one queue that gets every frame.
class TestPort {
 public:
  enum Uplink { p0, p1 };
  enum class Of { device, representor };

  explicit TestPort(Uplink uplink, Of of = Of::device, uint32_t depth = 1024) {
    setenv("SOFTDPU_SIDE", "dpu", 1);
    dev_ = open_device(uplink);
    if (of == Of::representor) rep_ = open_representor(dev_.get());
    softdpu_port* port = nullptr;
    EXPECT_OK(softdpu_port_open(dev_.get(), rep_.get(), &port));
    port_.reset(port);
    softdpu_port_queue* queue = nullptr;
    EXPECT_OK(softdpu_port_queue_create(port, 0, depth, SOFTDPU_LONGEST_FRAME, &queue));
    queue_.reset(queue);
    EXPECT_OK(softdpu_port_set_rss(port, 1, nullptr, false));
  }

  /// The first poll makes the port ready.
  Frames poll(uint32_t most = 64) {
    std::vector<softdpu_frame> taken(most);
    taken.resize(softdpu_port_queue_receive(queue_.get(), taken.data(), most));
    Frames frames;
    for (const softdpu_frame& frame : taken)
      frames.emplace_back(static_cast<const char*>(frame.data), frame.length);
    return frames;
  }

  Frames receive(size_t count) {
    Frames frames;
    EXPECT_TRUE(eventually([&] {
      for (std::string& frame : poll()) frames.push_back(std::move(frame));
      return frames.size() >= count;
    })) << "only "
        << frames.size() << " of " << count << " frames came";
    return frames;
  }

  bool try_send(const std::string& bytes) {
    const softdpu_frame frame{.data = bytes.data(), .length = static_cast<uint32_t>(bytes.size())};
    return softdpu_port_send(port_.get(), &frame, 1) == 1;
  }
  void send(const Frames& frames) {
    for (const std::string& bytes : frames)
      ASSERT_TRUE(eventually([&] { return try_send(bytes); }));
  }

 private:
  Dev dev_;
  DevRep rep_;
  Held<softdpu_port, softdpu_port_close> port_;
  Held<softdpu_port_queue, softdpu_port_queue_destroy> queue_;
};

/// Passes frames between p0 and p1 for as long as it exists.
class Forwarder {
 private:
  TestPort p0_{TestPort::p0}, p1_{TestPort::p1};
  std::jthread thread_{[this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      p1_.send(p0_.poll());
      p0_.send(p1_.poll());
      std::this_thread::yield();
    }
  }};
};

/// A `softdpu wire ...` that has printed its ready line.
class Attached : public Command {
 public:
  Attached(const Words& words, const std::string& ready)
      : Command(Words{launcher, "wire"} + words) {
    EXPECT_TRUE(patiently([&] { return output().find('\n') != std::string::npos; }));
    EXPECT_THAT(output(), HasSubstr(ready));
  }

  Outcome stop(int signal = SIGINT) {
    kill(pid(), signal);
    return wait();
  }
};

MATCHER(Succeeded, "") { return arg.status == 0; }
MATCHER_P(FailedWith, text, "") {
  return arg.status == 1 && arg.err.find(text) != std::string::npos;
}

inline std::string in_scratch(const std::string& name) { return scratch() / name; }

/// Debian's, for which python3-scapy is installed.
inline Outcome run_python(const std::string& script, const Words& arguments) {
  return run(Words{"/usr/bin/python3", "-c", script} + arguments);
}

}  // namespace softdpu::test
