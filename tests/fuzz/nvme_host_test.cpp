// SPDX-License-Identifier: Apache-2.0
// What an NVMe-oF target answers to a host's admin commands.

#include <rdma/rdma_verbs.h>

#include <thread>

#include "fuzz/target.hpp"
#include "nvme/host/controller.hpp"

namespace softdpu::nvmf::host {
namespace {

struct TargetsAnswer {
  Completion completion;
  std::array<uint8_t, 144> data;  // the start of what the command asked for
};

/// Takes one connection, and gives each command the next answer. Then it hangs up.
void answer_host(rdma_cm_id* listener, test::Input answers, const std::stop_token& stop) {
  struct {
    Command command;
    TargetsAnswer answer;
  } memory{};
  rdma_cm_id* id = nullptr;
  INVARIANT(rdma_get_request(listener, &id) == 0);
  ibv_mr* const mr = rdma_reg_msgs(id, &memory, sizeof memory);
  const auto receive = [&] { rdma_post_recv(id, nullptr, &memory.command, sizeof(Command), mr); };
  const auto succeeds = [&](ibv_cq* cq) {
    ibv_wc completion{};
    while (ibv_poll_cq(cq, 1, &completion) == 0) {
      if (stop.stop_requested()) return false;
      std::this_thread::yield();
    }
    return completion.status == IBV_WC_SUCCESS;
  };
  receive();
  INVARIANT(rdma_accept(id, nullptr) == 0);
  while (!answers.rest().empty() && succeeds(id->recv_cq)) {
    const Command command = memory.command;
    memory.answer = answers.take<TargetsAnswer>();
    receive();
    auto& [completion, data] = memory.answer;
    if (command.direction() == NVME_DATA_TFR_CTRL_TO_HOST && command.sgl.length() != 0)
      rdma_post_write(id, nullptr, &data, sizeof data, mr, 0, command.sgl.address,
                      command.sgl.key());
    rdma_post_send(id, nullptr, &completion, sizeof completion, mr, IBV_SEND_SIGNALED);
    if (!succeeds(id->send_cq)) break;
  }
  rdma_disconnect(id);
  rdma_dereg_mr(mr);
  rdma_destroy_ep(id);
}

using test::Fuzz;

TEST_F(Fuzz, nvme_answers) {
  const rdma_addrinfo passive{.ai_flags = RAI_PASSIVE, .ai_port_space = RDMA_PS_TCP};
  rdma_addrinfo* where = nullptr;
  rdma_cm_id* listener = nullptr;
  ibv_qp_init_attr shape{.cap = {64, 2, 1, 1}};
  INVARIANT(rdma_getaddrinfo("127.0.0.1", "4420", &passive, &where) == 0);
  INVARIANT(rdma_create_ep(&listener, where, nullptr, &shape) == 0 &&
            rdma_listen(listener, 1) == 0);
  rdma_freeaddrinfo(where);

  const auto run = [&](test::Input input) {
    const std::jthread target(
        [&](const std::stop_token& stop) { answer_host(listener, input, stop); });
    try {
      Controller controller({Address::parse("127.0.0.1:4420"), "nqn.2026-01.test:fuzz"});
      const Namespace chosen = controller.choose_namespace(std::nullopt);
      INVARIANT(chosen.block_size >= 512 && chosen.block_size <= controller.max_transfer());
      INVARIANT(chosen.size() / chosen.block_size == chosen.blocks);
      INVARIANT(controller.in_capsule_limit() <= controller.max_transfer());
      controller.namespace_uuid(chosen.id);
      return true;
    } catch (const std::runtime_error&) {
      return false;
    }
  };
  const TargetsAnswer nothing{}, one{{.result = 1}, {1}};
  TargetsAnswer small_namespace{.data = {100}};
  small_namespace.data[offsetof(nvme_id_ns, lbaf) + offsetof(nvme_lbaf, ds)] = 9;
  const TargetsAnswer uuid{.data = {NVME_NIDT_UUID, 16, 0, 0, 7}};
  // Connect, CAP, CC, CSTS, and four kinds of Identify.
  drive({run,
         {test::spell(nothing, one, nothing, one, nothing, one, small_namespace, uuid)},
         {},
         60});
  rdma_destroy_ep(listener);
}

}  // namespace
}  // namespace softdpu::nvmf::host
