// SPDX-License-Identifier: Apache-2.0
#include <doca_comch_consumer.h>
#include <doca_comch_producer.h>

#include "doca/comch/data/consumer.hpp"
#include "doca/comch/data/producer.hpp"
#include "doca/dpa/thread.hpp"

using namespace softdpu;
using namespace softdpu::comch;

doca_error_t doca_comch_consumer_completion_create(doca_comch_consumer_completion** consumer_comp) {
  return api::get(__func__, consumer_comp, [] { return std::make_unique<ConsumerCompletion>(); });
}

doca_error_t doca_comch_consumer_completion_destroy(doca_comch_consumer_completion* consumer_comp) {
  return api::destroy<ConsumerCompletion>(__func__, consumer_comp);
}

doca_error_t doca_comch_consumer_completion_set_dpa_thread(
    doca_comch_consumer_completion* consumer_comp, doca_dpa_thread* dpa_thread) {
  return api::call(__func__, &ConsumerCompletion::set_thread, consumer_comp, dpa_thread);
}

doca_error_t doca_comch_consumer_completion_set_max_num_consumers(
    doca_comch_consumer_completion* consumer_comp, uint32_t max_num_consumers) {
  return api::call(__func__, &ConsumerCompletion::set_max_consumers, consumer_comp,
                   max_num_consumers);
}

doca_error_t doca_comch_consumer_completion_get_max_num_consumers(
    const doca_comch_consumer_completion* consumer_comp, uint32_t* max_num_consumers) {
  return api::get(__func__, max_num_consumers, &ConsumerCompletion::max_consumers, consumer_comp);
}

doca_error_t doca_comch_consumer_completion_set_max_num_recv(
    doca_comch_consumer_completion* consumer_comp, uint32_t max_num_recv) {
  return api::call(__func__, &ConsumerCompletion::set_max_receives, consumer_comp, max_num_recv);
}

doca_error_t doca_comch_consumer_completion_get_max_num_recv(
    const doca_comch_consumer_completion* consumer_comp, uint32_t* max_num_recv) {
  return api::get(__func__, max_num_recv, &ConsumerCompletion::max_receives, consumer_comp);
}

doca_error_t doca_comch_consumer_completion_set_imm_data_len(
    doca_comch_consumer_completion* consumer_comp, uint32_t imm_data_len) {
  return api::call(__func__, &ConsumerCompletion::set_immediate_length, consumer_comp,
                   imm_data_len);
}

doca_error_t doca_comch_consumer_completion_get_imm_data_len(
    const doca_comch_consumer_completion* consumer_comp, uint32_t* imm_data_len) {
  return api::get(__func__, imm_data_len, &ConsumerCompletion::immediate_length, consumer_comp);
}

doca_error_t doca_comch_consumer_completion_start(doca_comch_consumer_completion* consumer_comp) {
  return api::call(__func__, &ConsumerCompletion::start, consumer_comp);
}

doca_error_t doca_comch_consumer_completion_stop(doca_comch_consumer_completion* consumer_comp) {
  return api::call(__func__, &ConsumerCompletion::stop, consumer_comp);
}

doca_error_t doca_comch_consumer_completion_get_dpa_handle(
    doca_comch_consumer_completion* consumer_comp,
    doca_dpa_dev_comch_consumer_completion_t* consumer_comp_handle) {
  return api::get(__func__, consumer_comp_handle, &ConsumerCompletion::device_handle,
                  consumer_comp);
}

doca_error_t doca_comch_consumer_set_dev_max_num_recv(doca_comch_consumer* consumer,
                                                      uint32_t dev_num_recv) {
  const auto set = [=](Consumer& self) { return self.dpa_side.set_depth(dev_num_recv); };
  return api::call(__func__, set, consumer);
}

doca_error_t doca_comch_consumer_set_completion(doca_comch_consumer* consumer,
                                                doca_comch_consumer_completion* consumer_comp,
                                                uint32_t user_data) {
  const auto set = [=](Consumer& self, ConsumerCompletion& completion) {
    return self.dpa_side.set_completion(completion, user_data);
  };
  return api::call(__func__, set, consumer, consumer_comp);
}

doca_error_t doca_comch_consumer_get_dpa_handle(doca_comch_consumer* consumer,
                                                doca_dpa_dev_comch_consumer_t* dpa_consumer) {
  const auto get = [](const Consumer& self) { return self.dpa_side.device_handle(); };
  return api::get(__func__, dpa_consumer, get, consumer);
}

doca_error_t doca_comch_producer_set_dev_max_num_send(doca_comch_producer* producer,
                                                      uint32_t dev_num_send) {
  const auto set = [=](Producer& self) { return self.dpa_side.set_depth(dev_num_send); };
  return api::call(__func__, set, producer);
}

doca_error_t doca_comch_producer_dpa_completion_attach(doca_comch_producer* producer,
                                                       doca_dpa_completion* dpa_comp) {
  const auto set = [](Producer& self, dpa::Completion& completion) {
    return self.dpa_side.set_completion(completion);
  };
  return api::call(__func__, set, producer, dpa_comp);
}

doca_error_t doca_comch_producer_get_dpa_handle(doca_comch_producer* producer,
                                                doca_dpa_dev_comch_producer_t* dpa_producer) {
  const auto get = [](const Producer& self) { return self.dpa_side.device_handle(); };
  return api::get(__func__, dpa_producer, get, producer);
}
