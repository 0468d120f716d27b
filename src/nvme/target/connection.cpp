// SPDX-License-Identifier: Apache-2.0
#include "nvme/target/connection.hpp"

#include <fmt/format.h>

namespace softdpu::nvmf::target {

Connection::Connection(Shared& shared, rdma_cm_id& id, const QueueRequest& request)
    : shared_(shared),
      queue_(request),
      name_(fmt::format("queue {} from {}", request.queue_id,
                        Address(*rdma_get_peer_addr(&id)).text())) {
  id.context = this;
  wait_for_host(std::chrono::seconds(30));  // for its Connect
}

void Connection::wait_for_host(Clock::duration patience) {
  deadline_ = patience == Clock::duration{} ? Clock::time_point::max() : Clock::now() + patience;
  overdue_ = false;
}

void Connection::expire(Clock::time_point now) {
  if (now < deadline_) return;
  // If it was we who were stopped, the host's commands are still on their way in.
  if (!std::exchange(overdue_, true)) {
    deadline_ = now + std::chrono::seconds(1);
    return;
  }
  drop("the host has gone silent");
}

void Connection::drop(const std::string& reason) {
  shared_.warn(fmt::format("dropped {}: {}", name_, reason));
  close();
}

Reply Connection::refuse(Bytes data, const Reply& reply) const {
  const auto record = load<nvmf_connect_data>(data);
  shared_.warn(fmt::format("refused {}: host {} asked for {}: {}", name_,
                           printable(text_of(record.hostnqn)), printable(text_of(record.subsysnqn)),
                           describe(reply.status)));
  return reply;
}

}  // namespace softdpu::nvmf::target
