// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/mman.h>

#include <optional>

#include "doca/sta/nvme_bytes.hpp"
#include "support/eventually.hpp"
#include "verbs/cm/cm_fixtures.hpp"

namespace softdpu::test {

inline constexpr size_t mebibyte = 1 << 20;

/// One I/O queue of an NVMe-oF host, in plain verbs and rdma_cm. The constructor sends the request.
class Host {
 public:
  static constexpr uint32_t depth = 128;
  static constexpr size_t data_size = mebibyte + 4096;

  /// A host that is not `listening` posts no receives, so the target's responses stall.
  explicit Host(const Where& target, bool listening = true) : id_(side_.routed(target)) {
    pd_ = own(ibv_alloc_pd(id_->verbs));
    sends_ = own(ibv_create_cq(id_->verbs, 2 * depth, nullptr, nullptr, 0));
    receives_ = own(ibv_create_cq(id_->verbs, 2 * depth, nullptr, nullptr, 0));
    region_ = own(ibv_reg_mr(pd_.get(), memory_.get(), sizeof(Memory),
                             IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ |
                                 IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_MW_BIND));
    ibv_qp_init_attr wanted{.send_cq = sends_.get(),
                            .recv_cq = receives_.get(),
                            .cap = {2 * depth, depth, 1, 1, 0},
                            .qp_type = IBV_QPT_RC,
                            .sq_sig_all = 1};
    MUST(rdma_create_qp(id_.get(), pd_.get(), &wanted));
    if (listening) listen();
    rdma_conn_param offer = terms();
    offer.responder_resources = 16;
    MUST(rdma_connect(id_.get(), &offer));
  }
  ~Host() {
    rdma_destroy_qp(id_.get());
    if (window_) ibv_dealloc_mw(window_);
  }

  Seen expect(rdma_cm_event_type type) const { return side_.expect(type); }
  /// Reads events up to one that says that the connection is over, or never began.
  void await_end() const {
    for (auto type = RDMA_CM_EVENT_ESTABLISHED; type == RDMA_CM_EVENT_ESTABLISHED;) {
      ASSERT_TRUE(side_.readable(60'000));
      rdma_cm_event* event = nullptr;
      MUST(rdma_get_cm_event(side_.channel(), &event));
      type = event->event;
      MUST(rdma_ack_cm_event(event));
    }
  }
  void disconnect() const { MUST(rdma_disconnect(id_.get())); }
  uint32_t peer_qp_number() const {
    ibv_qp_attr attributes{};
    ibv_qp_init_attr initial{};
    MUST(ibv_query_qp(id_->qp, &attributes, IBV_QP_DEST_QPN, &initial));
    return attributes.dest_qp_num;
  }

  void listen() {
    for (uint32_t index = 0; index < depth; ++index) post_receive(index);
  }

  uint64_t address(size_t at = 0) const { return reinterpret_cast<uintptr_t>(memory_->data + at); }
  uint32_t key() const { return region_->rkey; }
  Bytes data(size_t length, size_t at = 0) const {
    return {memory_->data + at, memory_->data + at + length};
  }
  void put(const Bytes& bytes, size_t at = 0) {
    std::memcpy(memory_->data + at, bytes.data(), bytes.size());
  }

  /// A Read or Write of 512-byte blocks, to or from data() at `at`.
  Request transfer(uint8_t opcode, uint64_t lba, size_t length, size_t at = 0) const {
    return Request(opcode).blocks(lba, length / 512).keyed(address(at), length, key());
  }

  /// A key for data() that the target can invalidate, as Linux makes for each command.
  uint32_t bind_window(size_t length) {
    if (!window_) window_ = ibv_alloc_mw(pd_.get(), IBV_MW_TYPE_2);
    const uint32_t key = ibv_inc_rkey(window_->rkey);
    ibv_send_wr request{.opcode = IBV_WR_BIND_MW};
    request.bind_mw = {
        window_,
        key,
        {region_.get(), address(), length, IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE}};
    post(request);
    return window_->rkey = key;
  }

  void send(const Request& request) {
    uint8_t* place = memory_->capsules[sent_++ % (2 * depth)];
    make_room();
    std::copy(request.bytes.begin(), request.bytes.end(), place);
    ibv_sge piece{reinterpret_cast<uintptr_t>(place), static_cast<uint32_t>(request.bytes.size()),
                  region_->lkey};
    ibv_send_wr work{.sg_list = &piece, .num_sge = 1, .opcode = IBV_WR_SEND};
    post(work);
  }

  std::optional<Reply> try_receive() {
    if (ibv_poll_cq(receives_.get(), 1, &last_completion) != 1) return std::nullopt;
    if (last_completion.status != IBV_WC_SUCCESS || last_completion.byte_len != 16) {
      throw std::runtime_error(std::string("a response failed: ") +
                               ibv_wc_status_str(last_completion.status));
    }
    Reply reply;
    std::memcpy(reply.bytes.data(), memory_->replies[last_completion.wr_id], 16);
    post_receive(last_completion.wr_id);
    return reply;
  }

  Reply receive() {
    std::optional<Reply> reply;
    if (!eventually([&] { return (reply = try_receive()).has_value(); }))
      throw std::runtime_error("no response");
    return *reply;
  }

  /// Returns the status.
  uint16_t ask(Request request) {
    send(request.id(0x8000 + sent_));
    const Reply reply = receive();
    EXPECT_EQ(reply.id(), request.id());
    return reply.status();
  }

  ibv_wc last_completion{};

 private:
  struct Memory {
    uint8_t data[data_size];
    uint8_t capsules[2 * depth][4200];
    uint8_t replies[depth][16];
  };
  struct Unmap {
    void operator()(Memory* memory) const { munmap(memory, sizeof *memory); }
  };

  void post_receive(uint64_t index) {
    ibv_sge piece{reinterpret_cast<uintptr_t>(memory_->replies[index]), 16, region_->lkey};
    ibv_recv_wr request{.wr_id = index, .sg_list = &piece, .num_sge = 1}, *refused = nullptr;
    MUST(ibv_post_recv(id_->qp, &request, &refused));
  }

  void make_room() {
    const auto has_room = [&] {
      for (ibv_wc done{}; ibv_poll_cq(sends_.get(), 1, &done) == 1;) --unfinished_;
      return unfinished_ < 2 * depth - 2;
    };
    if (!eventually(has_room)) throw std::runtime_error("the target takes no capsules");
  }

  void post(ibv_send_wr& request) {
    ibv_send_wr* refused = nullptr;
    MUST(ibv_post_send(id_->qp, &request, &refused));
    ++unfinished_;
  }

  std::unique_ptr<Memory, Unmap> memory_{static_cast<Memory*>(
      mmap(nullptr, sizeof(Memory), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))};
  Side side_;
  Own<rdma_cm_id> id_;
  Own<ibv_pd> pd_;
  Own<ibv_cq> sends_, receives_;
  Own<ibv_mr> region_;
  ibv_mw* window_ = nullptr;
  uint32_t sent_ = 0, unfinished_ = 0;
};

}  // namespace softdpu::test
