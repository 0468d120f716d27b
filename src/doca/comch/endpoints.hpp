#pragma once

#include <list>

#include "doca/comch/control.hpp"
#include "doca/comch/inlet.hpp"
#include "doca/comch/route.hpp"

/// The producers and consumers of a connection.
namespace softdpu::comch {

class ConnectionProducer final : public Producer {
 public:
  static constexpr Kind kind{"Comch producer", &Producer::kind};

  static Result<std::unique_ptr<ConnectionProducer>> create(const Connection& connection);

  ConnectionProducer(const Connection& connection, uint32_t id);
  ~ConnectionProducer() override { session_->release_id(Session::Role::producer); }

 private:
  Status on_start() override;
  void on_idle() override;
  void poll() override;
  bool arm() override;
  Status send(SendTask& task) override;
  bool withdraw(SendTask& task) override;

  Lane* find_lane(uint32_t consumer_id);
  Result<Lane*> add_lane(uint32_t consumer_id);

  std::shared_ptr<Session> session_;
  std::list<Lane> lanes_;
};

class ConnectionConsumer final : public Consumer {
 public:
  static constexpr Kind kind{"Comch consumer", &Consumer::kind};

  static Result<std::unique_ptr<ConnectionConsumer>> create(const Connection& connection,
                                                            core::Mmap& mmap);

  ConnectionConsumer(const Connection& connection, uint32_t id, core::Mmap& mmap);
  ~ConnectionConsumer() override { session_->release_id(Session::Role::consumer); }

 private:
  Status on_start() override;
  void on_stop() override;
  void on_idle() override;
  void poll() override;
  bool arm() override { return inlet_->has_news(); }
  Status post(ReceiveTask& task) override;
  bool withdraw(ReceiveTask& task) override;

  std::shared_ptr<Session> session_;
  std::shared_ptr<Inlet> inlet_;  // while started
};

}  // namespace softdpu::comch
