// SPDX-License-Identifier: Apache-2.0
// What a program does to a buffer while its task is in flight.

#include <sys/mman.h>

#include "doca/comch/connected.hpp"
#include "doca/dma/copier.hpp"
#include "doca/rdma/endpoint.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

/// Does `action` before the callbacks in the faulty twin, and after them in the other.
template <class Action, class Await>
void around_callbacks(bool too_early, Action action, Await await) {
  if (too_early) action();
  await();
  if (!too_early) action();
}

struct Pages {
  static constexpr size_t size = 4096;
  void unmap() const { ASSERT_EQ(munmap(start, size), 0); }

  // Far below where the kernel maps things, so that nothing fills the hole.
  char* const start =
      static_cast<char*>(mmap(reinterpret_cast<void*>(0x2000'0000), size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

struct DmaFlight : testing::Test, Copier {
  template <class Action>
  void copy_and(const Buf& source, const Buf& destination, bool too_early, Action action) {
    log.endings.clear();
    ASSERT_OK(doca_task_submit(new_task(source, destination)));
    around_callbacks(too_early, action, [&] { EXPECT_EQ(engine.drain(), 1); });
    EXPECT_OK(log.endings.at(0).status);
  }

  Bytes memory = Bytes(8192);
  Mmap mmap = started_mmap(dev.get(), memory);
};

RULE_CASE_F(DmaFlight, ReleasingADmaSource, "buf.released-in-flight",
            .says = {"softdpu: doca_buf_dec_refcount: warning: buffer #1 was released",
                     "- DMA copy task #1 was submitted at copy_and"}) {
  Buf from = source(mmap, 0, 64);
  copy_and(from, room(mmap, 64, 64), faulty, [&] { from.reset(); });
}

RULE_CASE_F(DmaFlight, ReleasingAndRetakingADestinationLongAfterTheStart,
            "buf.released-in-flight") {
  for (int round = 0; round < 100; ++round) {
    Buf to = room(mmap, 64, 64);
    copy_and(source(mmap, 0, 64), to, faulty && round == 99, [&] {
      to.reset();
      to = room(mmap, 128, 64);
    });
  }
}

RULE_CASE_F(DmaFlight, RewritingADmaSource, "buf.rewritten-in-flight",
            .says = {"the 4096 bytes at 0x", "were changed while DMA copy task #1"}) {
  copy_and(source(mmap, 0, 4096), room(mmap, 4096, 4096), faulty, [&] { ++memory[2000]; });
}

RULE_CASE_F(DmaFlight, RewritingASourceLongAfterTheStart, "buf.rewritten-in-flight",
            .environment = {"SOFTDPU_STRICT=checks"}) {
  for (int round = 0; round < 100; ++round) {
    copy_and(source(mmap, 0, 64), room(mmap, 64, 64), faulty && round == 99, [&] { ++memory[9]; });
  }
}

RULE_CASE_F(DmaFlight, UnmappingADmaSource, "buf.freed-in-flight", .says = {"were unmapped"}) {
  const Pages pages;
  const Mmap mapped = started_mmap(dev.get(), pages.start, Pages::size);
  copy_and(source(mapped, 0, 64), room(mmap, 0, 64), faulty, [&] { pages.unmap(); });
}

#if !defined(__SANITIZE_THREAD__)  // whose allocator cannot be asked
RULE_CASE_F(DmaFlight, FreeingASmallDestination, "buf.freed-in-flight", .says = {"were freed"}) {
  Bytes block(200);
  const Mmap mapped = started_mmap(dev.get(), block);
  copy_and(source(mmap, 0, 64), room(mapped, 64, 64), faulty, [&] { Bytes().swap(block); });
}

RULE_CASE_F(DmaFlight, FreeingALargerSource, "buf.freed-in-flight", .says = {"were freed"}) {
  Bytes block(20'000);
  const Mmap mapped = started_mmap(dev.get(), block);
  copy_and(source(mapped, 64, 64), room(mmap, 0, 64), faulty, [&] { Bytes().swap(block); });
}
#endif

struct RdmaFlight : EndpointPair {
  RdmaFlight() { connect(); }
  void finish_both(doca_error_t expected = DOCA_SUCCESS) {
    EXPECT_EQ(a.finish(), expected);
    EXPECT_EQ(b.finish(), expected);
  }
};

RULE_CASE_F(RdmaFlight, ReleasingAnRdmaReceivesBuffer, "buf.released-in-flight") {
  Buf into = b.empty(0, 64);
  b.receive(into.get());
  a.send(a.data(0, 64));
  around_callbacks(
      faulty, [&] { into.reset(); }, [&] { finish_both(); });
}

RULE_CASE_F(RdmaFlight, RewritingAnRdmaSource, "buf.rewritten-in-flight", .says = {"at write ("}) {
  a.write(a.data(0, 64), a.remote_room(0, 64));
  around_callbacks(
      faulty, [&] { ++a.memory[63]; }, [&] { EXPECT_OK(a.finish()); });
}

TEST_F(RdmaFlight, ALaterReadMayLandInAWritesSource) {
  std::ranges::fill(b.memory, 'b');
  a.write(a.data(0, 8), a.remote_room(0, 8));
  a.read(a.remote_data(64, 8), a.room(0, 8));
  EXPECT_OK(a.finish());
  EXPECT_OK(a.finish());
  EXPECT_EQ(a.memory[0], 'b');
  EXPECT_NE(b.memory[0], 'b');
}

RULE_CASE_F(RdmaFlight, UnmappingAnRdmaReceive, "buf.freed-in-flight",
            .also = {"rdma.receive-failed", "rdma.send-refused"}) {
  const Pages pages;
  const Mmap mapped = started_mmap(b.dev.get(), pages.start, Pages::size);
  const Buf into = empty_buf(b.inventory.get(), mapped.get(), 0, 64);
  b.receive(into.get());
  around_callbacks(
      faulty, [&] { pages.unmap(); },
      [&] {
        a.send(a.data(0, 64));
        finish_both(faulty ? DOCA_ERROR_IO_FAILED : DOCA_SUCCESS);
      });
}

struct ComchFlight : Connected {
  ComchFlight() { consumer.start(); }
  void finish_both() const { EXPECT_TRUE(producer.await_endings(1) && consumer.await_endings(1)); }

  ComchConsumer consumer{server};
  ComchProducer producer{client};
};

RULE_CASE_F(ComchFlight, ReleasingAComchSource, "buf.released-in-flight") {
  consumer.post(consumer.room(64));
  Buf message = producer.loose_holding("hello");
  ASSERT_OK(producer.send(consumer.id, message.get()));
  around_callbacks(
      faulty, [&] { message.reset(); }, [&] { finish_both(); });
}

RULE_CASE_F(ComchFlight, RewritingAComchSource, "buf.rewritten-in-flight") {
  consumer.post(consumer.room(64));
  ASSERT_OK(producer.send(consumer.id, producer.holding("hello")));
  around_callbacks(
      faulty, [&] { producer.memory[0] = 'j'; }, [&] { finish_both(); });
}

RULE_CASE_F(ComchFlight, UnmappingAComchReceive, "buf.freed-in-flight",
            .also = {"comch.receive-withdrawn"}) {
  const Pages pages;
  const Mmap mapped = started_mmap(server.dev.get(), pages.start, Pages::size, pci_access);
  ComchConsumer own(server, Pages::size, mapped.get());
  own.start();
  own.post(own.keep(empty_buf(own.inventory.get(), mapped.get(), 0, 64)));
  doca_buf* message = producer.holding("hello");
  around_callbacks(
      faulty, [&] { pages.unmap(); },
      [&] {
        ASSERT_TRUE(eventually([&] { return producer.send(own.id, message) == DOCA_SUCCESS; }));
        EXPECT_TRUE(producer.await_endings(1) && own.await_endings(1));
      });
}

}  // namespace
}  // namespace softdpu::test
