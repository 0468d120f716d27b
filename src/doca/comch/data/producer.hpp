// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/inject/faults.hpp"
#include "doca/comch/control/control.hpp"
#include "doca/comch/data/buffer_mapper.hpp"
#include "doca/comch/dpa/dpa_producer.hpp"

namespace softdpu::comch {

/// A producer of a connection, or of a MsgQ, which is a connection to itself.
class Producer final : public core::Context {
 public:
  static constexpr Kind kind{"Comch producer", &Context::kind};

  static Result<std::unique_ptr<Producer>> create(const Connection& connection);

  Producer(std::shared_ptr<core::Nic> nic, std::shared_ptr<Link> link, uint32_t id);
  ~Producer() override { link_->release_id(Link::Role::producer); }

  uint32_t id() const { return id_; }
  const Link& link() const { return *link_; }

  /// As Task::post(), with the task's `input` mapped. A bare AGAIN if no receive is posted.
  Status send(SendTask& task, bool flushes);

  const BufferMapper buffers;
  core::TaskPool<SendTask> sends;
  ProducerOnDpa dpa_side{*this};

 private:
  bool can_run_on_dpa() const override { return true; }
  Status on_start() override;
  void on_idle() override;
  void flush() override { tx_channels_.flush(); }
  [[gnu::noinline]] Status after_refusal(SendTask& task, bool flushes, Status why);
  [[gnu::cold, gnu::noinline]] bool loses(SendTask& task, const TxChannel& route);

  uint32_t id_;
  std::shared_ptr<Link> link_;
  TxChannelCache tx_channels_;  // empty unless started on the CPU
  const bool has_faults_ = faults::has_rule_for(FaultRule::Subject::send);
};

}  // namespace softdpu::comch
