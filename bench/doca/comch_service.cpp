// SPDX-License-Identifier: Apache-2.0
#include "doca/comch_service.hpp"

namespace softdpu::bench {
namespace {

/// For the callbacks that Comch requires and no case needs.
template <class... Arguments>
void ignore_event(Arguments...) {}

}  // namespace

ComchService::ComchService(Run& run, const Device& device, const std::string& name, size_t clients)
    : run_(run), device_(device) {
  if (!run.leads()) start_server(name);
  run.meet();
  while (connections_.size() < clients) run.leads() ? start_client(name) : device.poll();
}

ComchService::~ComchService() {
  run_.meet(device_.poller());
  for (const auto& client : clients_) device_.stop(doca_comch_client_as_ctx(client.get()));
  run_.meet(device_.poller());
  if (server_) device_.stop(doca_comch_server_as_ctx(server_.get()));
}

uint32_t ComchService::await_consumer() const {
  while (consumer_id_ == 0) device_.poll();
  return consumer_id_;
}

void ComchService::start_server(const std::string& name) {
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  MUST(doca_devinfo_rep_create_list(device_.get(), DOCA_DEVINFO_REP_FILTER_NET, &list, &count));
  if (count == 0) fail("the device has no representor");
  MUST(doca_dev_rep_open(list[0], Into(representor_)));
  MUST(doca_devinfo_rep_destroy_list(list));

  MUST(doca_comch_server_create(device_.get(), representor_.get(), name.c_str(), Into(server_)));
  doca_comch_server* server = server_.get();
  MUST(doca_ctx_set_user_data(doca_comch_server_as_ctx(server), {.ptr = this}));
  MUST(doca_comch_server_task_send_set_conf(server, ignore_event, ignore_event, 1));
  MUST(doca_comch_server_event_msg_recv_register(server, ignore_event));
  MUST(doca_comch_server_event_consumer_register(server, on_consumer, ignore_event));
  const auto on_connection = [](doca_comch_event_connection_status_changed*,
                                doca_comch_connection* connection, uint8_t successful) {
    if (!successful) fail("a Comch client could not connect");
    owner_of(connection).connections_.push_back(connection);
  };
  MUST(doca_comch_server_event_connection_status_changed_register(server, on_connection,
                                                                  ignore_event));
  device_.start(doca_comch_server_as_ctx(server));
}

void ComchService::start_client(const std::string& name) {
  MUST(doca_comch_client_create(device_.get(), name.c_str(), Into(clients_.emplace_back())));
  doca_comch_client* client = clients_.back().get();
  MUST(doca_ctx_set_user_data(doca_comch_client_as_ctx(client), {.ptr = this}));
  MUST(doca_comch_client_task_send_set_conf(client, ignore_event, ignore_event, 1));
  MUST(doca_comch_client_event_msg_recv_register(client, ignore_event));
  MUST(doca_comch_client_event_consumer_register(client, on_consumer, ignore_event));
  device_.start(doca_comch_client_as_ctx(client));
  MUST(doca_comch_client_get_connection(client, &connections_.emplace_back()));
}

ComchService& ComchService::owner_of(doca_comch_connection* connection) {
  doca_comch_server* server = doca_comch_server_get_server_ctx(connection);
  doca_data owner{};
  MUST(doca_ctx_get_user_data(
      server ? doca_comch_server_as_ctx(server)
             : doca_comch_client_as_ctx(doca_comch_client_get_client_ctx(connection)),
      &owner));
  return *static_cast<ComchService*>(owner.ptr);
}

void ComchService::on_consumer(doca_comch_event_consumer*, doca_comch_connection* from,
                               uint32_t id) {
  owner_of(from).consumer_id_ = id;
}

}  // namespace softdpu::bench
