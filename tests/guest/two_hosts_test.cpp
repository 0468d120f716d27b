// SPDX-License-Identifier: Apache-2.0
// DOCA RDMA between two machines. Both run this program, with TWO_HOSTS_ROLE set to "target" or
// "initiator" and TWO_HOSTS_TARGET to the target's address. They keep in step over TCP.
#include <arpa/inet.h>
#include <doca_rdma.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "support/doca_engine.hpp"
#include "support/doca_memory.hpp"
#include "support/pattern.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

constexpr uint16_t wire_port = 7000, rdma_port = 7001;

// Both sides' memory has these parts, each of many packets and not of whole ones.
constexpr size_t part = 300'008;
constexpr size_t written_at = 0, read_at = part, sent_at = 2 * part, counter_at = 3 * part;
constexpr size_t memory_size = counter_at + sizeof(uint64_t);
constexpr uint64_t target_seed = 1, initiator_seed = 2, addend = 0x1'0000'0005;
constexpr doca_be32_t immediate = 0x1234abcd;

const char* required_variable(const char* name) {
  const char* value = std::getenv(name);
  if (!value) throw std::runtime_error(std::string(name) + " is not set; run two_hosts.sh");
  return value;
}

const char* target_address() { return required_variable("TWO_HOSTS_TARGET"); }
bool is_target() { return std::string_view(required_variable("TWO_HOSTS_ROLE")) == "target"; }

int open_wire() {
  const sockaddr_in target{AF_INET, htons(wire_port), {inet_addr(target_address())}};
  const auto* address = reinterpret_cast<const sockaddr*>(&target);
  const int own = socket(AF_INET, SOCK_STREAM, 0);
  if (is_target()) {
    if (bind(own, address, sizeof target) != 0 || listen(own, 1) != 0) {
      throw std::system_error(errno, std::generic_category(), "listen");
    }
    return accept(own, nullptr, nullptr);
  }
  while (connect(own, address, sizeof target) != 0) sleep(1);  // the target may still be booting
  return own;
}

const Wire& other_host() {
  static const Wire wire(open_wire());
  return wire;
}

class TwoHosts : public testing::Test {
 protected:
  void SetUp() override {
    doca_rdma* rdma = nullptr;
    ASSERT_OK(doca_rdma_create(device_.get(), &rdma));
    rdma_.reset(rdma);
    ASSERT_OK(doca_rdma_set_permissions(rdma, rdma_access));
    ASSERT_OK(doca_rdma_set_gid_index(rdma, 1));
    using Log = CallbackLog;
    ASSERT_OK(doca_rdma_task_write_set_conf(rdma, Log::succeeded, Log::failed, 1));
    ASSERT_OK(doca_rdma_task_read_set_conf(rdma, Log::succeeded, Log::failed, 1));
    ASSERT_OK(doca_rdma_task_atomic_fetch_add_set_conf(rdma, Log::succeeded, Log::failed, 1));
    ASSERT_OK(doca_rdma_task_send_imm_set_conf(rdma, Log::succeeded, Log::failed, 1));
    ASSERT_OK(doca_rdma_task_receive_set_conf(rdma, received, Log::failed, 1));
    log_.listen_to(context());
    engine_.connect(context());
  }

  void TearDown() override { engine_.stop(context()); }

  doca_ctx* context() const { return doca_rdma_as_ctx(rdma_.get()); }

  static void received(doca_rdma_task_receive* task, doca_data user_data, doca_data log) {
    EXPECT_EQ(doca_rdma_task_receive_get_result_len(task), part);
    EXPECT_EQ(doca_rdma_task_receive_get_result_immediate_data(task), immediate);
    CallbackLog::succeeded(task, user_data, log);
  }

  void expect_success() {
    ASSERT_TRUE(engine_.run_until([&] { return !log_.endings.empty(); }));
    EXPECT_OK(log_.endings[0].status);
    log_.endings.clear();
  }

  void perform(doca_task* task) {
    ASSERT_OK(doca_task_submit(task));
    expect_success();
  }

  Buf source(const Mmap& mmap, size_t at, size_t size = part) const {
    return full_buf(inventory_.get(), mmap.get(), at, size);
  }
  Buf destination(const Mmap& mmap, size_t at, size_t size = part) const {
    return empty_buf(inventory_.get(), mmap.get(), at, size);
  }

  void serve() {
    const Buf inbox = destination(own_, sent_at);
    doca_rdma_task_receive* receive = nullptr;
    ASSERT_OK(doca_rdma_task_receive_allocate_init(rdma_.get(), inbox.get(), {}, &receive));
    ASSERT_OK(doca_task_submit(doca_rdma_task_receive_as_task(receive)));
    const std::string exported = export_rdma(own_.get(), device_.get());
    other_host().send_bytes(exported.data(), exported.size());
    expect_success();

    std::vector<uint8_t> expected = pattern(memory_size, target_seed);
    const std::vector<uint8_t> theirs = pattern(memory_size, initiator_seed);
    std::copy_n(&theirs[written_at], part, &expected[written_at]);
    std::copy_n(&theirs[sent_at], part, &expected[sent_at]);
    uint64_t counter = 0;
    std::memcpy(&counter, &expected[counter_at], sizeof counter);
    counter += addend;
    std::memcpy(&expected[counter_at], &counter, sizeof counter);
    EXPECT_TRUE(memory_ == expected);
  }

  void initiate() {
    const Mmap remote = import_mmap(device_.get(), other_host().receive_bytes());
    doca_rdma* rdma = rdma_.get();

    const Buf write_from = source(own_, written_at), write_to = destination(remote, written_at);
    doca_rdma_task_write* write = nullptr;
    ASSERT_OK(doca_rdma_task_write_allocate_init(rdma, connection, write_from.get(), write_to.get(),
                                                 {}, &write));
    perform(doca_rdma_task_write_as_task(write));

    const Buf read_from = source(remote, read_at), read_to = destination(own_, read_at);
    doca_rdma_task_read* read = nullptr;
    ASSERT_OK(doca_rdma_task_read_allocate_init(rdma, connection, read_from.get(), read_to.get(),
                                                {}, &read));
    perform(doca_rdma_task_read_as_task(read));

    const Buf counter = source(remote, counter_at, 8), old = destination(own_, counter_at, 8);
    doca_rdma_task_atomic_fetch_add* add = nullptr;
    ASSERT_OK(doca_rdma_task_atomic_fetch_add_allocate_init(rdma, connection, counter.get(),
                                                            old.get(), addend, {}, &add));
    perform(doca_rdma_task_atomic_fetch_add_as_task(add));

    const Buf message = source(own_, sent_at);
    doca_rdma_task_send_imm* send = nullptr;
    ASSERT_OK(doca_rdma_task_send_imm_allocate_init(rdma, connection, message.get(), immediate, {},
                                                    &send));
    perform(doca_rdma_task_send_imm_as_task(send));

    std::vector<uint8_t> expected = pattern(memory_size, initiator_seed);
    const std::vector<uint8_t> theirs = pattern(memory_size, target_seed);
    std::copy_n(&theirs[read_at], part, &expected[read_at]);
    std::copy_n(&theirs[counter_at], sizeof(uint64_t), &expected[counter_at]);
    EXPECT_TRUE(memory_ == expected);
  }

  void move_bytes() {
    is_target() ? serve() : initiate();
    other_host().meet();
  }

  // The connection callbacks' context is taken by the log.
  static inline doca_rdma_connection* connection = nullptr;

  Dev device_ = open_device();
  std::vector<uint8_t> memory_ = pattern(memory_size, is_target() ? target_seed : initiator_seed);
  Mmap own_ = started_mmap(device_.get(), memory_, rdma_access);
  Inventory inventory_ = started_inventory();
  Engine engine_;
  CallbackLog log_;
  Held<doca_rdma_addr, doca_rdma_addr_destroy> address_;
  Held<doca_rdma, doca_rdma_destroy> rdma_;
};

TEST_F(TwoHosts, BytesCrossAnExportedConnection) {
  ASSERT_OK(doca_ctx_start(context()));
  const void* ours = nullptr;
  size_t size = 0;
  ASSERT_OK(doca_rdma_export(rdma_.get(), &ours, &size, &connection));
  other_host().send_bytes(ours, size);
  const std::string theirs = other_host().receive_bytes();
  ASSERT_OK(doca_rdma_connect(rdma_.get(), theirs.data(), theirs.size(), connection));
  move_bytes();
}

TEST_F(TwoHosts, BytesCrossAConnectionMadeByAddress) {
  connection = nullptr;
  ASSERT_OK(doca_rdma_set_connection_state_callbacks(
      rdma_.get(),
      [](doca_rdma_connection* request, doca_data) {
        EXPECT_OK(doca_rdma_connection_accept(request, nullptr, 0));
      },
      [](doca_rdma_connection* established, doca_data, doca_data) { connection = established; },
      [](doca_rdma_connection*, doca_data, doca_data) { ADD_FAILURE() << "cannot connect"; },
      [](doca_rdma_connection*, doca_data, doca_data) {}));
  ASSERT_OK(doca_ctx_start(context()));
  if (is_target()) {
    ASSERT_OK(doca_rdma_start_listen_to_port(rdma_.get(), rdma_port));
    other_host().signal();
  } else {
    doca_rdma_addr* address = nullptr;
    ASSERT_OK(
        doca_rdma_addr_create(DOCA_RDMA_ADDR_TYPE_IPv4, target_address(), rdma_port, &address));
    address_.reset(address);
    other_host().await();
    ASSERT_OK(doca_rdma_connect_to_addr(rdma_.get(), address, {}));
  }
  ASSERT_TRUE(engine_.run_until([] { return connection != nullptr; }));
  move_bytes();
}

}  // namespace
}  // namespace softdpu::test
