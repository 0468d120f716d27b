// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/responder.hpp"

#include "verbs/device/memory_window.hpp"
#include "verbs/device/port.hpp"

#include <algorithm>
#include <cstring>

namespace softdpu::verbs::device {
namespace {

/// How long a sender keeps trying while there is no receive.
Clock::duration rnr_patience(uint32_t retries, uint8_t timer_code) {
  const int code = timer_code == 0 ? 32 : timer_code;
  const std::chrono::microseconds each((code % 2 ? 15 : 10) << (code / 2));
  return std::max<Clock::duration>(retries * each, least_rnr_patience);
}

}  // namespace

Responder::Responder(fabric::Endpoint& endpoint, LockHolder& holder, Cq& cq, fabric::Domain domain,
                     const ibv_qp_init_attr& init)
    : copier(endpoint, holder),
      endpoint_(endpoint),
      cq_(cq),
      domain_(domain),
      type_(init.qp_type),
      shared_receives_(static_cast<Srq*>(init.srq)),
      receive_domain_(shared_receives_ ? shared_receives_->domain() : domain),
      own_receives_(init.cap.max_recv_wr, init.cap.max_recv_sge) {}

void Responder::offer(std::unique_ptr<fabric::Channel> channel,
                      const protocol::PrivateData& private_data) {
  callers_.push_back({std::move(channel), private_data});
  callers_.back().channel->attach(endpoint_);
  if (started_ && type_ != IBV_QPT_UD) choose_caller();
}

void Responder::start(uint32_t qp_number, const DeviceInfo& device, const ibv_qp_attr& attributes) {
  if (shared_receives_ && !taker_) {
    taker_ = std::make_shared<Srq::Taker>(Srq::Taker{endpoint_.weak_from_this()});
  }
  if (!started_ && type_ != IBV_QPT_RC) drop_arrivals();
  // What a requester sent before it gave up would never have been accepted.
  std::erase_if(callers_,
                [&](const Caller& caller) { return !started_ && caller.channel->ended(); });
  started_ = true;
  qp_number_ = qp_number;
  peer_qp_ = attributes.dest_qp_num;
  takes_reads_ = attributes.max_dest_rd_atomic != 0;  // never for UC
  access_ = attributes.qp_access_flags & (takes_reads_ ? ~0U : unsigned{IBV_ACCESS_REMOTE_WRITE});
  device_ = &device;
  peer_gid_ = attributes.ah_attr.grh.dgid;
  first_psn_ = attributes.rq_psn;
  mtu_ = attributes.path_mtu;
  rnr_timer_ = attributes.min_rnr_timer;
  qkey_ = attributes.qkey;
  if (type_ != IBV_QPT_UD && !choose_caller() && serving_.channel) publish_state();
}

[[gnu::noinline]] bool Responder::choose_caller() {
  std::erase_if(callers_,
                [&](const Caller& caller) { return caller.private_data.from_qp != peer_qp_; });
  if (serving_.channel || callers_.empty()) return false;
  serving_ = std::move(callers_.front());
  callers_.erase(callers_.begin());
  disagreement_ = find_disagreement();
  limit_length();
  publish_state();
  return true;
}

void Responder::limit_length() {
  // A message of one packet looks the same under either MTU.
  const int least_mtu = std::clamp<int>(serving_.private_data.mtu, IBV_MTU_256, mtu_);
  longest_ = disagreement_ == protocol::Cause::none  ? int64_t{UINT32_MAX}
             : disagreement_ == protocol::Cause::mtu ? 128 << least_mtu
                                                     : -1;
  if (serving_.is_dropping) longest_ = -1;
}

protocol::Cause Responder::find_disagreement() const {
  using protocol::Cause;
  const protocol::PrivateData& theirs = serving_.private_data;
  if (const DeviceInfo* requester = profile().find(theirs.from_device)) {
    if (!is_gid_of(*device_, theirs.to_gid)) return Cause::requesters_gid;
    if (!is_gid_of(requester->on_node(theirs.from_node), std::to_array(peer_gid_.raw)))
      return Cause::responders_gid;
  }
  // UC takes up the PSN of any request's first packet.
  if (theirs.first_psn != first_psn_ && type_ == IBV_QPT_RC) return Cause::psn;
  return theirs.mtu != mtu_ ? Cause::mtu : Cause::none;
}

bool Responder::refuse_for_disagreement() {
  const bool is_mtu = disagreement_ == protocol::Cause::mtu;
  if (type_ == IBV_QPT_UC) {
    return drop_request(is_mtu ? "the two ends' path_mtu differ"
                               : "one end's dgid is no GID of the other's device");
  }
  serving_.channel->set_register(protocol::old_value_register,
                                 is_mtu ? uint32_t{mtu_} : first_psn_);
  if (is_mtu) return fail(IBV_WC_REM_INV_REQ_ERR, disagreement_);
  // On a network the packets would be dropped, and this queue pair would notice nothing.
  publish_state(IBV_WC_RETRY_EXC_ERR, disagreement_);
  hang_up();
  return true;
}

void Responder::publish_state(ibv_wc_status refusal, protocol::Cause cause) {
  const protocol::ResponderState responder_state{
      domain_,
      static_cast<uint16_t>(
          refusal == IBV_WC_SUCCESS && disagreement_ == protocol::Cause::none ? access_ : 0),
      static_cast<uint8_t>(refusal), cause};
  serving_.channel->set_register(protocol::state_register,
                                 std::bit_cast<uint64_t>(responder_state));
}

// A receive that was half filled stays held, for the next message or to be flushed.
[[gnu::noinline]] void Responder::hang_up() {
  serving_.channel.reset();
  copier.cancel();
  rnr_since_.reset();
  stall_.end();
  offset_ = 0;
}

[[gnu::flatten]] bool Responder::progress(bool whole_ring) {
  if (!serving_.channel) {
    return started_ && !callers_.empty() &&
           (type_ == IBV_QPT_UD ? receive_datagrams(whole_ring) : choose_caller());
  }
  const bool ended = serving_.channel->ended();
  const size_t most_pieces =
      ended || whole_ring ? fabric::Ring::slot_count : serving_.channel->in().begin_batch(64);
  size_t pieces = 0;
  for (; pieces < most_pieces && serving_.channel && !failure_; ++pieces) {
    const fabric::Message* message = serving_.channel->in().peek();
    if (!message || !serve(*message)) {
      if (message && copier.client.is_busy()) return pieces > 0;
      // A requester that has gone does not try again.
      if (!ended && serving_.channel && !serving_.channel->in().corrupt()) return pieces > 0;
      hang_up();
    }
  }
  return pieces > 0;
}

bool Responder::serve(const fabric::Message& message) {
  using protocol::Op;
  const auto request = message.header<Request>();
  const ConstBytes payload = message.payload;
  if (request.remaining > longest_) [[unlikely]]
    return refuse_for_disagreement();
  const bool carries_data = request.op == Op::send || request.op == Op::write;
  if (carries_data && payload.size() > request.remaining) return fail(IBV_WC_REM_INV_REQ_ERR);
  if (!fits_current_request(request)) return fail(IBV_WC_REM_INV_REQ_ERR);
  if (request.op == Op::send) return serve_send(request, payload);
  if (request.op == Op::write && (access_ & IBV_ACCESS_REMOTE_WRITE)) {
    return serve_write(request, payload);
  }
  if (request.op == Op::read && (access_ & IBV_ACCESS_REMOTE_READ)) return serve_read(request);
  if (request.op == Op::atomic && (access_ & IBV_ACCESS_REMOTE_ATOMIC)) {
    return serve_atomic(request, payload);
  }
  return fail(IBV_WC_REM_INV_REQ_ERR, takes_reads_ || carries_data
                                          ? protocol::Cause::queue_pair_rights
                                          : protocol::Cause::no_responder_resources);
}

bool Responder::serve_send(const Request& request, ConstBytes fragment) {
  if (!take_receive()) [[unlikely]]
    return miss_receive();
  if (offset_ == 0 && request.remaining > length_of(receive_.list())) {
    fail_receive(IBV_WC_LOC_LEN_ERR);
    return fail(IBV_WC_REM_INV_REQ_ERR);
  }
  const auto error = copier.scatter(receive_.list(), receive_domain_, offset_, fragment);
  if (error == fabric::AccessError::pending) return false;
  if (error != fabric::AccessError::none) {
    fail_receive(IBV_WC_LOC_PROT_ERR);
    return fail(IBV_WC_REM_OP_ERR);
  }
  const bool last = fragment.size() == request.remaining;
  if (last && request.invalidates && !Window::invalidate(domain_, request.key)) {
    fail_receive(IBV_WC_LOC_ACCESS_ERR);
    return fail(IBV_WC_REM_ACCESS_ERR);
  }
  if (last) complete_receive(request, IBV_WC_RECV);
  consume(last, fragment.size());
  return true;
}

/// The fragments of a request must add up, as `offset_` is trusted to lie within it.
bool Responder::fits_current_request(const Request& fragment) {
  const bool reads = fragment.op == protocol::Op::read;  // one fragment, which is served in steps
  const std::pair whole{fragment.op, uint64_t{fragment.remaining} + (reads ? 0 : offset_)};
  if (offset_ == 0) current_request_ = whole;
  return current_request_ == whole;
}

[[gnu::flatten]] bool Responder::serve_write(const Request& request, ConstBytes fragment) {
  const bool last = fragment.size() == request.remaining;
  const bool completes = last && request.has_immediate;
  if (completes && !take_receive()) return miss_receive();
  if (request.remaining > 0) {
    const fabric::RegionAccess region(key_of(request), domain_, request.address, request.remaining,
                                      fabric::Access::remote_write, &copier.client);
    const auto error =
        last ? region.write_in_order(0, fragment, [&] { serving_.channel->in().commit(); })
             : region.write(0, fragment);
    if (error != fabric::AccessError::none) return refuse_access(error);
  }
  if (completes) complete_receive(request, IBV_WC_RECV_RDMA_WITH_IMM);
  consume(last, fragment.size());
  return true;
}

bool Responder::serve_read(const Request& request) {
  const size_t size = std::min<size_t>(request.remaining - offset_, fabric::max_payload);
  std::byte* room = serving_.channel->out().reserve(size);
  if (!room) return false;
  if (request.remaining > 0) {
    const fabric::RegionAccess region(key_of(request), domain_, request.address, request.remaining,
                                      fabric::Access::remote_read, &copier.client);
    const auto error = region.read(offset_, {room, size});
    if (error != fabric::AccessError::none) return refuse_access(error);
  }
  serving_.channel->out().publish(protocol::Response{});
  offset_ += size;
  if (offset_ == request.remaining) consume(true, 0);
  return true;
}

bool Responder::serve_atomic(const Request& request, ConstBytes payload) {
  fabric::AtomicOp op{};
  if (payload.size() != sizeof op) return fail(IBV_WC_REM_INV_REQ_ERR);
  if (request.address % 8 != 0) {
    return fail(IBV_WC_REM_INV_REQ_ERR, protocol::cause_of(fabric::AccessError::misaligned));
  }
  std::memcpy(&op, payload.data(), sizeof op);
  fabric::Channel& channel = *serving_.channel;
  uint64_t before = 0;
  std::byte* room = channel.out().reserve(sizeof before);
  if (!room) return false;
  const auto error = fabric::RegionAccess(key_of(request), domain_, request.address, 8,
                                          fabric::Access::remote_atomic, &copier.client)
                         .apply(0, op, before, [&channel](uint64_t old) {
                           channel.set_register(protocol::old_value_register, old);
                           channel.in().commit();
                         });
  if (error != fabric::AccessError::none) return refuse_access(error);
  std::memcpy(room, &before, sizeof before);
  channel.out().publish(protocol::Response{});
  consume(true, 0);
  return true;
}

void Responder::describe(fabric::StatsEntry& entry) const {
  entry.posted = shared_receives_ ? shared_receives_->posted() : own_receives_.size();
  entry.received = served_;
  entry.received_bytes = bytes_received_;
}

fabric::Key Responder::key_of(const Request& request) const {
  return Window::translate(qp_number_, request.key);
}

void Responder::consume(bool last_fragment, size_t size) {
  served_ += last_fragment;
  bytes_received_ += size;
  offset_ = last_fragment ? 0 : offset_ + size;
  serving_.channel->in().consume();
}

// The requester learns of it when abort() hangs up, by which time our state says ERR.
bool Responder::fail(ibv_wc_status for_requester, protocol::Cause cause) {
  if (type_ == IBV_QPT_UC && cause != protocol::Cause::none) {
    return drop_request(cause == protocol::Cause::queue_pair_rights
                            ? "qp_access_flags lacks IBV_ACCESS_REMOTE_WRITE"
                            : fabric::describe(static_cast<fabric::AccessError>(cause)));
  }
  failure_ = for_requester == IBV_WC_REM_ACCESS_ERR    ? IBV_EVENT_QP_ACCESS_ERR
             : for_requester == IBV_WC_REM_INV_REQ_ERR ? IBV_EVENT_QP_REQ_ERR
                                                       : IBV_EVENT_QP_FATAL;
  serving_.channel->in().acknowledge();  // or an earlier request could get the blame
  publish_state(for_requester, cause);
  return true;
}

bool Responder::refuse_access(fabric::AccessError error) {
  return error != fabric::AccessError::pending &&
         fail(IBV_WC_REM_ACCESS_ERR, protocol::cause_of(error));
}

bool Responder::take_receive() {
  if (!holds_receive_) {
    holds_receive_ =
        shared_receives_ ? shared_receives_->take(receive_, taker_) : own_receives_.take(receive_);
  }
  if (!holds_receive_) return false;
  if (rnr_since_) stop_waiting();
  return true;
}

void Responder::stop_waiting() {
  if (stall_.end()) publish_state();
  rnr_since_.reset();
}

bool Responder::miss_receive() {
  if (type_ == IBV_QPT_UC) return !may_wait_for_receive() && drop_request(blame_for_no_receive());
  const uint32_t retries = serving_.private_data.rnr_retry;
  if (retries == protocol::retry_for_ever) {
    rnr_since_.emplace();
    if (stall_.waiting()) publish_state(IBV_WC_SUCCESS, protocol::Cause::long_without_receive);
  } else if (!rnr_since_) {
    rnr_since_ = Clock::now();
    endpoint_.wake_at(*rnr_since_ + rnr_patience(retries, rnr_timer_));
  } else if (Clock::now() >= *rnr_since_ + rnr_patience(retries, rnr_timer_)) {
    publish_state(IBV_WC_RNR_RETRY_EXC_ERR);
    hang_up();
  }
  return false;
}

void Responder::complete_receive(const Request& request, ibv_wc_opcode opcode) {
  holds_receive_ = false;
  serving_.channel->in().commit();
  uint32_t flags = 0, value = 0;
  if (request.has_immediate) {
    flags = IBV_WC_WITH_IMM;
    value = request.immediate;
  } else if (request.invalidates) {
    flags = IBV_WC_WITH_INV;
    value = static_cast<uint32_t>(request.key);  // invalidated_rkey shares imm_data's place
  }
  cq_.push({.wr_id = receive_.id,
            .opcode = opcode,
            .byte_len = offset_ + request.remaining,
            .imm_data = value,
            .qp_num = qp_number_,
            .src_qp = peer_qp_,
            .wc_flags = flags},
           request.solicited);
}

void Responder::fail_receive(ibv_wc_status status) {
  holds_receive_ = false;
  cq_.push({.wr_id = receive_.id, .status = status, .opcode = IBV_WC_RECV, .qp_num = qp_number_});
}

[[gnu::noinline]] void Responder::abort(uint32_t qp_number) {
  qp_number_ = qp_number;
  while (holds_receive_ || own_receives_.take(receive_)) fail_receive(IBV_WC_WR_FLUSH_ERR);
  reset();
}

void Responder::reset() {
  hang_up();
  callers_.clear();
  own_receives_.clear();
  started_ = holds_receive_ = false;
  failure_.reset();
}

}  // namespace softdpu::verbs::device
