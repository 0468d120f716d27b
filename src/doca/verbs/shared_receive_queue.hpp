// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <memory>

#include "doca/verbs/attributes.hpp"
#include "doca/verbs/dpa_queues.hpp"
#include "doca/verbs/protection_domain.hpp"

namespace softdpu::doca_verbs {

/// A doca_verbs_srq. No attribute says who posts to it, so its first use decides: a post by the CPU
/// or a queue pair of the CPU's, or else a DPA handle or a queue pair of the DPA's.
class Srq final : public Resource {
 public:
  static constexpr Kind kind{"verbs shared receive queue", &Resource::kind};

  static Result<std::unique_ptr<Srq>> create(Context& context, const Attributes<SrqInit>& wanted);
  Srq(Context& context, const SrqInit& init, Pd& pd);

  ibv_srq* get() const { return srq_.get(); }
  uint32_t number() const { return number_; }
  uint32_t depth() const { return init_.srq_wr; }

  Status use_on_cpu();
  /// Gives the handle for kernels.
  Result<uint64_t> use_on_dpa(dpa::Context& dpa);
  DpaSrq* on_dpa() const { return on_dpa_.get(); }

  /// 0 or an error number, with `next` left at the first receive that was not taken.
  Result<int> post(ibv_recv_wr*& next);

 private:
  const Context& context_;
  const SrqInit init_;
  const uint32_t number_ = next_queue_number();
  verbs::Owned<ibv_srq> srq_;
  std::atomic<bool> is_on_cpu_{false};  // any thread that posts sets it; it publishes nothing
  std::unique_ptr<DpaSrq> on_dpa_;
};

}  // namespace softdpu::doca_verbs
