// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_sta.h>
#include <doca_sta_io.h>
#include <doca_sta_io_qp.h>
#include <doca_sta_subsystem.h>

#include <fstream>
#include <list>

#include "doca/sta/host.hpp"
#include "doca/sta/journal.hpp"
#include "doca/sta/program_drive.hpp"
#include "support/command.hpp"
#include "support/doca_engine.hpp"

/// The cases hold on Soft-RoCE too, except in the suites whose name begins with SoftwareDevice.
namespace softdpu::test {

/// Only our device makes a finding of it.
inline void expect_refused_access() {
  if (getenv("SOFTDPU_RDMA")) return;
  EXPECT_EQ(take_broken_rule(), "verbs.remote-access");
}

inline doca_error_t submit(doca_sta_producer_task_send* task) {
  return doca_task_submit(doca_sta_producer_send_task_as_task(task));
}

/// A main context and an I/O context, each on its own engine, configured and not started.
class StaContexts : public ::testing::Test {
 protected:
  static constexpr auto succeeded = Ending::callback<true>, failed = Ending::callback<false>;

  void SetUp() override {
    const doca_data data{.ptr = &journal};
    ASSERT_OK(doca_sta_create(dev.get(), &sta));
    main_engine.connect(doca_sta_as_ctx(sta));
    ASSERT_OK(doca_sta_add_dev(sta, dev.get()));
    ASSERT_OK(doca_sta_subsystem_task_rm_ns_set_conf(sta, succeeded, failed));
    ASSERT_OK(doca_sta_be_task_destroy_queue_set_conf(sta, succeeded, failed));
    ASSERT_OK(doca_sta_event_be_timeout_register_cb(sta, Journal::on_timeout, data));
    ASSERT_OK(doca_sta_event_eu_err_register_cb(sta, Journal::on_unit_error, data));
    ASSERT_OK(doca_sta_event_cqe_notify_register_cb(sta, Journal::on_notice, data));
    io = new_io(io_engine);
  }

  void TearDown() override {
    if (io) {
      io_engine.stop(doca_sta_io_as_ctx(io));
      for (doca_sta_qp_handle* qp : qps) EXPECT_OK(doca_sta_io_qp_destroy(io, qp));
      EXPECT_OK(doca_sta_io_destroy(io));
    }
    main_engine.stop(doca_sta_as_ctx(sta));
    EXPECT_OK(doca_sta_destroy(sta));
  }

  doca_sta_io* new_io(const Engine& engine) {
    const doca_data data{.ptr = &journal};
    doca_sta_io* made = nullptr;
    EXPECT_OK(doca_sta_io_create(sta, &made));
    engine.connect(doca_sta_io_as_ctx(made));
    EXPECT_OK(doca_sta_io_non_offload_register_cb(made, Journal::on_command, data));
    EXPECT_OK(doca_sta_io_event_transport_err_register_cb(made, Journal::on_transport_error, data));
    EXPECT_OK(doca_sta_io_task_disconnect_set_conf(made, succeeded, failed));
    EXPECT_OK(doca_sta_io_task_non_offload_set_rdma_read_conf(made, succeeded, failed));
    EXPECT_OK(doca_sta_io_task_non_offload_set_rdma_write_send_conf(made, succeeded, failed));
    return made;
  }

  void start() {
    ASSERT_OK(doca_ctx_start(doca_sta_as_ctx(sta)));
    ASSERT_OK(doca_ctx_start(doca_sta_io_as_ctx(io)));
  }

  std::vector<doca_sta_eu_handle*> units() const {
    uint32_t count = 0;
    EXPECT_OK(doca_sta_get_max_num_eus_available(sta, &count));
    std::vector<doca_sta_eu_handle*> all(count);
    EXPECT_OK(doca_sta_get_eu_handle(sta, all.data(), &count));
    all.resize(count);
    return all;
  }

  /// Summed over the execution units.
  uint64_t counted(const std::string& name) const {
    uint64_t total = 0;
    for (doca_sta_eu_handle* unit : units())
      total += counts_from(doca_sta_get_eu_stats, unit)[name];
    return total;
  }

  Dev dev = open_device();
  Dev second;  // for a test that adds one, so that it outlives the contexts
  Engine main_engine, io_engine;
  Journal journal;
  doca_sta* sta = nullptr;
  doca_sta_io* io = nullptr;
  std::vector<doca_sta_qp_handle*> qps;  // those that are left to destroy
};

/// Those, running, with a listener, a subsystem and a back end that has no queue yet.
class StaTarget : public StaContexts {
 protected:
  struct Link : Host {
    using Host::Host;
    doca_sta_qp_handle* qp = nullptr;
  };
  enum class Step { read, send, write_send };

  void SetUp() override {
    StaContexts::SetUp();
    ASSERT_OK(doca_sta_mem_allocator_register(sta, ScatteredBus::allocate, ScatteredBus::free,
                                              ScatteredBus::translate));
    before_start();
    start();
    ASSERT_OK(doca_sta_subsystem_create(sta, "nqn.2024-01.org.example:disk", &subsystem));
    ASSERT_OK(doca_sta_subsystem_add_dev(subsystem, dev.get()));
    ASSERT_OK(doca_sta_be_create(sta, &back_end));
  }

  void TearDown() override {
    StaContexts::TearDown();
    EXPECT_EQ(ScatteredBus::allocations, 0);
  }

  virtual void before_start() {}

  Where where() const { return {device_host(), port_of(listener)}; }

  /// Skips the events of earlier connections.
  rdma_cm_event next_event(rdma_cm_event_type type) const {
    for (rdma_cm_event* event = nullptr; side.readable(60'000);) {
      MUST(rdma_get_cm_event(side.channel(), &event));
      const rdma_cm_event copy = *event;
      MUST(rdma_ack_cm_event(event));
      if (copy.event == type) return copy;
    }
    throw std::runtime_error(std::string("no ") + rdma_event_str(type));
  }
  rdma_cm_id* next_request() const { return next_event(RDMA_CM_EVENT_CONNECT_REQUEST).id; }

  doca_sta_qp_handle* accept(doca_sta_subs_handle* joined) {
    doca_sta_qp_handle* qp = nullptr;
    EXPECT_OK(doca_sta_io_qp_connect(io, dev.get(), next_request(), nullptr, 0, joined, &qp));
    EXPECT_OK(doca_sta_io_qp_connect_established(io, qp));
    return qps.emplace_back(qp);
  }

  Link& connect(doca_sta_subs_handle* joined, bool listening = true) {
    Link& host = hosts.emplace_back(where(), listening);
    host.qp = accept(joined);
    host.expect(RDMA_CM_EVENT_ESTABLISHED);
    return host;
  }
  Link& connect() { return connect(subsystem); }

  /// Every wait sleeps on the engine's handle, so a lost wake-up fails the test.
  static doca_error_t await(const Engine& engine, const Ending& ending) {
    EXPECT_TRUE(engine.sleep_until([&] { return ending.status.has_value(); }));
    return ending.status.value_or(DOCA_ERROR_TIME_OUT);
  }

  Passed next_passed() {
    if (!io_engine.sleep_until([&] { return !journal.passed.empty(); }))
      throw std::runtime_error("no command");
    const Passed passed = journal.passed.front();
    journal.passed.pop_front();
    return passed;
  }

  doca_sta_producer_task_send* new_task(Step step, const Passed& passed, Ending& ending,
                                        uint16_t status = 0) const {
    doca_sta_producer_task_send* task = nullptr;
    Reply reply(passed.id(), status);
    const auto respond = step == Step::send
                             ? doca_sta_io_task_non_offload_rdma_send_alloc_init
                             : doca_sta_io_task_non_offload_rdma_write_send_alloc_init;
    EXPECT_OK(step == Step::read
                  ? doca_sta_io_task_non_offload_rdma_read_alloc_init(io, ending.data(), passed.qp,
                                                                      passed.token, &task)
                  : respond(io, ending.data(), passed.qp, reply.bytes.data(), passed.token, &task));
    return task;
  }

  doca_error_t perform(Step step, const Passed& passed, uint16_t status = 0) {
    Ending ending;
    EXPECT_OK(submit(new_task(step, passed, ending, status)));
    return await(io_engine, ending);
  }

  void begin_disconnect(doca_sta_qp_handle* qp, Ending& ending) const {
    doca_sta_producer_task_send* task = nullptr;
    EXPECT_OK(doca_sta_io_task_disconnect_alloc_init(io, ending.data(), qp, &task));
    EXPECT_OK(submit(task));
  }

  /// Destroys the QP inside the disconnect task's callback.
  void close(doca_sta_qp_handle* qp) {
    Ending ending{.then = [&] { EXPECT_OK(doca_sta_io_qp_destroy(io, qp)); }};
    begin_disconnect(qp, ending);
    EXPECT_OK(await(io_engine, ending));
    std::erase(qps, qp);
  }

  void begin_removal(doca_sta_ns_handle* removed, Ending& ending) const {
    doca_sta_producer_task_send* task = nullptr;
    EXPECT_OK(doca_sta_subsystem_task_rm_ns_alloc_init(subsystem, removed, ending.data(), &task));
    EXPECT_OK(submit(task));
  }

  static void begin_removal(doca_sta_be_q_handle* removed, Ending& ending) {
    doca_sta_producer_task_send* task = nullptr;
    EXPECT_OK(doca_sta_be_destroy_queue_task_alloc_init(removed, ending.data(), &task));
    EXPECT_OK(submit(task));
  }

  template <class Handle>
  void remove(Handle* removed) const {
    Ending ending;
    begin_removal(removed, ending);
    EXPECT_OK(await(main_engine, ending));
  }

  Side side;
  Own<rdma_cm_id> listener = side.listening({device_host()});
  doca_sta_subs_handle* subsystem = nullptr;
  doca_sta_be_handle* back_end = nullptr;
  doca_sta_ns_handle* space = nullptr;
  std::list<Link> hosts;
};

/// NSID 1 is a file, served by softdpu's controller.
class StaWithFile : public StaTarget {
 protected:
  static constexpr uint64_t blocks = 8 * mebibyte / 512;

  void SetUp() override {
    StaTarget::SetUp();
    std::filesystem::resize_file(write_file(path, ""), blocks * 512);
    softdpu_nvme* made = nullptr;
    ASSERT_OK(softdpu_nvme_create(&made));
    drive.reset(made);
    uint32_t nsid = 0;
    ASSERT_OK(softdpu_nvme_add_namespace(made, path.c_str(), 512, 0, &nsid, nullptr, 0));
    ASSERT_OK(softdpu_nvme_add_sta_queue(made, dev.get(), back_end, 64, &queue));
    ASSERT_OK(doca_sta_subsystem_add_ns(subsystem, 1, 512, nsid, back_end, &space));
  }

  Bytes in_file(uint64_t lba, size_t length) const {
    Bytes bytes(length);
    std::ifstream(path).seekg(lba * 512).read(reinterpret_cast<char*>(bytes.data()), length);
    return bytes;
  }

  /// Writes, and reads back through another part of the host's memory.
  void expect_service(Host& host, uint64_t seed = 1) const {
    const Bytes data = pattern(8192, seed);
    host.put(data);
    EXPECT_EQ(host.ask(host.transfer(write_opcode, 64, 8192)), status::success);
    EXPECT_EQ(host.ask(host.transfer(read_opcode, 64, 8192, 8192)), status::success);
    EXPECT_TRUE(host.data(8192, 8192) == data);
  }

  std::filesystem::path path = scratch() / "disk.img";
  Held<softdpu_nvme, softdpu_nvme_destroy> drive;
  doca_sta_be_q_handle* queue = nullptr;
};

/// NSID 1 is namespace 7 of a controller that the test works, with a queue of 4 entries.
class StaWithProgramDrive : public StaTarget {
 protected:
  void SetUp() override {
    StaTarget::SetUp();
    ASSERT_OK(drive.add_to(back_end));
    ASSERT_OK(doca_sta_subsystem_add_ns(subsystem, 1, 512, 7, back_end, &space));
  }

  ProgramDrive drive{dev.get(), 4};
};

}  // namespace softdpu::test
