// SPDX-License-Identifier: Apache-2.0
// The target's admin commands, as plain bytes with no connection.

#include <random>

#include "nvme/target/controller.hpp"
#include "served.hpp"

namespace softdpu::test {
namespace {

using nvmf::target::Reply;

class Admin : public testing::Test {
 protected:
  Admin() { configure(1); }

  Reply execute(nvmf::Command command, uint32_t length = 0) {
    command.sgl = nvmf::Sgl::of_memory(0, length, 0);
    return controller_.execute(command).value_or(Reply{Status::internal_error});
  }
  void configure(uint32_t value) {
    execute({.opcode = nvme_admin_fabrics, .nsid = 0, .cdw11 = NVME_REG_CC, .cdw12 = value});
  }
  uint64_t controller_status() {
    return execute({.opcode = nvme_admin_fabrics, .nsid = 4, .cdw11 = NVME_REG_CSTS}).result;
  }
  Reply log(uint8_t id, uint32_t length, uint32_t offset = 0, uint32_t nsid = NVME_NSID_ALL) {
    const uint32_t last = length / 4 - 1;
    return execute({.opcode = nvme_admin_get_log_page,
                    .nsid = nsid,
                    .cdw10 = id | last << 16,
                    .cdw11 = last >> 16,
                    .cdw12 = offset},
                   length);
  }
  Reply set(uint32_t id, uint32_t value) {
    return execute({.opcode = nvme_admin_set_features, .cdw10 = id, .cdw11 = value});
  }

  std::function<void(Status)> finish_flush_;
  nvmf::target::Subsystem subsystem_{
      .nqn = disk_nqn,
      .namespaces = {{1, "a", 100, 512}, {2, "b", 200, 512}},
      .limits = {{8, 32, 128}, mebibyte, 4160},
      .traffic = [](uint32_t nsid) { return nvmf::target::Traffic{nsid, 0, 0, 512'000, 0, 0}; },
      .flush = [this](auto done) { finish_flush_ = std::move(done); }};
  nvmf::target::ConnectRequest request_{.subsystem_nqn = disk_nqn, .host_nqn = "host"};
  nvmf::target::Controller controller_{subsystem_, 1, request_, nvmf::Address::parse("::1")};
};

TEST_F(Admin, AShutdownCompletesOnlyOnceTheFlushHas) {
  EXPECT_EQ(controller_status(), 0b0001);
  configure(1 | 1 << 14);
  EXPECT_EQ(controller_status(), 0b0101);
  finish_flush_(Status::success);
  EXPECT_EQ(controller_status(), 0b1001);

  configure(1);
  configure(1 | 1 << 14);
  finish_flush_(Status::write_fault);
  EXPECT_EQ(controller_status(), 0b1011) << "a failed flush is fatal";
}

TEST_F(Admin, AShutdownIsNotSatisfiedByAFlushThatBeganBeforeIt) {
  configure(1 | 1 << 14);
  const auto finish_first = std::exchange(finish_flush_, {});
  for (const uint32_t value : {0, 1, 1 | 1 << 14}) configure(value);
  EXPECT_FALSE(finish_flush_) << "flushes do not pile up";

  finish_first(Status::success);
  EXPECT_EQ(controller_status(), 0b0101);
  ASSERT_TRUE(finish_flush_);
  finish_flush_(Status::success);
  EXPECT_EQ(controller_status(), 0b1001);
}

TEST_F(Admin, AResetEndsTheIoQueuesAndAnImpossibleConfigurationIsFatal) {
  request_.queue_id = 1;
  const auto queue = std::get<0>(controller_.attach(request_));
  EXPECT_EQ(set(NVME_FEAT_FID_NUM_QUEUES, 0).status, Status::sequence_error);
  configure(0);
  EXPECT_TRUE(queue->ended);
  EXPECT_EQ(std::get<Reply>(controller_.attach(request_)).status, Status::sequence_error);
  configure(1 | 1 << 7);  // pages of 8 KiB
  EXPECT_EQ(controller_status(), 0b10);
}

TEST_F(Admin, LogPagesCanBeReadInPartAndPastTheirEnd) {
  const auto health = [&](uint32_t nsid) {
    return nvmf::load<nvme_smart_log>(log(NVME_LOG_LID_SMART, 512, 0, nsid).data);
  };
  EXPECT_EQ(health(NVME_NSID_ALL).host_reads[0], 3);
  EXPECT_EQ(health(NVME_NSID_ALL).data_units_read[0], 2);
  EXPECT_EQ(health(2).host_reads[0], 2);
  EXPECT_EQ(log(NVME_LOG_LID_SMART, 512, 0, 3).status, Status::invalid_namespace);

  EXPECT_EQ(nvmf::load<uint32_t>(log(NVME_LOG_LID_CMD_EFFECTS, 4, 1024 + 4 * nvme_cmd_dsm).data),
            3);
  EXPECT_EQ(log(NVME_LOG_LID_ERROR, mebibyte).data.size(), mebibyte);
  EXPECT_EQ(log(NVME_LOG_LID_FW_SLOT, 4, 516).status, Status::invalid_field);
  EXPECT_EQ(log(NVME_LOG_LID_DISCOVER, 1024).status, Status::invalid_log_page);
}

TEST_F(Admin, AFeatureIsAcceptedOnlyIfItIsHonoured) {
  EXPECT_EQ(set(NVME_FEAT_FID_NUM_QUEUES, 0x003f'003f).result, 0x0007'0007);
  EXPECT_EQ(set(NVME_FEAT_FID_NUM_QUEUES, 0xffff).status, Status::invalid_field);
  EXPECT_EQ(set(NVME_FEAT_FID_VOLATILE_WC, 1).status, Status::success);
  EXPECT_EQ(set(NVME_FEAT_FID_VOLATILE_WC, 0).status, Status::feature_not_changeable);
  EXPECT_EQ(set(NVME_FEAT_FID_KATO | 1U << 31, 1).status, Status::feature_not_saveable);
  EXPECT_EQ(set(NVME_FEAT_FID_SANITIZE, 0).status, Status::invalid_field);
  set(NVME_FEAT_FID_ASYNC_EVENT, 0x100);
  EXPECT_EQ(execute({.opcode = nvme_admin_get_features, .cdw10 = NVME_FEAT_FID_ASYNC_EVENT}).result,
            0x100);
}

TEST_F(Admin, FourEventRequestsAreHeldAndTheFifthIsRefused) {
  for (int i = 0; i < 4; ++i) EXPECT_FALSE(controller_.execute({.opcode = nvme_admin_async_event}));
  EXPECT_EQ(execute({.opcode = nvme_admin_async_event}).status, Status::too_many_event_requests);
}

TEST_F(Admin, NoCapsuleGetsMoreOrLessDataThanItsSglHolds) {
  std::mt19937 random(1);
  const auto pick = [&](std::initializer_list<uint32_t> values) {
    return random() % 8 == 0 ? static_cast<uint32_t>(random())
                             : values.begin()[random() % values.size()];
  };
  int with_data = 0;
  for (int round = 0; round < 20'000; ++round) {
    const nvmf::Command command{
        .opcode = static_cast<uint8_t>(pick({2, 6, 9, 10, 0x7f})),
        .nsid = pick({0, 1, 4, NVME_NSID_ALL}),
        .sgl = {pick({0}), pick({0, 16, 512, 4096}) | uint64_t{pick({0x40, 0x4f, 1})} << 56},
        .cdw10 = pick({0, 1, 2, 3, 0x81, 0x7f'0002, 0x3ff'0005}),
        .cdw11 = pick({0, 1}),
        .cdw12 = pick({0, 512})};
    const auto parsed = nvmf::target::parse_admin_capsule(
        nvmf::bytes_of(command).first(std::min(pick({64, 64, 0}), 64U)), mebibyte);
    if (std::holds_alternative<Reply>(parsed)) continue;
    const Reply reply = controller_.execute(command).value_or(Reply{});
    if (reply.data.empty()) continue;
    ++with_data;
    ASSERT_TRUE(command.sgl.is_keyed());
    ASSERT_EQ(reply.data.size(), command.sgl.length());
  }
  EXPECT_GT(with_data, 50);
}

}  // namespace
}  // namespace softdpu::test
