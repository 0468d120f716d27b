// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <softdpu/nvme.h>

#include <fstream>
#include <optional>

#include "doca/sta/nvme_bytes.hpp"
#include "support/command.hpp"
#include "support/doca_memory.hpp"
#include "support/eventually.hpp"
#include "support/pattern.hpp"
#include "support/system_calls.hpp"

namespace softdpu::test {

using Controller = Held<softdpu_nvme, softdpu_nvme_destroy>;

inline Controller new_controller() {
  softdpu_nvme* made = nullptr;
  EXPECT_OK(softdpu_nvme_create(&made));
  return Controller(made);
}

inline std::string sparse_file(const std::filesystem::path& path, uint64_t size) {
  std::filesystem::resize_file(write_file(path, ""), size);
  return path;
}

/// A controller with one namespace, and the test as the host of one of its queues.
class NvmeDrive : public ::testing::Test {
 protected:
  static constexpr uint32_t depth = 8, page = 4096;
  static constexpr uint64_t blocks = 16384;

  void SetUp() override {
    EXPECT_EQ(add(sparse_file(path, blocks * 512)), 1);
    ASSERT_OK(softdpu_nvme_queue_create(controller.get(), dev.get(), depth, &layout, &queue));
  }

  uint32_t add(const std::string& file, uint32_t flags = 0) const {
    uint32_t nsid = 0;
    EXPECT_OK(
        softdpu_nvme_add_namespace(controller.get(), file.c_str(), 512, flags, &nsid, nullptr, 0));
    return nsid;
  }

  void ring(uint16_t doorbell, uint32_t position) const {
    position %= depth;
    std::memcpy(start_of(layout.doorbells) + doorbell, &position, sizeof position);
  }

  void send(const Request& request) {
    std::memcpy(start_of(layout.sq) + sq_tail++ % depth * 64, request.bytes.data(), 64);
    ring(layout.sq_doorbell_offset, sq_tail);
    EXPECT_OK(softdpu_nvme_queue_process(queue));
  }

  std::optional<Reply> try_receive() {
    EXPECT_OK(softdpu_nvme_queue_process(queue));
    Reply reply;
    std::memcpy(reply.bytes.data(), start_of(layout.cq) + cq_head % depth * 16, 16);
    if ((reply.bytes[14] & 1) == cq_head / depth % 2) return std::nullopt;
    ring(layout.cq_doorbell_offset, ++cq_head);
    return reply;
  }

  Reply receive() {
    std::optional<Reply> reply;
    EXPECT_TRUE(eventually([&] { return (reply = try_receive()).has_value(); }));
    return reply.value_or(Reply(0, 0x7fff));
  }

  uint16_t ask(Request request) {
    send(request.id(0x9000 + sq_tail));
    const Reply reply = receive();
    EXPECT_EQ(reply.id(), request.id());
    EXPECT_EQ(reply.sq_head(), sq_tail % depth);
    return reply.status();
  }

  uint8_t* at_page(size_t index) const {
    return static_cast<uint8_t*>(memory.get()) + index * page;
  }

  /// Of up to two pages, at the start of the test's memory.
  Request transfer(uint8_t opcode, uint64_t lba, uint32_t count = 8, uint32_t nsid = 1) const {
    return Request(opcode, nsid).blocks(lba, count).prps(at_page(0), at_page(1));
  }

  void put(const Bytes& data) const { std::memcpy(at_page(0), data.data(), data.size()); }
  Bytes got(size_t length) const { return {at_page(0), at_page(0) + length}; }

  Bytes in_file(uint64_t lba, size_t length) const {
    Bytes bytes(length);
    std::ifstream(path).seekg(lba * 512).read(reinterpret_cast<char*>(bytes.data()), length);
    return bytes;
  }

  std::unique_ptr<void, void (*)(void*)> memory{softdpu_nvme_zmalloc(64 * page, page, nullptr),
                                                softdpu_nvme_free};
  Dev dev = open_device();
  Controller controller = new_controller();
  std::string path = scratch() / "disk.img";
  softdpu_nvme_queue_layout layout{};
  softdpu_nvme_queue* queue = nullptr;
  uint32_t sq_tail = 0, cq_head = 0;
};

}  // namespace softdpu::test
