// SPDX-License-Identifier: Apache-2.0
#include <doca_dpa_dev_comch_msgq.h>

#include "doca/comch/dpa/dpa_consumer.hpp"
#include "doca/comch/dpa/dpa_producer.hpp"

using namespace softdpu;
using namespace softdpu::comch;

/// One that is too long is refused unread.
static void probe_immediate(Call function, const uint8_t* bytes, uint32_t length) {
  if (length > Immediate::limit()) return;
  dpa::Activation::probe(function, {address_of(bytes), length, false});
}

void doca_dpa_dev_comch_consumer_ack(doca_dpa_dev_comch_consumer_t consumer, uint32_t num_msg) {
  dpa::device_call(__func__, &DpaConsumer::post_receives, consumer, num_msg);
}

int doca_dpa_dev_comch_consumer_get_completion(
    doca_dpa_dev_comch_consumer_completion_t consumer_comp_handle,
    doca_dpa_dev_comch_consumer_completion_element_t* comp_element) {
  dpa::probe_result(__func__, comp_element);
  const auto read = [](ArrivalQueue& queue, uint64_t& element) {
    return queue.entries().read(element);
  };
  return dpa::device_value<int>(__func__, read, consumer_comp_handle, comp_element);
}

const uint8_t* doca_dpa_dev_comch_consumer_get_completion_imm(
    doca_dpa_dev_comch_consumer_completion_element_t comp_element, uint32_t* imm_length) {
  dpa::probe_result(__func__, imm_length);
  return dpa::device_value<const uint8_t*>(__func__, &ArrivalQueue::immediate_of, comp_element,
                                           imm_length);
}

uint32_t doca_dpa_dev_comch_consumer_get_completion_producer_id(
    doca_dpa_dev_comch_consumer_completion_element_t comp_element) {
  return dpa::device_value<uint32_t>(__func__, &ArrivalQueue::producer_of, comp_element);
}

void doca_dpa_dev_comch_consumer_completion_ack(
    doca_dpa_dev_comch_consumer_completion_t consumer_comp_handle, uint64_t num_comp) {
  const auto ack = [=](ArrivalQueue& queue) { return queue.entries().acknowledge(num_comp); };
  dpa::device_call(__func__, ack, consumer_comp_handle);
}

void doca_dpa_dev_comch_consumer_completion_request_notification(
    doca_dpa_dev_comch_consumer_completion_t consumer_comp_handle) {
  const auto arm = [](ArrivalQueue& queue) { return queue.entries().request_notification(); };
  dpa::device_call(__func__, arm, consumer_comp_handle);
}

int doca_dpa_dev_comch_producer_is_consumer_empty(doca_dpa_dev_comch_producer_t producer,
                                                  uint32_t consumer_id) {
  return dpa::device_value<int>(__func__, &DpaProducer::is_consumer_empty, producer, consumer_id);
}

void doca_dpa_dev_comch_producer_post_send_imm_only(doca_dpa_dev_comch_producer_t producer,
                                                    uint32_t consumer_id, const uint8_t* imm,
                                                    uint32_t imm_length, uint32_t flags) {
  probe_immediate(__func__, imm, imm_length);
  const DpaProducer::Message message{__func__, consumer_id, imm, imm_length, flags, {}};
  dpa::device_call(__func__, &DpaProducer::post, producer, &message);
}

void doca_dpa_dev_comch_producer_dma_copy(doca_dpa_dev_comch_producer_t producer,
                                          uint32_t consumer_id, doca_dpa_dev_mmap_t dst_mmap,
                                          uint64_t dst_addr, doca_dpa_dev_mmap_t src_mmap,
                                          uint64_t src_addr, size_t length, const uint8_t* imm,
                                          uint32_t imm_length, uint32_t flags) {
  const DpaProducer::Copy copy{dst_mmap, dst_addr, src_mmap, src_addr, length};
  probe_immediate(__func__, imm, imm_length);
  const DpaProducer::Message message{__func__, consumer_id, imm, imm_length, flags, copy};
  dpa::device_call(__func__, &DpaProducer::post, producer, &message);
}
