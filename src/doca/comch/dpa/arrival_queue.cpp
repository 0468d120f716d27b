// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/dpa/arrival_queue.hpp"

#include "doca/comch/dpa/dpa_rules.hpp"
#include "doca/dpa/activation.hpp"

namespace softdpu::comch {

ArrivalQueue::ArrivalQueue(std::unique_ptr<dpa::Completion> entries)
    : Object(kind),
      entries_(std::move(entries)),
      ring_(std::make_shared<Ring>(entries_->queue_size(), name())) {}

ArrivalQueue::~ArrivalQueue() {
  retire();
  entries_->retire();
}

dpa::Element ArrivalQueue::record(const ReceiveTask& receive, uint32_t user_data) {
  const auto place = static_cast<uint32_t>(recorded_++ & (ring_->arrivals.size() - 1));
  Arrival& arrival = ring_->arrivals[place];
  arrival.immediate.assign(receive.immediate.bytes());
  arrival.producer_id = receive.producer_id;
  return {.type = DOCA_DPA_DEV_COMP_RECV_SEND,
          .user_data = user_data,
          .received_bytes = receive.immediate.size(),
          .keeper = handle(),
          .place = place};
}

Result<const ArrivalQueue::Arrival*> ArrivalQueue::find(uint64_t element) {
  const Result<dpa::Element> entry = dpa::find_element(element);
  SOFTDPU_TRY(entry);
  if (entry->keeper == Handle::null) {
    return misuse(rules::comch_element_is_message, "element {:#x} is not a consumer's", element);
  }
  const Pin<ArrivalQueue> queue(entry->keeper);
  if (!queue) return handles::explain(entry->keeper, kind);
  dpa::Activation::current().keep(queue->ring_);
  return &queue->ring_->arrivals[entry->place];
}

Result<const uint8_t*> ArrivalQueue::immediate_of(uint64_t element, uint32_t& length) {
  const Result<const Arrival*> arrival = find(element);
  SOFTDPU_TRY(arrival);
  length = (*arrival)->immediate.size();
  return reinterpret_cast<const uint8_t*>((*arrival)->immediate.bytes().data());
}

Result<uint32_t> ArrivalQueue::producer_of(uint64_t element) {
  const Result<const Arrival*> arrival = find(element);
  SOFTDPU_TRY(arrival);
  return (*arrival)->producer_id;
}

}  // namespace softdpu::comch
