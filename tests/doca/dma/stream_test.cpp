// SPDX-License-Identifier: Apache-2.0
// Many small writes to an import, long after the checks of a context's first tasks.

#include <deque>

#include "doca/dma/owner.hpp"

namespace softdpu::test {
namespace {

struct DmaStreamBetweenProcesses : testing::Test, OnTheDpu, Copier {
  static constexpr uint32_t window = 48;

  DmaStreamBetweenProcesses() : Copier(window) {
    for (int spot_check = 0; spot_check < 40; ++spot_check) {
      EXPECT_OK(copy(source(local, 0, 8), room(owner.mmap, 0, 8)));
    }
    log.endings.clear();
    expected = owner.memory_after();
  }

  void submit(Buf from, Buf to) {
    const Buf& kept = buffers.emplace_back(std::move(from));
    EXPECT_OK(doca_task_submit(new_task(kept, buffers.emplace_back(std::move(to)), submitted++)));
  }
  void write(size_t from, size_t to, size_t length) {
    submit(source(local, from, length), room(owner.mmap, to, length));
    std::copy_n(&mine[from], length, &expected[to]);
  }
  void write_words(size_t count) {
    for (; count > 0; --count) write(8 * submitted, 1000 + 8 * submitted, 8);
  }

  /// How each ended, in the order of submission.
  std::vector<doca_error_t> finish() {
    EXPECT_TRUE(engine.run_until([&] { return log.endings.size() == submitted; }));
    std::vector<doca_error_t> statuses;
    for (const CallbackLog::Ending& ending : std::exchange(log.endings, {})) {
      EXPECT_EQ(ending.user_data, statuses.size());
      statuses.push_back(ending.status);
    }
    submitted = 0;
    buffers.clear();
    return statuses;
  }

  Bytes mine = pattern(4096, 9), expected;
  Mmap local = started_mmap(dev.get(), mine);
  Owner owner{dev.get()};
  std::deque<Buf> buffers;
  size_t submitted = 0;
};

TEST_F(DmaStreamBetweenProcesses, OverlappingWritesOfAnySizeLandInOrder) {
  for (size_t round = 0; round < 20; ++round) {
    for (size_t n = round * window; submitted < window; ++n) {
      write(n * 3, n * 37 % 200, 1 + n * n % (round % 2 ? 300 : 20));
    }
    EXPECT_THAT(finish(), testing::Each(DOCA_SUCCESS));
    ASSERT_TRUE(owner.memory_after() == expected) << "in round " << round;
  }
}

TEST_F(DmaStreamBetweenProcesses, AReadSeesTheWritesBeforeIt) {
  write_words(10);
  submit(source(owner.mmap, 1000, 80), room(local, 2000, 80));

  EXPECT_THAT(finish(), testing::Each(DOCA_SUCCESS));
  EXPECT_EQ(slice(mine, 2000, 80), slice(mine, 0, 80));
}

TEST_F(DmaStreamBetweenProcesses, WritesToTwoOwnersAreKeptApart) {
  const Owner other(dev.get(), pci_access, 2);
  Bytes others = other.memory_after();
  for (size_t word = 0; word < 12; ++word) {
    write_words(word % 3);
    submit(source(local, 8 * word, 8), room(other.mmap, 8 * word, 8));
  }
  std::copy_n(mine.begin(), 8 * 12, others.begin());

  EXPECT_THAT(finish(), testing::Each(DOCA_SUCCESS));
  EXPECT_TRUE(owner.memory_after() == expected);
  EXPECT_TRUE(other.memory_after() == others);
}

TEST_F(DmaStreamBetweenProcesses, TheyLandThoughTheProgramNeverCallsAgain) {
  write_words(10);

  EXPECT_TRUE(eventually([&] { return owner.memory_after() == expected; }));

  write_words(10);
  EXPECT_THAT(finish(), testing::Each(DOCA_SUCCESS));
  EXPECT_TRUE(owner.memory_after() == expected);
}

using DmaStream = DmaStreamBetweenProcesses;

TEST_F(DmaStream, EachHasLandedWhenItsSubmitReturnsSoNoLaterMessageOvertakesIt) {
  for (int round = 0; round < 20; ++round) {
    write_words(2);
    ASSERT_TRUE(owner.memory_after() == expected);
  }
  EXPECT_THAT(finish(), testing::Each(DOCA_SUCCESS));
}

TEST_F(DmaStreamBetweenProcesses, AStopLetsThemComplete) {
  write_words(10);

  EXPECT_EQ(doca_ctx_stop(context), DOCA_ERROR_IN_PROGRESS);

  EXPECT_THAT(finish(), testing::Each(DOCA_SUCCESS));
  EXPECT_TRUE(owner.memory_after() == expected);
}

TEST_F(DmaStreamBetweenProcesses, ExactlyThoseThatLandedSucceedWhenTheMmapStops) {
  const Bytes before = expected;
  write_words(10);
  const Bytes at_the_stop = owner.memory_after(Order::stop_mmap);
  write_words(10);

  const std::vector<doca_error_t> statuses = finish();

  EXPECT_EQ(take_broken_rule(), "access.import-lost");
  EXPECT_EQ(statuses.back(), DOCA_ERROR_IO_FAILED);
  for (size_t n = 0; n < statuses.size(); ++n) {
    const Bytes& wanted = statuses[n] == DOCA_SUCCESS ? expected : before;
    EXPECT_EQ(slice(at_the_stop, 1000 + 8 * n, 8), slice(wanted, 1000 + 8 * n, 8)) << n;
  }
  EXPECT_TRUE(owner.memory_after() == at_the_stop);
}

SOFTDPU_PEER(submits_and_exits) {
  Copier copier(48);
  Bytes mine = pattern(400, 3);
  const Mmap local = started_mmap(copier.dev.get(), mine),
             remote = import_mmap(copier.dev.get(), parent.receive_bytes());
  for (size_t at = 0; at < 320; at += 8) {
    EXPECT_OK(copier.copy(copier.source(local, at, 8), copier.room(remote, at, 8)));
  }
  std::deque<Buf> buffers;
  for (size_t at = 320; at < 400; at += 8) {
    const Buf& from = buffers.emplace_back(copier.source(local, at, 8));
    EXPECT_OK(
        doca_task_submit(copier.new_task(from, buffers.emplace_back(copier.room(remote, at, 8)))));
  }
  _exit(EXIT_SUCCESS);
}

TEST(DmaExitBetweenProcesses, WritesThatWereSubmittedLand) {
  const Dev dev = open_device();
  Bytes memory(400);
  const Mmap mmap = started_mmap(dev.get(), memory, pci_access);
  const std::string blob = export_pci(mmap.get(), dev.get());
  Peer writer(submits_and_exits, {"SOFTDPU_SIDE=dpu"});

  writer.send_bytes(blob.data(), blob.size());

  EXPECT_EQ(writer.join(), 0);
  EXPECT_TRUE(eventually([&] { return std::atomic_ref(memory.back()) != 0; }));
  EXPECT_EQ(memory, pattern(400, 3));
}

}  // namespace
}  // namespace softdpu::test
