// SPDX-License-Identifier: Apache-2.0
// Reads that come together for a file in tmpfs, which the controller copies from a mapping.

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <map>

#include "doca/sta/target.hpp"
#include "support/system_calls.hpp"

namespace softdpu::test {
namespace {

/// NSIDs 1 and 2 are files in memory. Just before it copies from a mapping, the engine looks at the
/// handler for SIGBUS, and a gate stops it there.
class SoftwareDeviceStaMemoryFile : public StaTarget {
 protected:
  static constexpr uint32_t page = 4096, file_size = mebibyte, room_for_each = 5 * page;

  struct Read {
    uint32_t offset, length = page, nsid = 1;
  };
  struct Answer {
    uint16_t status;
    Bytes data;
    bool operator==(const Answer&) const = default;
  };

  void SetUp() override {
    std::jthread usher;  // setting up registers memory, which looks at the handlers too
    on_own_thread([&] {
      gate.emplace(std::vector<uint32_t>{SYS_rt_sigaction});
      usher = std::jthread([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          if (gate->is_reached_within(1)) gate->pass(gate->next());
        }
      });
      StaTarget::SetUp();
    });
    softdpu_nvme* made = nullptr;
    ASSERT_OK(softdpu_nvme_create(&made));
    drive.reset(made);
    doca_sta_be_q_handle* queue = nullptr;
    ASSERT_OK(softdpu_nvme_add_sta_queue(made, dev.get(), back_end, 64, &queue));
    for (uint32_t nsid : {1, 2}) {
      const int file = files[nsid] = memfd_create("namespace", MFD_CLOEXEC);
      fill(nsid);
      const std::string path = "/proc/self/fd/" + std::to_string(file);
      ASSERT_OK(softdpu_nvme_add_namespace(made, path.c_str(), 512, 0, &nsid, nullptr, 0));
      ASSERT_OK(doca_sta_subsystem_add_ns(subsystem, nsid, 512, nsid, back_end, &space));
    }
    host = &connect();
    // So does a thread's first copy, which this is for the engine.
    EXPECT_EQ(host->ask(host->transfer(read_opcode, 0, page)), status::success);
  }

  void TearDown() override {
    gate.reset();
    StaTarget::TearDown();
    for (const auto& [nsid, file] : files) ::close(file);
  }

  void fill(uint32_t nsid) {
    contents[nsid] = pattern(file_size, nsid);
    ASSERT_EQ(pwrite(files[nsid], contents[nsid].data(), file_size, 0), file_size);
  }

  static std::vector<Read> scattered_pages() {
    std::vector<Read> reads;
    for (uint32_t i = 0; i < 32; ++i) reads.push_back({i * 7 * page});
    return reads;
  }

  /// Sends them without waiting for each other. `before_copy` runs whenever the engine is stopped.
  std::vector<Answer> ask(const std::vector<Read>& reads,
                          const std::function<void()>& before_copy) const {
    host->put(Bytes(reads.size() * room_for_each, 0xee));
    for (size_t id = 0; id < reads.size(); ++id) {
      const auto [offset, length, nsid] = reads[id];
      host->send(host->transfer(read_opcode, offset / 512, length, id * room_for_each)
                     .set(4, 4, nsid)
                     .id(id));
    }
    std::vector<Answer> answers(reads.size());
    size_t answered = 0;
    EXPECT_TRUE(eventually([&] {
      while (gate->is_reached_within(0)) {
        const seccomp_notif call = gate->next();
        before_copy();
        gate->pass(call);
      }
      while (const std::optional<Reply> reply = host->try_receive()) {
        const size_t length = reply->status() == status::success ? reads[reply->id()].length : 0;
        answers[reply->id()] = {reply->status(), host->data(length, reply->id() * room_for_each)};
        ++answered;
      }
      return answered == reads.size();
    }));
    return answers;
  }

  /// The engine may keep up with the host and take them one by one, so this asks until it has not.
  std::vector<Answer> ask_together(
      const std::vector<Read>& reads, const std::function<void()>& before_copy = [] {}) const {
    std::vector<Answer> answers;
    bool together = false;
    EXPECT_TRUE(eventually([&] {
      answers = ask(reads, [&] {
        together = true;
        before_copy();
      });
      return together;
    }));
    return answers;
  }

  std::vector<Answer> right_answers(const std::vector<Read>& reads) const {
    std::vector<Answer> answers;
    for (const auto [offset, length, nsid] : reads) {
      const auto start = contents.at(nsid).begin() + offset;
      answers.push_back({status::success, {start, start + length}});
    }
    return answers;
  }

  /// Cuts the file short when the engine has already found it whole.
  void expect_errors_from_a_late_cut() {
    const std::vector<Read> reads = scattered_pages();
    const std::vector<Answer> right = right_answers(reads);
    const Answer failure{status::read_error};

    const auto answers = ask_together(reads, [&] { EXPECT_EQ(ftruncate(files[1], 0), 0); });

    EXPECT_GE(std::ranges::count(answers, failure), 2);
    for (size_t i = 0; i < reads.size(); ++i)
      EXPECT_TRUE(answers[i] == failure || answers[i] == right[i]) << i;
    host->put(contents[1]);
    ASSERT_EQ(host->ask(host->transfer(write_opcode, 0, file_size)), status::success);
    EXPECT_TRUE(ask_together(reads) == right);
  }

  std::optional<CallGate> gate;
  Held<softdpu_nvme, softdpu_nvme_destroy> drive;
  std::map<uint32_t, int> files;
  std::map<uint32_t, Bytes> contents;
  Host* host = nullptr;
};

TEST_F(SoftwareDeviceStaMemoryFile, ReadsOfAnySizePlaceAndNamespaceBringTheirOwnBytes) {
  std::vector<Read> reads;
  for (uint32_t i = 0; i < 40; ++i) reads.push_back({i * 49 * 512, (i + 1) * 512, i / 5 % 2 + 1});
  reads.push_back({file_size - page, page, 2});

  EXPECT_TRUE(ask_together(reads) == right_answers(reads));
}

TEST_F(SoftwareDeviceStaMemoryFile, ReadsSeeWhatWasWrittenSinceTheFileWasMapped) {
  const std::vector<Read> reads(16, Read{page});
  ask_together(reads);
  host->put(pattern(page, 9));
  ASSERT_EQ(host->ask(host->transfer(write_opcode, page / 512, page)), status::success);

  EXPECT_TRUE(ask_together(reads) == std::vector(16, Answer{status::success, pattern(page, 9)}));
}

TEST_F(SoftwareDeviceStaMemoryFile, ReadingHolesGivesZerosAndTakesNoMemory) {
  const std::vector<Read> reads = scattered_pages();
  ask_together(reads);
  ASSERT_EQ(softdpu_nvme_discard(drive.get(), 1, 0, file_size / 512), status::success);

  EXPECT_TRUE(ask(reads, [] {}) == std::vector(reads.size(), Answer{status::success, Bytes(page)}));

  struct stat facts {};
  ASSERT_EQ(fstat(files[1], &facts), 0);
  EXPECT_EQ(facts.st_blocks, 0);
}

TEST_F(SoftwareDeviceStaMemoryFile, TheRestOfAPageThatWasCutShortIsAnErrorAndNotZeros) {
  const std::vector<Read> reads(32, Read{file_size - page});
  ask_together(reads);
  ASSERT_EQ(ftruncate(files[1], file_size - 512), 0);

  EXPECT_TRUE(ask(reads, [] {}) == std::vector(reads.size(), Answer{status::read_error}));
}

TEST_F(SoftwareDeviceStaMemoryFile, ACutAtTheLastMomentGivesErrorsEachTimeAndKillsNobody) {
  expect_errors_from_a_late_cut();
  expect_errors_from_a_late_cut();
}

TEST_F(SoftwareDeviceStaMemoryFile, AHandlerThatTheProgramInstallsLaterGetsOnlyItsOwnSignals) {
  static std::atomic<int> handled;
  ask_together(scattered_pages());
  struct sigaction own {};
  struct sigaction before {};
  own.sa_handler = [](int) { ++handled; };
  ASSERT_EQ(sigaction(SIGBUS, &own, &before), 0);

  expect_errors_from_a_late_cut();
  EXPECT_EQ(handled.load(), 0);
  raise(SIGBUS);

  EXPECT_EQ(handled.exchange(0), 1);
  sigaction(SIGBUS, &before, nullptr);
}

}  // namespace
}  // namespace softdpu::test
