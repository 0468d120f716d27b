// SPDX-License-Identifier: Apache-2.0
// What a queue pair reads from its peer: requests, and the answers to its own.

#include <infiniband/verbs.h>

#include <bit>

#include "fuzz/arena.hpp"
#include "fuzz/puppet.hpp"
#include "support/eventually.hpp"
#include "verbs/network/datagram_protocol.hpp"
#include "verbs/network/qp_protocol.hpp"

namespace softdpu::test {
namespace {

namespace protocol = verbs::device::protocol;

/// A queue pair of the library's, whose peer is a puppet.
class PuppetsQueuePair {
 public:
  explicit PuppetsQueuePair(ibv_qp_type type = IBV_QPT_RC) {
    ibv_device** devices = ibv_get_device_list(nullptr);
    context_ = ibv_open_device(devices[0]);
    ibv_free_device_list(devices);
    pd_ = ibv_alloc_pd(context_);
    cq_ = ibv_create_cq(context_, 2 * Move::most, nullptr, nullptr, 0);
    regions = {enrol(arena.writable(), all_access),
               enrol(arena.readable(), IBV_ACCESS_REMOTE_READ)};
    ibv_qp_init_attr init{.send_cq = cq_,
                          .recv_cq = cq_,
                          .cap = {Move::most, Move::most, 1, 1},
                          .qp_type = type,
                          .sq_sig_all = 1};
    qp = ibv_create_qp(pd_, &init);
    INVARIANT(qp);
  }
  ~PuppetsQueuePair() {
    ibv_destroy_qp(qp);
    for (ibv_mr* region : regions) ibv_dereg_mr(region);
    ibv_destroy_cq(cq_);
    ibv_dealloc_pd(pd_);
    ibv_close_device(context_);
  }

  /// Starts afresh, and can then receive.
  void reconnect() {
    enter({.qp_state = IBV_QPS_RESET});
    arena.restore();
    const bool is_connected = qp->qp_type != IBV_QPT_UD;
    enter({.qp_state = IBV_QPS_INIT, .qp_access_flags = all_access, .port_num = 1},
          IBV_QP_PKEY_INDEX | IBV_QP_PORT | (is_connected ? IBV_QP_ACCESS_FLAGS : IBV_QP_QKEY));
    if (!is_connected) return enter({.qp_state = IBV_QPS_RTR});
    ibv_qp_attr ready{.qp_state = IBV_QPS_RTR,
                      .path_mtu = IBV_MTU_1024,
                      .dest_qp_num = puppets_number,
                      .ah_attr = {.is_global = 1, .port_num = 1},
                      .max_dest_rd_atomic = 1};
    ready.ah_attr.grh.dgid = gid();
    const int of_rc = IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    enter(ready, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                     (qp->qp_type == IBV_QPT_RC ? of_rc : 0));
  }

  ibv_gid gid() const {
    ibv_gid own{};
    ibv_query_gid(context_, 1, 0, &own);
    return own;
  }

  /// Posts `count` receives, and opens a channel to the queue pair.
  std::shared_ptr<Puppet> call_with_receives(size_t count, uint32_t size) const {
    for (uint64_t id = 0; id < count; ++id) {
      ibv_sge sge = room(size);
      ibv_recv_wr receive{id, nullptr, &sge, 1}, *refused = nullptr;
      INVARIANT(ibv_post_recv(qp, &receive, &refused) == 0);
    }
    const protocol::PrivateData private_data{.from_qp = puppets_number,
                                             .to_qp = qp->qp_num,
                                             .mtu = IBV_MTU_1024,
                                             .to_gid = std::to_array(gid().raw),
                                             .type = static_cast<uint16_t>(qp->qp_type)};
    return Puppet::holding(
        fabric::Channel::open(library_node(), protocol::port, raw(spell(private_data))));
  }

  void enter(ibv_qp_attr attributes, int mask = 0) const {
    INVARIANT(ibv_modify_qp(qp, &attributes, mask | IBV_QP_STATE) == 0);
  }

  /// Reads the arena between two of the queue pair's calls. The ring orders that as well, but TSan
  /// cannot follow a ring through two mappings.
  bool holds(uint64_t address, std::string_view bytes) const {
    ibv_qp_attr attributes{};
    ibv_qp_init_attr init{};
    ibv_query_qp(qp, &attributes, IBV_QP_STATE, &init);
    const bool found = Arena::holds(arena.writable(), address, bytes) ||
                       Arena::holds(arena.readable(), address, bytes);
    ibv_query_qp(qp, &attributes, IBV_QP_STATE, &init);
    return found;
  }

  /// The start of the writable range.
  ibv_sge room(uint32_t length) const { return {arena.writable().start, length, regions[0]->lkey}; }

  /// Fails the queue pair. Each of the `posted` requests must then have completed once, in order.
  std::vector<ibv_wc> finish(size_t posted) const {
    enter({.qp_state = IBV_QPS_ERR});
    std::vector<ibv_wc> all(posted + 1);
    INVARIANT(ibv_poll_cq(cq_, static_cast<int>(all.size()), all.data()) == int(posted));
    all.pop_back();
    for (size_t index = 0; index < posted; ++index) INVARIANT(all[index].wr_id == index);
    return all;
  }

  const uint32_t puppets_number =
      static_cast<uint32_t>(fabric::self().number) << (24 - fabric::process_number_bits) | 1;
  Arena arena;
  std::array<ibv_mr*, 2> regions{};
  ibv_qp* qp = nullptr;

 private:
  static constexpr unsigned all_access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
                                         IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;

  ibv_mr* enrol(AddressRange range, unsigned access) const {
    return ibv_reg_mr_iova2(pd_, pointer_to(range.start), range.length, range.start, access);
  }

  ibv_context* context_;
  ibv_pd* pd_;
  ibv_cq* cq_;
};

constexpr uint32_t receive_size = 300;

void fuzz_requests(ibv_qp_type type, void (*drive)(const Target&)) {
  using protocol::Request;
  PuppetsQueuePair ours(type);

  // An input's keys 0 and 1 are the regions', and its addresses count from their starts.
  const auto run = [&](Input input) {
    ours.reconnect();
    const std::vector<Move> moves = Move::all_in(input);
    const auto requester = ours.call_with_receives(moves.size(), receive_size);
    for (Move move : moves) {
      auto request = move.header<Request>();
      const auto index = static_cast<uint32_t>(request.key);
      if (index < 2) request.key = fabric::Key{ours.regions[index]->rkey};
      request.address += address_of(ours.regions[index % 2]->addr);
      move.set_header(request);
      if (move.kind != Move::Kind::send || !requester->play(move)) continue;

      std::string data;
      for (const Puppet::Heard& response : requester->settle()) data += response.payload;
      if (requester->ended()) break;
      INVARIANT(type == IBV_QPT_RC || data.empty());
      if (request.op != protocol::Op::read || type != IBV_QPT_RC) continue;
      INVARIANT(data.size() == request.remaining);
      INVARIANT(ours.holds(request.address, data));
    }
    const bool all_served = !requester->ended();
    for (const ibv_wc& received : ours.finish(moves.size())) {
      if (received.status != IBV_WC_SUCCESS) continue;
      INVARIANT(received.byte_len <=
                (received.opcode == IBV_WC_RECV ? receive_size : Arena::range_size));
    }
    INVARIANT(ours.arena.is_intact());
    return all_served;
  };
  using enum protocol::Op;
  const auto piece = [](protocol::Op op, uint32_t remaining, size_t size, uint64_t address = 0) {
    return Move::send(Request{.op = op, .remaining = remaining, .address = address}, size);
  };
  drive({run,
         {spell(piece(send, 300, 200), piece(send, 100, 100), piece(send, 0, 0)),
          spell(piece(write, 300, 200), piece(write, 100, 100, 200), piece(read, 8, 0, 196)),
          spell(Move::send(Request{.op = write, .has_immediate = 1, .remaining = 8}, 8),
                Move::send(Request{.op = read, .remaining = 40'000, .key = fabric::Key{1}})),
          spell(Move::send(Request{.op = atomic, .remaining = 8, .address = 39'992}, 0,
                           spell(fabric::AtomicOp{fabric::AtomicOp::Kind::compare_swap, 5})))},
         {spell(piece(write, 300, 200), piece(read, 8, 0)),  // read on past the checked range
          spell(piece(write, 300, 200), piece(read, 0, 0)),  // was answered with 4 GiB
          spell(piece(write, 4000, 2000), piece(send, 0, 0))},
         100});
}

TEST_F(Fuzz, verbs_requests) { fuzz_requests(IBV_QPT_RC, drive); }
TEST_F(Fuzz, verbs_unreliable_requests) { fuzz_requests(IBV_QPT_UC, drive); }

TEST_F(Fuzz, verbs_datagrams) {
  PuppetsQueuePair ours(IBV_QPT_UD);
  const auto run = [&](Input input) {
    ours.reconnect();
    const std::vector<Move> moves = Move::all_in(input);
    const auto sender = ours.call_with_receives(moves.size(), receive_size);
    for (const Move& move : moves) sender->play(move);
    INVARIANT(sender->settle().empty());
    size_t arrived = 0;
    for (const ibv_wc& received : ours.finish(moves.size())) {
      if (received.status != IBV_WC_SUCCESS) continue;
      INVARIANT(received.byte_len >= protocol::grh_size && received.byte_len <= receive_size);
      ++arrived;
    }
    INVARIANT(ours.arena.is_intact(receive_size));
    return arrived == moves.size();
  };
  const auto datagram = [](size_t size) { return Move::send(protocol::Datagram{}, size); };
  drive({run, {spell(datagram(40), datagram(300))}, {spell(datagram(39), datagram(301))}, 100});
}

TEST_F(Fuzz, verbs_responses) {
  PuppetsQueuePair ours;
  PuppetPort port{std::string(protocol::port)};
  constexpr uint32_t longest = 35'000;
  static constexpr std::array<std::pair<ibv_wr_opcode, uint32_t>, 4> requests{
      {{IBV_WR_RDMA_READ, 100},
       {IBV_WR_SEND, 16},
       {IBV_WR_ATOMIC_FETCH_AND_ADD, 8},
       {IBV_WR_RDMA_READ, longest}}};

  const auto run = [&](Input input) {
    ours.reconnect();
    ours.enter({.qp_state = IBV_QPS_RTS, .max_rd_atomic = 4}, IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                                                                  IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
                                                                  IBV_QP_MAX_QP_RD_ATOMIC);
    const auto responder = port.accept();
    for (uint64_t id = 0; id < requests.size(); ++id) {
      ibv_sge room = ours.room(requests[id].second);
      ibv_send_wr request{.wr_id = id, .sg_list = &room, .num_sge = 1}, *refused = nullptr;
      request.opcode = requests[id].first;
      INVARIANT(ibv_post_send(ours.qp, &request, &refused) == 0);
    }
    for (const Move& move : Move::all_in(input)) responder->play(move);
    responder->close();

    bool all_succeeded = true;
    for (const ibv_wc& completion : ours.finish(requests.size())) {
      uint32_t status = 0;
      std::memcpy(&status, &completion.status, sizeof status);
      INVARIANT(status <= IBV_WC_GENERAL_ERR);  // programs index tables with it
      INVARIANT(all_succeeded || status == IBV_WC_WR_FLUSH_ERR);
      all_succeeded &= status == IBV_WC_SUCCESS;
    }
    INVARIANT(ours.arena.is_intact(longest));
    return all_succeeded;
  };
  const auto answer = [](size_t size) { return Move::send(protocol::Response{}, size); };
  const auto responder_state = [](uint8_t refusal) {
    const protocol::ResponderState note{.access = IBV_ACCESS_REMOTE_READ, .nak = refusal};
    return Move::note(protocol::state_register, std::bit_cast<uint64_t>(note));
  };
  const Move consume = Move::consume();
  drive({run,
         {spell(responder_state(IBV_WC_SUCCESS), answer(100), consume, consume, answer(8), consume,
                answer(30'000), answer(5'000), consume)},
         {spell(responder_state(200))},
         100});
}

}  // namespace
}  // namespace softdpu::test
