// SPDX-License-Identifier: Apache-2.0
// What the checker finds in plain verbs programs, after the posting call has returned.

#include <gmock/gmock.h>
#include <sys/mman.h>

#include "support/rule_case.hpp"
#include "verbs/device/endpoint.hpp"

namespace softdpu::test {
namespace {

struct QueuePairs : testing::Test {
  Card card;
  Memory memory{card, 4096};
  Endpoint sender{card}, receiver{card};
};

RULE_CASE_F(QueuePairs, WritingToAReadOnlyRegion, "verbs.remote-access",
            .says = {"ibv_post_send: IBV_WC_REM_ACCESS_ERR: a write of 24 bytes at 0x",
                     " with key 0x", "(wr_id 0x7 ",
                     "lacks IBV_ACCESS_REMOTE_WRITE; the key is for 512 bytes at 0x",
                     ", with IBV_ACCESS_REMOTE_READ\n  at try_post ("}) {
  const Memory target(card, 512, faulty ? IBV_ACCESS_REMOTE_READ : all_access);
  connect(sender, receiver);
  sender.perform(Endpoint::request(IBV_WR_RDMA_WRITE, target.remote(), 7), {memory.sge(0, 24)});
}

RULE_CASE_F(QueuePairs, ReadingPastTheEndOfARegion, "verbs.remote-access",
            .says = {"outside the registered range; the key is for 512 bytes"}) {
  const Memory target(card, 512);
  connect(sender, receiver);
  sender.perform(Endpoint::request(IBV_WR_RDMA_READ, target.remote() + (faulty ? 505 : 504)),
                 {memory.sge(0, 8)});
}

RULE_CASE_F(QueuePairs, ReadingThroughAQueuePairThatOnlyTakesWrites, "verbs.remote-access",
            .says = {"the peer's queue pair lacks IBV_ACCESS_REMOTE_READ"}) {
  const Endpoint limited(card, {.access = faulty ? IBV_ACCESS_REMOTE_WRITE : all_access});
  connect(sender, limited);
  sender.perform(Endpoint::request(IBV_WR_RDMA_READ, memory.remote() + 8), {memory.sge(0, 8)});
}

RULE_CASE_F(QueuePairs, SendingWithNoReceive, "verbs.send-stalled",
            .environment = {"SOFTDPU_STALL_AFTER=0.02"},
            .says = {"a send of 200000 bytes (wr_id 0x9 ", "\n  at try_post ("}) {
  const Memory large(card, 200'000), room(card, 200'000);
  connect(sender, receiver);
  if (!faulty) receiver.post_receive({room.whole()});
  sender.post(Endpoint::request(IBV_WR_SEND, {}, 9), {large.whole()});
  if (faulty) {
    ASSERT_TRUE(eventually([] { return was_reported("verbs.send-stalled"); }));
    receiver.post_receive({room.whole()});
  }
  EXPECT_EQ(sender.next().status, IBV_WC_SUCCESS);
}

RULE_CASE_F(QueuePairs, UnmappingAPostedReceive, "verbs.unmapped-in-flight") {
  constexpr size_t size = 4096;
  char* page = size + static_cast<char*>(mmap(nullptr, 3 * size, PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const auto region = hold(ibv_reg_mr(card.pd.get(), page, size, all_access), ibv_dereg_mr);
  connect(sender, receiver);
  receiver.post_receive({{reinterpret_cast<uintptr_t>(page), size, region->lkey}});
  if (faulty) munmap(page, size);
  EXPECT_EQ(sender.perform(Endpoint::request(IBV_WR_SEND), {memory.sge(0, 8)}),
            faulty ? IBV_WC_REM_OP_ERR : IBV_WC_SUCCESS);
}

TEST_F(QueuePairs, ABusyDomainListsWhatUsesIt) {
  EXPECT_EQ(ibv_dealloc_pd(card.pd.get()), EBUSY);
  EXPECT_EQ(take_broken_rule(), "verbs.in-use");
  EXPECT_THAT(last_report(),
              testing::AllOf(testing::HasSubstr("- a memory region, made at Memory ("),
                             testing::HasSubstr("- a queue pair and 1 more, made at create (")));
}

}  // namespace
}  // namespace softdpu::test
