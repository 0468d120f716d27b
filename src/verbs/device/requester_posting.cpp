// SPDX-License-Identifier: Apache-2.0
// How a requester takes a program's requests into its queue. requester.cpp carries them out.

#include "base/check/report.hpp"
#include "base/inject/faults.hpp"
#include "verbs/device/memory_window.hpp"
#include "verbs/device/qp_attributes.hpp"
#include "verbs/device/requester.hpp"
#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {

using protocol::Op;

const Requester::Opcode& Requester::opcode_of(const ibv_send_wr& request) const {
  static constexpr auto opcodes = [] {
    std::array<Opcode, IBV_WR_SEND_WITH_INV + 1> all{};
    constexpr uint8_t rc = 1 << IBV_QPT_RC, connected = rc | 1 << IBV_QPT_UC,
                      any = connected | 1 << IBV_QPT_UD;
    const auto offer = [&all](ibv_wr_opcode opcode, Op op, ibv_wc_opcode completes_as,
                              uint8_t types) -> Opcode& {
      return all[opcode] = {
                 .op = op, .completes_as = static_cast<uint8_t>(completes_as), .types = types};
    };
    offer(IBV_WR_SEND, Op::send, IBV_WC_SEND, any);
    offer(IBV_WR_SEND_WITH_IMM, Op::send, IBV_WC_SEND, any).has_immediate = true;
    offer(IBV_WR_SEND_WITH_INV, Op::send, IBV_WC_SEND, rc).invalidates = true;
    offer(IBV_WR_BIND_MW, Op::send, IBV_WC_BIND_MW, connected).is_local = true;
    offer(IBV_WR_LOCAL_INV, Op::send, IBV_WC_LOCAL_INV, connected).is_local = true;
    offer(IBV_WR_RDMA_WRITE, Op::write, IBV_WC_RDMA_WRITE, connected);
    offer(IBV_WR_RDMA_WRITE_WITH_IMM, Op::write, IBV_WC_RDMA_WRITE, connected).has_immediate = true;
    offer(IBV_WR_RDMA_READ, Op::read, IBV_WC_RDMA_READ, rc);
    offer(IBV_WR_ATOMIC_FETCH_AND_ADD, Op::atomic, IBV_WC_FETCH_ADD, rc);
    offer(IBV_WR_ATOMIC_CMP_AND_SWP, Op::atomic, IBV_WC_COMP_SWAP, rc);
    return all;
  }();
  const auto number = static_cast<uint32_t>(request.opcode);
  if (number >= opcodes.size() || !(opcodes[number].types >> type_ & 1)) [[unlikely]] {
    refuse(EINVAL,
           number < opcodes.size() ? rules::verbs_opcode_fits_type : rules::verbs_feature_offered,
           "the request has opcode {}, and the queue pair is {}", static_cast<int>(number),
           type_name(type_));
  }
  return opcodes[number];
}

uint32_t Requester::measure(const ibv_send_wr& request, const Opcode& opcode) const {
  if (opcode.is_local) return 0;
  if (static_cast<uint32_t>(request.num_sge) > sges_each_) {
    refuse(EINVAL, rules::verbs_request_fits, "the request has {} SGEs; the queue takes {}",
           request.num_sge, sges_each_);
  }
  const uint64_t length = length_of(request);
  if (length > inline_size_ && (request.send_flags & IBV_SEND_INLINE) &&
      !opcode.awaits_response()) {
    refuse(EINVAL, rules::verbs_request_fits, "{} bytes are to go inline; the queue takes {}",
           length, inline_size_);
  }
  if (opcode.op != Op::atomic) return std::min<uint64_t>(length, UINT32_MAX);
  if (length < 8)
    refuse(EINVAL, rules::verbs_request_fits, "an atomic's result needs 8 bytes, not {}", length);
  return 8;
}

void Requester::set_remote(Work& work, const ibv_send_wr& request) {
  using Kind = fabric::AtomicOp::Kind;
  work.remote_address = request.wr.rdma.remote_addr;
  work.key = fabric::Key{work.invalidates ? request.invalidate_rkey : request.wr.rdma.rkey};
  if (!work.awaits_response()) [[likely]]
    return;
  work.flags &= ~IBV_SEND_INLINE;
  if (work.op != Op::atomic) return;
  const auto& [address, operand, swap, key] = request.wr.atomic;
  work.key = fabric::Key{key};
  work.atomic = request.opcode == IBV_WR_ATOMIC_CMP_AND_SWP
                    ? fabric::AtomicOp{Kind::compare_swap, swap, operand}
                    : fabric::AtomicOp{Kind::fetch_add, operand};
}

void Requester::warn_of_read() const {
  report("ibv_post_send",
         misuse(rules::verbs_requester_makes_reads,
                "a read or atomic was posted to queue pair {:#x}, whose max_rd_atomic is 0",
                addressing_.from_qp));
}

bool Requester::explain_full_queue() {
  if (since_signaled_ == queue_.capacity() && since_signaled_ > 0 && !failed_) {
    since_signaled_ = 0;  // said once
    refuse(ENOMEM, rules::verbs_sends_signaled,
           "all {} requests in the send queue of {:#x} are unsignalled, so it can never drain",
           queue_.capacity(), addressing_.from_qp);
  }
  return false;
}

[[gnu::noinline]] ibv_wc_status Requester::change_window(const ibv_send_wr& request) const {
  if (request.opcode == IBV_WR_BIND_MW) {
    const auto& [window, key, to] = request.bind_mw;
    return static_cast<Window*>(window)->bind({domain_, addressing_.from_qp}, key, to);
  }
  const bool found = Window::invalidate(domain_, fabric::Key{request.invalidate_rkey});
  return found ? IBV_WC_SUCCESS : IBV_WC_MW_BIND_ERR;
}

void Requester::inject(Work& work) {
  work.disconnects = false;
  work.not_before = {};
  if (work.is_local) return;
  const FaultEffect fault = faults::inject(FaultRule::Subject::send, "rdma");
  const FaultEffect link =  // the sender of datagrams knows each one's links
      datagrams_ ? FaultEffect{} : faults::inject_into_link(addressing_.to_node);
  work.disconnects = fault.disconnect || link.disconnect;
  work.not_before =
      Clock::now() + fault.delay + link.delay + (chaos_ ? chaos_.lateness() : Clock::duration{});
}

bool Requester::enqueue(const ibv_send_wr& request) {
  const Opcode& opcode = opcode_of(request);
  const uint32_t length = measure(request, opcode);
  if (!has_room(1)) return false;
  if (datagrams_) [[unlikely]] {
    check_destination(request);
    set_destination(queue_[queue_.size()], request);
  }
  // The peer may have been reset and connected afresh since it hung up.
  if (queue_.empty() && !failed_ && (!channel_ || channel_->ended())) [[unlikely]]
    connect();
  const ibv_wc_status outcome =
      opcode.is_local && !failed_ ? change_window(request) : IBV_WC_WR_FLUSH_ERR;

  Work& work = queue_.push();
  static_cast<Opcode&>(work) = opcode;
  work.sge_count = opcode.is_local ? 0 : request.num_sge;
  work.flags = request.send_flags | (signal_all_ ? IBV_SEND_SIGNALED : 0);
  work.id = request.wr_id;
  work.length = length;
  work.immediate = request.imm_data;
  work.place = findings.place();
  if (opcode.is_local) work.outcome = outcome;
  set_remote(work, request);
  if (opcode.awaits_response() && !makes_reads_) [[unlikely]]
    warn_of_read();
  if (injects_) [[unlikely]]
    inject(work);
  ++slots_taken_;
  since_signaled_ = work.flags & IBV_SEND_SIGNALED ? 0 : since_signaled_ + 1;

  auto* sges = Queue::extra_of<ibv_sge>(work);
  auto* bytes = Queue::extra_of<std::byte>(work);
  for (const ibv_sge& sge : SgeList(request.sg_list, work.sge_count)) {
    if (!work.is_inline()) {
      *sges++ = {sge.addr, sge.length, sge.lkey};
    } else if (sge.length != 0) {
      std::memcpy(bytes, pointer_to(sge.addr), sge.length);
      bytes += sge.length;
    }
  }
  return true;
}

}  // namespace softdpu::verbs::device
