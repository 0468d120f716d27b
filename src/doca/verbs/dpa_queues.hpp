// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <optional>

#include "doca/verbs/attributes.hpp"
#include "doca/verbs/context.hpp"
#include "doca/verbs/kernel_queue.hpp"

/// RDMA queues as kernels see them. A commit gives the device what has been posted.
namespace softdpu::doca_verbs {

/// What a doca_dpa_dev_verbs_srq_t names.
class DpaSrq final : public KernelQueue {
 public:
  static constexpr Kind kind{"DPA verbs SRQ handle"};

  DpaSrq(dpa::Context& dpa, const Context& context, ibv_srq& srq, const Object& owner,
         const SrqInit& init);
  ~DpaSrq() override { retire(); }

  Status commit_receives();
  /// For its queue pairs, which may hold their own lock.
  void look_for_stall();

  WorkRing receives;

 private:
  const Context& context_;
  ibv_srq& srq_;
};

/// What a doca_dpa_dev_verbs_qp_t names. It is made before the verbs queue pair, which needs its
/// completion queues, and is open only while that exists.
class DpaQueuePair final : public KernelQueue {
 public:
  static constexpr Kind kind{"DPA verbs QP handle"};

  /// Both may be the same.
  struct Completions {
    dpa::Completion &send, &receive;
  };

  DpaQueuePair(dpa::Context& dpa, const Context& context, const Object& owner, const QpInit& init,
               Completions completions);

  ibv_cq* send_cq() const { return first_.cq(); }
  ibv_cq* receive_cq() const { return second_ ? second_->cq() : first_.cq(); }
  /// Throws Failure if a completion context is not started.
  void open(ibv_qp& qp, Completions completions);
  /// Waits for the kernels that are in a call here; no other will be. Hold no lock.
  void close();
  /// The queue pair has been reset.
  void clear();

  // For kernels.
  Status commit_sends();
  Status commit_receives();
  uint32_t number() const { return qp_->qp_num; }
  uint32_t user_index() const { return user_index_; }

  WorkRing sends, receives;

 private:
  /// A completion queue of the device, as the source of one completion context.
  class Results final : public dpa::Source {
   public:
    Results(DpaQueuePair& owner, uint32_t size);

    ibv_cq* cq() const { return cq_.get(); }
    /// Takes all that the device has. The owner's lock must be held.
    void drain();

    UnreadEntries unread;
    std::unique_ptr<dpa::Attachment> attachment;

   private:
    size_t poll(std::span<dpa::Element> room) override;
    void arm() override;
    int descriptor() const override { return channel_->fd; }
    bool collect();

    DpaQueuePair& owner_;
    const verbs::Owned<ibv_comp_channel> channel_;
    const verbs::Owned<ibv_cq> cq_;
  };

  Results& receive_results() { return second_ ? *second_ : first_; }
  template <class HandOver>
  Status commit(WorkRing& ring, Results& results, HandOver hand_over);
  void record(const ibv_wc& completion, UnreadEntries& unread);
  void look_for_stall();

  const Context& context_;
  const uint32_t user_index_;
  Srq* const srq_;
  ibv_qp* qp_ = nullptr;
  Results first_;
  std::optional<Results> second_;  // for the receives, if they have a context of their own
};

}  // namespace softdpu::doca_verbs
