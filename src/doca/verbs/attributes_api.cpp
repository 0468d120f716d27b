// SPDX-License-Identifier: Apache-2.0
#include <doca_verbs.h>

#include <memory>
#include <utility>

#include "doca/core/memory/raw_access.hpp"
#include "doca/verbs/attributes.hpp"
#include "doca/verbs/completion_queue.hpp"
#include "doca/verbs/shared_receive_queue.hpp"

namespace softdpu::doca_verbs {
namespace {

/// What each of the API's opaque types holds. These are only named, never called.
struct Holds {
  static CqInit of(const doca_verbs_cq_attr*);
  static SrqInit of(const doca_verbs_srq_init_attr*);
  static QpInit of(const doca_verbs_qp_init_attr*);
  static Path of(const doca_verbs_ah_attr*);
  static QpSettings of(const doca_verbs_qp_attr*);
  static EthSqInit of(const doca_verbs_eth_sq_init_attr*);
  static EthRqInit of(const doca_verbs_eth_rq_init_attr*);
};
template <class Opaque>
using AttributesOf = Attributes<decltype(Holds::of(std::declval<Opaque*>()))>;

template <class Opaque>
doca_error_t create_attributes(Call function, Opaque** attr) {
  return api::get(function, attr, [] { return std::make_unique<AttributesOf<Opaque>>(); });
}

template <class Opaque, class Field, class Value>
doca_error_t set_value(Call function, Opaque* attr, Field field, Value value) {
  return api::call(
      function, [&](AttributesOf<Opaque>& all) { all.*field = value; }, attr);
}

/// NULL takes the object away again.
template <class Opaque, class Values, class T>
doca_error_t set_object(Call function, Opaque* attr, Ref<T> Values::*field, const void* object) {
  const auto set = [field](AttributesOf<Opaque>& all, T* given) { all.*field = given; };
  return api::call(function, set, attr, object);
}

template <class Opaque, class Field>
doca_error_t set_memory(Call function, Opaque* attr, Field field, doca_umem* umem,
                        uint64_t offset) {
  const auto set = [&](AttributesOf<Opaque>& all, core::UserMemory* given) {
    all.*field = {given, offset};
  };
  return api::call(function, set, attr, umem);
}

template <class Opaque, class Field, class Out>
doca_error_t get_field(Call function, const Opaque* attr, Field field, Out* out) {
  return api::get(
      function, out, [field](const AttributesOf<Opaque>& all) { return all.*field; }, attr);
}

template <class Out, class Opaque, class Field>
Out value_of(Call function, const Opaque* attr, Field field) {
  Out value{};
  get_field(function, attr, field, &value);
  return value;
}

template <class Opaque>
doca_error_t get_memory(Call function, const Opaque* attr, doca_umem** umem, uint64_t* offset) {
  const auto get = [](const AttributesOf<Opaque>& all, uint64_t& start) {
    start = all.ring.offset;
    return all.ring.umem;
  };
  return api::get(function, umem, get, attr, offset);
}

}  // namespace
}  // namespace softdpu::doca_verbs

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
