// SPDX-License-Identifier: Apache-2.0
// One program uses the whole card, as a 5G user plane does. The host opens a session over Comch;
// Flow takes its frames out of GTP-U; the DPA prices them; DMA puts the bill in the host's memory.

#include <doca_dma.h>

#include "scapy.hpp"
#include "support/doca_comch.hpp"
#include "support/doca_dpa.hpp"
#include "support/peer.hpp"

extern "C" doca_dpa_app* user_plane_app;
extern "C" doca_dpa_func_t charge_for;

namespace softdpu::test {
namespace {

constexpr uint64_t tariff = 3;

SOFTDPU_PEER(control_plane) {
  ComchClient client;
  std::vector<uint64_t> bill(1);
  const Mmap mmap = started_mmap(client.dev.get(), bill, pci_access);
  client.connect();
  client.send("7");
  client.send(export_pci(mmap.get(), client.dev.get()));
  ASSERT_TRUE(client.await_events(1));
  parent.send(bill[0]);
}

void copy_by_dma(doca_dev* device, uint64_t value, const std::string& exported) {
  std::vector source{value};
  const Mmap own = started_mmap(device, source), hosts = import_mmap(device, exported);
  const Inventory inventory = started_inventory();
  const Buf from = full_buf(inventory.get(), own.get(), 0, sizeof value),
            to = empty_buf(inventory.get(), hosts.get(), 0, sizeof value);
  const Engine engine;
  CallbackLog log;
  doca_dma* dma = nullptr;
  doca_dma_task_memcpy* task = nullptr;
  ASSERT_OK(doca_dma_create(device, &dma));
  doca_ctx* const context = doca_dma_as_ctx(dma);
  engine.connect(context);
  log.listen_to(context);
  ASSERT_OK(doca_dma_task_memcpy_set_conf(dma, CallbackLog::succeeded, CallbackLog::failed, 1));
  ASSERT_OK(doca_ctx_start(context));
  ASSERT_OK(doca_dma_task_memcpy_alloc_init(dma, from.get(), to.get(), {}, &task));
  ASSERT_OK(doca_task_submit(doca_dma_task_memcpy_as_task(task)));
  EXPECT_TRUE(engine.sleep_until([&] { return !log.endings.empty(); }));
  engine.stop(context);
  EXPECT_OK(doca_dma_destroy(dma));
}

class UserPlane : public WithFlow {
 protected:
  UserPlane() : WithFlow(Sides::both) {}
};

TEST_F(UserPlane, FlowComchDmaAndTheDpaServeOneSession) {
  start();
  ComchServer server;
  const Dpa dpa = started_dpa(server.dev.get(), user_plane_app);
  server.start();
  const Peer host(control_plane);
  ASSERT_TRUE(server.await_events(3));

  doca_flow_match session{.tun = {DOCA_FLOW_TUN_GTPU}};
  session.tun.gtp_teid = UINT32_MAX;
  doca_flow_actions decap{.decap_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED};
  decap.decap_cfg = {.eth = {{2, 0, 0, 0, 0, 1}, {2, 0, 0, 0, 0, 2}}};
  doca_flow_pipe* const sessions =
      pipe({.match = session,
            .actions = decap,
            .monitor = {.counter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED}});
  session.tun.gtp_teid = htonl(std::stoi(server.events[1]));
  doca_flow_pipe_entry* const entry = add(sessions, session);
  const Frames frames =
      scapy({"OUTER/U(2152)/GTP_U_Header(teid=7, gtp_type=255)/INNER",
             "OUTER/U(2152)/GTP_U_Header(teid=8, gtp_type=255)/INNER", "E/INNER"});
  ASSERT_EQ(frames.size(), 3U);
  EXPECT_EQ(through(sessions, {frames[0], frames[1], frames[0]}), Frames(2, frames[2]));

  doca_flow_resource_query usage{};
  ASSERT_OK(doca_flow_resource_query_entry(entry, &usage));
  copy_by_dma(server.dev.get(), rpc(dpa.get(), charge_for, usage.counter.total_bytes, tariff),
              server.events[2]);
  server.send("billed");
  ASSERT_TRUE(server.engine.sleep_until([&] { return server.events.back() == "disconnected"; }));
  EXPECT_EQ(host.receive<uint64_t>(), 2 * frames[0].size() * tariff);
}

}  // namespace
}  // namespace softdpu::test
