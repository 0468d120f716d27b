// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/queue_pair.hpp"

#include "fabric/process/local_process.hpp"
#include "verbs/device/port.hpp"
#include "verbs/device/qp_attributes.hpp"
#include "verbs/device/qp_numbers.hpp"
#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {
namespace {

Cq& cq_of(ibv_cq* cq) { return own(*static_cast<Cq*>(cq), "completion queue"); }

}  // namespace

Qp& Qp::create(Pd& pd, ibv_qp_init_attr& init) {
  if (init.qp_type != IBV_QPT_RC && init.qp_type != IBV_QPT_UC && init.qp_type != IBV_QPT_UD) {
    refuse_trial(EOPNOTSUPP, rules::verbs_feature_offered, "a queue pair of type {} was asked for",
                 static_cast<int>(init.qp_type));
  }
  if (!init.send_cq || !init.recv_cq) {
    refuse(EINVAL, rules::verbs_value_in_range, "send_cq and recv_cq must both be set");
  }
  own(pd, "protection domain");
  if (init.srq) own(*static_cast<Srq*>(init.srq), "shared receive queue");

  ibv_qp_init_attr given = init;
  given.cap.max_send_sge = std::max(init.cap.max_send_sge, 1U);
  given.cap.max_recv_sge = init.srq ? 0 : std::max(init.cap.max_recv_sge, 1U);
  given.cap.max_recv_wr = init.srq ? 0 : init.cap.max_recv_wr;
  const auto qp = std::make_shared<Qp>(pd, given);
  QpNumbers::get().assign(qp);
  init.cap = given.cap;
  return *qp;
}

Qp::Qp(Pd& pd, const ibv_qp_init_attr& init)
    : Extendable({.context = pd.context,
                  .qp_context = init.qp_context,
                  .pd = &pd,
                  .send_cq = init.send_cq,
                  .recv_cq = init.recv_cq,
                  .srq = init.srq,
                  .state = IBV_QPS_RESET,
                  .qp_type = init.qp_type}),
      uses_(new Uses{{&pd.users, "a queue pair"},
                     {&cq_of(send_cq).users, "a queue pair's send queue"},
                     {&cq_of(recv_cq).users, "a queue pair's receive queue"},
                     {srq ? &static_cast<Srq*>(srq)->users : nullptr, "a queue pair"}}),
      async_events_(Context::of(pd.context).async_events()),
      init_(init),
      attributes_{.cap = init.cap},
      requester_(*this, holder_, cq_of(send_cq), pd.domain, init),
      responder_(*this, holder_, cq_of(recv_cq), pd.domain, init) {
  join(cq_of(send_cq).poll_set());
  join(cq_of(recv_cq).poll_set());
}

void Qp::destroy() {
  const std::shared_ptr<fabric::Endpoint> keep = shared_from_this();
  {
    const Lock locked(mutex_);
    if (!responder_.groups.empty()) {
      refuse(EBUSY, rules::verbs_object_unused, "the queue pair is still attached to the group {}",
             gid_text(responder_.groups.begin()->first));
    }
    attributes_.qp_state = IBV_QPS_ERR;
    reset();
  }
  QpNumbers::get().release(*this);
  async_events_->forget(static_cast<ibv_qp*>(this), "ibv_destroy_qp");
  uses_.reset();
}

void Qp::deliver_arrivals(const ibv_pd* pd) {
  fabric::LocalProcess& process = fabric::LocalProcess::get();
  process.await_hearing();  // a message for an armed queue pair comes with a doorbell
  for (const auto& endpoint : process.scheduler().busy_endpoints()) {
    auto* const qp = dynamic_cast<Qp*>(endpoint.get());
    if (qp && qp->pd == pd) qp->run();
  }
}

// Nothing makes their senders wait, so what has come must meet the state that it came in.
void Qp::take_in_unreliable_arrivals() {
  if (qp_type == IBV_QPT_RC) return;
  fabric::LocalProcess::get().await_hearing();
  const Lock locked(mutex_);
  if (attributes_.qp_state != IBV_QPS_RTR && attributes_.qp_state != IBV_QPS_RTS) {
    responder_.drop_arrivals();
  } else {
    responder_.progress(true);
    notice_failure();
  }
}

void Qp::modify(const ibv_qp_attr& wanted, int mask) {
  take_in_unreliable_arrivals();
  Lock locked(mutex_);
  const ibv_qp_attr next = modified(qp_type, attributes_, wanted, mask);
  const DeviceInfo& device = Context::of(context).device().info;
  if (qp_type == IBV_QPT_UD) {
    requester_.start_datagrams(qp_num, device, next.qkey);
  } else if (next.qp_state == IBV_QPS_RTS && attributes_.qp_state == IBV_QPS_RTR) {
    // The connection manager labels its paths. It may join any two devices, so those go unchecked.
    const bool is_managed = next.ah_attr.grh.flow_label != 0;
    const Gid peer_gid = std::to_array(next.ah_attr.grh.dgid.raw);
    // With a GID that is nobody's, the responder is the one to say what is wrong.
    const NodeNumber peer_node = profile().owner_of(peer_gid).value_or(device).node;
    requester_.start({qp_num, next.dest_qp_num, next.rnr_retry, next.sq_psn,
                      static_cast<uint16_t>(next.path_mtu), is_managed ? uint16_t{} : device.id,
                      peer_gid, device.node, peer_node, static_cast<uint16_t>(qp_type)},
                     next.max_rd_atomic != 0);
  }
  if (next.qp_state == IBV_QPS_ERR) {
    enter_error();
  } else if (next.qp_state == IBV_QPS_RESET && attributes_.qp_state != IBV_QPS_RESET) {
    reset();
  } else if (next.qp_state == IBV_QPS_RTR || next.qp_state == IBV_QPS_RTS) {
    responder_.start(qp_num, device, next);
  }
  attributes_ = next;
  state = next.qp_state;
  locked.unlock();
  run();
}

void Qp::query(ibv_qp_attr& attributes, ibv_qp_init_attr& init) {
  const Lock locked(mutex_);
  attributes = attributes_;
  state = attributes.cur_qp_state = attributes.qp_state;
  init = init_;
  init.qp_context = qp_context;
}

void Qp::attach(const Gid& group) {
  if (qp_type != IBV_QPT_UD)
    refuse(EINVAL, rules::verbs_group_is_valid, "the queue pair is {}", type_name(qp_type));
  if (!protocol::is_multicast(group))
    refuse(EINVAL, rules::verbs_group_is_valid, "{} is no multicast GID", gid_text(group));
  const Lock attaching(attaching_);
  if (const Lock locked(mutex_); responder_.groups.contains(group)) return;
  auto name = network::join_group(group, {settings().node, qp_num});
  const Lock locked(mutex_);
  responder_.groups[group] = std::move(name);
}

void Qp::detach(const Gid& group) {
  const Lock attaching(attaching_);
  take_in_unreliable_arrivals();
  Responder::Groups::node_type left;  // outlives the lock, since withdrawing a name takes others
  const Lock locked(mutex_);
  left = responder_.groups.extract(group);
  if (!left) {
    refuse(EINVAL, rules::verbs_group_is_valid, "the queue pair is not attached to {}",
           gid_text(group));
  }
}

void Qp::leave_findings_to_library(RequestFindings::OnStall on_stall) {
  const Lock locked(mutex_);
  requester_.findings.leave_to_library(std::move(on_stall));
  requester_.requests.silence();
  requester_.responses.silence();
  responder_.copier.silence();
}

std::string Qp::last_refusal() const {
  const Lock locked(mutex_);
  return requester_.findings.refusal();
}

bool Qp::post_send(ibv_send_wr*& next, CodeAddress caller) {
  const Lock locked(mutex_);
  requester_.findings.posting_from(caller);
  return post_send_locked(next);
}

bool Qp::post_all_or_none(std::span<ibv_send_wr> linked, CodeAddress caller) {
  const Lock locked(mutex_);
  requester_.findings.posting_from(caller);
  for (const ibv_send_wr& request : linked) requester_.check(request);
  ibv_send_wr* next = linked.data();
  return linked.empty() || (requester_.has_room(linked.size()) && post_send_locked(next));
}

bool Qp::post_send_locked(ibv_send_wr*& next) {
  if (attributes_.qp_state < IBV_QPS_RTS) {
    refuse(EINVAL, rules::verbs_queue_ready, "queue pair {:#x} is in state {}", qp_num,
           state_name(attributes_.qp_state));
  }
  std::exception_ptr refusal;
  try {
    while (next && requester_.enqueue(*next)) next = next->next;
  } catch (...) {
    refusal = std::current_exception();  // what was taken before it is still sent
  }
  if (attributes_.qp_state == IBV_QPS_ERR) [[unlikely]] {
    requester_.abort(qp_num);
  } else {
    requester_.transmit(responder_.incoming());
    requester_.flush_channel();
    notice_failure();
  }
  if (refusal) std::rethrow_exception(refusal);
  return next == nullptr;
}

bool Qp::post_recv(ibv_recv_wr*& next) {
  if (srq) refuse(EINVAL, rules::verbs_queue_ready, "the queue pair uses a shared receive queue");
  for (; next; next = next->next) {
    Lock locked(mutex_);
    if (attributes_.qp_state == IBV_QPS_RESET) {
      refuse(EINVAL, rules::verbs_queue_ready, "queue pair {:#x} is in state RESET", qp_num);
    }
    if (!responder_.post(*next)) return false;
    if (attributes_.qp_state == IBV_QPS_ERR) responder_.abort(qp_num);
    if (!responder_.is_rnr()) continue;
    locked.unlock();
    run();
  }
  return true;
}

void Qp::offer(std::unique_ptr<fabric::Channel> channel,
               const protocol::PrivateData& private_data) {
  const Lock locked(mutex_);
  if (attributes_.qp_state != IBV_QPS_ERR && private_data.type == qp_type)
    responder_.offer(std::move(channel), private_data);
}

[[gnu::flatten]] bool Qp::progress() {
  if (attributes_.qp_state != IBV_QPS_RTR && attributes_.qp_state != IBV_QPS_RTS)
    return qp_type != IBV_QPT_RC && responder_.drop_arrivals();
  // A reply follows the acknowledgement of our send. Seeing it before reading those, and serving
  // it after, makes the send complete first, as on a wire.
  const bool quiet = responder_.is_quiet();
  bool worked = requester_.progress();
  if (!quiet) worked |= responder_.progress();
  notice_failure();
  return worked;
}

bool Qp::describe(fabric::StatsEntry& entry) {
  std::string name = fmt::format("queue pair {:#x}", qp_num);
  if (qp_type != IBV_QPT_UD) name += fmt::format(" to {:#x}", attributes_.dest_qp_num);
  if (qp_type != IBV_QPT_RC)
    name += fmt::format(" ({}, {} dropped)", type_name(qp_type), responder_.dropped());
  entry.name = name;
  responder_.describe(entry);
  requester_.describe(entry);
  return true;
}

void Qp::reset() {
  cq_of(send_cq).purge(qp_num);
  if (recv_cq != send_cq) cq_of(recv_cq).purge(qp_num);
  requester_.reset();
  responder_.reset();
}

void Qp::notice_failure() {
  if (!requester_.failed() && !responder_.failure()) [[likely]]
    return;
  if (const auto event = responder_.failure()) raise(*event);
  enter_error();
}

[[gnu::noinline]] void Qp::enter_error() {
  if (std::exchange(attributes_.qp_state, IBV_QPS_ERR) == IBV_QPS_ERR) return;
  // A card would by now have taken in what had reached it, such as a departed peer's last message.
  responder_.progress(true);
  responder_.abort(qp_num);  // first, so that a queue pair connected to itself hears its refusal
  requester_.abort(qp_num);
  if (srq) raise(IBV_EVENT_QP_LAST_WQE_REACHED);
}

}  // namespace softdpu::verbs::device
