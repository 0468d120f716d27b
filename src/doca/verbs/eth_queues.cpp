// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/eth_queues.hpp"

#include <algorithm>

#include "base/os/clocks.hpp"
#include "base/os/tsan.hpp"
#include "doca/verbs/rules.hpp"
#include "fabric/memory/region.hpp"
#include "verbs/sge_list.hpp"

namespace softdpu::doca_verbs {

Status prepare_eth_queue(const Context& context, EthInit& init) {
  if (!rdma::on_software_device())
    return api::not_modelled("Ethernet queues on the system's devices");
  SOFTDPU_TRY(require_pd(context, init.pd));
  const auto kernels = require(init.dpa, "dpa");
  SOFTDPU_TRY(kernels);
  const auto completion = require(init.dpa_completion, "dpa_completion");
  SOFTDPU_TRY(completion);
  SOFTDPU_TRY(
      dpa::require_same_base(**kernels, (*kernels)->home(), **completion, (*completion)->home()));
  SOFTDPU_TRY(require_attribute("max_sges", init.max_sges, 1, context.limits().max_sge));
  SOFTDPU_TRY(
      require_attribute("ts_source_type", init.ts_source_type, 0, DOCA_VERBS_TS_SOURCE_REAL_TIME));
  return round_depth("wr_num", init.wr_num, 1, context.limits().max_qp_wr);
}

EthQueue::EthQueue(const Kind& kind, const Context& context, const Object& owner,
                   const EthInit& init)
    : KernelQueue(kind, existing(init.dpa)),
      requests(owner.name(), init.wr_num, init.max_sges),
      port_(wire::Port::of(context.info(), wire::Role::device)),
      domain_(fabric::Domain{init.pd.get()->get()->handle}),  // as our device numbers them
      stamps_real_time_(init.ts_source_type == DOCA_VERBS_TS_SOURCE_REAL_TIME) {}

void EthQueue::attach(const EthInit& init) {
  auto attached = init.dpa_completion.get()->attach(*this);
  if (!attached.ok()) throw Failure(attached.status());
  attachment_ = std::move(*attached);
}

Status EthQueue::copy(const ibv_send_wr& request, Bytes frame) const {
  const bool stores = Tag::of(request.wr_id).is_receive;
  for (const ibv_sge& sge : std::span(request.sg_list, request.num_sge)) {
    const Bytes part = frame.first(std::min<size_t>(frame.size(), sge.length));
    frame = frame.subspan(part.size());
    if (part.empty()) continue;
    const fabric::RegionAccess memory(
        fabric::Key{sge.lkey}, domain_, sge.addr, part.size(),
        stores ? fabric::Access::local_write : fabric::Access::local_read);
    const fabric::AccessError error = stores ? memory.write(0, part) : memory.read(0, part);
    if (error == fabric::AccessError::none) continue;
    return misuse(rules::doca_verbs_frame_is_moved,
                  "{} {} bytes at {:#x} with key {:#x} failed because {}",
                  stores ? "writing" : "reading", part.size(), sge.addr, sge.lkey,
                  error == fabric::AccessError::pending
                      ? "they are another process's, which the kernel does not let this one reach"
                      : fabric::describe(error));
  }
  return {};
}

void EthQueue::finish(ibv_wc outcome, uint64_t time) {
  std::optional<dpa::Element> element = Tag::of(requests.front()->wr_id).element_for(outcome);
  requests.pop();
  requests.finish();
  if (!element) return;
  // These are the two clocks that doca_clock gives for the NIC.
  element->timestamp = stamps_real_time_ ? time
                                         : time - time_on(CLOCK_REALTIME).count() +
                                               time_on(CLOCK_MONOTONIC_RAW).count();
  unread_.add(*element);
}

void EthQueue::fail(ibv_wc_status status, const Status& why) {
  report(name().c_str(), why);
  has_failed_ = true;
  finish({.status = status}, time_on(CLOCK_REALTIME).count());
  flush_if_failed();
}

void EthQueue::flush_if_failed() {
  while (has_failed_ && requests.front())
    finish({.status = IBV_WC_WR_FLUSH_ERR}, time_on(CLOCK_REALTIME).count());
}

EthSendQueue::EthSendQueue(const Context& context, const Object& owner, const EthInit& init)
    : EthQueue(kind, context, owner, init), id_(*port_, init.queue_id) {
  attach(init);
}

EthSendQueue::~EthSendQueue() {
  retire();
  attachment_.reset();
}

Status EthSendQueue::commit() {
  SOFTDPU_TRY(require_usable());
  tsan::release(&tsan::device_work);
  for (Backoff backoff;; backoff.pause()) {
    {
      const Lock lock(mutex_);
      SOFTDPU_TRY(unread_.require_room(*this));
      requests.commit();
      flush_if_failed();
      const bool is_done = transmit();
      if (!unread_.empty()) attachment_->signal();
      if (is_done) return {};
    }
    SOFTDPU_TRY(dpa::Activation::current().may_wait());  // the hub gives up on a reader that stalls
  }
}

bool EthSendQueue::transmit() {
  wire::Hub& hub = wire::Hub::get();
  const Lock lock(hub.mutex());
  hub.tick();
  while (requests.front() && !hub.is_output_congested()) {
    const ibv_send_wr& request = *requests.front();
    const uint64_t length = verbs::length_of(request);
    if (request.opcode != IBV_WR_SEND) {
      fail(IBV_WC_LOC_QP_OP_ERR,
           misuse(rules::doca_verbs_request_is_valid, "an Ethernet queue takes only SEND"));
    } else if (length < wire::shortest_frame || length > wire::longest_frame) {
      fail(IBV_WC_LOC_LEN_ERR, misuse(rules::doca_verbs_frame_is_moved,
                                      "the frame has {} bytes, but must have from {} to {}", length,
                                      wire::shortest_frame, wire::longest_frame));
    } else if (const Status copied =
                   copy(request, std::as_writable_bytes(port_->outgoing().reset(length)));
               !copied.ok()) {
      fail(IBV_WC_LOC_PROT_ERR, copied);
    } else {
      port_->transmit(std::nullopt);
      finish({}, time_on(CLOCK_REALTIME).count());
    }
  }
  hub.flush();
  return !requests.front();
}

size_t EthSendQueue::poll(std::span<dpa::Element> room) {
  const Lock lock(mutex_);
  if (unread_.empty()) requests.look_for_stall();
  return unread_.take(room);
}

EthReceiveQueue::EthReceiveQueue(const Context& context, const Object& owner, const EthInit& init)
    : EthQueue(kind, context, owner, init) {
  // No frame comes, so nothing is signalled, until the queue has its id.
  frames_.emplace(port_, wire::ReceiveQueue::Shape{0, false}, [this] { attachment_->signal(); });
  attach(init);
  if (const Result<uint16_t> id = frames_->take_id(init.queue_id); !id.ok()) {
    close();
    throw Failure(id.status());
  }
}

void EthReceiveQueue::close() {
  retire();
  {
    const Lock lock(mutex_);
    frames_.reset();
  }
  attachment_.reset();
}

Status EthReceiveQueue::commit() {
  SOFTDPU_TRY(require_usable());
  tsan::release(&tsan::device_work);
  const Lock lock(mutex_);
  SOFTDPU_TRY(unread_.require_room(*this));
  const uint32_t count = requests.commit();
  flush_if_failed();
  requests.front() ? frames_->add_room(count) : attachment_->signal();
  return {};
}

size_t EthReceiveQueue::poll(std::span<dpa::Element> room) {
  const Lock lock(mutex_);
  if (frames_ && unread_.empty() && requests.front()) {
    tsan::acquire(&tsan::device_work);
    for (wire::Received& received : std::span(taken_).first(frames_->take(taken_))) {
      if (requests.front()) deliver(received);
    }
  }
  if (unread_.empty()) requests.look_for_stall();
  return unread_.take(room);
}

void EthReceiveQueue::deliver(wire::Received& received) {
  const ibv_send_wr& request = *requests.front();
  const Bytes frame = std::as_writable_bytes(std::span(received.frame));
  if (frame.size() > verbs::length_of(request)) {
    return fail(IBV_WC_LOC_LEN_ERR,
                misuse(rules::doca_verbs_frame_is_moved,
                       "a frame of {} bytes has come, and the receive has room for {}",
                       frame.size(), verbs::length_of(request)));
  }
  if (const Status copied = copy(request, frame); !copied.ok())
    return fail(IBV_WC_LOC_PROT_ERR, copied);
  tsan::release(&tsan::device_work);
  finish({.opcode = IBV_WC_RECV, .byte_len = static_cast<uint32_t>(frame.size())},
         received.timestamp);
}

}  // namespace softdpu::doca_verbs
