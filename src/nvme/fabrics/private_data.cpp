// SPDX-License-Identifier: Apache-2.0
#include "nvme/fabrics/private_data.hpp"

#include <fmt/format.h>

namespace softdpu::nvmf {

std::string describe(Refusal refusal) {
  switch (refusal) {
    case Refusal::length: return "the request is too short";
    case Refusal::format: return "the request has an unknown format";
    case Refusal::queue_id: return "the queue id is out of range";
    case Refusal::submission_size: return "the submission queue's size is out of range";
    case Refusal::receive_size: return "the receive queue's size is out of range";
    case Refusal::resources: return "the target has no room for another queue";
    case Refusal::responder_resources: return "the host accepts no RDMA reads";
    case Refusal::initiator_depth: return "the host asks for too many RDMA reads";
    case Refusal::controller_id: return "the controller id is unknown";
  }
  return fmt::format("reason {}", static_cast<unsigned>(refusal));
}

std::variant<QueueRequest, Refusal> parse_queue_request(Bytes private_data, QueueLimits limits) {
  if (private_data.size() < sizeof(QueueRequest)) return Refusal::length;
  const auto request = load<QueueRequest>(private_data);
  if (request.format != 0) return Refusal::format;
  if (request.queue_id > limits.io_queues) return Refusal::queue_id;
  const uint32_t most = request.queue_id == 0 ? limits.admin_entries : limits.io_entries;
  if (request.entries() < 2 || request.entries() > most) return Refusal::submission_size;
  if (request.receive_size == 0) return Refusal::receive_size;
  return request;
}

}  // namespace softdpu::nvmf
