// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/plain_peer.hpp"

#include "verbs/device/endpoint.hpp"

namespace softdpu::test {

SOFTDPU_PEER(plain_one_sided) {
  const Card card;
  const Memory memory(card, plain_size), update(card, pattern(plain_size, 3));
  const Endpoint end(card);
  end.connect_over(parent);
  parent.send(ibv_sge{memory.remote().address, plain_size, memory.remote().key});
  const auto theirs = parent.receive<ibv_sge>();
  const RemoteRange remote{theirs.addr, theirs.lkey};
  parent.await();

  EXPECT_EQ(memory.bytes, pattern(plain_size, 1));
  EXPECT_EQ(end.perform(Endpoint::request(IBV_WR_RDMA_READ, remote), {memory.whole()}),
            IBV_WC_SUCCESS);
  EXPECT_EQ(memory.bytes, pattern(plain_size, 2));
  EXPECT_EQ(end.perform(Endpoint::request(IBV_WR_RDMA_WRITE, remote), {update.whole()}),
            IBV_WC_SUCCESS);
  parent.meet();
}

SOFTDPU_PEER(plain_pinger) {
  const Card card;
  const Memory out(card, pattern(plain_size, 4)), in(card, plain_size);
  const Endpoint end(card);
  end.connect_over(parent);
  for (size_t round = 0; round < plain_rounds; ++round) {
    const size_t length = 1 + round * 70;
    end.post_receive({in.whole()});
    end.post(Endpoint::request(IBV_WR_SEND), {out.sge(round, length)});
    for (const ibv_wc& completion : {end.next(), end.next()}) {
      ASSERT_EQ(completion.status, IBV_WC_SUCCESS);
      EXPECT_TRUE(completion.opcode == IBV_WC_SEND || completion.byte_len == length);
    }
    EXPECT_EQ(in.part(0, length), out.part(round, length));
  }
  parent.meet();
}

}  // namespace softdpu::test
