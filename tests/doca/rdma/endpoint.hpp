// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <arpa/inet.h>
#include <doca_rdma.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "support/doca_engine.hpp"
#include "support/doca_memory.hpp"
#include "support/pattern.hpp"
#include "support/peer.hpp"

/// These tests also run on a system's RDMA device, so they take the first device and its own
/// addresses. What holds only on ours is in the suites named SoftwareDevice*.
namespace softdpu::test {

using Bytes = std::vector<uint8_t>;
using testing::ElementsAre;
using testing::HasSubstr;

inline constexpr doca_data no_data{};

inline std::array<uint8_t, 4> ipv4_bytes(doca_dev* dev) {
  std::array<uint8_t, 4> address{};
  EXPECT_OK(doca_devinfo_get_ipv4_addr(doca_dev_as_devinfo(dev), address.data(), address.size()));
  return address;
}

inline std::string ipv4_text(doca_dev* dev) {
  std::array<char, INET_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET, ipv4_bytes(dev).data(), text.data(), text.size());
}

/// The last GID that holds the device's IPv4 address: on a NIC with two, that is RoCE v2's.
inline uint32_t ipv4_gid_index(doca_dev* dev) {
  uint32_t count = 0;
  EXPECT_OK(doca_rdma_cap_get_gid_table_size(doca_dev_as_devinfo(dev), &count));
  std::vector<doca_rdma_gid> gids(std::min(count, 8U));
  EXPECT_OK(doca_rdma_cap_get_gid(doca_dev_as_devinfo(dev), 0, gids.size(), gids.data()));
  uint32_t found = 0;
  for (uint32_t index = 0; index < gids.size(); ++index) {
    if (std::memcmp(&gids[index].raw[12], ipv4_bytes(dev).data(), 4) == 0) found = index;
  }
  return found;
}

/// A system's ports are shared by the tests that run at once.
inline uint16_t own_port() { return 10'000 + getpid() % 20'000; }

using Addr = Held<doca_rdma_addr, doca_rdma_addr_destroy>;

inline Addr new_addr(const std::string& text, uint16_t port,
                     doca_rdma_addr_type type = DOCA_RDMA_ADDR_TYPE_IPv4) {
  doca_rdma_addr* address = nullptr;
  EXPECT_OK(doca_rdma_addr_create(type, text.c_str(), port, &address));
  return Addr(address);
}

/// A context on the first device, with registered memory. It is idle until start().
class RdmaSide {
 public:
  static constexpr size_t memory_size = 256 << 10;

  explicit RdmaSide(uint32_t memory_access) : mmap(started_mmap(dev.get(), memory, memory_access)) {
    EXPECT_OK(doca_rdma_create(dev.get(), &rdma));
    EXPECT_OK(doca_rdma_set_gid_index(rdma, ipv4_gid_index(dev.get())));
    EXPECT_OK(doca_rdma_set_permissions(rdma, rdma_access));
  }
  RdmaSide(const RdmaSide&) = delete;
  RdmaSide& operator=(const RdmaSide&) = delete;

  doca_ctx* context() const { return doca_rdma_as_ctx(rdma); }
  void start() const { EXPECT_OK(doca_ctx_start(context())); }

  /// Makes a connection, which becomes `connection`.
  std::string export_connection() {
    const void* description = "";
    size_t size = 0;
    EXPECT_OK(doca_rdma_export(rdma, &description, &size, &connection));
    return {static_cast<const char*>(description), size};
  }
  void connect(const std::string& description) const {
    EXPECT_OK(doca_rdma_connect(rdma, description.data(), description.size(), connection));
  }

  /// Connects to the other side of `wire`, and imports its memory.
  void join(const Wire& wire) {
    connect(trade(wire, export_connection()));
    remote = import_mmap(dev.get(), trade(wire, export_rdma(mmap.get(), dev.get())));
    wire.meet();
  }
  /// The same within one process, for both.
  void join(RdmaSide& other) {
    const std::string own = export_connection();
    connect(other.export_connection());
    other.connect(own);
    if (!remote) remote = import_mmap(dev.get(), export_rdma(other.mmap.get(), other.dev.get()));
  }

  static std::string trade(const Wire& wire, const std::string& bytes) {
    wire.send_bytes(bytes.data(), bytes.size());
    return wire.receive_bytes();
  }

  void put(size_t offset, const Bytes& bytes) {
    std::memcpy(&memory[offset], bytes.data(), bytes.size());
  }
  void put_word(size_t offset, uint64_t word) { std::memcpy(&memory[offset], &word, sizeof word); }
  Bytes bytes(size_t offset, size_t length) const {
    return {memory.data() + offset, memory.data() + offset + length};
  }
  uint64_t word(size_t offset) const {
    uint64_t value = 0;
    std::memcpy(&value, &memory[offset], sizeof value);
    return value;
  }

  Dev dev = open_device();
  Bytes memory = Bytes(memory_size);
  Mmap mmap;
  Mmap remote;
  doca_rdma* rdma = nullptr;
  doca_rdma_connection* connection = nullptr;

 protected:
  ~RdmaSide() = default;
};

/// The CPU data path, with every kind of task configured.
class Endpoint : public RdmaSide, public CallbackLog {
 public:
  explicit Endpoint(uint32_t tasks = 16, uint32_t memory_access = rdma_access)
      : RdmaSide(memory_access), inventory(started_inventory(4 * tasks + 16)) {
    engine.connect(context());
    listen_to(context());
    const auto configure = [&](auto set_conf) {
      EXPECT_OK(set_conf(rdma, succeeded, failed, tasks));
    };
    configure(doca_rdma_task_receive_set_conf);
    configure(doca_rdma_task_send_set_conf);
    configure(doca_rdma_task_send_imm_set_conf);
    configure(doca_rdma_task_read_set_conf);
    configure(doca_rdma_task_write_set_conf);
    configure(doca_rdma_task_write_imm_set_conf);
    configure(doca_rdma_task_atomic_cmp_swp_set_conf);
    configure(doca_rdma_task_atomic_fetch_add_set_conf);
    configure(doca_rdma_task_remote_net_sync_event_get_set_conf);
    configure(doca_rdma_task_remote_net_sync_event_notify_set_set_conf);
    configure(doca_rdma_task_remote_net_sync_event_notify_add_set_conf);
  }
  ~Endpoint() {
    engine.stop(context());
    EXPECT_OK(doca_rdma_destroy(rdma));
  }

  // Buffers, which last as long as this does.
  doca_buf* keep(Buf buf) { return buffers.emplace_back(std::move(buf)).get(); }
  Buf full(size_t at, size_t length) const {
    return full_buf(inventory.get(), mmap.get(), at, length);
  }
  Buf empty(size_t at, size_t length) const {
    return empty_buf(inventory.get(), mmap.get(), at, length);
  }
  doca_buf* data(size_t at, size_t length) { return keep(full(at, length)); }
  doca_buf* room(size_t at, size_t length) { return keep(empty(at, length)); }
  doca_buf* remote_data(size_t at, size_t length) {
    return keep(full_buf(inventory.get(), remote.get(), at, length));
  }
  doca_buf* remote_room(size_t at, size_t length) {
    return keep(empty_buf(inventory.get(), remote.get(), at, length));
  }

  // These submit a task on `connection`.
  doca_rdma_task_receive* receive(doca_buf* into, uint64_t tag = 0) const {
    doca_rdma_task_receive* task = nullptr;
    EXPECT_OK(doca_rdma_task_receive_allocate_init(rdma, into, {.u64 = tag}, &task));
    EXPECT_OK(doca_task_submit(doca_rdma_task_receive_as_task(task)));
    return task;
  }
  void send(const doca_buf* from, uint64_t tag = 0) const {
    doca_rdma_task_send* task = nullptr;
    EXPECT_OK(doca_rdma_task_send_allocate_init(rdma, connection, from, {.u64 = tag}, &task));
    EXPECT_OK(doca_task_submit(doca_rdma_task_send_as_task(task)));
  }
  void write(const doca_buf* from, doca_buf* into) const {
    doca_rdma_task_write* task = nullptr;
    EXPECT_OK(doca_rdma_task_write_allocate_init(rdma, connection, from, into, no_data, &task));
    EXPECT_OK(doca_task_submit(doca_rdma_task_write_as_task(task)));
  }
  doca_rdma_task_read* read(const doca_buf* from, doca_buf* into) const {
    doca_rdma_task_read* task = nullptr;
    EXPECT_OK(doca_rdma_task_read_allocate_init(rdma, connection, from, into, no_data, &task));
    EXPECT_OK(doca_task_submit(doca_rdma_task_read_as_task(task)));
    return task;
  }
  void fetch_add(doca_buf* word, doca_buf* before, uint64_t addend) const {
    doca_rdma_task_atomic_fetch_add* task = nullptr;
    EXPECT_OK(doca_rdma_task_atomic_fetch_add_allocate_init(rdma, connection, word, before, addend,
                                                            no_data, &task));
    EXPECT_OK(doca_task_submit(doca_rdma_task_atomic_fetch_add_as_task(task)));
  }

  /// How the next task to end does so.
  doca_error_t finish() {
    if (!engine.run_until([&] { return endings.size() > awaited_; })) return DOCA_ERROR_TIME_OUT;
    return endings[awaited_++].status;
  }
  doca_error_t run(doca_task* task) {
    EXPECT_OK(doca_task_submit(task));
    return finish();
  }

  Engine engine;
  Inventory inventory;
  std::vector<Buf> buffers;

 private:
  size_t awaited_ = 0;
};

/// Two endpoints of one process. Choose their settings, then call connect().
class EndpointPair : public testing::Test {
 protected:
  void connect() {
    a.start();
    b.start();
    a.join(b);
  }

  Endpoint b;
  Endpoint a;
};

/// A peer that takes no part: it offers its memory, then sends it back when asked.
inline void serve_memory(RdmaSide& side, const Wire& parent) {
  parent.await();
  parent.send_bytes(side.memory.data(), 64 << 10);
}

inline Bytes memory_of(const Wire& peer, size_t offset, size_t length) {
  peer.signal();
  const std::string all = peer.receive_bytes();
  return {all.begin() + offset, all.begin() + offset + length};
}

inline OwnedRemoteSyncEvent import_event(doca_dev* dev, const std::string& blob) {
  doca_sync_event_remote_net* event = nullptr;
  EXPECT_OK(doca_sync_event_remote_net_create_from_export(
      dev, reinterpret_cast<const uint8_t*>(blob.data()), blob.size(), &event));
  return OwnedRemoteSyncEvent(event);
}

inline void send_event(const Wire& wire, doca_sync_event* event) {
  const uint8_t* blob = nullptr;
  size_t size = 0;
  EXPECT_OK(doca_sync_event_export_to_remote_net(event, &blob, &size));
  wire.send_bytes(blob, size);
}

}  // namespace softdpu::test
