// SPDX-License-Identifier: Apache-2.0
// Sets up DMA, Comch, RDMA and the DPA while short of one resource. Each call starts with none to
// spare and is repeated with a little more, so it fails at each point where it can.

#include <doca_dma.h>

#include <set>

#include "doca/rdma/endpoint.hpp"
#include "kernels.h"
#include "processes.hpp"
#include "squeeze.hpp"
#include "support/doca_comch.hpp"
#include "support/doca_dpa.hpp"

namespace softdpu::test {
namespace {

constexpr size_t swept_bytes = 1024;

SOFTDPU_PEER(sweeps_partner) {
  become_the_chosen_user();
  parent.await();
  ComchServer server;
  server.start();
  Bytes memory = pattern(swept_bytes, 2);
  const Mmap mmap = started_mmap(server.dev.get(), memory, pci_access);
  const std::string blob = export_pci(mmap.get(), server.dev.get());
  parent.send_bytes(blob.data(), blob.size());

  // A start that failed half-way may have come and gone before the one that worked.
  doca_comch_connection* client = nullptr;
  server.after_event = [&] {
    if (server.events.back() == "+1") client = server.connection;
  };
  parent.await();
  ASSERT_TRUE(server.engine.run_until([&] { return client != nullptr; }));
  server.connection = client;
  ComchProducer producer(server);
  EXPECT_OK(producer.send(1, producer.holding("by Comch")));
  EXPECT_TRUE(producer.await_endings(1));

  Endpoint end;
  end.start();
  const std::string description = RdmaSide::trade(parent, end.export_connection());
  parent.await();
  end.connect(description);
  end.receive(end.room(0, swept_bytes));
  EXPECT_OK(end.finish());
  end.send(end.data(0, swept_bytes));
  EXPECT_OK(end.finish());
  take_reports();
  parent.meet();
}

#define SWEEP(...) sweep(#__VA_ARGS__, [&] { return __VA_ARGS__; })

class Sweep : public testing::Test {
 protected:
  using Call = std::function<doca_error_t()>;
  /// Makes a call with only so much room.
  using Shortage = std::function<doca_error_t(unsigned room, const Call&)>;

  static Shortage short_of(int resource) {
    return [resource](unsigned room, const Call& call) {
      const Squeeze squeeze(resource, room);
      return call();
    };
  }

  /// Each failure must say `cause`, and the calls that begin as in `victims` must be among them.
  void set_up_everything(const Wire& partner, Shortage shortage, std::string cause,
                         const Words& victims) {
    shortage_ = std::move(shortage);
    cause_ = std::move(cause);
    log_.states.reserve(64);  // its callback runs inside the calls
    set_up_memory();
    partner.signal();
    copy_by_dma(partner);
    receive_by_comch(partner);
    echo_by_rdma(partner);
    run_kernels();
    partner.meet();
    for (const std::string& victim : victims) {
      EXPECT_THAT(failed_, testing::Contains(testing::StartsWith(victim)));
    }
    for (; !undo_.empty(); undo_.pop_back()) EXPECT_OK(undo_.back()());
  }

 private:
  void sweep(const char* text, const Call& call) {
    for (unsigned room = 0; room < 1000; ++room) {
      const doca_error_t code = shortage_(room, call);
      const std::string reports = take_reports();
      if (code == DOCA_SUCCESS || code == DOCA_ERROR_IN_PROGRESS) return;
      failed_.insert(text);
      if (reports.find(cause_) == std::string::npos) break;
    }
    throw std::runtime_error(text +
                             (" did not name the cause, or never recovered:\n" + last_report()));
  }

  template <class Object>
  void at_end(doca_error_t (*destroy)(Object*), Object* object) {
    undo_.emplace_back([=] { return destroy(object); });
  }

  /// The next call must start it.
  void prepare(doca_ctx* context) {
    SWEEP(doca_pe_connect_ctx(engine_, context));
    log_.listen_to(context);
    at_end(doca_ctx_stop, context);
  }

  template <class Done>
  void progress_until(Done done) {
    if (!eventually([&] { return doca_pe_progress(engine_) == 0 && done(); })) {
      throw std::runtime_error("nothing happened");
    }
  }
  void finish(doca_task* task) {
    const size_t before = log_.endings.size();
    EXPECT_OK(doca_task_submit(task));
    progress_until([&] { return log_.endings.size() > before; });
  }

  Bytes piece(size_t index) const {
    return {&memory_[index * swept_bytes], &memory_[index * swept_bytes] + swept_bytes};
  }
  Buf room(size_t index) const {
    return empty_buf(inventory_, mmap_, index * swept_bytes, swept_bytes);
  }

  void set_up_memory() {
    setenv("SOFTDPU_SIDE", "both", 1);
    doca_devinfo** list = nullptr;
    uint32_t count = 0;
    SWEEP(doca_devinfo_create_list(&list, &count));
    at_end(doca_devinfo_destroy_list, list);
    SWEEP(doca_dev_open(list[0], &dev_));
    at_end(doca_dev_close, dev_);
    SWEEP(doca_pe_create(&engine_));
    at_end(doca_pe_destroy, engine_);
    SWEEP(doca_mmap_create(&mmap_));
    at_end(doca_mmap_destroy, mmap_);
    SWEEP(doca_mmap_add_dev(mmap_, dev_));
    SWEEP(doca_mmap_set_memrange(mmap_, memory_.data(), memory_.size()));
    SWEEP(doca_mmap_set_permissions(mmap_, pci_access | rdma_access));
    SWEEP(doca_mmap_start(mmap_));
    const void* blob = nullptr;
    size_t size = 0;
    SWEEP(doca_mmap_export_pci(mmap_, dev_, &blob, &size));
    SWEEP(doca_mmap_export_rdma(mmap_, dev_, &blob, &size));
    SWEEP(doca_buf_inventory_create(4, &inventory_));
    at_end(doca_buf_inventory_destroy, inventory_);
    SWEEP(doca_buf_inventory_start(inventory_));
  }

  void copy_by_dma(const Wire& partner) {
    const std::string blob = partner.receive_bytes();
    doca_mmap* remote = nullptr;
    SWEEP(doca_mmap_create_from_export(nullptr, blob.data(), blob.size(), dev_, &remote));
    at_end(doca_mmap_destroy, remote);
    doca_dma* dma = nullptr;
    SWEEP(doca_dma_create(dev_, &dma));
    at_end(doca_dma_destroy, dma);
    SWEEP(doca_dma_task_memcpy_set_conf(dma, CallbackLog::succeeded, CallbackLog::failed, 1));
    prepare(doca_dma_as_ctx(dma));
    SWEEP(doca_ctx_start(doca_dma_as_ctx(dma)));
    const Buf from = full_buf(inventory_, remote, 0, swept_bytes), to = room(0);
    doca_dma_task_memcpy* task = nullptr;
    SWEEP(doca_dma_task_memcpy_alloc_init(dma, from.get(), to.get(), no_data, &task));
    finish(doca_dma_task_memcpy_as_task(task));
    EXPECT_EQ(piece(0), pattern(swept_bytes, 2));
  }

  void publish_a_comch_server() {
    const Dev dpu = open_device(2);
    const DevRep representor = open_representor(dpu.get());
    doca_comch_server* server = nullptr;
    SWEEP(doca_comch_server_create(dpu.get(), representor.get(), "ours", &server));
    SWEEP(doca_pe_connect_ctx(engine_, doca_comch_server_as_ctx(server)));
    SWEEP(doca_ctx_start(doca_comch_server_as_ctx(server)));
    EXPECT_OK(doca_ctx_stop(doca_comch_server_as_ctx(server)));
    EXPECT_OK(doca_comch_server_destroy(server));
  }

  void receive_by_comch(const Wire& partner) {
    publish_a_comch_server();
    doca_comch_client* client = nullptr;
    SWEEP(doca_comch_client_create(dev_, "test service", &client));
    at_end(doca_comch_client_destroy, client);
    prepare(doca_comch_client_as_ctx(client));
    SWEEP(doca_ctx_start(doca_comch_client_as_ctx(client)));
    progress_until([&] { return log_.states.back() == DOCA_CTX_STATE_RUNNING; });
    doca_comch_connection* connection = nullptr;
    SWEEP(doca_comch_client_get_connection(client, &connection));

    doca_comch_consumer* consumer = nullptr;
    EXPECT_OK(doca_comch_consumer_create(connection, mmap_, &consumer));
    at_end(doca_comch_consumer_destroy, consumer);
    SWEEP(doca_comch_consumer_task_post_recv_set_conf(consumer, CallbackLog::succeeded,
                                                      CallbackLog::failed, 1));
    prepare(doca_comch_consumer_as_ctx(consumer));
    SWEEP(doca_ctx_start(doca_comch_consumer_as_ctx(consumer)));
    progress_until([&] { return log_.states.back() == DOCA_CTX_STATE_RUNNING; });
    const Buf into = room(1);
    doca_comch_consumer_task_post_recv* task = nullptr;
    SWEEP(doca_comch_consumer_task_post_recv_alloc_init(consumer, into.get(), &task));
    EXPECT_OK(doca_task_submit(doca_comch_consumer_task_post_recv_as_task(task)));
    partner.signal();
    progress_until([&] { return data_length(into.get()) != 0; });
    EXPECT_EQ(text_of(into.get()), "by Comch");
  }

  void echo_by_rdma(const Wire& partner) {
    doca_rdma* rdma = nullptr;
    SWEEP(doca_rdma_create(dev_, &rdma));
    at_end(doca_rdma_destroy, rdma);
    SWEEP(doca_rdma_task_send_set_conf(rdma, CallbackLog::succeeded, CallbackLog::failed, 1));
    SWEEP(doca_rdma_task_receive_set_conf(rdma, CallbackLog::succeeded, CallbackLog::failed, 1));
    prepare(doca_rdma_as_ctx(rdma));
    SWEEP(doca_ctx_start(doca_rdma_as_ctx(rdma)));
    const void* ours = nullptr;
    size_t size = 0;
    doca_rdma_connection* connection = nullptr;
    SWEEP(doca_rdma_export(rdma, &ours, &size, &connection));
    const std::string theirs = RdmaSide::trade(partner, {static_cast<const char*>(ours), size});
    SWEEP(doca_rdma_connect(rdma, theirs.data(), theirs.size(), connection));

    const Buf from = full_buf(inventory_, mmap_, 0, swept_bytes), into = room(2);
    doca_rdma_task_send* send = nullptr;
    doca_rdma_task_receive* receive = nullptr;
    SWEEP(doca_rdma_task_send_allocate_init(rdma, connection, from.get(), no_data, &send));
    SWEEP(doca_rdma_task_receive_allocate_init(rdma, into.get(), no_data, &receive));
    partner.signal();
    finish(doca_rdma_task_send_as_task(send));
    finish(doca_rdma_task_receive_as_task(receive));
    EXPECT_EQ(piece(2), pattern(swept_bytes, 2));
  }

  void run_kernels() {
    doca_dpa* dpa = nullptr;
    SWEEP(doca_dpa_create(dev_, &dpa));
    at_end(doca_dpa_destroy, dpa);
    SWEEP(doca_dpa_set_app(dpa, limits_app));
    SWEEP(doca_dpa_start(dpa));
    doca_dpa_dev_uintptr_t heap = 0;
    SWEEP(doca_dpa_mem_alloc(dpa, 64 << 20, &heap));
    EXPECT_OK(doca_dpa_mem_free(dpa, heap));
    const OwnedSyncEvent event = dpa_sync_event(dev_, dpa);
    uint64_t handle = 0;
    SWEEP(doca_sync_event_get_dpa_handle(event.get(), dpa, &handle));
    SWEEP(doca_dpa_kernel_launch_update_set(dpa, nullptr, 0, nullptr, 0, 1, add_one, handle));
    await_value(event.get(), 1);

    const DpaThread thread = new_dpa_thread(dpa, add_one, handle);
    SWEEP(doca_dpa_thread_start(thread.get()));
    SWEEP(doca_dpa_thread_run(thread.get()));
    doca_dpa_completion* completion = nullptr;
    SWEEP(doca_dpa_completion_create(dpa, 16, &completion));
    const DpaCompletion held(completion);
    SWEEP(doca_dpa_completion_set_thread(completion, thread.get()));
    SWEEP(doca_dpa_completion_start(completion));
    EXPECT_EQ(rpc(dpa, log_and_double, uint64_t{21}), 42);
  }

  Shortage shortage_;
  std::string cause_;
  std::set<std::string> failed_;
  std::vector<Call> undo_;

  Bytes memory_ = Bytes(3 * swept_bytes);
  CallbackLog log_;
  doca_dev* dev_ = nullptr;
  doca_pe* engine_ = nullptr;
  doca_mmap* mmap_ = nullptr;
  doca_buf_inventory* inventory_ = nullptr;
};

const Words calls_that_map{"doca_mmap_export_pci",
                           "doca_mmap_create_from_export",
                           "doca_ctx_start(doca_comch_client",
                           "doca_ctx_start(doca_comch_consumer",
                           "doca_rdma_connect",
                           "doca_dpa_start"};

TEST_F(Sweep, FileSize) {
  set_up_everything(Peer(sweeps_partner), short_of(RLIMIT_FSIZE), "RLIMIT_FSIZE is",
                    calls_that_map);
}

TEST(RdmaConnect, AMessageThatCameAfterAFailedAttemptCompletesAfterTheNext) {
  Endpoint sender, receiver;
  sender.start();
  receiver.start();
  const std::string description = sender.export_connection();
  sender.connect(receiver.export_connection());
  receiver.receive(receiver.room(0, 8));
  {
    const Squeeze no_room_for_a_channel(RLIMIT_FSIZE, 0);
    EXPECT_NE(doca_rdma_connect(receiver.rdma, description.data(), description.size(),
                                receiver.connection),
              DOCA_SUCCESS);
  }
  EXPECT_THAT(take_reports(), HasSubstr("RLIMIT_FSIZE"));
  sender.put(0, pattern(8, 1));
  sender.send(sender.data(0, 8));
  ASSERT_OK(sender.finish());
  receiver.engine.drain();

  receiver.connect(description);

  EXPECT_OK(receiver.finish());
  EXPECT_EQ(receiver.bytes(0, 8), pattern(8, 1));
}

TEST_F(Sweep, Threads) {
  REQUIRE_ROOT();  // the limit counts all the threads of a user, and spares root
  const uid_t user = test_user(0);
  ASSERT_EQ(chown(scratch().c_str(), user, user), 0);
  const Peer partner(sweeps_partner, {as_user(user)});
  become(user);
  set_up_everything(
      partner, short_of(RLIMIT_NPROC), "RLIMIT_NPROC is",
      {"doca_mmap_export_pci", "doca_dpa_start", "doca_dpa_kernel_launch", "doca_dpa_thread_run"});
}

TEST_F(Sweep, InodesUnderTheFabric) {
  REQUIRE_ROOT();
  const SmallDisk disk(scratch() / "small");
  setenv("SOFTDPU_FABRIC", (disk.path + "/below/fabric").c_str(), 1);
  disk.fill();
  const auto shortage = [&](unsigned room, const Call& call) {
    disk.leave_inodes(room);
    const doca_error_t code = call();
    disk.leave_inodes(100);
    return code;
  };
  set_up_everything(Peer(sweeps_partner), shortage, "No space left on device",
                    {"doca_mmap_export_pci", "doca_ctx_start(doca_comch_server"});
}

#ifndef LIMITS_TEST_UBSAN  // which needs two descriptors to check a virtual call
TEST_F(Sweep, Descriptors) {
  set_up_everything(Peer(sweeps_partner), short_of(RLIMIT_NOFILE), "Too many open files",
                    calls_that_map);
}
#endif

#ifndef LIMITS_TEST_SANITIZED  // a sanitizer ends the process when it gets no memory
TEST_F(Sweep, AddressSpace) {
  keep_slack_in_the_heap();
  Words victims = calls_that_map;
  victims.emplace_back("doca_dpa_mem_alloc");
  set_up_everything(Peer(sweeps_partner), short_of(RLIMIT_AS), "RLIMIT_AS is", victims);
}

TEST_F(Sweep, Allocations) {
  const auto shortage = [](unsigned room, const Call& call) {
    const FailingAllocation failing(room);
    return call();
  };
  set_up_everything(Peer(sweeps_partner), shortage, "rule system.out-of-memory", calls_that_map);
}
#endif

TEST(Launch, ThatGetsTooFewThreadsFaultsItsContextAndNoOther) {
  REQUIRE_ROOT();
  const uid_t user = test_user(0);
  ASSERT_EQ(chown(scratch().c_str(), user, user), 0);
  become(user);
  const Dev dev = open_device();
  constexpr unsigned ranks = 32;
  for (const bool is_short : {true, false}) {
    const Dpa dpa = started_dpa(dev.get(), limits_app);
    const OwnedSyncEvent event = dpa_sync_event(dev.get(), dpa.get());
    const Squeeze squeeze(RLIMIT_NPROC, is_short ? ranks / 2 : 2 * ranks);
    ASSERT_OK(doca_dpa_kernel_launch_update_set(dpa.get(), nullptr, 0, nullptr, 0, ranks, add_one,
                                                dpa_handle(event.get(), dpa.get())));
    if (!is_short) return await_value(event.get(), ranks);
    ASSERT_TRUE(eventually([&] { return doca_dpa_peek_at_last_error(dpa.get()) != DOCA_SUCCESS; }));
    EXPECT_THAT(take_reports(), HasSubstr("cannot start the thread dpa-worker"));
    EXPECT_EQ(value_of(event.get()), 0);
  }
}

}  // namespace
}  // namespace softdpu::test
