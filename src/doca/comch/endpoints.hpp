#pragma once

#include "base/faults.hpp"
#include "doca/comch/control.hpp"
#include "doca/comch/dpa_consumer.hpp"
#include "doca/comch/dpa_producer.hpp"

/// The producers and consumers of a connection, and of a MsgQ, which is a connection to itself.
namespace softdpu::comch {

class ConnectionProducer final : public Producer {
 public:
  static constexpr Kind kind{"Comch producer", &Producer::kind};

  static Result<std::unique_ptr<ConnectionProducer>> create(const Connection& connection);

  ConnectionProducer(std::shared_ptr<core::Nic> nic, std::shared_ptr<Link> link, uint32_t id);
  ~ConnectionProducer() override { link_->release_id(Link::Role::producer); }

  const Link& link() const { return *link_; }

  ProducerOnDpa dpa_side{*this};

 private:
  bool can_run_on_dpa() const override { return true; }
  Status on_start() override;
  void on_idle() override;
  void poll() override;
  bool arm() override;
  Status send(SendTask& task) override;
  bool withdraw(SendTask& task) override;

  std::shared_ptr<Link> link_;
  Lanes lanes_;  // empty unless started on the CPU
  const bool has_faults_ = faults::aimed_at(FaultRule::Subject::send);
};

class ConnectionConsumer final : public Consumer {
 public:
  static constexpr Kind kind{"Comch consumer", &Consumer::kind};

  static Result<std::unique_ptr<ConnectionConsumer>> create(const Connection& connection,
                                                            core::Mmap& mmap);

  ConnectionConsumer(std::shared_ptr<core::Nic> nic, std::shared_ptr<Link> link, uint32_t id,
                     core::Mmap* mmap);
  ~ConnectionConsumer() override { link_->release_id(Link::Role::consumer); }

  const Link& link() const { return *link_; }

  ConsumerOnDpa dpa_side{*this};

 private:
  bool can_run_on_dpa() const override { return true; }
  Status on_start() override;
  void on_stop() override;
  void on_idle() override;
  void poll() override;
  bool arm() override { return inlet_ && inlet_->has_news(); }
  Status post(ReceiveTask& task) override;
  bool withdraw(ReceiveTask& task) override;

  std::shared_ptr<Link> link_;
  std::shared_ptr<Inlet> inlet_;  // while started on the CPU
};

}  // namespace softdpu::comch
