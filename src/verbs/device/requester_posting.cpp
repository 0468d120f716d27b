// How a requester takes a program's requests into its queue. requester.cpp carries them out.

#include "base/faults.hpp"
#include "verbs/device/memory_window.hpp"
#include "verbs/device/requester.hpp"
#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {

using protocol::Op;

Requester::Work Requester::work_for(const ibv_send_wr& request) const {
  using Kind = fabric::AtomicOp::Kind;
  Work work{.id = request.wr_id,
            .remote_address = request.wr.rdma.remote_addr,
            .key = fabric::Key{request.wr.rdma.rkey},
            .immediate = request.imm_data,
            .has_immediate = request.opcode == IBV_WR_SEND_WITH_IMM ||
                             request.opcode == IBV_WR_RDMA_WRITE_WITH_IMM,
            .signaled = signal_all_ || (request.send_flags & IBV_SEND_SIGNALED),
            .solicited = (request.send_flags & IBV_SEND_SOLICITED) != 0,
            .fenced = (request.send_flags & IBV_SEND_FENCE) != 0};
  const auto be = [&work](Op op, ibv_wc_opcode opcode) {
    work.op = op;
    work.opcode = opcode;
  };
  switch (request.opcode) {
    case IBV_WR_SEND:
    case IBV_WR_SEND_WITH_IMM: be(Op::send, IBV_WC_SEND); break;
    case IBV_WR_SEND_WITH_INV:
      be(Op::send, IBV_WC_SEND);
      work.invalidates = true;
      work.key = fabric::Key{request.invalidate_rkey};
      break;
    case IBV_WR_BIND_MW:
    case IBV_WR_LOCAL_INV:
      work.opcode = request.opcode == IBV_WR_BIND_MW ? IBV_WC_BIND_MW : IBV_WC_LOCAL_INV;
      work.outcome = IBV_WC_WR_FLUSH_ERR;
      return work;
    case IBV_WR_RDMA_WRITE:
    case IBV_WR_RDMA_WRITE_WITH_IMM: be(Op::write, IBV_WC_RDMA_WRITE); break;
    case IBV_WR_RDMA_READ: be(Op::read, IBV_WC_RDMA_READ); break;
    case IBV_WR_ATOMIC_FETCH_AND_ADD:
      be(Op::atomic, IBV_WC_FETCH_ADD);
      work.atomic = {Kind::fetch_add, request.wr.atomic.compare_add};
      break;
    case IBV_WR_ATOMIC_CMP_AND_SWP:
      be(Op::atomic, IBV_WC_COMP_SWAP);
      work.atomic = {Kind::compare_swap, request.wr.atomic.swap, request.wr.atomic.compare_add};
      break;
    default:
      refuse(EINVAL, rules::verbs_feature_offered, "the request has opcode {}",
             static_cast<int>(request.opcode));
  }
  if (work.op == Op::atomic) work.key = fabric::Key{request.wr.atomic.rkey};
  work.is_inline = (request.send_flags & IBV_SEND_INLINE) && !work.awaits_response();
  measure(work, request);
  return work;
}

void Requester::measure(Work& work, const ibv_send_wr& request) const {
  if (static_cast<uint32_t>(request.num_sge) > sges_each_) {
    refuse(EINVAL, rules::verbs_request_fits, "the request has {} SGEs; the queue takes {}",
           request.num_sge, sges_each_);
  }
  const SgeList list(request.sg_list, request.num_sge);
  const uint64_t length = length_of(list);
  if (work.is_inline && length > inline_size_) {
    refuse(EINVAL, rules::verbs_request_fits, "{} bytes are to go inline; the queue takes {}",
           length, inline_size_);
  }
  if (work.op == Op::atomic && length < 8) {
    refuse(EINVAL, rules::verbs_request_fits, "an atomic's result needs 8 bytes, not {}", length);
  }
  work.length = work.op == Op::atomic ? 8 : std::min<uint64_t>(length, UINT32_MAX);
  work.sge_count = list.size();
}

bool Requester::has_room(size_t count) {
  if (count <= queue_.capacity() - (slots_taken_ - slots_freed_)) return true;
  if (since_signaled_ == queue_.capacity() && since_signaled_ > 0 && !failed_) {
    since_signaled_ = 0;  // said once
    refuse(ENOMEM, rules::verbs_sends_signaled,
           "all {} requests in the send queue of {:#x} are unsignalled, so it can never drain",
           queue_.capacity(), route_.from_qp);
  }
  return false;
}

[[gnu::noinline]] ibv_wc_status Requester::change_window(const ibv_send_wr& request) const {
  if (request.opcode == IBV_WR_BIND_MW) {
    const auto& [window, key, to] = request.bind_mw;
    return static_cast<Window*>(window)->bind({domain_, route_.from_qp}, key, to);
  }
  const bool found = Window::invalidate(domain_, fabric::Key{request.invalidate_rkey});
  return found ? IBV_WC_SUCCESS : IBV_WC_MW_BIND_ERR;
}

void Requester::interfere(Work& work) {
  const FaultEffect fault = faults::strike(FaultRule::Subject::send, "rdma");
  work.severs = fault.disconnect;
  work.not_before = Clock::now() + fault.delay + (chaos_ ? chaos_.lateness() : Clock::duration{});
}

void Requester::count_in(const Work& work) {
  ++slots_taken_;
  since_signaled_ = work.signaled ? 0 : since_signaled_ + 1;
}

bool Requester::send_at_once(const ibv_send_wr& request, fabric::RingReader* incoming) {
  const unsigned flags = request.send_flags;
  const bool has_immediate = request.opcode == IBV_WR_SEND_WITH_IMM;
  if ((request.opcode != IBV_WR_SEND && !has_immediate) || request.num_sge != 1 ||
      (flags & IBV_SEND_FENCE) || sent_ != queue_.size() || !channel_ || failed_ || interferes_ ||
      slots_taken_ - slots_freed_ == queue_.capacity() || channel_->ended()) {
    return false;
  }
  const ibv_sge piece = *request.sg_list;
  if (piece.length > std::min<size_t>(longest_message_, fabric::max_payload)) return false;

  const std::byte* bytes = pointer_to<std::byte>(piece.addr);
  if (flags & IBV_SEND_INLINE) {
    if (piece.length > inline_size_) return false;
  } else {
    bytes = holder_.local_bytes(piece, piece.length, domain_, fabric::Access::local_read);
    if (!bytes) return false;
  }
  if (incoming) incoming->acknowledge();
  const fabric::Sequence message =
      channel_->out().try_publish(protocol::Request{.op = Op::send,
                                                    .has_immediate = has_immediate,
                                                    .solicited = (flags & IBV_SEND_SOLICITED) != 0,
                                                    .immediate = request.imm_data,
                                                    .remaining = piece.length},
                                  {bytes, piece.length}, fabric::pace_of(sent_));
  if (message == 0) return false;

  count_in(queue_.emplace([&] {
    return Work{.id = request.wr_id,
                .last_message = message,
                .length = piece.length,
                .opcode = IBV_WC_SEND,
                .op = Op::send,
                .signaled = signal_all_ || (flags & IBV_SEND_SIGNALED),
                .place = findings.place()};
  }));
  ++sent_;
  return true;
}

bool Requester::enqueue(const ibv_send_wr& request) {
  Work work = work_for(request);
  if (!has_room(1)) return false;
  work.place = findings.place();
  if (interferes_ && !work.outcome) [[unlikely]]
    interfere(work);
  if (work.outcome && !failed_) work.outcome = change_window(request);
  // The peer may have been reset and connected afresh since it hung up.
  if (queue_.empty() && !failed_ && (!channel_ || channel_->ended())) [[unlikely]] {
    connect();
  }

  count_in(work);
  Work& queued = queue_.push(work);
  auto* sges = Queue::extra_of<ibv_sge>(queued);
  auto* bytes = Queue::extra_of<std::byte>(queued);
  for (const ibv_sge& sge : SgeList(request.sg_list, work.sge_count)) {
    if (!work.is_inline) {
      *sges++ = sge;
    } else if (sge.length != 0) {
      std::memcpy(bytes, pointer_to(sge.addr), sge.length);
      bytes += sge.length;
    }
  }
  return true;
}

}  // namespace softdpu::verbs::device
