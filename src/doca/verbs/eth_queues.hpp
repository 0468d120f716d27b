// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "doca/verbs/attributes.hpp"
#include "doca/verbs/kernel_queue.hpp"
#include "doca/verbs/protection_domain.hpp"
#include "wire/receive_queue.hpp"
#include "wire/send_queue_id.hpp"

/// Ethernet queues that kernels drive. They stand on the wire, beside DOCA Eth's and DPDK's.
namespace softdpu::doca_verbs {

/// What a send queue and a receive queue share. After one request has failed, all are flushed.
class EthQueue : public KernelQueue, protected dpa::Source {
 public:
  WorkRing requests;

 protected:
  EthQueue(const Kind& kind, const Context& context, const Object& owner, const EthInit& init);

  /// The end of a constructor. Throws Failure if the completion context is not started.
  void attach(const EthInit& init);

  /// Copies between a frame and the memory that a request's list names.
  Status copy(const ibv_send_wr& request, Bytes frame) const;
  /// Pops the oldest request. `time` is in nanoseconds of the real-time clock.
  void finish(ibv_wc outcome, uint64_t time);
  /// The same, as a failure; the queue has failed from here on.
  void fail(ibv_wc_status status, const Status& why);
  void flush_if_failed();

  const std::shared_ptr<wire::Port> port_;
  UnreadEntries unread_;
  std::unique_ptr<dpa::Attachment> attachment_;

 private:
  const fabric::Domain domain_;
  const bool stamps_real_time_;
  bool has_failed_ = false;
};

/// What a doca_dpa_dev_verbs_eth_sq_t names. A commit sends its frames through the pipes.
class EthSendQueue final : public EthQueue {
 public:
  static constexpr Kind kind{"DPA verbs Ethernet SQ handle"};
  static constexpr const char* owner_shown_as = "verbs Ethernet send queue";
  using Init = EthSqInit;

  EthSendQueue(const Context& context, const Object& owner, const EthInit& init);
  ~EthSendQueue() override;

  Status commit();

 private:
  size_t poll(std::span<dpa::Element> room) override;
  /// False if the wire has no room for the rest.
  bool transmit();

  const wire::SendQueueId id_;
};

/// What a doca_dpa_dev_verbs_eth_rq_t names. Frames wait in the port's queue, which has room for
/// one for each committed receive, and are copied when the completion context asks for entries.
class EthReceiveQueue final : public EthQueue {
 public:
  static constexpr Kind kind{"DPA verbs Ethernet RQ handle"};
  static constexpr const char* owner_shown_as = "verbs Ethernet receive queue";
  using Init = EthRqInit;

  EthReceiveQueue(const Context& context, const Object& owner, const EthInit& init);
  ~EthReceiveQueue() override { close(); }

  Status commit();

 private:
  size_t poll(std::span<dpa::Element> room) override;
  void deliver(wire::Received& received);
  void close();

  std::optional<wire::ReceiveQueue> frames_;
  std::vector<wire::Received> taken_{wire::burst_size};
};

/// Checks the attributes, and rounds the queue's size.
Status prepare_eth_queue(const Context& context, EthInit& init);

/// A doca_verbs_eth_sq or a doca_verbs_eth_rq.
template <class Queue>
class EthResource final : public Resource {
 public:
  static constexpr Kind kind{Queue::owner_shown_as, &Resource::kind};

  static Result<std::unique_ptr<EthResource>> create(
      Context& context, const Attributes<typename Queue::Init>& wanted) {
    EthInit init = static_cast<const EthInit&>(wanted);
    SOFTDPU_TRY(prepare_eth_queue(context, init));
    return std::make_unique<EthResource>(context, init);
  }

  EthResource(Context& context, const EthInit& init)
      : Resource(kind), queue_(context, *this, init) {
    use(&context);
    use(init.pd.get());
  }

  Result<uint64_t> dpa_handle(const dpa::Context& dpa) const { return queue_.handle_for(dpa); }

 private:
  Queue queue_;
};

}  // namespace softdpu::doca_verbs
