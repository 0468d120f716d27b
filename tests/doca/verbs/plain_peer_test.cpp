// SPDX-License-Identifier: Apache-2.0
// DOCA Verbs against another process, which uses only rdma-core's calls.

#include "doca/verbs/plain_peer.hpp"

#include "doca/verbs/fixture.hpp"

namespace softdpu::test::doca_verbs {
namespace {

void connect_over(const Wire& wire, const Adapter& adapter, const Qp& qp) {
  wire.send(adapter.address_of(qp));
  adapter.connect(qp, wire.receive<Address>());
}

TEST(DocaVerbsPlainPeer, TheCpuWritesToItAndAnMmapsHandleIsItsRemoteKey) {
  const Adapter adapter;
  const Region source(adapter, pattern(plain_size, 1)), offered(adapter, pattern(plain_size, 2));
  const Cq cq = adapter.new_cq();
  const Qp qp = adapter.new_qp(adapter.qp_init(cq));
  const Peer peer(plain_one_sided);
  connect_over(peer, adapter, qp);
  peer.meet();
  peer.send(offered.whole());

  ASSERT_EQ(post(qp, request(IBV_WR_RDMA_WRITE, 1, peer.receive<ibv_sge>()), {source.whole()}), 0);
  expect_next(cq, 1);
  peer.signal();

  peer.meet();
  EXPECT_EQ(offered.bytes, pattern(plain_size, 3));
}

TEST(DocaVerbsPlainPeer, ItsMessagesWakeAThreadThatEchoesThemFromTheDpasHeap) {
  const Adapter adapter;
  const Kernels kernels(adapter);
  doca_dpa* const dpa = kernels.dpa.get();
  const DpaMemory room(dpa, plain_size), state(dpa, sizeof(verbs_echo_state));
  const Mmap mmap = room.started_mmap();
  const ibv_sge sge{room.address(), plain_size, dpa_handle(mmap.get(), adapter.dev.get())};
  DpaThread thread = started_dpa_thread(dpa, verbs_echo, state.address());
  const DpaCompletion completion = started_completion(dpa, 4, thread.get());
  // Far fewer places than rounds, and the sends are never signalled.
  const Qp qp = adapter.new_qp(adapter.qp_init(completion, 4));
  state.store(verbs_echo_state{
      kernels.handle(qp), dpa_handle(completion.get()), {sge.addr, sge.length, sge.lkey}});
  const Peer peer(plain_pinger);
  connect_over(peer, adapter, qp);
  kernels.post(kernels.order(QP_RECEIVES, kernels.handle(qp), {sge}));
  ASSERT_OK(doca_dpa_thread_run(thread.get()));
  peer.meet();

  peer.await();
  thread.reset();
  peer.signal();
}

}  // namespace
}  // namespace softdpu::test::doca_verbs
