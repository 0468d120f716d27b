// SPDX-License-Identifier: Apache-2.0
// --fault drive=..., and what --chaos does to the drive.

#include "served.hpp"

namespace softdpu::test {
namespace {

Words with_fault(const std::string& rule) {
  return {"env", "SOFTDPU_STA_TIMEOUT_MS=300", "SOFTDPU_FAULT=" + rule};
}

Status read_status(const Client& client, uint64_t block, uint32_t count = 1) {
  return client.queue->execute(nvmf::block_command(nvme_cmd_read, 1, block, count), count * 512)
      .status();
}

Status flush(const Client& client) {
  return client.queue->execute({.opcode = nvme_cmd_flush, .nsid = 1}).status();
}

Status zero(const Client& client, uint64_t block) {
  return client.queue->execute(nvmf::block_command(nvme_cmd_write_zeroes, 1, block, 1)).status();
}

const std::string some_block(512, 'a'), other_block(512, 'b');

TEST(DriveFaults, AMediaErrorStaysInItsRange) {
  const std::string disk = make_disk("disk"), before = read_file(disk);
  const Served target(disk, {}, with_fault("drive=any,lba=10-11"));
  const Client client;
  EXPECT_EQ(read_status(client, 8, 2), Status::success);
  EXPECT_EQ(read_status(client, 8, 3), Status::read_error);
  EXPECT_EQ(read_status(client, 11), Status::read_error);
  EXPECT_EQ(read_status(client, 12), Status::success);
  EXPECT_EQ(client.write(10, some_block), Status::write_fault);
  EXPECT_EQ(zero(client, 11), Status::write_fault);
  EXPECT_EQ(flush(client), Status::success);
  EXPECT_TRUE(read_file(disk) == before);
}

TEST(DriveFaults, TheNthCommandFailsAndADriveFillsUp) {
  const Served target(make_disk("disk"), {},
                      with_fault("drive=flush,nth=2;drive=any,nth=2-,full;drive=read,nsid=2"));
  const Client client;
  EXPECT_THAT((std::array{flush(client), flush(client), flush(client)}),
              testing::ElementsAre(Status::success, Status::write_fault, Status::success));
  EXPECT_EQ(client.write(0, some_block), Status::success);
  EXPECT_EQ(client.write(0, other_block), Status::capacity_exceeded);
  EXPECT_EQ(client.read(0, 512), some_block);
}

TEST(DriveFaults, ASlowCommandIsPassedButNotByAWriteToItsBlocks) {
  const Served target(make_disk("disk"), {},
                      {"env", "SOFTDPU_FAULT=drive=write,nth=1,delay=500ms"});
  const Client client;
  for (const nvmf::host::Slot slot : {0, 1, 2}) {
    client.put(slot == 0 ? some_block : other_block, slot);
    client.queue->submit(slot, nvmf::block_command(nvme_cmd_write, 1, slot / 2, 1), 512);
  }
  std::vector<int> order;
  while (order.size() < 3) {
    for (const nvmf::Completion& response : client.queue->wait())
      order.push_back(response.command_id);
  }
  EXPECT_THAT(order, testing::ElementsAre(2, 0, 1));
  EXPECT_EQ(client.read(0, 512), other_block);
}

TEST(DriveFaults, AHungDriveTimesOutAndCanStillBeRemoved) {
  const std::string disk = make_disk("disk"), before = read_file(disk);
  Served target(disk, {}, with_fault("drive=write,hang") + Words{"SOFTDPU_STRICT=0"});
  const Client client;
  EXPECT_EQ(client.write(3, some_block), Status::internal_error);
  EXPECT_NE(zero(client, 3), Status::success);
  EXPECT_EQ(read_status(client, 0), Status::success);
  target.stop(SIGINT, AllOf(HasSubstr("rule sta.drive"), HasSubstr("the disk took too long")));
  EXPECT_TRUE(read_file(disk) == before);
}

TEST(DriveFaults, AWriteThatHungCanBeTriedAgain) {
  const std::string disk = make_disk("disk");
  Served target(disk, {}, with_fault("drive=write,nth=1,hang") + Words{"SOFTDPU_STRICT=0"});
  const Client client;
  EXPECT_EQ(client.write(3, some_block), Status::internal_error);
  EXPECT_EQ(client.write(3, other_block), Status::success);
  target.stop(SIGINT, HasSubstr("rule sta.drive"));
  EXPECT_EQ(read_file(disk).substr(1536, 512), other_block);
}

TEST(DriveFaults, APowerCutLosesExactlyWhatWasNotFlushed) {
  const std::string disk = make_disk("disk");
  std::string expected = read_file(disk);
  Served target(disk, {}, with_fault("drive=read,power-cut"));
  const Client client;
  EXPECT_EQ(client.write(0, some_block), Status::success);
  EXPECT_EQ(flush(client), Status::success);
  EXPECT_EQ(client.write(0, other_block + other_block + other_block), Status::success);
  EXPECT_EQ(zero(client, 3), Status::success);
  nvmf::Command durable = nvmf::block_command(nvme_cmd_write, 1, 2, 1);
  durable.cdw12 |= NVME_IO_FUA << 16;
  client.put(some_block);
  EXPECT_EQ(client.queue->execute(durable, 512).status(), Status::success);

  EXPECT_THROW(read_status(client, 0), std::runtime_error);

  EXPECT_THAT(target.stop(SIGKILL).err, HasSubstr("3 of 3 unflushed blocks are lost"));
  EXPECT_TRUE(read_file(disk) ==
              expected.replace(0, 512, some_block).replace(1024, 512, some_block));
}

TEST(DriveFaults, ChaosReordersCommandsAndKeepsTheirData) {
  const Served target(make_disk("disk"), {}, {"env", "SOFTDPU_CHAOS=1"});
  const Client client(16);
  bool was_reordered = false;
  EXPECT_TRUE(eventually([&] {
    for (nvmf::host::Slot slot = 0; slot < 16; ++slot)
      client.queue->submit(slot, nvmf::block_command(nvme_cmd_read, 1, slot, 1), 512);
    for (int next = 0; next < 16;) {
      for (const nvmf::Completion& response : client.queue->wait())
        was_reordered |= response.command_id != next++;
    }
    return was_reordered;
  }));
  EXPECT_EQ(run_nvmf({"bench", "--pattern", "randrw", "--verify", "--duration", "200ms"}).status,
            0);
}

TEST(DriveFaults, AMistakeInARuleIsNamed) {
  for (const auto& [rule, cause] : std::map<std::string, std::string>{
           {"drive=erase", "must be read, write, flush, discard or any"},
           {"drive=flush,lba=1", "a flush has no blocks"},
           {"drive=read,lba=9-2", "lba is '9-2'"},
           {"drive=any,hang,full", "more than one of"},
           {"drive=any,code=IO_FAILED", "'code' is none of"}}) {
    EXPECT_THAT(run({launcher, "run", "--fault", rule, "--", "true"}), FailsWith(1, cause));
  }
}

}  // namespace
}  // namespace softdpu::test
