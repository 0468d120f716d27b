// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <nlohmann/json.hpp>

#include "doca/comch/connected.hpp"
#include "doca/dma/copier.hpp"
#include "doca/rdma/endpoint.hpp"
#include "tools/softdpu/launcher.hpp"

namespace softdpu::test {

using Json = nlohmann::json;

/// Variables are read at the first call, so call this before any other.
inline void set_variable(const char* name, const std::string& value) {
  setenv(name, value.c_str(), 1);
}

/// A DMA context, and memory whose first half it copies to the second in pieces.
struct PieceCopier : Copier {
  static constexpr size_t piece = 64;

  doca_task* task(size_t index) {
    const Buf& from = buffers.emplace_back(source(mmap, index * piece, piece));
    const Buf& to = buffers.emplace_back(room(mmap, (task_count + index) * piece, piece));
    return new_task(from, to, index);
  }
  bool was_copied(size_t index) const {
    return slice(memory, index * piece, piece) ==
           slice(memory, (task_count + index) * piece, piece);
  }
  [[nodiscard]] bool await(size_t count) const {
    return engine.sleep_until([&] { return log.endings.size() >= count; });
  }

  Bytes memory = pattern(2 * task_count * piece, 1);
  Mmap mmap = started_mmap(dev.get(), memory);
  std::deque<Buf> buffers;
};

/// Two RDMA endpoints of this process, connected.
struct RdmaLink {
  RdmaLink() {
    sender.start();
    receiver.start();
    sender.join(receiver);
  }
  Endpoint receiver, sender;
};

/// A Comch connection within this process, with a consumer on the server and a producer for it.
struct ComchLink {
  struct Ends {
    explicit Ends(const char* name) : server(name), client(name) {
      server.start();
      client.connect();
      EXPECT_TRUE(server.await_events(1));
    }
    ComchServer server;
    ComchClient client;
  };

  explicit ComchLink(const char* name = "test service") : ends(name) { consumer.start(); }

  Ends ends;
  ComchConsumer consumer{ends.server};
  ComchProducer producer{ends.client};
};

/// Streams a file with the example. `options` go to both launchers.
inline void stream_a_file(const Words& options, size_t size) {
  const std::string bytes = patterned(size, 3);
  const std::string original = write_file(scratch() / "original", bytes), copy = scratch() / "copy";
  const auto command = [&](const Words& rest) {
    Words words{launcher, "run"};
    words.insert(words.end(), options.begin(), options.end());
    words.insert(words.end(), rest.begin(), rest.end());
    return words;
  };
  Command receiver(command({"--side", "dpu", "--", COMCH_STREAM, "receive", copy}));
  ASSERT_TRUE(eventually([&] { return receiver.output().find("aiting") != std::string::npos; }));
  const Outcome sent = run(command({"--", COMCH_STREAM, "send", original}));
  ASSERT_EQ(sent.status, 0) << sent.err;
  const Outcome received = receiver.wait();
  ASSERT_EQ(received.status, 0) << received.err;
  ASSERT_TRUE(read_file(copy) == bytes);
}

}  // namespace softdpu::test
