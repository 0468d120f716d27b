// SPDX-License-Identifier: Apache-2.0
#include "fixtures.hpp"

namespace softdpu::test {
namespace {

const Words top_once{"top", "--once", "--interval", "0.05"};

Json top_of(pid_t pid) {
  Words words = top_once;
  words.emplace_back("--json");
  const Outcome outcome = launch(words);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  const Json survey = Json::parse(outcome.out);
  for (const Json& process : survey.at("processes")) {
    if (process.at("pid") == pid) return process;
  }
  return nullptr;
}

std::vector<Json> named(const Json& list, const std::string& start) {
  std::vector<Json> found;
  for (const Json& entry : list) {
    if (entry.at("name").get<std::string>().starts_with(start)) found.push_back(entry);
  }
  return found;
}

SOFTDPU_PEER(three_of_five_receives) {
  Endpoint endpoint;
  endpoint.start();
  for (size_t index = 0; index < 5; ++index)
    endpoint.receive(endpoint.room(index * 100'000 / 5, 20'000));
  endpoint.join(parent);
  for (int taken = 0; taken < 3; ++taken) EXPECT_OK(endpoint.finish());
  parent.meet();
  parent.await();
}

TEST(Top, CountsEachConnectionsMessagesAndQueuesAndEachContextsTasks) {
  const Peer peer(three_of_five_receives);
  Endpoint endpoint;
  endpoint.start();
  endpoint.join(peer);
  for (int sent = 0; sent < 3; ++sent) {
    endpoint.send(endpoint.data(0, 1000));
    ASSERT_OK(endpoint.finish());
  }
  peer.meet();

  const Json sender = top_of(getpid()), receiver = top_of(peer.pid());
  peer.signal();
  EXPECT_EQ(sender.at("program"), "debugging_test");
  EXPECT_EQ(sender.at("side"), "host");
  const Json out = named(sender.at("connections"), "queue pair").at(0);
  EXPECT_EQ(out.at("peer_pid"), peer.pid());
  EXPECT_EQ(out.at("sent"), 3);
  EXPECT_EQ(out.at("sent_bytes"), 3000);
  EXPECT_EQ(out.at("queued"), 0);
  EXPECT_EQ(out.at("sent_per_second"), 0);
  const Json in = named(receiver.at("connections"), "queue pair").at(0);
  EXPECT_EQ(in.at("peer_pid"), getpid());
  EXPECT_EQ(in.at("received"), 3);
  EXPECT_EQ(in.at("received_bytes"), 3000);
  EXPECT_EQ(in.at("posted"), 2);
  const Json context = named(receiver.at("contexts"), "RDMA context").at(0);
  EXPECT_EQ(context.at("state"), "running");
  EXPECT_EQ(context.at("in_flight"), 2);
  EXPECT_EQ(context.at("completed"), 3);
}

TEST(Top, LiveItGivesALineForEachIntervalWithTheRatesOfBusyConnections) {
  ComchLink link;
  auto& [ends, consumer, producer] = link;
  const doca_buf* message = producer.holding("12345678");
  doca_buf* room = consumer.room(8);
  const Command top({launcher, "top", "--json", "--interval", "0.05"});
  size_t sent = 0;
  ASSERT_TRUE(eventually([&] {
    EXPECT_OK(doca_buf_reset_data_len(room));
    link.consumer.post(room);
    EXPECT_OK(link.producer.send(link.consumer.id, message));
    ++sent;
    EXPECT_TRUE(link.producer.await_endings(sent) && link.consumer.await_endings(sent));
    std::istringstream lines(top.output());
    for (std::string line; std::getline(lines, line) && !lines.eof();) {
      const Json connections = Json::parse(line).at("processes").at(0).at("connections");
      const Json route = named(connections, "Comch, to consumer").at(0);
      if (route.at("sent_per_second") > 0 && route.at("sent_bytes_per_second") > 0) return true;
    }
    return false;
  }));
}

TEST(Top, ListsMoreConnectionsThanOneRingHolds) {
  Endpoint a, b;
  for (Endpoint* endpoint : {&a, &b}) {
    EXPECT_OK(doca_rdma_set_max_num_connections(endpoint->rdma, 150));
    endpoint->start();
  }
  for (int made = 0; made < 150; ++made) a.join(b);
  EXPECT_EQ(named(top_of(getpid()).at("connections"), "queue pair").size(), 300);
}

SOFTDPU_PEER(oddly_named_server) {
  const ComchLink link("\x1b[2J\"\n\xff");
  parent.signal();
  parent.await();
}

TEST(Top, NamesStayTextAndAStoppedProcessIsListedButNotWaitedFor) {
  Peer peer(oddly_named_server);
  peer.await();
  const std::string table = launch(top_once).out;
  EXPECT_THAT(table, AllOf(HasSubstr("\\x1b[2J\"\\x0a\\xff"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(top_of(peer.pid()).dump(), HasSubstr(R"(\u001b[2J\"\n\\xff)"));

  peer.stop();
  const Json stopped = top_of(peer.pid());
  EXPECT_EQ(stopped.at("answering"), false);
  peer.kill();
  EXPECT_EQ(top_of(stopped.at("pid")), nullptr);
}

TEST(Top, AnEmptyFabricIsNoError) {
  const Outcome outcome = launch(top_once);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::StartsWith("0 process(es) on the fabric"));
}

}  // namespace
}  // namespace softdpu::test
