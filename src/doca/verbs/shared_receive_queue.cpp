// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/shared_receive_queue.hpp"

#include "doca/verbs/rules.hpp"

namespace softdpu::doca_verbs {

Result<std::unique_ptr<Srq>> Srq::create(Context& context, const Attributes<SrqInit>& wanted) {
  SrqInit init = static_cast<const SrqInit&>(wanted);
  SOFTDPU_TRY(require_pd(context, init.pd));
  SOFTDPU_TRY(round_depth("srq_wr", init.srq_wr, 1, context.limits().max_srq_wr));
  SOFTDPU_TRY(require_attribute("receive_max_sges", init.receive_max_sges, 1,
                                context.limits().max_srq_sge));
  return std::make_unique<Srq>(context, init, existing(init.pd));
}

Srq::Srq(Context& context, const SrqInit& init, Pd& pd)
    : Resource(kind), context_(context), init_(init) {
  ibv_srq_init_attr wanted{.attr = {.max_wr = init.srq_wr, .max_sge = init.receive_max_sges}};
  srq_ = context.own(verbs::verbs().create_srq(pd.get(), &wanted), "make a shared receive queue");
  use(&context);
  use(&pd);
}

Status Srq::use_on_cpu() {
  if (on_dpa_) return misuse(rules::doca_verbs_data_path_matches, "{} serves the DPA", name());
  is_on_cpu_.store(true, std::memory_order_relaxed);
  return {};
}

Result<uint64_t> Srq::use_on_dpa(dpa::Context& dpa) {
  if (is_on_cpu_.load(std::memory_order_relaxed))
    return misuse(rules::doca_verbs_data_path_matches, "{} serves the CPU", name());
  if (!on_dpa_) on_dpa_ = std::make_unique<DpaSrq>(dpa, context_, *srq_, *this, init_);
  return on_dpa_->handle_for(dpa);
}

Result<int> Srq::post(ibv_recv_wr*& next) {
  SOFTDPU_TRY(use_on_cpu());
  return ibv_post_srq_recv(srq_.get(), next, &next);
}

}  // namespace softdpu::doca_verbs
