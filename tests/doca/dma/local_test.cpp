// SPDX-License-Identifier: Apache-2.0
#include <sys/mman.h>
#include <unistd.h>

#include "doca/dma/copier.hpp"

namespace softdpu::test {
namespace {

struct DmaTest : testing::Test, Copier {
  /// try_submit refuses the task, and a plain submit fails at completion, under the same rule.
  void expect_invalid(const Buf& source, const Buf& destination, const char* rule) {
    doca_task* task = new_task(source, destination);
    EXPECT_REFUSED(doca_task_try_submit(task), DOCA_ERROR_INVALID_VALUE, rule);
    doca_task_free(task);
    EXPECT_REFUSED(copy(source, destination), DOCA_ERROR_IO_FAILED, rule);
    EXPECT_THAT(last_report(), testing::HasSubstr("DOCA_ERROR_IO_FAILED"));
    EXPECT_EQ(output, Bytes(output.size()));
  }

  Bytes input = pattern(4096, 1), output = Bytes(4096);
  Mmap from = started_mmap(dev.get(), input, DOCA_ACCESS_FLAG_LOCAL_READ_ONLY);
  Mmap to = started_mmap(dev.get(), output);
};

TEST_F(DmaTest, EachCopyIsAppendedToTheDestination) {
  const Buf destination = room(to, 1, 300);

  ASSERT_OK(copy(source(from, 7, 100), destination));
  ASSERT_OK(copy(source(from, 107, 200), destination));

  EXPECT_EQ(data_length(destination.get()), 300U);
  EXPECT_EQ(slice(output, 1, 300), slice(input, 7, 300));
  EXPECT_EQ(output[0] | output[301], 0);
}

TEST_F(DmaTest, ALongCopyIsExactWhereverItsEndsLieInTheirPages) {
  constexpr size_t page = 4096, start = 4 * page, length = 10'001;
  const Bytes before = pattern(10 * page, 3);
  for (const size_t boundary : {page, 3 * page, 5 * page, 7 * page}) {  // the middle two overlap
    for (size_t target = boundary - 1; target <= boundary + 33; ++target) {
      Bytes memory = before, expected = before;
      std::copy_n(&before[start], length, &expected[target]);
      const Mmap both = started_mmap(dev.get(), memory);

      ASSERT_OK(copy(source(both, start, length), room(both, target, length)));

      ASSERT_TRUE(memory == expected) << "to offset " << target;
    }
  }
}

TEST_F(DmaTest, ListsMayBeSplitDifferently) {
  const Buf sources = source(from, 0, 10), destinations = room(to, 1000, 25);
  chain(sources.get(), room(from, 500, 50));
  chain(sources.get(), source(from, 10, 90));
  chain(destinations.get(), full_buf(inventory.get(), to.get(), 3000, 16));
  const doca_buf* partly_filled = chain(destinations.get(), room(to, 0, 200));
  const doca_buf* unused = chain(destinations.get(), room(to, 2000, 8));

  ASSERT_OK(copy(sources, destinations));

  EXPECT_EQ(slice(output, 1000, 25), slice(input, 0, 25));
  EXPECT_EQ(slice(output, 0, 75), slice(input, 25, 75));
  EXPECT_EQ(slice(output, 75, 925), Bytes(925));
  EXPECT_EQ(slice(output, 1025, 3071), Bytes(3071));
  EXPECT_EQ(data_length(destinations.get()), 25U);
  EXPECT_EQ(data_length(partly_filled), 75U);
  EXPECT_EQ(data_length(unused), 0U);
}

TEST_F(DmaTest, BytesMoveWithoutPollingButLengthsWaitForTheCompletion) {
  const Buf data = source(from, 0, 4096), destination = room(to, 0, 4096);
  ASSERT_OK(doca_task_submit(new_task(data, destination)));
  EXPECT_EQ(output, input);
  EXPECT_EQ(data_length(destination.get()), 0U);
  EXPECT_TRUE(log.endings.empty());

  EXPECT_TRUE(engine.progress());

  EXPECT_EQ(log.endings.size(), 1U);
  EXPECT_EQ(data_length(destination.get()), 4096U);
}

TEST_F(DmaTest, TasksCompleteInOrderOnePerCallAndWakeASleeper) {
  const Buf data = source(from, 0, 8), shared = room(to, 0, 8);
  ASSERT_OK(doca_pe_request_notification(engine.get()));
  for (uint64_t tag = 0; tag < task_count; ++tag)
    ASSERT_OK(doca_task_submit(new_task(data, shared, tag)));
  doca_dma_task_memcpy* none = nullptr;
  EXPECT_EQ(doca_dma_task_memcpy_alloc_init(dma, data.get(), shared.get(), {}, &none),
            DOCA_ERROR_NO_MEMORY);
  EXPECT_TRUE(engine.readable());

  ASSERT_EQ(engine.drain(), task_count);

  for (uint64_t tag = 0; tag < task_count; ++tag) EXPECT_EQ(log.endings[tag].user_data, tag);
  EXPECT_EQ(data_length(shared.get()), 8U);
}

TEST_F(DmaTest, AFailureFlushesLaterTasksAndStopsTheContext) {
  const Buf good = source(from, 0, 8), nothing = room(from, 0, 8);
  const Buf first = room(to, 0, 8), second = room(to, 8, 8), third = room(to, 16, 8);
  ASSERT_OK(doca_task_submit(new_task(good, first)));
  ASSERT_OK(doca_task_submit(new_task(nothing, second)));
  ASSERT_OK(doca_task_submit(new_task(good, third)));
  EXPECT_EQ(take_broken_rule(), "");

  engine.drain();

  EXPECT_EQ(take_broken_rule(), "dma.empty-source");
  ASSERT_EQ(log.endings.size(), 3U);
  EXPECT_EQ(log.endings[0].status, DOCA_SUCCESS);
  EXPECT_EQ(log.endings[1].status, DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(log.endings[2].status, DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(slice(output, 8, 16), Bytes(16));
  EXPECT_EQ(data_length(third.get()), 0U);
  EXPECT_THAT(log.states, testing::ElementsAre(DOCA_CTX_STATE_RUNNING, DOCA_CTX_STATE_STOPPING,
                                               DOCA_CTX_STATE_IDLE));
}

TEST_F(DmaTest, AStopLetsSubmittedTasksComplete) {
  const Buf data = source(from, 0, 8), destination = room(to, 0, 8);
  ASSERT_OK(doca_task_submit(new_task(data, destination)));
  EXPECT_EQ(doca_ctx_stop(context), DOCA_ERROR_IN_PROGRESS);
  EXPECT_REFUSED(doca_dma_destroy(dma), DOCA_ERROR_IN_USE, "dma.destroy-when-idle");

  engine.drain();

  ASSERT_EQ(log.endings.size(), 1U);
  EXPECT_OK(log.endings[0].status);
  EXPECT_EQ(state_of(context), DOCA_CTX_STATE_IDLE);
}

TEST_F(DmaTest, FreeingASubmittedTaskCancelsItsCallback) {
  const Buf data = source(from, 0, 8), destination = room(to, 0, 8);
  doca_task* task = new_task(data, destination);
  ASSERT_OK(doca_task_submit(task));
  doca_task_free(task);
  EXPECT_EQ(take_broken_rule(), "task.freed-in-flight");
  EXPECT_EQ(engine.drain(), 0U);
  EXPECT_EQ(data_length(destination.get()), 0U);
}

TEST_F(DmaTest, ATaskMayGetItsBuffersLater) {
  const Buf data = source(from, 0, 4096), destination = room(to, 0, 4096);
  expect_invalid(data, nullptr, "dma.no-buffer");
  doca_dma_task_memcpy* task = nullptr;
  ASSERT_OK(doca_dma_task_memcpy_alloc_init(dma, nullptr, nullptr, {}, &task));

  doca_dma_task_memcpy_set_src(task, data.get());
  doca_dma_task_memcpy_set_dst(task, destination.get());

  EXPECT_EQ(doca_dma_task_memcpy_get_src(task), data.get());
  EXPECT_EQ(doca_dma_task_memcpy_get_dst(task), destination.get());
  ASSERT_OK(doca_task_try_submit(doca_dma_task_memcpy_as_task(task)));
  EXPECT_EQ(engine.drain(), 1U);
  EXPECT_EQ(output, input);
}

TEST_F(DmaTest, TheDestinationNeedsRoomBehindItsData) {
  expect_invalid(source(from, 0, 9), room(to, 0, 8), "buf.no-room");
  expect_invalid(source(from, 0, 8), source(to, 0, 8), "buf.no-room");
}

TEST_F(DmaTest, TheDestinationMustBeWritable) {
  const Mmap read_only = started_mmap(dev.get(), output, DOCA_ACCESS_FLAG_LOCAL_READ_ONLY);
  expect_invalid(source(from, 0, 8), room(read_only, 0, 8), "access.read-only");
}

TEST_F(DmaTest, BothMmapsNeedTheContextsDevice) {
  const Dev other = open_device(1);
  const Mmap elsewhere = started_mmap(other.get(), output);
  expect_invalid(source(from, 0, 8), room(elsewhere, 0, 8), "access.not-registered");
  expect_invalid(source(elsewhere, 0, 8), room(to, 0, 8), "access.not-registered");
}

TEST_F(DmaTest, AnRdmaImportIsOutOfReach) {
  const Mmap shared = started_mmap(dev.get(), output, rdma_access);
  const Mmap imported = import_mmap(dev.get(), export_rdma(shared.get(), dev.get()));
  expect_invalid(source(from, 0, 8), room(imported, 0, 8), "access.rdma-import");
}

TEST_F(DmaTest, AReleasedBufferIsNoticed) {
  const Buf destination = room(to, 0, 8);
  doca_task* task = new_task(source(from, 0, 8), destination);
  EXPECT_REFUSED(doca_task_try_submit(task), DOCA_ERROR_INVALID_VALUE, "buf.released-in-use");
  doca_task_free(task);
}

TEST_F(DmaTest, TheLimitsAreThoseThatTheDeviceReports) {
  const doca_devinfo* info = doca_dev_as_devinfo(dev.get());
  uint64_t most_bytes = 0;
  uint32_t most_buffers = 0;
  ASSERT_OK(doca_dma_cap_task_memcpy_is_supported(info));
  ASSERT_OK(doca_dma_cap_task_memcpy_get_max_buf_size(info, &most_bytes));
  ASSERT_OK(doca_dma_cap_task_memcpy_get_max_buf_list_len(info, &most_buffers));

  Bytes large(2 * most_bytes + 2);
  const Mmap both = started_mmap(dev.get(), large);
  EXPECT_OK(copy(source(both, 0, most_bytes), room(both, most_bytes + 1, most_bytes + 1)));
  expect_invalid(source(both, 0, most_bytes + 1), room(both, most_bytes + 1, most_bytes + 1),
                 "dma.too-big");

  const Buf list = source(from, 0, 1);
  for (uint32_t count = 1; count < most_buffers; ++count) chain(list.get(), source(from, count, 1));
  EXPECT_OK(copy(list, room(both, 0, 4096)));
  EXPECT_EQ(slice(large, 0, most_buffers), slice(input, 0, most_buffers));
  chain(list.get(), source(from, 0, 1));
  expect_invalid(list, room(to, 0, 4096), "dma.list-too-long");
}

TEST_F(DmaTest, ItIsConfiguredWhileIdle) {
  uint32_t most_tasks = 0;
  uint8_t ordered = 2;
  ASSERT_OK(doca_dma_cap_get_max_num_tasks(dma, &most_tasks));
  const auto configure = [&](uint32_t count) {
    return doca_dma_task_memcpy_set_conf(dma, CallbackLog::succeeded, CallbackLog::failed, count);
  };
  EXPECT_REFUSED(configure(1), DOCA_ERROR_BAD_STATE, "ctx.idle");
  EXPECT_REFUSED(doca_dma_set_ordered_completions(dma, 1), DOCA_ERROR_BAD_STATE, "ctx.idle");
  ASSERT_OK(doca_ctx_stop(context));

  EXPECT_REFUSED(configure(most_tasks + 1), DOCA_ERROR_INVALID_VALUE, "task.count");
  EXPECT_OK(configure(most_tasks));
  ASSERT_OK(doca_dma_set_ordered_completions(dma, 1));
  ASSERT_OK(doca_dma_get_ordered_completions(dma, &ordered));
  EXPECT_EQ(ordered, 1);
  doca_gpu_dma* gpu = nullptr;
  EXPECT_REFUSED(doca_dma_get_gpu_handle(dma, &gpu), DOCA_ERROR_NOT_SUPPORTED,
                 "hardware.not-modelled");
}

TEST_F(DmaTest, ADmabufIsReachedAtTheAddressesThatItWasGiven) {
  constexpr size_t offset = 5000;
  const int file = memfd_create("dmabuf", MFD_CLOEXEC);
  ASSERT_EQ(ftruncate(file, offset + 4096), 0);
  const Mmap dmabuf = new_mmap();
  ASSERT_OK(doca_mmap_set_dmabuf_memrange(dmabuf.get(), file, reinterpret_cast<void*>(0x100),
                                          offset, 4096));
  ASSERT_OK(doca_mmap_set_permissions(dmabuf.get(), pci_access));
  ASSERT_OK(doca_mmap_add_dev(dmabuf.get(), dev.get()));
  ASSERT_OK(doca_mmap_start(dmabuf.get()));
  const Mmap imported = import_mmap(dev.get(), export_pci(dmabuf.get(), dev.get()));

  ASSERT_OK(copy(source(from, 0, 96), room(dmabuf, 0, 96)));
  ASSERT_OK(copy(source(from, 96, 4000), room(imported, 96, 4000)));

  ASSERT_EQ(pread(file, output.data(), output.size(), offset), 4096);
  EXPECT_EQ(output, input);
  close(file);
}

}  // namespace
}  // namespace softdpu::test
