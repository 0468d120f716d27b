// SPDX-License-Identifier: Apache-2.0
// Read, Write and Flush, with no progress call from the program.

#include <set>

#include "doca/sta/target.hpp"
#include "support/other_threads.hpp"

namespace softdpu::test {
namespace {

using StaOffload = StaWithFile;

TEST_F(StaOffload, KeyedTransfersOfEverySizeReachTheFileAndComeBack) {
  Host& host = connect();
  for (const size_t length :
       {512UL, 4096UL, 4608UL, 8192UL, 8704UL, 131072UL, mebibyte - 512, mebibyte}) {
    SCOPED_TRACE(length);
    const Bytes data = pattern(length, length);
    const uint64_t lba = blocks - length / 512;
    host.put(data, 1);

    EXPECT_EQ(host.ask(host.transfer(write_opcode, lba, length, 1)), status::success);
    EXPECT_TRUE(in_file(lba, length) == data);

    host.put(Bytes(length + 4, 0xee));
    EXPECT_EQ(host.ask(host.transfer(read_opcode, lba, length, 3)), status::success);
    EXPECT_TRUE(host.data(length, 3) == data);
    EXPECT_EQ(host.data(1, length + 3), Bytes{0xee});
  }
}

TEST_F(StaOffload, InCapsuleDataIsWrittenFromItsOffset) {
  Host& host = connect();

  EXPECT_EQ(host.ask(Request(write_opcode).blocks(8, 8).carrying(pattern(4096, 1))),
            status::success);
  EXPECT_EQ(host.ask(Request(write_opcode).blocks(3, 1).carrying(pattern(512, 2), 48)),
            status::success);

  EXPECT_EQ(in_file(8, 4096), pattern(4096, 1));
  EXPECT_EQ(in_file(3, 512), pattern(512, 2));
  EXPECT_EQ(counted("rdma_reads"), 0);
}

TEST_F(StaOffload, AKeyIsInvalidatedOnlyWhenTheHostAsks) {
  Host& host = connect();
  uint32_t key = 0;
  const auto through_key = [&](uint8_t opcode, uint8_t type) {
    return Request(opcode).blocks(0, 8).keyed(host.address(), 4096, key, type);
  };
  for (const uint8_t opcode : {write_opcode, read_opcode}) {
    host.put(opcode == write_opcode ? pattern(4096, 3) : Bytes(4096));
    key = host.bind_window(4096);

    EXPECT_EQ(host.ask(through_key(opcode, 0x40)), status::success);
    EXPECT_EQ(host.ask(through_key(opcode, 0x4f)), status::success);

    EXPECT_EQ(host.last_completion.invalidated_rkey, key);
    EXPECT_EQ(host.data(4096), pattern(4096, 3));
  }
  host.send(through_key(write_opcode, 0x40));
  ASSERT_TRUE(io_engine.sleep_until([&] { return !journal.transport_errors.empty(); }));
  EXPECT_EQ(journal.transport_errors[0].syndrome, IBV_WC_REM_ACCESS_ERR);
  expect_refused_access();
}

TEST_F(StaOffload, SeveralHostsKeepFullQueuesGoing) {
  constexpr uint32_t rounds = 3, length = 1024;
  for (int i = 0; i < 3; ++i) connect();
  for (uint32_t round = 0; round < 2 * rounds; ++round) {
    const bool writing = round % 2 == 0;
    uint64_t first = 0;
    for (Host& host : hosts) {
      host.put(writing ? pattern(Host::depth * length, first + round)
                       : Bytes(Host::depth * length));
      for (uint16_t id = 0; id < Host::depth; ++id)
        host.send(
            host.transfer(writing ? write_opcode : read_opcode, first + 2 * id, length, id * length)
                .id(id));
      first += 1000;
    }
    first = 0;
    for (Host& host : hosts) {
      std::set<uint16_t> answered;
      for (uint32_t i = 0; i < Host::depth; ++i) {
        const Reply reply = host.receive();
        ASSERT_EQ(reply.status(), status::success);
        answered.insert(reply.id());
      }
      ASSERT_EQ(answered.size(), Host::depth);
      ASSERT_TRUE(host.data(Host::depth * length) ==
                  pattern(Host::depth * length, first + round / 2 * 2));
      first += 1000;
    }
  }
  EXPECT_EQ(counted("offloaded_reads"), 3 * rounds * Host::depth);
  EXPECT_EQ(counted("non_offloaded_reads") + counted("non_offloaded_writes"), 0);
}

TEST_F(StaOffload, TheDrivesErrorsReachTheHostAndTheProgram) {
  Link& host = connect();
  host.put(pattern(1024, 4));

  host.send(host.transfer(read_opcode, blocks - 1, 1024).id(0xbeef));
  const Reply reply = host.receive();

  EXPECT_EQ(reply.status(), status::lba_range);
  EXPECT_EQ(host.data(1024), pattern(1024, 4));
  ASSERT_TRUE(main_engine.sleep_until([&] { return !journal.notices.empty(); }));
  const Journal::Notice& notice = journal.notices[0];
  EXPECT_EQ(notice.type, DOCA_STA_CQE_NOTIF_NVME_COMP_ERR);
  EXPECT_EQ(notice.reply.bytes, reply.bytes);
  EXPECT_EQ(notice.subsystem, subsystem);
  EXPECT_EQ(notice.qp, host.qp);
  EXPECT_EQ(std::tuple(notice.opcode, notice.id, notice.nsid, notice.lba, notice.location),
            std::tuple(read_opcode, 0xbeef, 1, blocks - 1, 0xffff));
  EXPECT_EQ(host.ask(host.transfer(write_opcode, UINT64_MAX, 1024)), status::lba_range);
  expect_service(host);
}

TEST_F(StaOffload, NamespacesOfOneBackEndHaveTheirOwnFilesAndBlockSizes) {
  const std::string other = write_file(scratch() / "other.img", std::string(16384, 'x'));
  uint32_t nsid = 0;
  doca_sta_ns_handle *second = nullptr, *missing = nullptr;
  ASSERT_OK(softdpu_nvme_add_namespace(drive.get(), other.c_str(), 4096, 0, &nsid, nullptr, 0));
  EXPECT_REFUSED(doca_sta_subsystem_add_ns(subsystem, 70000, 512, nsid, back_end, &second),
                 DOCA_ERROR_INVALID_VALUE, "sta.value");
  ASSERT_OK(doca_sta_subsystem_add_ns(subsystem, 70000, 4096, nsid, back_end, &second));
  ASSERT_OK(doca_sta_subsystem_add_ns(subsystem, 3, 512, 99, back_end, &missing));
  Host& host = connect();

  EXPECT_EQ(host.ask(Request(write_opcode, 70000).blocks(1, 1).carrying(Bytes(4096, 'y'))),
            status::success);
  EXPECT_EQ(host.ask(Request(flush_opcode, 3)), status::invalid_namespace);

  EXPECT_EQ(read_file(other),
            std::string(4096, 'x') + std::string(4096, 'y') + std::string(8192, 'x'));
  EXPECT_EQ(in_file(0, 16384), Bytes(16384));
}

TEST_F(StaOffload, CountersTellWhatWasDoneAndCanBeReset) {
  Host& host = connect();
  expect_service(host);
  EXPECT_EQ(host.ask(Request(flush_opcode).keyed(0, 0, 0)), status::success);
  EXPECT_EQ(host.ask(host.transfer(write_opcode, 0, 512).force_unit_access()), status::success);
  EXPECT_EQ(host.ask(host.transfer(read_opcode, blocks, 512)), status::lba_range);
  const auto all = units();
  ASSERT_EQ(all.size(), 3);

  const Counts at_drive{{"submitted", 5}, {"completed", 5}, {"errors", 1}, {"timeouts", 0}};
  EXPECT_EQ(counts_from(doca_sta_get_eu_stats, all[0]), at_drive);
  EXPECT_EQ(counts_from(doca_sta_get_be_queue_stats, back_end, queue), at_drive);
  EXPECT_EQ(counts_from(doca_sta_get_eu_stats, all[1]), (Counts{{"capsules", 5},
                                                                {"offloaded_reads", 2},
                                                                {"offloaded_writes", 2},
                                                                {"offloaded_flushes", 1},
                                                                {"non_offloaded_reads", 0},
                                                                {"non_offloaded_writes", 0},
                                                                {"non_offloaded_others", 0},
                                                                {"invalid_capsules", 0},
                                                                {"transport_errors", 0},
                                                                {"staging_waits", 0}}));
  EXPECT_EQ(counts_from(doca_sta_get_eu_stats, all[2]), (Counts{{"responses", 5},
                                                                {"rdma_reads", 2},
                                                                {"rdma_writes", 1},
                                                                {"rdma_read_bytes", 8704},
                                                                {"rdma_written_bytes", 8192}}));
  EXPECT_EQ(counts_from(doca_sta_get_ns_stats, subsystem, space), (Counts{{"reads", 1},
                                                                          {"writes", 2},
                                                                          {"flushes", 1},
                                                                          {"read_bytes", 8192},
                                                                          {"written_bytes", 8704},
                                                                          {"errors", 1}}));
  EXPECT_EQ(counts_from(doca_sta_get_be_queue_mapping_info, queue),
            (Counts{{"eu_id", 0}, {"depth", 64}, {"direct", 1}}));

  const auto totals = [&] {
    return std::tuple(counted("submitted"), counted("capsules"), counted("responses"));
  };
  EXPECT_OK(doca_sta_eu_reset_stats_handle(all[0]));
  EXPECT_EQ(totals(), std::tuple(0, 5, 5));
  EXPECT_OK(doca_sta_eu_reset_stats_type(sta, DOCA_STA_EU_TX));
  EXPECT_EQ(totals(), std::tuple(0, 5, 0));
  EXPECT_OK(doca_sta_eu_reset_stats_type(sta, DOCA_STA_EU_MAX));
  EXPECT_EQ(totals(), std::tuple(0, 0, 0));
}

TEST_F(StaOffload, AnIdleEngineSleepsUntilTheNextCapsule) {
  Host& host = connect();
  expect_service(host);
  EXPECT_EQ(host.ask(Request(flush_opcode)), status::success);

  // Longer than any of the engine's timers, so one that still ran would show.
  EXPECT_TRUE(come_to_rest(std::chrono::milliseconds(250), "softdpu-sta"));

  expect_service(host, 2);
}

TEST_F(StaOffload, ConnectionsBeyondTheFirstCompletionQueueAreServed) {
  for (int i = 0; i < 40; ++i) ASSERT_OK(doca_sta_io_qp_alloc(io, dev.get(), &qps.emplace_back()));
  expect_service(connect());
}

TEST_F(StaOffload, ADrivesNamespaceThatComesLaterIsServedOnlyIfItsBlockSizeAgrees) {
  doca_sta_ns_handle* added = nullptr;
  for (const uint32_t nsid : {2, 3})
    ASSERT_OK(doca_sta_subsystem_add_ns(subsystem, nsid, 512, nsid, back_end, &added));
  Host& host = connect();
  const auto read = [&](uint32_t nsid) {
    return host.ask(host.transfer(read_opcode, 0, 4096).set(4, 4, nsid));
  };
  EXPECT_EQ(read(2), status::invalid_namespace);

  for (const uint32_t block_size : {512, 4096}) {
    const std::string file =
        write_file(scratch() / std::to_string(block_size), std::string(65536, 'x'));
    uint32_t nsid = 0;
    ASSERT_OK(
        softdpu_nvme_add_namespace(drive.get(), file.c_str(), block_size, 0, &nsid, nullptr, 0));
  }

  EXPECT_EQ(read(2), status::success);
  EXPECT_TRUE(host.data(4096) == Bytes(4096, 'x'));
  EXPECT_EQ(read(3), status::invalid_namespace);
  EXPECT_EQ(take_broken_rule(), "sta.value");
}

class StaNullDrive : public StaWithProgramDrive {
  void SetUp() override {
    setenv("SOFTDPU_STA_DRIVE", "null", 1);
    StaWithProgramDrive::SetUp();
    unsetenv("SOFTDPU_STA_DRIVE");
  }
};

TEST_F(StaNullDrive, QueuesThatNobodyServesSwallowWritesAndReadZeros) {
  Host& host = connect();
  for (int lap = 0; lap < 5; ++lap) {
    host.put(pattern(16384, lap));
    EXPECT_EQ(host.ask(host.transfer(write_opcode, 0, 16384)), status::success);
    EXPECT_EQ(host.ask(host.transfer(read_opcode, 0, 16384)), status::success);
    EXPECT_TRUE(host.data(16384) == Bytes(16384));
  }
}

}  // namespace
}  // namespace softdpu::test
