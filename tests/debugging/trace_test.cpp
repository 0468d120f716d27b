// SPDX-License-Identifier: Apache-2.0
#include <map>
#include <set>

#include "fixtures.hpp"

namespace softdpu::test {
namespace {

std::string trace_path() { return scratch() / "a trace.json"; }

/// Those of the file's events that have this phase.
std::vector<Json> traced(const std::string& phase) {
  std::vector<Json> events;
  const Json trace = Json::parse(read_file(trace_path()));
  for (const Json& event : trace.at("traceEvents")) {
    if (event.at("ph") == phase) events.push_back(event);
  }
  return events;
}

std::multiset<std::string> traced_processes() {
  std::multiset<std::string> names;
  for (const Json& event : traced("M")) {
    if (event.at("name") == "process_name") names.insert(event.at("args").at("name"));
  }
  return names;
}

TEST(Trace, TwoLaunchersShareOneFileWithTasksAndArrowsBetweenTheirProcesses) {
  stream_a_file({"--trace", trace_path()}, 200'000);

  EXPECT_THAT(traced_processes(), ElementsAre("comch_stream (dpu)", "comch_stream (host)"));
  std::map<std::string, int> unfinished;
  for (const Json& event : traced("b")) ++unfinished[event.at("name")];
  EXPECT_GT(unfinished["doca_comch_producer_task_send"], 0);
  EXPECT_GT(unfinished["doca_comch_consumer_task_post_recv"], 0);
  for (const Json& event : traced("e")) --unfinished[event.at("name")];
  for (const auto& [name, count] : unfinished) EXPECT_EQ(count, 0) << name;

  std::map<std::string, Json> tails;
  for (const Json& event : traced("s")) EXPECT_TRUE(tails.emplace(event.at("id"), event).second);
  const std::vector<Json> heads = traced("f");
  EXPECT_GE(heads.size(), 200'000 / (32 << 10));
  for (const Json& head : heads) {
    const Json& tail = tails.at(head.at("id"));
    EXPECT_NE(tail.at("pid"), head.at("pid"));
    EXPECT_LE(tail.at("ts"), head.at("ts"));
  }
}

TEST(Trace, ShowsEachActivationOfAKernelOnItsThread) {
  ASSERT_EQ(launch({"run", "--trace", trace_path(), "--", ECHO_EXAMPLE, "a"}).status, 0);

  std::map<int, std::string> threads;
  for (const Json& event : traced("M")) {
    if (event.at("name") == "thread_name") threads[event.at("tid")] = event.at("args").at("name");
  }
  std::map<std::string, std::string> kernels;
  for (const Json& event : traced("X")) {
    if (event.at("cat") == "dpa") kernels[event.at("name")] = threads.at(event.at("tid"));
  }
  EXPECT_TRUE(kernels.contains("post_first_receives"));
  EXPECT_THAT(kernels["echo_thread"], testing::StartsWith("dpa-"));
}

TEST(Trace, ARunKeepsAllItsProcessesAndReplacesAnEarlierRun) {
  const Words twice{"run", "--trace", trace_path(), "--", "sh", "-c", "$0 a && $0 b", ECHO_EXAMPLE};
  ASSERT_EQ(launch(twice).status, 0);
  EXPECT_EQ(traced_processes().size(), 2);

  ASSERT_EQ(launch({"run", "--trace", trace_path(), "--", "true"}).status, 0);
  EXPECT_EQ(traced_processes().size(), 0);
}

SOFTDPU_PEER(traced_server) {
  const ComchLink link(parent.receive_bytes().c_str());
  parent.await();
}

TEST(Trace, AKilledProcessLeavesWholeJsonInWhichItsNamesAreText) {
  const std::string name = "\"}],\\\n<b>\xff";
  Peer server(traced_server, {"SOFTDPU_TRACE=" + trace_path()});
  server.send_bytes(name.data(), name.size());
  ASSERT_TRUE(eventually([] {
    const std::string text = read_file(trace_path());
    return text.find("<b>") != std::string::npos && Json::accept(text);
  }));
  server.kill();

  EXPECT_THAT(traced("X").at(0).at("name"),
              testing::ResultOf([](const Json& text) { return text.get<std::string>(); },
                                testing::EndsWith("\"}],\\\n<b>\\xff")));
}

TEST(Trace, AnEventThatWasCutShortIsDroppedByTheNextWriter) {
  ASSERT_EQ(launch({"run", "--trace", trace_path(), "--", ECHO_EXAMPLE}).status, 0);
  std::filesystem::resize_file(trace_path(), std::filesystem::file_size(trace_path()) - 30);
  ASSERT_EQ(run({ECHO_EXAMPLE}, {"SOFTDPU_TRACE=" + trace_path()}).status, 0);
  EXPECT_EQ(traced_processes().size(), 2);
}

TEST(Trace, AFileThatIsNoTraceIsRefusedAndKept) {
  const std::string source = write_file(scratch() / "main.c", "int main(void) {}\n");
  for (const auto& [path, cause] :
       {std::pair<std::string, std::string>{source, "holds something else"},
        {scratch() / "no/such/folder", "No such file"},
        {"/dev/null", "not a regular file"}}) {
    const Outcome outcome = launch({"run", "--trace", path, "--", "true"});
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(path), HasSubstr(cause)));
  }
  EXPECT_EQ(read_file(source), "int main(void) {}\n");
}

}  // namespace
}  // namespace softdpu::test
