// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gtest/gtest.h>
#include <infiniband/verbs.h>

#include <cstring>
#include <memory>
#include <stdexcept>
#include <vector>

#include "support/broken_rules.hpp"
#include "support/command.hpp"
#include "support/eventually.hpp"
#include "support/pattern.hpp"
#include "support/peer.hpp"

namespace softdpu::test {

inline constexpr int all_access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
                                  IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;

template <class Object>
using Held = std::unique_ptr<Object, int (*)(Object*)>;

template <class Object>
Held<Object> hold(Object* object, int (*release)(Object*)) {
  if (!object) throw std::system_error(errno, std::generic_category(), "a verbs call failed");
  return {object, release};
}

struct RemoteRange {
  uint64_t address;
  uint32_t key;
  RemoteRange operator+(uint64_t offset) const { return {address + offset, key}; }
};

/// The first device, opened, with a protection domain.
struct Card {
  static ibv_context* open_first() {
    ibv_device** list = ibv_get_device_list(nullptr);
    ibv_context* context = list && list[0] ? ibv_open_device(list[0]) : nullptr;
    if (list) ibv_free_device_list(list);
    return context;
  }

  Held<ibv_context> context = hold(open_first(), ibv_close_device);
  Held<ibv_pd> pd = hold(ibv_alloc_pd(context.get()), ibv_dealloc_pd);
};

/// Registered bytes.
struct Memory {
  Memory(const Card& card, std::vector<uint8_t> contents, int access = all_access)
      : bytes(std::move(contents)),
        mr(hold(ibv_reg_mr(card.pd.get(), bytes.data(), bytes.size(), access), ibv_dereg_mr)) {}
  Memory(const Card& card, size_t size, int access = all_access)
      : Memory(card, std::vector<uint8_t>(size), access) {}

  ibv_sge sge(size_t offset, size_t length) const {
    return {remote().address + offset, static_cast<uint32_t>(length), mr->lkey};
  }
  ibv_sge whole() const { return sge(0, bytes.size()); }
  RemoteRange remote() const { return {reinterpret_cast<uintptr_t>(bytes.data()), mr->rkey}; }
  std::vector<uint8_t> part(size_t offset, size_t length) const {
    return {bytes.begin() + offset, bytes.begin() + offset + length};
  }
  uint64_t& word(size_t index) { return reinterpret_cast<uint64_t*>(bytes.data())[index]; }
  uint64_t watch(size_t index) { return __atomic_load_n(&word(index), __ATOMIC_ACQUIRE); }

  std::vector<uint8_t> bytes;
  Held<ibv_mr> mr;
};

struct EndpointOptions {
  uint32_t depth = 64;
  int access = all_access;
  uint8_t rnr_retry = 7;
  ibv_srq* srq = nullptr;
  ibv_comp_channel* channel = nullptr;
  ibv_qp_type type = IBV_QPT_RC;
};

inline constexpr uint32_t usual_qkey = 0x1234;

struct QpAddress {
  uint32_t number;
  ibv_gid gid;
};

/// A queue pair in the INIT state, with one completion queue for both directions.
class Endpoint {
 public:
  explicit Endpoint(const Card& card, EndpointOptions options = {})
      : options_(options),
        cq_(hold(ibv_create_cq(card.context.get(), 2 * options.depth, this, options.channel, 0),
                 ibv_destroy_cq)),
        qp_(create(card)) {
    initialise();
  }

  ibv_qp* qp() const { return qp_.get(); }
  ibv_cq* cq() const { return cq_.get(); }
  void destroy_qp() { qp_.reset(); }

  QpAddress address(int gid_index = 1) const {
    QpAddress own{qp_->qp_num, {}};
    EXPECT_EQ(ibv_query_gid(qp_->context, 1, gid_index, &own.gid), 0);
    return own;
  }

  void initialise() const {
    modify({.qp_state = IBV_QPS_INIT,
            .qkey = usual_qkey,
            .qp_access_flags = static_cast<unsigned>(options_.access),
            .port_num = 1},
           IBV_QP_PKEY_INDEX | IBV_QP_PORT |
               (options_.type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS));
  }

  ibv_qp_attr path_to(const QpAddress& peer) const {
    return {.path_mtu = IBV_MTU_1024,
            .dest_qp_num = peer.number,
            .ah_attr = {.grh = {.dgid = peer.gid, .sgid_index = 1, .hop_limit = 1},
                        .is_global = 1,
                        .port_num = 1},
            .max_rd_atomic = 16,
            .max_dest_rd_atomic = 16,
            .min_rnr_timer = 14,
            .timeout = 16,
            .retry_cnt = 6,  // Soft-RoCE takes 7 to mean for ever
            .rnr_retry = options_.rnr_retry};
  }

  void connect_by(ibv_qp_attr path) const {
    path.qp_state = IBV_QPS_RTR;
    const auto if_reliable = [&](int mask) { return options_.type == IBV_QPT_RC ? mask : 0; };
    modify(path, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                     if_reliable(IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    path.qp_state = IBV_QPS_RTS;
    modify(path, IBV_QP_SQ_PSN | if_reliable(IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                                             IBV_QP_MAX_QP_RD_ATOMIC));
  }

  void connect_to(const QpAddress& peer) const { connect_by(path_to(peer)); }

  /// Returns once the process at the other end of `wire` has connected too.
  void connect_over(const Wire& wire) const {
    wire.send(address());
    connect_to(wire.receive<QpAddress>());
    wire.meet();
  }

  void modify(ibv_qp_attr attributes, int mask = 0) const {
    EXPECT_EQ(ibv_modify_qp(qp(), &attributes, mask | IBV_QP_STATE), 0);
  }

  ibv_qp_state state() const {
    ibv_qp_attr attributes{};
    ibv_qp_init_attr init{};
    EXPECT_EQ(ibv_query_qp(qp(), &attributes, IBV_QP_STATE, &init), 0);
    return attributes.qp_state;
  }

  static ibv_send_wr request(ibv_wr_opcode opcode, RemoteRange remote = {}, uint64_t id = 0) {
    ibv_send_wr request{.wr_id = id, .opcode = opcode, .send_flags = IBV_SEND_SIGNALED};
    request.wr.rdma = {remote.address, remote.key};
    return request;
  }

  static ibv_send_wr atomic(ibv_wr_opcode opcode, RemoteRange remote, uint64_t compare_add,
                            uint64_t swap = 0) {
    ibv_send_wr request = Endpoint::request(opcode);
    request.wr.atomic = {remote.address, compare_add, swap, remote.key};
    return request;
  }

  int try_post(ibv_send_wr request, std::vector<ibv_sge> list) const {
    request.sg_list = list.data();
    request.num_sge = static_cast<int>(list.size());
    ibv_send_wr* refused = nullptr;
    return ibv_post_send(qp(), &request, &refused);
  }
  void post(const ibv_send_wr& request, std::vector<ibv_sge> list) const {
    EXPECT_EQ(try_post(request, std::move(list)), 0);
  }

  /// Posts one request and waits for it.
  ibv_wc_status perform(const ibv_send_wr& request, std::vector<ibv_sge> list) const {
    post(request, std::move(list));
    return next().status;
  }

  void post_receive(std::vector<ibv_sge> list, uint64_t id = 0) const {
    ibv_recv_wr request{id, nullptr, list.data(), static_cast<int>(list.size())}, *refused;
    EXPECT_EQ(options_.srq ? ibv_post_srq_recv(options_.srq, &request, &refused)
                           : ibv_post_recv(qp(), &request, &refused),
              0);
  }

  ibv_wc next() const {
    ibv_wc completion{};
    if (!eventually([&] { return ibv_poll_cq(cq(), 1, &completion) == 1; })) {
      throw std::runtime_error("no completion came");
    }
    return completion;
  }

  bool has_completion() const {
    ibv_wc completion{};
    return ibv_poll_cq(cq(), 1, &completion) != 0;
  }

 private:
  Held<ibv_qp> create(const Card& card) const {
    ibv_qp_init_attr init{.send_cq = cq(),
                          .recv_cq = cq(),
                          .srq = options_.srq,
                          .cap = {options_.depth, options_.depth, 4, 4, 64},
                          .qp_type = options_.type};
    return hold(ibv_create_qp(card.pd.get(), &init), ibv_destroy_qp);
  }

  EndpointOptions options_;
  Held<ibv_cq> cq_;
  Held<ibv_qp> qp_;
};

inline void connect(const Endpoint& one, const Endpoint& other) {
  one.connect_to(other.address());
  other.connect_to(one.address());
}

/// Our device explains a refusal; the kernel's only returns the error.
inline void expect_rule_on_our_device(const Card& card, const char* rule) {
  const std::filesystem::path device = card.context->device->ibdev_path;
  EXPECT_EQ(take_broken_rule(), read_file(device / "board_id") == "softdpu\n" ? rule : "");
}

}  // namespace softdpu::test
