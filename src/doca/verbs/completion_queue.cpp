// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/completion_queue.hpp"

#include <algorithm>
#include <cerrno>

namespace softdpu::doca_verbs {

Channel::Channel(Context& context)
    : Resource(kind),
      context_(context),
      channel_(context.own(verbs::verbs().create_comp_channel(context.device()),
                           "make an event channel")) {
  use(&context);
}

Result<Cq*> Channel::next_event(void*& cq_context) const {
  ibv_cq* unused = nullptr;
  void* owner = nullptr;
  if (verbs::verbs().get_cq_event(channel_.get(), &unused, &owner) != 0) {
    if (errno == EAGAIN || errno == EINTR) return DOCA_ERROR_AGAIN;
    return context_.refused("give an event", errno);
  }
  Cq* const cq = static_cast<Cq*>(owner);
  cq_context = cq->user_context();
  return cq;
}

Result<std::unique_ptr<Cq>> Cq::create(Context& context, const Attributes<CqInit>& wanted) {
  CqInit init = static_cast<const CqInit&>(wanted);
  if (init.external_datapath_en) return api::not_modelled("completion ring for a program to read");
  if (init.cq_collapsed) return api::not_modelled("collapsed completion queues");
  if (init.cq_overrun != DOCA_VERBS_CQ_DISABLE_OVERRUN)
    return api::not_modelled("completion queues that overwrite their entries");
  SOFTDPU_TRY(round_depth("cq_size", init.cq_size, 1, context.limits().max_cqe));
  const auto channel = resolve(init.comp_channel);
  SOFTDPU_TRY(channel);
  if (*channel) SOFTDPU_TRY(context.require_own(**channel, (*channel)->get()->context));
  return std::make_unique<Cq>(context, init, *channel);
}

Cq::Cq(Context& context, const CqInit& init, Channel* channel)
    : Resource(kind),
      context_(context),
      user_context_(init.cq_context),
      cq_(context.own(verbs::verbs().create_cq(context.device(), static_cast<int>(init.cq_size),
                                               this, channel ? channel->get() : nullptr, 0),
                      "make a completion queue")) {
  use(&context);
  use(channel);
}

int Cq::poll(std::span<ibv_wc> out) {
  context_.waits().advance();
  const Lock lock(mutex_);
  size_t count = 0;
  for (; count < out.size() && !counted_.empty(); counted_.pop_front())
    out[count++] = counted_.front();
  if (count < out.size()) {
    const int more = ibv_poll_cq(cq_.get(), static_cast<int>(out.size() - count), &out[count]);
    if (more < 0 && count == 0) return more;
    count += std::max(more, 0);
  }
  for (ibv_wc& entry : out.first(count)) {
    if (entry.opcode == IBV_WC_BIND_MW) entry.opcode = IBV_WC_DRIVER1;  // see SendQueue
  }
  consumed_ += count;
  return static_cast<int>(count);
}

Status Cq::request_notification(int solicited_only) const {
  if (!cq_->channel) return attribute_is_missing("the completion queue's comp_channel");
  const int error = ibv_req_notify_cq(cq_.get(), solicited_only);
  return error == 0 ? Status{} : context_.refused("arm a completion queue", error);
}

void Cq::acknowledge_events(unsigned count) const {
  verbs::verbs().ack_cq_events(cq_.get(), count);
}

uint32_t Cq::consumer_index() const {
  const Lock lock(mutex_);
  return consumed_;
}

bool Cq::has_had(uint32_t count) {
  const Lock lock(mutex_);
  for (ibv_wc entry{}; static_cast<int32_t>(count - consumed_ - counted_.size()) > 0;
       counted_.push_back(entry)) {
    const bool is_full = counted_.size() >= static_cast<size_t>(cq_->cqe);
    if (is_full || ibv_poll_cq(cq_.get(), 1, &entry) != 1) return false;
  }
  return true;
}

void Cq::purge(uint32_t qp_number) {
  const Lock lock(mutex_);
  consumed_ +=
      std::erase_if(counted_, [=](const ibv_wc& entry) { return entry.qp_num == qp_number; });
}

}  // namespace softdpu::doca_verbs
