// SPDX-License-Identifier: Apache-2.0
// Commands that are wrong. Each gets its status, and disturbs no other connection.

#include <sys/resource.h>
#include <sys/stat.h>

#include "served.hpp"

namespace softdpu::test {
namespace {

using nvmf::BadParameter;
using nvmf::block_command;
using nvmf::Sgl;
using nvmf::host::Queue;

class Faults : public testing::Test {
 protected:
  static constexpr uint64_t blocks = mebibyte / 512;

  void TearDown() override {
    EXPECT_EQ(bystander_.read(0, 8192), wanted_.substr(0, 8192));
    EXPECT_EQ(bystander_.controller.namespace_ids(), std::vector<uint32_t>{1});
    EXPECT_TRUE(read_file(disk_) == wanted_);
  }

  static Queue bare_queue(uint16_t id) {
    return {destination().address, {id, 7, 4, 8192}, destination().timeout};
  }
  static Status send(Queue& queue, nvmf::Command command, Sgl sgl, uint32_t size = 64) {
    command.sgl = sgl;
    queue.submit_capsule(0, command, size);
    return queue.wait().front().status();
  }
  Status execute(const nvmf::Command& command, uint32_t length = 0) const {
    return client_.queue->execute(command, length).status();
  }
  Status discard(const std::vector<nvme_dsm_range>& ranges, uint32_t nsid = 1) const {
    const auto bytes = std::as_bytes(std::span(ranges));
    std::ranges::copy(bytes, client_.queue->buffer(0).begin());
    return execute({.opcode = nvme_cmd_dsm,
                    .nsid = nsid,
                    .cdw10 = static_cast<uint32_t>(ranges.size() - 1),
                    .cdw11 = NVME_DSMGMT_AD},
                   bytes.size());
  }

  std::string disk_ = make_disk("disk");
  std::string wanted_ = read_file(disk_);
  // The device rightly reports the access that a bad SGL asks for.
  Served target_{disk_, {}, {"env", "SOFTDPU_ALLOW=verbs.remote-access"}};
  Client bystander_, client_;
};

MATCHER_P(NamesBadParameter, parameter, "") {
  *result_listener << nvmf::describe(arg.status()) << ", result " << arg.result;
  return arg.status() == Status::connect_bad_parameter &&
         arg.result == static_cast<uint32_t>(parameter);
}

TEST_F(Faults, BlocksOutOfRange) {
  for (const uint8_t opcode : {nvme_cmd_read, nvme_cmd_write}) {
    EXPECT_EQ(execute(block_command(opcode, 1, blocks - 1, 2), 1024), Status::lba_out_of_range);
    EXPECT_EQ(execute(block_command(opcode, 1, UINT64_MAX, 2), 1024), Status::lba_out_of_range);
  }
  EXPECT_EQ(execute(block_command(nvme_cmd_write_zeroes, 1, blocks - 1, 2)),
            Status::lba_out_of_range);
  EXPECT_EQ(discard({{0, 8, 0}, {0, 2, UINT64_MAX}}), Status::lba_out_of_range);
  EXPECT_EQ(client_.read(blocks - 1, 512), wanted_.substr(mebibyte - 512));
}

TEST_F(Faults, AnUnknownNamespaceOrOpcode) {
  for (const uint32_t nsid : {0U, 2U, 0x10001U}) {
    EXPECT_EQ(execute(block_command(nvme_cmd_read, nsid, 0, 1), 512), Status::invalid_namespace);
    EXPECT_EQ(execute(block_command(nvme_cmd_write, nsid, 0, 16), 8192), Status::invalid_namespace);
    EXPECT_EQ(execute(block_command(nvme_cmd_write_zeroes, nsid, 0, 1)), Status::invalid_namespace);
    EXPECT_EQ(execute({.opcode = nvme_cmd_flush, .nsid = nsid}), Status::invalid_namespace);
    EXPECT_EQ(discard({{0, 8, 0}}, nsid), Status::invalid_namespace);
  }
  EXPECT_EQ(execute({.opcode = nvme_cmd_flush, .nsid = NVME_NSID_ALL}), Status::success);
  EXPECT_EQ(execute(block_command(nvme_cmd_compare, 1, 0, 1), 512), Status::invalid_opcode);
  // So the counters that stay at zero under load can rise.
  EXPECT_THAT(target_.statistics(), HasSubstr("reached the application: reads=3 writes=3"));
}

TEST_F(Faults, MalformedCapsulesOnAnIoQueue) {
  Queue& queue = *client_.queue;
  const nvmf::Command write = block_command(nvme_cmd_write, 1, 0, 2);
  nvmf::Command fused = write;
  fused.flags |= 1;
  EXPECT_EQ(send(queue, write, queue.keyed_sgl(0, 1024), 40), Status::invalid_field);
  EXPECT_EQ(send(queue, fused, queue.keyed_sgl(0, 1024)), Status::invalid_field);
  EXPECT_EQ(send(queue, write, {0, 1024 | 0x30ULL << 56}), Status::invalid_sgl_type);
  EXPECT_EQ(send(queue, write, queue.keyed_sgl(0, 512)), Status::invalid_sgl_length);
  EXPECT_EQ(send(queue, block_command(nvme_cmd_read, 1, 0, 4096), queue.keyed_sgl(0, 2 * mebibyte)),
            Status::invalid_field);
  EXPECT_EQ(send(queue, write, Sgl::of_capsule(1024), 64 + 512), Status::invalid_sgl_length);
  EXPECT_EQ(send(queue, write, {UINT64_MAX, Sgl::of_capsule(1024).packed}, 64 + 1024),
            Status::invalid_sgl_offset);
  EXPECT_EQ(execute({.opcode = nvme_cmd_dsm, .nsid = 1, .cdw10 = 1, .cdw11 = NVME_DSMGMT_AD}, 16),
            Status::invalid_sgl_length);
  EXPECT_EQ(client_.read(0, 512), wanted_.substr(0, 512));
}

TEST_F(Faults, MalformedCapsulesOnAnAdminQueue) {
  Queue queue = bare_queue(0);
  const nvmf::Command identify{.opcode = nvme_admin_identify, .cdw10 = NVME_IDENTIFY_CNS_CTRL};
  const nvmf::Command connect{.opcode = nvme_admin_fabrics, .nsid = 1, .cdw11 = 7};
  EXPECT_EQ(send(queue, identify, queue.keyed_sgl(0, 4096), 63), Status::invalid_field);
  EXPECT_EQ(send(queue, identify, Sgl::of_capsule(0)), Status::invalid_sgl_type);
  EXPECT_EQ(send(queue, identify, queue.keyed_sgl(0, 4096)), Status::sequence_error);
  EXPECT_EQ(send(queue, connect, queue.keyed_sgl(0, 512)), Status::invalid_sgl_length);
  EXPECT_EQ(send(queue, connect, Sgl::of_capsule(1024), 64 + 1000), Status::invalid_sgl_length);

  ASSERT_EQ(send_connect(queue, destination(), nvmf::any_controller, 0ms).status(),
            Status::success);
  EXPECT_EQ(send_connect(queue, destination(), nvmf::any_controller, 0ms).status(),
            Status::sequence_error);
  EXPECT_EQ(queue.execute(identify, 4096).status(), Status::sequence_error) << "not enabled yet";
}

TEST_F(Faults, AnSglOutsideTheHostsMemoryCostsOnlyItsOwnConnection) {
  Queue& queue = *client_.queue;
  Sgl astray = queue.keyed_sgl(0, 8192);
  astray.address += 64 * mebibyte;
  EXPECT_THROW(send(queue, block_command(nvme_cmd_write, 1, 0, 16), astray), std::runtime_error);

  Queue admin = bare_queue(0);
  EXPECT_THROW(send(admin, {.opcode = nvme_admin_fabrics, .nsid = 1}, Sgl::of_memory(8, 1024, 5)),
               std::runtime_error);
  EXPECT_TRUE(target_.comes_to("admin_queues=2 io_queues=1\n"));
  EXPECT_THAT(target_.output(), HasSubstr("dropped queue 1 of controller 2: remote access error"));
}

TEST_F(Faults, AnUnknownSubsystemWhoseNameStaysTextInTheLog) {
  Queue queue = bare_queue(0);
  EXPECT_THAT(send_connect(queue, destination("\x1b[2J\nlistening\xff"), nvmf::any_controller, 0ms),
              NamesBadParameter(BadParameter::subsystem_nqn));
  EXPECT_THAT(target_.output(), HasSubstr(R"(asked for \x1b[2J\x0alistening\xff: )"));
}

TEST_F(Faults, AHostWithNoNameIsServedAndOneWithAMalformedConnectIsReported) {
  nvmf::host::Destination nameless = destination();
  nameless.host_nqn = "";
  Queue queue = bare_queue(0), other = bare_queue(0);
  EXPECT_EQ(send_connect(queue, nameless, nvmf::any_controller, 0ms).status(), Status::success);
  EXPECT_THAT(target_.output(), Not(HasSubstr("refused")));

  const nvmf::Command connect{.opcode = nvme_admin_fabrics, .nsid = 1, .cdw11 = 7};
  EXPECT_EQ(send(other, connect, other.keyed_sgl(0, 512)), Status::invalid_sgl_length);
  EXPECT_THAT(target_.output(), HasSubstr("refused"));
}

TEST_F(Faults, AnIoQueueServesNothingUntilItJoinsItsOwnHostsController) {
  const uint16_t controller = client_.controller.identity().cntlid;
  Queue queue = bare_queue(2), twin = bare_queue(1);
  nvmf::host::Destination stranger = destination();
  stranger.host_nqn += "2";
  EXPECT_THAT(send_connect(queue, destination(), 999, 0ms),
              NamesBadParameter(BadParameter::controller_id));
  EXPECT_THAT(send_connect(queue, stranger, controller, 0ms),
              NamesBadParameter(BadParameter::host_nqn));
  EXPECT_EQ(queue.execute(block_command(nvme_cmd_write, 1, 0, 1), 512).status(),
            Status::sequence_error);
  EXPECT_EQ(send_connect(twin, destination(), controller, 0ms).status(), Status::sequence_error);

  EXPECT_EQ(send_connect(queue, destination(), controller, 0ms).status(), Status::success);
  EXPECT_EQ(queue.execute(block_command(nvme_cmd_read, 1, 0, 1), 512).status(), Status::success);
}

TEST_F(Faults, AQueueThatIsOutOfRangeIsRejectedWithTheReason) {
  const auto refusal_of = [](Queue::Shape shape) -> std::string {
    try {
      const Queue queue(destination().address, shape, destination().timeout);
      return "accepted";
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  };
  EXPECT_THAT(refusal_of({129, 7, 1, 1024}), HasSubstr("the queue id is out of range"));
  EXPECT_THAT(refusal_of({1, 128, 1, 1024}), HasSubstr("queue's size is out of range"));
  EXPECT_EQ(refusal_of({128, 127, 1, 1024}), "accepted");
}

TEST_F(Faults, DiscardAndWriteZeroesChangeJustTheirBlocks) {
  const auto allocated = [&] {
    struct stat facts {};
    stat(disk_.c_str(), &facts);
    return facts.st_blocks;
  };
  const auto before = allocated();
  EXPECT_EQ(discard({{0, 512, 512}, {0, 0, 0}, {0, 8, 2040}}), Status::success);
  EXPECT_LT(allocated(), before);
  nvmf::Command zeroes = block_command(nvme_cmd_write_zeroes, 1, 3, 5);
  EXPECT_EQ(execute(zeroes), Status::success);
  zeroes.cdw10 = 101;
  zeroes.cdw12 |= static_cast<uint32_t>(NVME_IO_DEAC | NVME_IO_FUA) << 16;
  EXPECT_EQ(execute(zeroes), Status::success);
  for (const auto& [first, count] : {std::pair{512, 512}, {2040, 8}, {3, 5}, {101, 5}}) {
    std::fill_n(&wanted_[first * 512], count * 512, '\0');
  }
}

TEST(FullDisk, FailsTheWritesThatDoNotFitAndNothingElse) {
  const Served target(make_sparse_disk("disk", 1024 * mebibyte));
  const Client client, bystander;
  const rlimit limit{512 * mebibyte, 512 * mebibyte};
  ASSERT_EQ(prlimit(target.pid(), RLIMIT_FSIZE, &limit, nullptr), 0);

  EXPECT_EQ(client.write(600 * mebibyte / 512, noise(4096, 2)), Status::capacity_exceeded);
  EXPECT_THAT(script("echo data | nvmf write --offset 700M"), FailsWith(1, "disk is full"));
  EXPECT_THAT(run_nvmf({"bench", "--pattern", "write", "--offset", "800M"}),
              FailsWith(1, "disk is full"));
  EXPECT_TRUE(eventually([&] { return target.has_said("disk is full"); }));

  EXPECT_EQ(client.write(0, noise(4096, 3)), Status::success);
  EXPECT_EQ(bystander.read(0, 4096), noise(4096, 3));
}

}  // namespace
}  // namespace softdpu::test
