// SPDX-License-Identifier: Apache-2.0
// The attributes that an Ethernet queue is created with.

#include <doca_verbs.h>

#include "doca/dpa/completion.hpp"
#include "doca/dpa/context.hpp"
#include "doca/verbs/attribute_calls.hpp"
#include "doca/verbs/protection_domain.hpp"

using namespace softdpu;
using namespace softdpu::doca_verbs;

doca_error_t doca_verbs_eth_sq_init_attr_create(doca_verbs_eth_sq_init_attr** attr) {
  return create_attributes(__func__, attr);
}

doca_error_t doca_verbs_eth_sq_init_attr_destroy(doca_verbs_eth_sq_init_attr* attr) {
  return api::destroy<Attributes<EthSqInit>>(__func__, attr);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_pd(doca_verbs_eth_sq_init_attr* attr,
                                                doca_verbs_pd* pd) {
  return set_object(__func__, attr, &EthSqInit::pd, pd);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_wr_num(doca_verbs_eth_sq_init_attr* attr,
                                                    uint32_t wr_num) {
  return set_value(__func__, attr, &EthSqInit::wr_num, wr_num);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_max_sges(doca_verbs_eth_sq_init_attr* attr,
                                                      uint32_t max_sges) {
  return set_value(__func__, attr, &EthSqInit::max_sges, max_sges);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_queue_id(doca_verbs_eth_sq_init_attr* attr,
                                                      uint16_t queue_id) {
  return set_value(__func__, attr, &EthSqInit::queue_id, queue_id);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_dpa(doca_verbs_eth_sq_init_attr* attr, doca_dpa* dpa) {
  return set_object(__func__, attr, &EthSqInit::dpa, dpa);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_dpa_completion(doca_verbs_eth_sq_init_attr* attr,
                                                            doca_dpa_completion* dpa_completion) {
  return set_object(__func__, attr, &EthSqInit::dpa_completion, dpa_completion);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_ts_source_type(doca_verbs_eth_sq_init_attr* attr,
                                                            uint8_t ts_source_type) {
  return set_value(__func__, attr, &EthSqInit::ts_source_type, ts_source_type);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_external_datapath_en(doca_verbs_eth_sq_init_attr* attr,
                                                                  uint8_t external_datapath_en) {
  return set_value(__func__, attr, &EthSqInit::external_datapath_en, external_datapath_en);
}

doca_error_t doca_verbs_eth_rq_init_attr_create(doca_verbs_eth_rq_init_attr** attr) {
  return create_attributes(__func__, attr);
}

doca_error_t doca_verbs_eth_rq_init_attr_destroy(doca_verbs_eth_rq_init_attr* attr) {
  return api::destroy<Attributes<EthRqInit>>(__func__, attr);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_pd(doca_verbs_eth_rq_init_attr* attr,
                                                doca_verbs_pd* pd) {
  return set_object(__func__, attr, &EthRqInit::pd, pd);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_wr_num(doca_verbs_eth_rq_init_attr* attr,
                                                    uint32_t wr_num) {
  return set_value(__func__, attr, &EthRqInit::wr_num, wr_num);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_max_sges(doca_verbs_eth_rq_init_attr* attr,
                                                      uint32_t max_sges) {
  return set_value(__func__, attr, &EthRqInit::max_sges, max_sges);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_queue_id(doca_verbs_eth_rq_init_attr* attr,
                                                      uint16_t queue_id) {
  return set_value(__func__, attr, &EthRqInit::queue_id, queue_id);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_dpa(doca_verbs_eth_rq_init_attr* attr, doca_dpa* dpa) {
  return set_object(__func__, attr, &EthRqInit::dpa, dpa);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_dpa_completion(doca_verbs_eth_rq_init_attr* attr,
                                                            doca_dpa_completion* dpa_completion) {
  return set_object(__func__, attr, &EthRqInit::dpa_completion, dpa_completion);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_ts_source_type(doca_verbs_eth_rq_init_attr* attr,
                                                            uint8_t ts_source_type) {
  return set_value(__func__, attr, &EthRqInit::ts_source_type, ts_source_type);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_external_datapath_en(doca_verbs_eth_rq_init_attr* attr,
                                                                  uint8_t external_datapath_en) {
  return set_value(__func__, attr, &EthRqInit::external_datapath_en, external_datapath_en);
}
