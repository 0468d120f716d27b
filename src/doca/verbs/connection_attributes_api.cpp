// SPDX-License-Identifier: Apache-2.0
// The attributes that doca_verbs_qp_modify() takes.

#include <doca_verbs.h>

#include "doca/verbs/attribute_calls.hpp"
#include "doca/verbs/context.hpp"

using namespace softdpu;
using namespace softdpu::doca_verbs;

doca_error_t doca_verbs_ah_attr_create(doca_verbs_context* context, doca_verbs_ah_attr** attr) {
  return api::get(
      __func__, attr, [](const Context&) { return std::make_unique<Attributes<Path>>(); }, context);
}

doca_error_t doca_verbs_ah_attr_destroy(doca_verbs_ah_attr* attr) {
  return api::destroy<Attributes<Path>>(__func__, attr);
}

doca_error_t doca_verbs_ah_attr_set_gid(doca_verbs_ah_attr* attr, doca_verbs_gid gid) {
  return set_value(__func__, attr, &Path::gid, gid);
}

doca_error_t doca_verbs_ah_attr_set_addr_type(doca_verbs_ah_attr* attr,
                                              doca_verbs_addr_type addr_type) {
  return set_value(__func__, attr, &Path::addr_type, addr_type);
}

doca_error_t doca_verbs_ah_attr_set_sgid_index(doca_verbs_ah_attr* attr, uint8_t sgid_index) {
  return set_value(__func__, attr, &Path::sgid_index, sgid_index);
}

doca_error_t doca_verbs_ah_attr_set_dlid(doca_verbs_ah_attr* attr, uint32_t dlid) {
  return set_value(__func__, attr, &Path::dlid, dlid);
}

doca_error_t doca_verbs_ah_attr_set_sl(doca_verbs_ah_attr* attr, uint8_t sl) {
  return set_value(__func__, attr, &Path::sl, sl);
}

doca_error_t doca_verbs_ah_attr_set_static_rate(doca_verbs_ah_attr* attr, uint8_t static_rate) {
  return set_value(__func__, attr, &Path::static_rate, static_rate);
}

doca_error_t doca_verbs_ah_attr_set_hop_limit(doca_verbs_ah_attr* attr, uint8_t hop_limit) {
  return set_value(__func__, attr, &Path::hop_limit, hop_limit);
}

doca_error_t doca_verbs_ah_attr_set_traffic_class(doca_verbs_ah_attr* attr, uint8_t traffic_class) {
  return set_value(__func__, attr, &Path::traffic_class, traffic_class);
}

doca_error_t doca_verbs_qp_attr_create(doca_verbs_qp_attr** attr) {
  return create_attributes(__func__, attr);
}

doca_error_t doca_verbs_qp_attr_destroy(doca_verbs_qp_attr* attr) {
  return api::destroy<Attributes<QpSettings>>(__func__, attr);
}

doca_error_t doca_verbs_qp_attr_set_next_state(doca_verbs_qp_attr* attr,
                                               doca_verbs_qp_state next_state) {
  return set_value(__func__, attr, &QpSettings::next_state, next_state);
}

doca_verbs_qp_state doca_verbs_qp_attr_get_next_state(const doca_verbs_qp_attr* attr) {
  return value_of<doca_verbs_qp_state>(__func__, attr, &QpSettings::next_state);
}

doca_error_t doca_verbs_qp_attr_set_current_state(doca_verbs_qp_attr* attr,
                                                  doca_verbs_qp_state current_state) {
  return set_value(__func__, attr, &QpSettings::current_state, current_state);
}

doca_verbs_qp_state doca_verbs_qp_attr_get_current_state(const doca_verbs_qp_attr* attr) {
  return value_of<doca_verbs_qp_state>(__func__, attr, &QpSettings::current_state);
}

doca_error_t doca_verbs_qp_attr_set_pkey_index(doca_verbs_qp_attr* attr, uint16_t pkey_index) {
  return set_value(__func__, attr, &QpSettings::pkey_index, pkey_index);
}

uint16_t doca_verbs_qp_attr_get_pkey_index(const doca_verbs_qp_attr* attr) {
  return value_of<uint16_t>(__func__, attr, &QpSettings::pkey_index);
}

doca_error_t doca_verbs_qp_attr_set_port_num(doca_verbs_qp_attr* attr, uint16_t port_num) {
  return set_value(__func__, attr, &QpSettings::port_num, port_num);
}

uint16_t doca_verbs_qp_attr_get_port_num(const doca_verbs_qp_attr* attr) {
  return value_of<uint16_t>(__func__, attr, &QpSettings::port_num);
}

doca_error_t doca_verbs_qp_attr_set_allow_remote_write(doca_verbs_qp_attr* attr,
                                                       int allow_remote_write) {
  return set_value(__func__, attr, &QpSettings::allow_remote_write, allow_remote_write);
}

int doca_verbs_qp_attr_get_allow_remote_write(const doca_verbs_qp_attr* attr) {
  return value_of<int>(__func__, attr, &QpSettings::allow_remote_write);
}

doca_error_t doca_verbs_qp_attr_set_allow_remote_read(doca_verbs_qp_attr* attr,
                                                      int allow_remote_read) {
  return set_value(__func__, attr, &QpSettings::allow_remote_read, allow_remote_read);
}

int doca_verbs_qp_attr_get_allow_remote_read(const doca_verbs_qp_attr* attr) {
  return value_of<int>(__func__, attr, &QpSettings::allow_remote_read);
}

doca_error_t doca_verbs_qp_attr_set_atomic_mode(doca_verbs_qp_attr* attr,
                                                doca_verbs_qp_atomic_mode atomic_mode) {
  return set_value(__func__, attr, &QpSettings::atomic_mode, atomic_mode);
}

doca_error_t doca_verbs_qp_attr_set_ah_attr(doca_verbs_qp_attr* attr, doca_verbs_ah_attr* ah_attr) {
  return set_object(__func__, attr, &QpSettings::ah_attr, ah_attr);
}

doca_verbs_ah_attr* doca_verbs_qp_attr_get_ah_attr(const doca_verbs_qp_attr* attr) {
  return value_of<doca_verbs_ah_attr*>(__func__, attr, &QpSettings::ah_attr);
}

doca_error_t doca_verbs_qp_attr_set_path_mtu(doca_verbs_qp_attr* attr, doca_mtu_size path_mtu) {
  return set_value(__func__, attr, &QpSettings::path_mtu, path_mtu);
}

doca_mtu_size doca_verbs_qp_attr_get_path_mtu(const doca_verbs_qp_attr* attr) {
  return value_of<doca_mtu_size>(__func__, attr, &QpSettings::path_mtu);
}

doca_error_t doca_verbs_qp_attr_set_dest_qp_num(doca_verbs_qp_attr* attr, uint32_t dest_qp_num) {
  return set_value(__func__, attr, &QpSettings::dest_qp_num, dest_qp_num);
}

uint32_t doca_verbs_qp_attr_get_dest_qp_num(const doca_verbs_qp_attr* attr) {
  return value_of<uint32_t>(__func__, attr, &QpSettings::dest_qp_num);
}

doca_error_t doca_verbs_qp_attr_set_rq_psn(doca_verbs_qp_attr* attr, uint32_t rq_psn) {
  return set_value(__func__, attr, &QpSettings::rq_psn, rq_psn);
}

uint32_t doca_verbs_qp_attr_get_rq_psn(const doca_verbs_qp_attr* attr) {
  return value_of<uint32_t>(__func__, attr, &QpSettings::rq_psn);
}

doca_error_t doca_verbs_qp_attr_set_min_rnr_timer(doca_verbs_qp_attr* attr,
                                                  uint16_t min_rnr_timer) {
  return set_value(__func__, attr, &QpSettings::min_rnr_timer, min_rnr_timer);
}

uint16_t doca_verbs_qp_attr_get_min_rnr_timer(const doca_verbs_qp_attr* attr) {
  return value_of<uint16_t>(__func__, attr, &QpSettings::min_rnr_timer);
}

doca_error_t doca_verbs_qp_attr_set_max_dest_rd_atomic(doca_verbs_qp_attr* attr,
                                                       uint8_t max_dest_rd_atomic) {
  return set_value(__func__, attr, &QpSettings::max_dest_rd_atomic, max_dest_rd_atomic);
}

doca_error_t doca_verbs_qp_attr_set_sq_psn(doca_verbs_qp_attr* attr, uint32_t sq_psn) {
  return set_value(__func__, attr, &QpSettings::sq_psn, sq_psn);
}

uint32_t doca_verbs_qp_attr_get_sq_psn(const doca_verbs_qp_attr* attr) {
  return value_of<uint32_t>(__func__, attr, &QpSettings::sq_psn);
}

doca_error_t doca_verbs_qp_attr_set_ack_timeout(doca_verbs_qp_attr* attr, uint16_t ack_timeout) {
  return set_value(__func__, attr, &QpSettings::ack_timeout, ack_timeout);
}

uint16_t doca_verbs_qp_attr_get_ack_timeout(const doca_verbs_qp_attr* attr) {
  return value_of<uint16_t>(__func__, attr, &QpSettings::ack_timeout);
}

doca_error_t doca_verbs_qp_attr_set_retry_cnt(doca_verbs_qp_attr* attr, uint16_t retry_cnt) {
  return set_value(__func__, attr, &QpSettings::retry_cnt, retry_cnt);
}

uint16_t doca_verbs_qp_attr_get_retry_cnt(const doca_verbs_qp_attr* attr) {
  return value_of<uint16_t>(__func__, attr, &QpSettings::retry_cnt);
}

doca_error_t doca_verbs_qp_attr_set_rnr_retry(doca_verbs_qp_attr* attr, uint16_t rnr_retry) {
  return set_value(__func__, attr, &QpSettings::rnr_retry, rnr_retry);
}

uint16_t doca_verbs_qp_attr_get_rnr_retry(const doca_verbs_qp_attr* attr) {
  return value_of<uint16_t>(__func__, attr, &QpSettings::rnr_retry);
}

doca_error_t doca_verbs_qp_attr_set_max_rd_atomic(doca_verbs_qp_attr* attr, uint8_t max_rd_atomic) {
  return set_value(__func__, attr, &QpSettings::max_rd_atomic, max_rd_atomic);
}
