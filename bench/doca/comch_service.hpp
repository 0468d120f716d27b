// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_comch.h>

#include <vector>

#include "doca/device.hpp"

namespace softdpu::bench {

/// A Comch server in the follower, and its connected clients in the leader.
class ComchService {
 public:
  ComchService(Run& run, const Device& device, const std::string& name, size_t clients);
  ~ComchService();
  ComchService(const ComchService&) = delete;
  ComchService& operator=(const ComchService&) = delete;

  doca_comch_connection* connection() const { return connections_.front(); }
  /// Polls until the other process has started a consumer, and returns its id.
  uint32_t await_consumer() const;

 private:
  void start_server(const std::string& name);
  void start_client(const std::string& name);
  static ComchService& owner_of(doca_comch_connection* connection);
  static void on_consumer(doca_comch_event_consumer*, doca_comch_connection* from, uint32_t id);

  Run& run_;
  const Device& device_;
  Owned<doca_dev_rep, doca_dev_rep_close> representor_;
  Owned<doca_comch_server, doca_comch_server_destroy> server_;
  std::vector<Owned<doca_comch_client, doca_comch_client_destroy>> clients_;
  std::vector<doca_comch_connection*> connections_;
  uint32_t consumer_id_ = 0;
};

}  // namespace softdpu::bench
