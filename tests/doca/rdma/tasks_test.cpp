// SPDX-License-Identifier: Apache-2.0
// The bytes that each task of the CPU data path moves.

#include "doca/rdma/endpoint.hpp"

namespace softdpu::test {
namespace {

constexpr size_t long_message = 50'000;  // several packets, and several of our device's pieces

/// Its memory starts as pattern 9. It has no task type, and never calls progress.
SOFTDPU_PEER(rdma_passive_target) {
  struct Target : RdmaSide {
    Target() : RdmaSide(rdma_access) {}
  } target;
  const Engine engine;
  engine.connect(target.context());
  target.put(0, pattern(long_message, 9));
  target.put_word(60'000, 40);
  target.start();
  target.join(parent);
  serve_memory(target, parent);
  EXPECT_OK(doca_ctx_stop(target.context()));
  EXPECT_OK(doca_rdma_destroy(target.rdma));
}

class RdmaOneSidedBetweenProcesses : public testing::Test {
 protected:
  RdmaOneSidedBetweenProcesses() {
    EXPECT_OK(doca_rdma_set_max_send_buf_list_len(end.rdma, 3));
    end.start();
    end.join(peer);
  }

  uint64_t word_of_peer(size_t offset) {
    end.put(1024, memory_of(peer, offset, 8));
    return end.word(1024);
  }

  Peer peer{rdma_passive_target};
  Endpoint end;
};

TEST_F(RdmaOneSidedBetweenProcesses, AWriteJoinsItsListAndAppendsToTheDestination) {
  const Bytes message = pattern(long_message, 1);
  end.put(100'000, {message.begin(), message.begin() + 7});
  end.put(3, {message.begin() + 7, message.end()});
  doca_buf* source = end.data(100'000, 7);
  chain(source, end.empty(0, 1));
  chain(source, end.full(3, long_message - 7));
  doca_buf* destination = end.remote_room(0, 60'000);
  EXPECT_OK(doca_buf_set_data_len(destination, 5));

  end.write(source, destination);
  EXPECT_OK(end.finish());
  end.read(nullptr, nullptr);  // a write has landed once a later read completes
  EXPECT_OK(end.finish());

  EXPECT_EQ(data_length(destination), 5 + long_message);
  Bytes expected = pattern(5, 9);
  expected.insert(expected.end(), message.begin(), message.end());
  expected.push_back(0);
  EXPECT_EQ(memory_of(peer, 0, expected.size()), expected);
}

TEST_F(RdmaOneSidedBetweenProcesses, AReadFillsItsListInOrderAndNoFurther) {
  doca_buf* first = end.room(100'000, 10);
  EXPECT_OK(doca_buf_set_data_len(first, 4));
  doca_buf* second = chain(first, end.empty(1, 60'000));

  doca_rdma_task_read* task = end.read(end.remote_data(0, long_message), first);
  EXPECT_OK(end.finish());

  EXPECT_EQ(doca_rdma_task_read_get_result_len(task), long_message);
  EXPECT_EQ(data_length(first), 10U);
  EXPECT_EQ(data_length(second), long_message - 6);
  Bytes landed = end.bytes(100'004, 6);
  const Bytes rest = end.bytes(1, long_message - 6);
  landed.insert(landed.end(), rest.begin(), rest.end());
  EXPECT_EQ(landed, pattern(long_message, 9));
  EXPECT_EQ(end.word(long_message - 5), 0U);
  EXPECT_EQ(memory_of(peer, 0, long_message), landed);
}

TEST_F(RdmaOneSidedBetweenProcesses, FetchAddGivesTheValueBefore) {
  doca_buf* results = end.room(0, 16);
  end.fetch_add(end.remote_data(60'000, 8), results, 2);
  EXPECT_OK(end.finish());
  end.fetch_add(end.remote_room(60'000, 8), results, uint64_t{1} << 40);
  EXPECT_OK(end.finish());

  EXPECT_EQ(data_length(results), 16U);
  EXPECT_EQ(end.word(0), 40U);
  EXPECT_EQ(end.word(8), 42U);
  EXPECT_EQ(word_of_peer(60'000), 42 + (uint64_t{1} << 40));
}

TEST_F(RdmaOneSidedBetweenProcesses, CompareAndSwapSwapsOnlyOnAMatch) {
  doca_buf* results = end.room(0, 24);
  for (const auto& [expected, replacement] : {std::pair{41, 1}, {40, 2}, {40, 3}}) {
    doca_rdma_task_atomic_cmp_swp* task = nullptr;
    EXPECT_OK(doca_rdma_task_atomic_cmp_swp_allocate_init(end.rdma, end.connection,
                                                          end.remote_data(60'000, 8), results,
                                                          expected, replacement, no_data, &task));
    EXPECT_OK(end.run(doca_rdma_task_atomic_cmp_swp_as_task(task)));
  }
  EXPECT_THAT((std::array{end.word(0), end.word(8), end.word(16)}), ElementsAre(40, 40, 2));
  EXPECT_EQ(word_of_peer(60'000), 2U);
}

SOFTDPU_PEER(rdma_messenger) {
  Endpoint end;
  end.start();
  end.join(parent);
  end.put(0, pattern(long_message, 5));
  end.send(end.data(0, long_message));
  doca_rdma_task_send_imm* send = nullptr;
  EXPECT_OK(doca_rdma_task_send_imm_allocate_init(end.rdma, end.connection, end.data(0, 3),
                                                  0x11223344, no_data, &send));
  EXPECT_OK(doca_task_submit(doca_rdma_task_send_imm_as_task(send)));
  doca_rdma_task_write_imm* write = nullptr;
  EXPECT_OK(doca_rdma_task_write_imm_allocate_init(end.rdma, end.connection, end.data(0, 5000),
                                                   end.remote_room(200'000, 5000), 0xABCD, no_data,
                                                   &write));
  EXPECT_OK(doca_task_submit(doca_rdma_task_write_imm_as_task(write)));
  EXPECT_OK(doca_rdma_task_write_imm_allocate_init(end.rdma, end.connection, nullptr, nullptr, 7,
                                                   no_data, &write));
  EXPECT_OK(doca_task_submit(doca_rdma_task_write_imm_as_task(write)));
  for (int i = 0; i < 4; ++i) EXPECT_OK(end.finish());
}

TEST(RdmaMessagesBetweenProcesses, EachKindWaitsForAReceiveAndArrivesInOrder) {
  Peer peer(rdma_messenger);
  Endpoint end;
  EXPECT_OK(doca_rdma_task_receive_set_dst_buf_list_len(end.rdma, 2));
  end.start();
  end.join(peer);
  const auto take = [&](doca_buf* into, doca_rdma_opcode opcode, uint32_t length) {
    doca_rdma_task_receive* task = end.receive(into);
    EXPECT_OK(end.finish());
    EXPECT_EQ(doca_rdma_task_receive_get_result_opcode(task), opcode);
    EXPECT_EQ(doca_rdma_task_receive_get_result_len(task), length);
    return doca_rdma_task_receive_get_result_immediate_data(task);
  };

  doca_buf* first = end.room(0, 1000);
  doca_buf* second = chain(first, end.empty(1000, 60'000));
  take(first, DOCA_RDMA_OPCODE_RECV_SEND, long_message);
  EXPECT_EQ(data_length(first) + data_length(second), long_message);
  EXPECT_EQ(end.bytes(0, long_message), pattern(long_message, 5));

  doca_buf* appended = end.room(100'000, 16);
  EXPECT_OK(doca_buf_set_data_len(appended, 2));
  EXPECT_EQ(take(appended, DOCA_RDMA_OPCODE_RECV_SEND_WITH_IMM, 3), 0x11223344U);
  EXPECT_EQ(end.bytes(100'002, 3), pattern(3, 5));

  EXPECT_EQ(take(appended, DOCA_RDMA_OPCODE_RECV_WRITE_WITH_IMM, 5000), 0xABCDU);
  EXPECT_EQ(data_length(appended), 5U);
  EXPECT_EQ(end.bytes(200'000, 5000), pattern(5000, 5));

  EXPECT_EQ(take(nullptr, DOCA_RDMA_OPCODE_RECV_WRITE_WITH_IMM, 0), 7U);
  EXPECT_EQ(peer.join(), 0);
}

SOFTDPU_PEER(rdma_event_owner) {
  Endpoint end;
  const OwnedSyncEvent event = started_sync_event(end.dev.get());
  end.start();
  end.join(parent);
  send_event(parent, event.get());
  EXPECT_OK(doca_sync_event_wait_gt(event.get(), 100, UINT64_MAX));
  EXPECT_EQ(value_of(event.get()), 105U);
  parent.meet();
}

TEST(RdmaSyncEventsBetweenProcesses, SetGetAndAddRunInOrderAndWakeTheOwner) {
  const Peer peer(rdma_event_owner);
  Endpoint end;
  end.start();
  end.join(peer);
  const OwnedRemoteSyncEvent event = import_event(end.dev.get(), peer.receive_bytes());
  end.put_word(0, 5);
  doca_rdma_task_remote_net_sync_event_notify_set* set = nullptr;
  doca_rdma_task_remote_net_sync_event_get* get = nullptr;
  doca_rdma_task_remote_net_sync_event_notify_add* add = nullptr;
  EXPECT_OK(doca_rdma_task_remote_net_sync_event_notify_set_allocate_init(
      end.rdma, end.connection, event.get(), end.data(0, 8), no_data, &set));
  EXPECT_OK(doca_rdma_task_remote_net_sync_event_get_allocate_init(
      end.rdma, end.connection, event.get(), end.room(8, 64), no_data, &get));
  EXPECT_OK(doca_rdma_task_remote_net_sync_event_notify_add_allocate_init(
      end.rdma, end.connection, event.get(), end.room(128, 8), 100, no_data, &add));

  EXPECT_OK(doca_task_submit(doca_rdma_task_remote_net_sync_event_notify_set_as_task(set)));
  EXPECT_OK(end.run(doca_rdma_task_remote_net_sync_event_get_as_task(get)));
  EXPECT_OK(end.finish());
  EXPECT_OK(end.run(doca_rdma_task_remote_net_sync_event_notify_add_as_task(add)));

  EXPECT_EQ(doca_rdma_task_remote_net_sync_event_get_get_result_len(get), 8U);
  EXPECT_EQ(data_length(doca_rdma_task_remote_net_sync_event_get_get_dst_buf(get)), 8U);
  EXPECT_EQ(end.word(8), 5U);
  EXPECT_EQ(end.word(128), 5U);
  peer.meet();
}

SOFTDPU_PEER(rdma_pci_owner) {
  const Dev dev = open_device();
  Bytes memory = pattern(8192, 6);
  const Mmap mmap = started_mmap(dev.get(), memory, rdma_access | pci_access);
  const std::string blob = export_pci(mmap.get(), dev.get());
  parent.send_bytes(blob.data(), blob.size());
  parent.await();
  parent.send_bytes(memory.data(), memory.size());
}

SOFTDPU_PEER(rdma_pci_middle) {
  Endpoint end;
  end.mmap = import_mmap(end.dev.get(), parent.receive_bytes());
  end.start();
  end.join(parent);
  end.send(end.data(10, 100));
  EXPECT_OK(end.finish());
  parent.await();
}

TEST(SoftwareDeviceImportsBetweenProcesses, AThirdProcessReachesAPciImportThatIsExportedAgain) {
  const Peer owner(rdma_pci_owner);
  const Peer middle(rdma_pci_middle, {"SOFTDPU_SIDE=dpu"});
  const std::string blob = owner.receive_bytes();
  middle.send_bytes(blob.data(), blob.size());
  Endpoint end;
  end.start();
  end.join(middle);

  end.receive(end.room(30'000, 100));
  EXPECT_OK(end.finish());
  end.read(end.remote_data(0, 4096), end.room(0, 4096));
  EXPECT_OK(end.finish());
  end.put(20'000, pattern(4096, 7));
  end.write(end.data(20'000, 4096), end.remote_room(4096, 4096));
  EXPECT_OK(end.finish());

  EXPECT_EQ(end.bytes(0, 4096), pattern(4096, 6));
  EXPECT_EQ(end.bytes(30'000, 100), end.bytes(10, 100));
  EXPECT_EQ(memory_of(owner, 4096, 4096), pattern(4096, 7));
  middle.signal();
}

TEST(RdmaBacklog, MoreTasksThanTheQueueHoldsRunInOrderWithOneCallbackForEachProgress) {
  constexpr size_t count = 100;
  Endpoint receiver(count), sender(count);
  EXPECT_OK(doca_rdma_set_send_queue_size(sender.rdma, 4));
  receiver.start();
  sender.start();
  sender.join(receiver);
  sender.put(0, pattern(8 * count, 8));
  for (size_t i = 0; i < count; ++i) sender.send(sender.data(8 * i, 8), i);
  for (size_t i = 0; i < count; ++i) receiver.receive(receiver.room(8 * i, 8), i);

  size_t delivered = 0;
  ASSERT_TRUE(eventually([&] {
    delivered += sender.engine.progress() + receiver.engine.progress();
    EXPECT_EQ(delivered, sender.endings.size() + receiver.endings.size());
    return delivered == 2 * count;
  }));

  EXPECT_EQ(receiver.bytes(0, 8 * count), pattern(8 * count, 8));
  for (size_t i = 0; i < count; ++i) {
    EXPECT_EQ(sender.endings[i].user_data, i);
    EXPECT_EQ(receiver.endings[i].user_data, i);
  }
}

constexpr size_t echo_rounds = 50;

SOFTDPU_PEER(rdma_sleepy_echo) {
  Endpoint end;
  end.start();
  end.join(parent);
  for (size_t round = 0; round < echo_rounds; ++round) {
    const Buf message = end.empty(0, 8);
    end.receive(message.get());
    ASSERT_TRUE(end.engine.sleep_until([&] { return end.endings.size() == 2 * round + 1; }));
    end.send(message.get());
    ASSERT_TRUE(end.engine.sleep_until([&] { return end.endings.size() == 2 * round + 2; }));
  }
}

TEST(RdmaSleepBetweenProcesses, CompletionsWakeAnEngineThatSleeps) {
  Peer peer(rdma_sleepy_echo);
  Endpoint end;
  end.start();
  end.join(peer);
  for (size_t round = 0; round < echo_rounds; ++round) {
    end.put_word(0, round + 1);
    const Buf question = end.full(0, 8), answer = end.empty(8, 8);
    end.receive(answer.get());
    end.send(question.get());
    ASSERT_TRUE(end.engine.sleep_until([&] { return end.endings.size() == 2 * round + 2; }));
    ASSERT_EQ(end.word(8), round + 1);
  }
  EXPECT_EQ(peer.join(), 0);
}

}  // namespace
}  // namespace softdpu::test
