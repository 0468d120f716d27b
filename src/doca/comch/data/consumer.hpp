// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/comch/control/control.hpp"
#include "doca/comch/data/buffer_mapper.hpp"
#include "doca/comch/dpa/dpa_consumer.hpp"

namespace softdpu::comch {

/// A consumer of a connection, or of a MsgQ, which is a connection to itself.
class Consumer final : public core::Context {
 public:
  static constexpr Kind kind{"Comch consumer", &Context::kind};

  static Result<std::unique_ptr<Consumer>> create(const Connection& connection, core::Mmap& mmap);

  /// With no `mmap`, buffers may come from any.
  Consumer(std::shared_ptr<core::Nic> nic, std::shared_ptr<Link> link, uint32_t id,
           core::Mmap* mmap);
  ~Consumer() override { link_->release_id(Link::Role::consumer); }

  uint32_t id() const { return id_; }
  const Link& link() const { return *link_; }

  uint32_t immediate_length() const { return immediate_length_; }
  Status set_immediate_length(uint32_t length);

  bool takes(const core::Registration& memory) const {
    return memory.mmap() == mmap_.handle() || !mmap_.was_set();
  }
  Status require_own(const core::Buffer* list) const;

  /// While it is started on the CPU.
  RxChannel& rx() const { return *rx_; }

  const BufferMapper buffers;
  core::TaskPool<ReceiveTask> receives;
  ConsumerOnDpa dpa_side{*this};

 private:
  bool can_run_on_dpa() const override { return true; }
  Status on_start() override;
  void on_stop() override;
  void on_idle() override;
  void poll() override;
  bool arm() override { return rx_ && running() && rx_->is_shut(); }

  Ref<core::Mmap> mmap_;
  uint32_t id_;
  uint32_t immediate_length_ = 0;
  std::shared_ptr<Link> link_;
  std::shared_ptr<RxChannel> rx_;  // while started on the CPU
};

}  // namespace softdpu::comch
