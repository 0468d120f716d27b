// SPDX-License-Identifier: Apache-2.0
// What a faulty host sends gets the right status, and disturbs nobody else.

#include <random>

#include "doca/sta/target.hpp"

namespace softdpu::test {
namespace {

using StaBadCapsule = StaWithFile;

Request cut_to(Request request, size_t size) {
  request.bytes.resize(size);
  return request;
}

TEST_F(StaBadCapsule, EachFaultGetsItsStatusAndTheQueueGoesOn) {
  Link& host = connect();
  const Request read = host.transfer(read_opcode, 0, 1024);
  const Request write = Request(write_opcode).blocks(0, 1).carrying(Bytes(512, 1));
  struct Case {
    const char* name;
    Request request;
    uint16_t status, location;
  };
  const std::vector<Case> cases{
      {"cut short", cut_to(read, 63), status::invalid_field, 0xffff},
      {"only an id", cut_to(read, 4), status::invalid_field, 0xffff},
      {"PRPs", Request(read).set(1, 1, 0), status::invalid_field, 1},
      {"reserved pointer type", Request(read).set(1, 1, 0xc0), status::invalid_field, 1},
      {"an SGL segment", Request(read).set(39, 1, 0x31), status::sgl_type, 39},
      {"SGL too short", Request(read).set(32, 3, 512), status::sgl_length, 32},
      {"SGL too long", Request(read).set(32, 3, 1536), status::sgl_length, 32},
      {"no SGL", Request(read_opcode), status::sgl_length, 32},
      {"above the largest transfer", host.transfer(read_opcode, 0, mebibyte + 512),
       status::invalid_field, 32},
      {"an address that wraps", Request(read).set(24, 8, UINT64_MAX - 512), status::sgl_length, 32},
      {"a read into the capsule", Request(write).set(0, 1, read_opcode), status::sgl_type, 39},
      {"an offset beyond the capsule", Request(write).set(24, 8, 513), status::sgl_offset, 24},
      {"an offset that wraps", Request(write).set(24, 8, UINT64_MAX - 63), status::sgl_offset, 24},
      {"data beyond the capsule", cut_to(write, 64 + 511), status::sgl_length, 32},
      {"the same, not offloaded",
       Request(dataset_opcode).carrying(Bytes(16)).set(32, 4, UINT32_MAX), status::sgl_length, 32},
  };
  for (const Case& bad : cases) {
    SCOPED_TRACE(bad.name);
    EXPECT_EQ(host.ask(bad.request), bad.status);
    ASSERT_TRUE(main_engine.sleep_until([&] { return !journal.notices.empty(); }));
    EXPECT_EQ(journal.notices[0].type, DOCA_STA_CQE_NOTIF_NVME_OF_VALIDATION_ERR);
    EXPECT_EQ(journal.notices[0].location, bad.location);
    journal.notices.clear();
  }

  EXPECT_EQ(counted("invalid_capsules"), cases.size());
  EXPECT_EQ(counted("submitted"), 0);
  EXPECT_EQ(io_engine.drain(), 0);
  expect_service(host);
}

TEST_F(StaBadCapsule, WhatCannotBeAnsweredBreaksOnlyItsOwnConnection) {
  Host& bystander = connect();
  const auto expect_break = [&](auto make_request, ibv_wc_opcode operation,
                                std::optional<ibv_wc_status> syndrome) {
    Link& host = connect();
    host.send(make_request(host));

    ASSERT_TRUE(io_engine.sleep_until([&] { return !journal.transport_errors.empty(); }));
    host.expect(RDMA_CM_EVENT_DISCONNECTED);
    expect_service(bystander, operation);
    close(host.qp);
    ASSERT_EQ(journal.transport_errors.size(), 1);
    const Journal::TransportError error = std::exchange(journal.transport_errors, {})[0];
    EXPECT_EQ(error.qp, host.qp);
    EXPECT_EQ(error.operation, operation);
    EXPECT_NE(error.syndrome, IBV_WC_SUCCESS);
    EXPECT_EQ(error.syndrome, syndrome.value_or(ibv_wc_status(error.syndrome)));
  };

  expect_break([](Host&) { return cut_to(Request(read_opcode), 3); }, IBV_WC_RECV,
               IBV_WC_LOC_LEN_ERR);
  expect_break([](Host&) { return Request(write_opcode).carrying(Bytes(4097)); }, IBV_WC_RECV,
               std::nullopt);
  expect_break(
      [](Host& host) { return host.transfer(read_opcode, 0, 512).set(35, 4, host.key() ^ 0x55); },
      IBV_WC_RDMA_WRITE, IBV_WC_REM_ACCESS_ERR);
  expect_break([](Host& host) { return host.transfer(write_opcode, 0, 512).set(24, 8, 4096); },
               IBV_WC_RDMA_READ, IBV_WC_REM_ACCESS_ERR);

  for (int refused = 0; refused < 2; ++refused) expect_refused_access();
  EXPECT_EQ(counted("transport_errors"), 4);
  EXPECT_EQ(in_file(0, 512), Bytes(512));
}

TEST_F(StaBadCapsule, RandomCapsulesAreEachAnsweredOnce) {
  Host& host = connect();
  std::mt19937_64 random(1);
  for (uint16_t id = 0; id < 1000; ++id) {
    Request request(0);
    request.bytes = pattern(64 + random() % 4097, id);
    // Keyed SGLs aside, as a wrong key rightly ends the connection.
    request.id(id)
        .set(0, 1, random() % 4)
        .set(1, 1, 0x40)
        .set(4, 4, 1 + random() % 2)
        .set(39, 1, random() % 3);
    if (random() % 4 != 0)
      request.set(24, 8, random() % 600)
          .set(32, 4, 512 * (random() % 3))
          .blocks(random() % (2 * blocks), 1);
    host.send(request);

    std::optional<Reply> reply;
    ASSERT_TRUE(io_engine.run_until(
        [&] { return !journal.passed.empty() || reply || (reply = host.try_receive()); }));
    if (!reply) {
      ASSERT_OK(perform(Step::write_send, next_passed(), status::invalid_opcode));
      reply = host.receive();
    }
    ASSERT_EQ(reply->id(), id);
  }
  EXPECT_GT(counted("offloaded_writes"), 0);
  EXPECT_GT(counted("invalid_capsules"), 0);
  EXPECT_GT(counted("non_offloaded_others"), 0);
  expect_service(host);
}

}  // namespace
}  // namespace softdpu::test
