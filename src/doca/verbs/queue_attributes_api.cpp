// SPDX-License-Identifier: Apache-2.0
// The attributes that a completion queue, shared receive queue or queue pair is created with.

#include <doca_verbs.h>

#include "doca/verbs/attribute_calls.hpp"
#include "doca/verbs/completion_queue.hpp"
#include "doca/verbs/shared_receive_queue.hpp"

using namespace softdpu;
using namespace softdpu::doca_verbs;

doca_error_t doca_verbs_cq_attr_create(doca_verbs_cq_attr** attr) {
  return create_attributes(__func__, attr);
}

doca_error_t doca_verbs_cq_attr_destroy(doca_verbs_cq_attr* attr) {
  return api::destroy<Attributes<CqInit>>(__func__, attr);
}

doca_error_t doca_verbs_cq_attr_set_cq_size(doca_verbs_cq_attr* attr, uint32_t cq_size) {
  return set_value(__func__, attr, &CqInit::cq_size, cq_size);
}

doca_error_t doca_verbs_cq_attr_set_entry_size(doca_verbs_cq_attr* attr,
                                               doca_verbs_cq_entry_size entry_size) {
  return set_value(__func__, attr, &CqInit::entry_size, entry_size);
}

doca_error_t doca_verbs_cq_attr_set_cq_context(doca_verbs_cq_attr* attr, void* cq_context) {
  return set_value(__func__, attr, &CqInit::cq_context, cq_context);
}

doca_error_t doca_verbs_cq_attr_set_comp_channel(doca_verbs_cq_attr* attr,
                                                 doca_verbs_comp_channel* comp_channel) {
  return set_object(__func__, attr, &CqInit::comp_channel, comp_channel);
}

doca_error_t doca_verbs_cq_attr_set_cq_overrun(doca_verbs_cq_attr* attr,
                                               doca_verbs_cq_overrun cq_overrun) {
  return set_value(__func__, attr, &CqInit::cq_overrun, cq_overrun);
}

doca_error_t doca_verbs_cq_attr_set_cq_collapsed(doca_verbs_cq_attr* attr, uint8_t cq_collapsed) {
  return set_value(__func__, attr, &CqInit::cq_collapsed, cq_collapsed);
}

doca_error_t doca_verbs_cq_attr_set_external_datapath_en(doca_verbs_cq_attr* attr,
                                                         uint8_t external_datapath_en) {
  return set_value(__func__, attr, &CqInit::external_datapath_en, external_datapath_en);
}

doca_error_t doca_verbs_cq_attr_set_external_umem(doca_verbs_cq_attr* attr, doca_umem* umem,
                                                  uint64_t offset) {
  return set_memory(__func__, attr, &CqInit::ring, umem, offset);
}

doca_error_t doca_verbs_cq_attr_set_external_dbr_umem(doca_verbs_cq_attr* attr, doca_umem* umem,
                                                      uint64_t offset) {
  return set_memory(__func__, attr, &CqInit::doorbell, umem, offset);
}

doca_error_t doca_verbs_cq_attr_set_external_uar(doca_verbs_cq_attr* attr, doca_uar* external_uar) {
  return set_object(__func__, attr, &CqInit::external_uar, external_uar);
}

doca_error_t doca_verbs_srq_init_attr_create(doca_verbs_srq_init_attr** attr) {
  return create_attributes(__func__, attr);
}

doca_error_t doca_verbs_srq_init_attr_destroy(doca_verbs_srq_init_attr* attr) {
  return api::destroy<Attributes<SrqInit>>(__func__, attr);
}

doca_error_t doca_verbs_srq_init_attr_set_pd(doca_verbs_srq_init_attr* attr, doca_verbs_pd* pd) {
  return set_object(__func__, attr, &SrqInit::pd, pd);
}

doca_verbs_pd* doca_verbs_srq_init_attr_get_pd(const doca_verbs_srq_init_attr* attr) {
  return value_of<doca_verbs_pd*>(__func__, attr, &SrqInit::pd);
}

doca_error_t doca_verbs_srq_init_attr_set_srq_wr(doca_verbs_srq_init_attr* attr, uint32_t srq_wr) {
  return set_value(__func__, attr, &SrqInit::srq_wr, srq_wr);
}

uint32_t doca_verbs_srq_init_attr_get_srq_wr(const doca_verbs_srq_init_attr* attr) {
  return value_of<uint32_t>(__func__, attr, &SrqInit::srq_wr);
}

doca_error_t doca_verbs_srq_init_attr_set_receive_max_sges(doca_verbs_srq_init_attr* attr,
                                                           uint32_t receive_max_sges) {
  return set_value(__func__, attr, &SrqInit::receive_max_sges, receive_max_sges);
}

uint32_t doca_verbs_srq_init_attr_get_receive_max_sges(const doca_verbs_srq_init_attr* attr) {
  return value_of<uint32_t>(__func__, attr, &SrqInit::receive_max_sges);
}

doca_error_t doca_verbs_srq_init_attr_set_type(doca_verbs_srq_init_attr* attr,
                                               doca_verbs_srq_type type) {
  return set_value(__func__, attr, &SrqInit::type, type);
}

doca_verbs_srq_type doca_verbs_srq_init_attr_get_type(const doca_verbs_srq_init_attr* attr) {
  return value_of<doca_verbs_srq_type>(__func__, attr, &SrqInit::type);
}

doca_error_t doca_verbs_srq_init_attr_set_external_umem(doca_verbs_srq_init_attr* attr,
                                                        doca_umem* umem, uint64_t offset) {
  return set_memory(__func__, attr, &SrqInit::ring, umem, offset);
}

doca_error_t doca_verbs_srq_init_attr_get_external_umem(const doca_verbs_srq_init_attr* attr,
                                                        doca_umem** umem, uint64_t* offset) {
  return get_memory(__func__, attr, umem, offset);
}

doca_error_t doca_verbs_qp_init_attr_create(doca_verbs_qp_init_attr** attr) {
  return create_attributes(__func__, attr);
}

doca_error_t doca_verbs_qp_init_attr_destroy(doca_verbs_qp_init_attr* attr) {
  return api::destroy<Attributes<QpInit>>(__func__, attr);
}

doca_error_t doca_verbs_qp_init_attr_set_pd(doca_verbs_qp_init_attr* attr, doca_verbs_pd* pd) {
  return set_object(__func__, attr, &QpInit::pd, pd);
}

doca_verbs_pd* doca_verbs_qp_init_attr_get_pd(const doca_verbs_qp_init_attr* attr) {
  return value_of<doca_verbs_pd*>(__func__, attr, &QpInit::pd);
}

doca_error_t doca_verbs_qp_init_attr_set_qp_type(doca_verbs_qp_init_attr* attr, uint32_t qp_type) {
  return set_value(__func__, attr, &QpInit::qp_type, qp_type);
}

uint32_t doca_verbs_qp_init_attr_get_qp_type(const doca_verbs_qp_init_attr* attr) {
  return value_of<uint32_t>(__func__, attr, &QpInit::qp_type);
}

doca_error_t doca_verbs_qp_init_attr_set_sq_wr(doca_verbs_qp_init_attr* attr, uint32_t sq_wr) {
  return set_value(__func__, attr, &QpInit::sq_wr, sq_wr);
}

uint32_t doca_verbs_qp_init_attr_get_sq_wr(const doca_verbs_qp_init_attr* attr) {
  return value_of<uint32_t>(__func__, attr, &QpInit::sq_wr);
}

doca_error_t doca_verbs_qp_init_attr_set_rq_wr(doca_verbs_qp_init_attr* attr, uint32_t rq_wr) {
  return set_value(__func__, attr, &QpInit::rq_wr, rq_wr);
}

uint32_t doca_verbs_qp_init_attr_get_rq_wr(const doca_verbs_qp_init_attr* attr) {
  return value_of<uint32_t>(__func__, attr, &QpInit::rq_wr);
}

doca_error_t doca_verbs_qp_init_attr_set_send_max_sges(doca_verbs_qp_init_attr* attr,
                                                       uint32_t send_max_sges) {
  return set_value(__func__, attr, &QpInit::send_max_sges, send_max_sges);
}

uint32_t doca_verbs_qp_init_attr_get_send_max_sges(const doca_verbs_qp_init_attr* attr) {
  return value_of<uint32_t>(__func__, attr, &QpInit::send_max_sges);
}

doca_error_t doca_verbs_qp_init_attr_set_receive_max_sges(doca_verbs_qp_init_attr* attr,
                                                          uint32_t receive_max_sges) {
  return set_value(__func__, attr, &QpInit::receive_max_sges, receive_max_sges);
}

uint32_t doca_verbs_qp_init_attr_get_receive_max_sges(const doca_verbs_qp_init_attr* attr) {
  return value_of<uint32_t>(__func__, attr, &QpInit::receive_max_sges);
}

doca_error_t doca_verbs_qp_init_attr_set_max_inline_data(doca_verbs_qp_init_attr* attr,
                                                         uint32_t max_inline_data) {
  return set_value(__func__, attr, &QpInit::max_inline_data, max_inline_data);
}

uint32_t doca_verbs_qp_init_attr_get_max_inline_data(const doca_verbs_qp_init_attr* attr) {
  return value_of<uint32_t>(__func__, attr, &QpInit::max_inline_data);
}

doca_error_t doca_verbs_qp_init_attr_set_sq_sig_all(doca_verbs_qp_init_attr* attr, int sq_sig_all) {
  return set_value(__func__, attr, &QpInit::sq_sig_all, sq_sig_all);
}

int doca_verbs_qp_init_attr_get_sq_sig_all(const doca_verbs_qp_init_attr* attr) {
  return value_of<int>(__func__, attr, &QpInit::sq_sig_all);
}

doca_error_t doca_verbs_qp_init_attr_set_send_cq(doca_verbs_qp_init_attr* attr,
                                                 doca_verbs_cq* send_cq) {
  return set_object(__func__, attr, &QpInit::send_cq, send_cq);
}

doca_verbs_cq* doca_verbs_qp_init_attr_get_send_cq(const doca_verbs_qp_init_attr* attr) {
  return value_of<doca_verbs_cq*>(__func__, attr, &QpInit::send_cq);
}

doca_error_t doca_verbs_qp_init_attr_set_receive_cq(doca_verbs_qp_init_attr* attr,
                                                    doca_verbs_cq* receive_cq) {
  return set_object(__func__, attr, &QpInit::receive_cq, receive_cq);
}

doca_verbs_cq* doca_verbs_qp_init_attr_get_receive_cq(const doca_verbs_qp_init_attr* attr) {
  return value_of<doca_verbs_cq*>(__func__, attr, &QpInit::receive_cq);
}

doca_error_t doca_verbs_qp_init_attr_set_send_dpa_completion(
    doca_verbs_qp_init_attr* attr, doca_dpa_completion* send_dpa_completion) {
  return set_object(__func__, attr, &QpInit::send_dpa_completion, send_dpa_completion);
}

doca_error_t doca_verbs_qp_init_attr_set_receive_dpa_completion(
    doca_verbs_qp_init_attr* attr, doca_dpa_completion* receive_dpa_completion) {
  return set_object(__func__, attr, &QpInit::receive_dpa_completion, receive_dpa_completion);
}

doca_error_t doca_verbs_qp_init_attr_set_srq(doca_verbs_qp_init_attr* attr, doca_verbs_srq* srq) {
  return set_object(__func__, attr, &QpInit::srq, srq);
}

doca_verbs_srq* doca_verbs_qp_init_attr_get_srq(const doca_verbs_qp_init_attr* attr) {
  return value_of<doca_verbs_srq*>(__func__, attr, &QpInit::srq);
}

doca_error_t doca_verbs_qp_init_attr_set_user_index(doca_verbs_qp_init_attr* attr,
                                                    uint32_t user_index) {
  return set_value(__func__, attr, &QpInit::user_index, user_index);
}

uint32_t doca_verbs_qp_init_attr_get_user_index(const doca_verbs_qp_init_attr* attr) {
  return value_of<uint32_t>(__func__, attr, &QpInit::user_index);
}

doca_error_t doca_verbs_qp_init_attr_set_qp_context(doca_verbs_qp_init_attr* attr,
                                                    void* qp_context) {
  return set_value(__func__, attr, &QpInit::qp_context, qp_context);
}

void* doca_verbs_qp_init_attr_get_qp_context(const doca_verbs_qp_init_attr* attr) {
  return value_of<void*>(__func__, attr, &QpInit::qp_context);
}

doca_error_t doca_verbs_qp_init_attr_set_external_datapath_en(doca_verbs_qp_init_attr* attr,
                                                              uint8_t external_datapath_en) {
  return set_value(__func__, attr, &QpInit::external_datapath_en, external_datapath_en);
}

doca_error_t doca_verbs_qp_init_attr_set_external_umem(doca_verbs_qp_init_attr* attr,
                                                       doca_umem* umem, uint64_t offset) {
  return set_memory(__func__, attr, &QpInit::ring, umem, offset);
}

doca_error_t doca_verbs_qp_init_attr_get_external_umem(const doca_verbs_qp_init_attr* attr,
                                                       doca_umem** umem, uint64_t* offset) {
  return get_memory(__func__, attr, umem, offset);
}

doca_error_t doca_verbs_qp_init_attr_set_external_dbr_umem(doca_verbs_qp_init_attr* attr,
                                                           doca_umem* umem, uint64_t offset) {
  return set_memory(__func__, attr, &QpInit::doorbell, umem, offset);
}

doca_error_t doca_verbs_qp_init_attr_set_external_uar(doca_verbs_qp_init_attr* attr,
                                                      doca_uar* external_uar) {
  return set_object(__func__, attr, &QpInit::external_uar, external_uar);
}

doca_error_t doca_verbs_qp_init_attr_get_external_uar(const doca_verbs_qp_init_attr* attr,
                                                      doca_uar** uar) {
  return get_field(__func__, attr, &QpInit::external_uar, uar);
}

doca_error_t doca_verbs_qp_init_attr_set_core_direct_master(doca_verbs_qp_init_attr* attr,
                                                            uint8_t core_direct_master) {
  return set_value(__func__, attr, &QpInit::core_direct_master, core_direct_master);
}

uint8_t doca_verbs_qp_init_attr_get_core_direct_master(const doca_verbs_qp_init_attr* attr) {
  return value_of<uint8_t>(__func__, attr, &QpInit::core_direct_master);
}

doca_error_t doca_verbs_qp_init_attr_set_send_dbr_mode(doca_verbs_qp_init_attr* attr,
                                                       doca_verbs_qp_send_dbr_mode send_dbr_mode) {
  return set_value(__func__, attr, &QpInit::send_dbr_mode, send_dbr_mode);
}

doca_verbs_qp_send_dbr_mode doca_verbs_qp_init_attr_get_send_dbr_mode(
    const doca_verbs_qp_init_attr* attr) {
  return value_of<doca_verbs_qp_send_dbr_mode>(__func__, attr, &QpInit::send_dbr_mode);
}

doca_error_t doca_verbs_qp_init_attr_set_cqe_inline(doca_verbs_qp_init_attr* attr,
                                                    uint8_t cqe_inline) {
  return set_value(__func__, attr, &QpInit::cqe_inline, cqe_inline);
}
