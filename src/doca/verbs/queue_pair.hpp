// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <optional>

#include "doca/verbs/dpa_queues.hpp"
#include "doca/verbs/send_queue.hpp"
#include "doca/verbs/transition.hpp"

namespace softdpu::doca_verbs {

/// A doca_verbs_qp. Its data path is the CPU's or the DPA's, according to where it completes.
class QueuePair final : public Resource {
 public:
  static constexpr Kind kind{"verbs queue pair", &Resource::kind};

  static Result<std::unique_ptr<QueuePair>> create(Context& context,
                                                   const Attributes<QpInit>& wanted);
  /// `init` has been checked. Throws Failure if the device refuses.
  QueuePair(Context& context, const QpInit& init);
  ~QueuePair() override;

  uint32_t number() const { return qp_->qp_num; }
  Status modify(const Attributes<QpSettings>& wanted, int mask);
  Status query(Attributes<QpSettings>& settings, Attributes<QpInit>& init);
  Result<uint64_t> dpa_handle(const dpa::Context& dpa) const;

  /// These give 0 or an error number, and leave `next` at the first request that was not taken.
  Result<int> post_sends(ibv_send_wr*& next);
  Result<int> post_receives(ibv_recv_wr*& next);

 private:
  void make_device_queue_pair(ibv_cq* send_cq, ibv_cq* receive_cq);
  Connection unconnected() const;
  Status read_state();
  Status require_cpu_queue(const char* attribute, uint32_t depth) const;
  void purge_completions(uint32_t qp_number) const;

  Context& context_;
  const QpInit init_;
  Connection connection_;
  std::unique_ptr<DpaQueuePair> on_dpa_;
  std::optional<SendQueue> sends_;  // of the CPU
  verbs::Owned<ibv_qp> qp_;         // ends before those two, whose verbs objects it uses
};

}  // namespace softdpu::doca_verbs
