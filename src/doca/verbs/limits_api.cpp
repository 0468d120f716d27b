// SPDX-License-Identifier: Apache-2.0
#include <doca_verbs.h>

#include <algorithm>
#include <limits>

#include "base/api/api.hpp"
#include "doca/verbs/context.hpp"

namespace softdpu::doca_verbs {
namespace {

template <class Out, class Field>
Out device_limit(Call function, const doca_verbs_device_attr* attr, Field ibv_device_attr::*field) {
  const auto read = [field](const DeviceAttributes& device) {
    return static_cast<Out>(
        std::min<int64_t>(device.limits.*field, std::numeric_limits<Out>::max()));
  };
  return api::value(function, Out{}, read, attr);
}

/// For a query that answers by its return code, where a no is no mistake.
doca_error_t answer(Call function, const doca_verbs_device_attr* attr, bool yes) {
  const auto ask = [yes](const DeviceAttributes&) {
    return yes ? Status{} : Status(DOCA_ERROR_NOT_SUPPORTED);
  };
  return api::call(function, ask, attr);
}

}  // namespace
}  // namespace softdpu::doca_verbs

using namespace softdpu;
using namespace softdpu::doca_verbs;

doca_error_t doca_verbs_query_device(doca_verbs_context* context, doca_verbs_device_attr** attr) {
  return api::get(
      __func__, attr, [](const Context& of) { return std::make_unique<DeviceAttributes>(of); },
      context);
}

doca_error_t doca_verbs_device_attr_free(doca_verbs_device_attr* attr) {
  return api::destroy<DeviceAttributes>(__func__, attr);
}

uint32_t doca_verbs_device_attr_get_max_qp(const doca_verbs_device_attr* attr) {
  return device_limit<uint32_t>(__func__, attr, &ibv_device_attr::max_qp);
}

uint32_t doca_verbs_device_attr_get_max_qp_wr(const doca_verbs_device_attr* attr) {
  return device_limit<uint32_t>(__func__, attr, &ibv_device_attr::max_qp_wr);
}

uint32_t doca_verbs_device_attr_get_max_sge(const doca_verbs_device_attr* attr) {
  return device_limit<uint32_t>(__func__, attr, &ibv_device_attr::max_sge);
}

uint32_t doca_verbs_device_attr_get_max_cq(const doca_verbs_device_attr* attr) {
  return device_limit<uint32_t>(__func__, attr, &ibv_device_attr::max_cq);
}

uint32_t doca_verbs_device_attr_get_max_cqe(const doca_verbs_device_attr* attr) {
  return device_limit<uint32_t>(__func__, attr, &ibv_device_attr::max_cqe);
}

uint32_t doca_verbs_device_attr_get_max_mr(const doca_verbs_device_attr* attr) {
  return device_limit<uint32_t>(__func__, attr, &ibv_device_attr::max_mr);
}

uint32_t doca_verbs_device_attr_get_max_pd(const doca_verbs_device_attr* attr) {
  return device_limit<uint32_t>(__func__, attr, &ibv_device_attr::max_pd);
}

uint32_t doca_verbs_device_attr_get_max_ah(const doca_verbs_device_attr* attr) {
  return device_limit<uint32_t>(__func__, attr, &ibv_device_attr::max_ah);
}

uint32_t doca_verbs_device_attr_get_max_srq(const doca_verbs_device_attr* attr) {
  return device_limit<uint32_t>(__func__, attr, &ibv_device_attr::max_srq);
}

uint32_t doca_verbs_device_attr_get_max_srq_wr(const doca_verbs_device_attr* attr) {
  return device_limit<uint32_t>(__func__, attr, &ibv_device_attr::max_srq_wr);
}

uint32_t doca_verbs_device_attr_get_max_srq_sge(const doca_verbs_device_attr* attr) {
  return device_limit<uint32_t>(__func__, attr, &ibv_device_attr::max_srq_sge);
}

uint16_t doca_verbs_device_attr_get_max_pkeys(const doca_verbs_device_attr* attr) {
  return device_limit<uint16_t>(__func__, attr, &ibv_device_attr::max_pkeys);
}

uint8_t doca_verbs_device_attr_get_max_qp_rd_atom(const doca_verbs_device_attr* attr) {
  return device_limit<uint8_t>(__func__, attr, &ibv_device_attr::max_qp_rd_atom);
}

uint8_t doca_verbs_device_attr_get_max_qp_init_rd_atom(const doca_verbs_device_attr* attr) {
  return device_limit<uint8_t>(__func__, attr, &ibv_device_attr::max_qp_init_rd_atom);
}

uint32_t doca_verbs_device_attr_get_ts_free_running_clock_frequency(
    const doca_verbs_device_attr* attr) {
  return api::value(
      __func__, 0U, [](const DeviceAttributes&) { return 1'000'000U; }, attr);
}

doca_error_t doca_verbs_device_attr_get_is_qp_type_supported(const doca_verbs_device_attr* attr,
                                                             uint32_t qp_type) {
  return answer(__func__, attr, qp_type == DOCA_VERBS_QP_TYPE_RC);
}

doca_error_t doca_verbs_device_attr_get_is_send_dbr_mode_supported(
    const doca_verbs_device_attr* attr, doca_verbs_qp_send_dbr_mode mode) {
  return answer(__func__, attr, mode == DOCA_VERBS_QP_SEND_DBR_MODE_DBR_VALID);
}

doca_error_t doca_verbs_device_attr_get_is_cqe_inline_supported(
    const doca_verbs_device_attr* attr) {
  return answer(__func__, attr, false);
}

doca_error_t doca_verbs_device_attr_get_is_eth_sq_ts_source_type_supported(
    const doca_verbs_device_attr* attr, uint8_t ts_source_type) {
  return answer(__func__, attr,
                rdma::on_software_device() && ts_source_type <= DOCA_VERBS_TS_SOURCE_REAL_TIME);
}
