// SPDX-License-Identifier: Apache-2.0
// What all the engines share.

#include <dlfcn.h>
#include <doca_dma.h>
#include <sys/mman.h>

#include "oracles.hpp"
#include "support/peer.hpp"
#include "tools/softdpu/launcher.hpp"

namespace softdpu::test {
namespace {

struct Accelerator : testing::Test, Compressor {};

TEST_F(Accelerator, LargeAndSmallJobsCompleteInOrderAndWakeASleeper) {
  std::vector<std::pair<std::string, doca_buf*>> jobs;
  for (unsigned index = 0; index < 40; ++index) {
    const std::string plain = random_text(index % 3 ? 100 : 600'000 / (1 + index), index);
    jobs.emplace_back(plain, room(plain.size() + 200));
    ASSERT_OK(doca_task_submit(deflating(holding(plain), jobs.back().second, index)));
  }
  EXPECT_EQ(doca_ctx_stop(context), DOCA_ERROR_IN_PROGRESS);

  ASSERT_TRUE(await(jobs.size()));

  for (size_t index = 0; index < jobs.size(); ++index) {
    EXPECT_EQ(log.endings[index].user_data, index);
    EXPECT_TRUE(zlib_inflate(contents(jobs[index].second), 1 << 20) == jobs[index].first);
  }
}

TEST_F(Accelerator, ALargeJobIsDoneByAnotherThread) {
  const std::string plain = random_text(8 << 20, 1), packed = zlib_deflate(plain, 1);
  doca_task* task = inflating(holding(packed), room(plain.size()));
  const auto nanoseconds_on = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  };
  const auto others_time = [&] {
    const int64_t all = nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
    return all - nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
  };
  const int64_t before = others_time();

  ASSERT_OK(perform(task));

  EXPECT_GT(others_time() - before, 500'000) << "no CPU inflates 8 MiB in half a millisecond";
}

TEST_F(Accelerator, AJobThatIsFreedInFlightCallsNobodyAndTheNextGoesOn) {
  const std::string plain = random_text(1 << 20, 1);
  doca_buf *abandoned = room(2 << 20), *kept = room(2 << 20);
  ASSERT_OK(doca_task_submit(deflating(holding(plain), abandoned, 1)));
  free_tasks();
  expect_report("task.freed-in-flight");

  ASSERT_OK(perform(deflating(holding(plain), kept, 2)));

  EXPECT_EQ(log.endings[0].user_data, 2);
  EXPECT_EQ(data_length(abandoned), 0);
  EXPECT_TRUE(zlib_inflate(contents(kept), plain.size()) == plain);
}

TEST_F(Accelerator, MissingMemoryFailsTheJobFlushesTheNextAndStopsTheContext) {
  constexpr size_t size = 1 << 20;
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const Mmap hollow = started_mmap(dev.get(), pages, size);
  const Buf from = full_buf(inventory.get(), hollow.get(), 0, size);
  mprotect(static_cast<char*>(pages) + size / 2, 4096, PROT_NONE);
  doca_buf* next = room(100);
  ASSERT_OK(doca_task_submit(deflating(from.get(), room(size))));
  ASSERT_OK(doca_task_submit(deflating(holding("text"), next)));

  ASSERT_TRUE(await(2));

  EXPECT_REFUSED(log.endings[0].status, DOCA_ERROR_IO_FAILED, "buf.freed-in-flight");
  EXPECT_EQ(log.endings[1].status, DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(data_length(next), 0);
  EXPECT_EQ(state_of(context), DOCA_CTX_STATE_STOPPING);
  munmap(pages, size);
}

constexpr size_t imported_size = 200'000;

SOFTDPU_PEER(owner_of_plain_bytes) {
  const Dev dev = open_device();
  const std::string plain = random_text(imported_size, 7);
  std::string memory = plain + std::string(imported_size, 0);
  const Mmap mmap = started_mmap(dev.get(), memory.data(), memory.size(), pci_access);
  const std::string blob = export_pci(mmap.get(), dev.get());
  parent.send_bytes(blob.data(), blob.size());
  parent.await();
  EXPECT_TRUE(memory == plain + plain);
}

TEST(EnginesBetweenProcesses, AnImportIsASourceAndADestination) {
  const Peer host(owner_of_plain_bytes);
  setenv("SOFTDPU_SIDE", "dpu", 1);
  Compressor dpu;
  const Mmap imported = import_mmap(dpu.dev.get(), host.receive_bytes());
  const Buf from = full_buf(dpu.inventory.get(), imported.get(), 0, imported_size);
  const Buf to = empty_buf(dpu.inventory.get(), imported.get(), imported_size, imported_size);
  doca_buf* packed = dpu.room(imported_size);

  EXPECT_OK(dpu.perform(dpu.deflating(from.get(), packed)));
  EXPECT_OK(dpu.perform(dpu.inflating(packed, to.get())));

  EXPECT_EQ(data_length(to.get()), imported_size);
  host.signal();
}

TEST(Engines, TheirLibrariesAreLoadedOnlyByAProgramThatUsesThem) {
  const auto is_loaded = [](const char* name) {
    return dlopen(name, RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  };
  const Dev dev = open_device();
  doca_dma* dma = nullptr;
  ASSERT_OK(doca_dma_create(dev.get(), &dma));
  ASSERT_OK(doca_dma_destroy(dma));
  EXPECT_OK(doca_sha_cap_task_hash_get_supported(doca_dev_as_devinfo(dev.get()),
                                                 DOCA_SHA_ALGORITHM_SHA1));
  for (const char* name : {"libisal.so.2", "liblz4.so.1", "libxxhash.so.0", "libcrypto.so.3"})
    EXPECT_FALSE(is_loaded(name)) << name;

  const Coder coder;

  EXPECT_TRUE(is_loaded("libisal.so.2"));
  EXPECT_FALSE(is_loaded("libcrypto.so.3"));
}

struct CardsEngines : testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, CardsEngines, testing::Values("bf2", "bf3"));

TEST_P(CardsEngines, AreOnlyThoseThatItHas) {
  setenv("SOFTDPU_CARD", GetParam(), 1);
  const bool is_bf2 = std::string_view(GetParam()) == "bf2";
  const auto only = [](bool has) { return has ? DOCA_SUCCESS : DOCA_ERROR_NOT_SUPPORTED; };
  Rig<doca_compress, doca_compress_create, doca_compress_as_ctx, doca_compress_destroy> rig;
  const doca_devinfo* info = doca_dev_as_devinfo(rig.dev.get());
  uint64_t size = 0;

  EXPECT_EQ(doca_compress_cap_task_compress_deflate_is_supported(info), only(is_bf2));
  EXPECT_EQ(doca_compress_cap_task_decompress_lz4_stream_get_max_buf_size(info, &size),
            only(!is_bf2));
  uint32_t length = 0;
  EXPECT_EQ(doca_compress_cap_task_compress_deflate_get_max_buf_list_len(info, &length),
            only(is_bf2));
  EXPECT_EQ(doca_ec_cap_get_max_buf_list_len(info, &length), only(!is_bf2));
  EXPECT_EQ(doca_sha_cap_task_hash_get_supported(info, DOCA_SHA_ALGORITHM_SHA512), only(is_bf2));
  EXPECT_EQ(doca_aes_gcm_cap_task_encrypt_is_supported(info), only(!is_bf2));
  EXPECT_EQ(doca_ec_cap_task_create_is_supported(info), only(!is_bf2));
  EXPECT_OK(doca_compress_cap_task_decompress_deflate_get_max_buf_size(info, &size));
  EXPECT_EQ(size, is_bf2 ? 128 << 20 : 2 << 20);

  EXPECT_EQ(doca_compress_task_compress_deflate_set_conf(rig.handle, CallbackLog::succeeded,
                                                         CallbackLog::failed, 1),
            only(is_bf2));
  EXPECT_EQ(doca_compress_task_decompress_lz4_block_set_conf(rig.handle, CallbackLog::succeeded,
                                                             CallbackLog::failed, 1),
            only(!is_bf2));
  expect_report("card.lacks-feature", is_bf2 ? "no LZ4 decompression; a BlueField-3 has"
                                             : "no deflate compression; a BlueField-2 has");
  doca_sha* sha = nullptr;
  doca_ec* ec = nullptr;
  EXPECT_REFUSED(is_bf2 ? doca_ec_create(rig.dev.get(), &ec) : doca_sha_create(rig.dev.get(), &sha),
                 DOCA_ERROR_NOT_SUPPORTED, "card.lacks-feature");
  EXPECT_OK(doca_ctx_start(rig.context));
}

SOFTDPU_PEER(watched_encrypter) {
  Encrypter rig;
  rig.use_key(std::string(32, 'K'));
  doca_buf* to = rig.room(20);
  EXPECT_EQ(rig.perform(rig.encrypting(rig.holding("text"), to)), DOCA_ERROR_IO_FAILED);
  EXPECT_OK(rig.perform(rig.tasks.back()));
  parent.signal();
  parent.await();
}

TEST(Engines, FaultsTracesAndTopWorkOnThemAndShowNoKey) {
  const std::string trace = scratch() / "trace.json";
  Peer program(watched_encrypter,
               {"SOFTDPU_TRACE=" + trace, "SOFTDPU_FAULT=task=doca_aes_gcm_task_encrypt,nth=1"});
  program.await();
  EXPECT_TRUE(eventually([&] {
    return run({launcher, "top", "--once", "--interval", "0.05"}).out.find("AES-GCM context #1") !=
           std::string::npos;
  }));
  program.signal();
  ASSERT_EQ(program.join(), 0);

  const std::string events = read_file(trace);
  EXPECT_EQ(occurrences(events, "\"doca_aes_gcm_task_encrypt\""), 4);
  EXPECT_EQ(occurrences(events, "KKKK") + occurrences(events, "4b4b4b"), 0);
}

TEST(Engines, UnderChaosADestinationIsStaleAtFirstAndFillsWithoutProgress) {
  setenv("SOFTDPU_CHAOS", "3", 1);
  Hasher rig;
  doca_buf *from = rig.holding("abc"), *to = rig.room(32);
  const volatile char* digest = rig.memory.back().data();
  int early = 0;
  for (int round = 0; round < 8; ++round) {
    rig.memory.back()[0] = '?';
    rig.log.endings.clear();
    ASSERT_OK(doca_buf_reset_data_len(to));
    ASSERT_OK(doca_task_submit(rig.hashing(from, to)));
#ifndef ENGINES_TEST_SANITIZED  // these reads are the race that the test is about
    early += *digest != '?';
    EXPECT_TRUE(eventually([&] { return *digest != '?'; }));
#endif
    ASSERT_TRUE(rig.await(1));
    EXPECT_EQ(*digest, '\xba');
  }
  EXPECT_LT(early, 4);
}

TEST(ColdStorageExample, GetsAFileBackAfterLosingTwoBlocksOfEachStripe) {
  const std::string bytes = random_text(2'500'000, 1) + random_bytes(700'001, 2);
  const std::string original = write_file(scratch() / "original", bytes), copy = scratch() / "copy";

  for (const Words& options : {Words{}, {"--chaos", "1"}}) {
    std::filesystem::remove(copy);
    const Outcome outcome =
        run(Words{launcher, "run", "--strict"} + options + Words{"--", EXAMPLE, original, copy});

    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("4 stripes"));
    EXPECT_TRUE(read_file(copy) == bytes);
  }
}

TEST_F(Accelerator, ABadJobThatIsFreedInFlightStopsNothing) {
  doca_buf* to = room(100);
  ASSERT_OK(doca_task_submit(deflating(holding("text"), to)));
  ASSERT_OK(doca_task_submit(deflating(nullptr, to)));
  doca_task_free(tasks.back());
  tasks.pop_back();
  expect_report("task.freed-in-flight");

  ASSERT_TRUE(await(1));

  EXPECT_OK(log.endings[0].status);
  EXPECT_EQ(state_of(context), DOCA_CTX_STATE_RUNNING);
}

}  // namespace
}  // namespace softdpu::test
