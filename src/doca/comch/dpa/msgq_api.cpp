// SPDX-License-Identifier: Apache-2.0
#include <doca_comch_msgq.h>

#include "doca/comch/dpa/msgq.hpp"

using namespace softdpu;
using namespace softdpu::comch;

doca_error_t doca_comch_msgq_create(doca_dev* dev, doca_comch_msgq** msgq) {
  const auto create = [](const core::Device& on) { return std::make_unique<MessageQueue>(on); };
  return api::get(__func__, msgq, create, dev);
}

doca_error_t doca_comch_msgq_destroy(doca_comch_msgq* msgq) {
  return api::destroy<MessageQueue>(__func__, msgq);
}

doca_error_t doca_comch_msgq_set_dpa_consumer(doca_comch_msgq* msgq, doca_dpa* dpa) {
  return api::call(__func__, &MessageQueue::set_dpa, msgq, Link::Role::consumer, dpa);
}

doca_error_t doca_comch_msgq_set_dpa_producer(doca_comch_msgq* msgq, doca_dpa* dpa) {
  return api::call(__func__, &MessageQueue::set_dpa, msgq, Link::Role::producer, dpa);
}

doca_error_t doca_comch_msgq_set_max_num_consumers(doca_comch_msgq* msgq,
                                                   uint32_t max_num_consumers) {
  return api::call(__func__, &MessageQueue::set_limit, msgq, Link::Role::consumer,
                   max_num_consumers);
}

doca_error_t doca_comch_msgq_set_max_num_producers(doca_comch_msgq* msgq,
                                                   uint32_t max_num_producers) {
  return api::call(__func__, &MessageQueue::set_limit, msgq, Link::Role::producer,
                   max_num_producers);
}

doca_error_t doca_comch_msgq_start(doca_comch_msgq* msgq) {
  return api::call(__func__, &MessageQueue::start, msgq);
}

doca_error_t doca_comch_msgq_stop(doca_comch_msgq* msgq) {
  return api::call(__func__, &MessageQueue::stop, msgq);
}

doca_error_t doca_comch_msgq_consumer_create(doca_comch_msgq* msgq,
                                             doca_comch_consumer** consumer) {
  return api::get(__func__, consumer, &MessageQueue::create_consumer, msgq);
}

doca_error_t doca_comch_msgq_producer_create(doca_comch_msgq* msgq,
                                             doca_comch_producer** producer) {
  return api::get(__func__, producer, &MessageQueue::create_producer, msgq);
}
