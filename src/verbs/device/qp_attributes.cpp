// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/qp_attributes.hpp"

#include <array>
#include <string>

#include "verbs/device/context.hpp"
#include "verbs/device/port.hpp"
#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {
namespace {

struct Step {
  ibv_qp_state from, to;
  int required, optional;
};
using Steps = std::array<Step, 5>;

/// `to_init` and the rest are what a type needs for each state. It may change `later` once in RTS.
constexpr Steps steps_with(int to_init, int to_rtr, int to_rts, int later) {
  const int rtr_options = (to_init & ~IBV_QP_PORT) | (later & IBV_QP_ALT_PATH);
  return {{{IBV_QPS_RESET, IBV_QPS_INIT, to_init, 0},
           {IBV_QPS_INIT, IBV_QPS_INIT, 0, to_init},
           {IBV_QPS_INIT, IBV_QPS_RTR, to_rtr, rtr_options},
           {IBV_QPS_RTR, IBV_QPS_RTS, to_rts, later | IBV_QP_CUR_STATE},
           {IBV_QPS_RTS, IBV_QPS_RTS, 0, later | IBV_QP_CUR_STATE}}};
}

Steps steps_of(ibv_qp_type type) {
  constexpr int port = IBV_QP_PKEY_INDEX | IBV_QP_PORT;
  if (type == IBV_QPT_UD) return steps_with(port | IBV_QP_QKEY, 0, IBV_QP_SQ_PSN, IBV_QP_QKEY);
  constexpr int peer = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
  constexpr int later = IBV_QP_ALT_PATH | IBV_QP_ACCESS_FLAGS | IBV_QP_PATH_MIG_STATE;
  if (type == IBV_QPT_UC) return steps_with(port | IBV_QP_ACCESS_FLAGS, peer, IBV_QP_SQ_PSN, later);
  return steps_with(port | IBV_QP_ACCESS_FLAGS,
                    peer | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
                    IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
                        IBV_QP_MAX_QP_RD_ATOMIC,
                    later | IBV_QP_MIN_RNR_TIMER);
}

std::string mask_names(int mask) {
  constexpr std::array names{"STATE",
                             "CUR_STATE",
                             "EN_SQD_ASYNC_NOTIFY",
                             "ACCESS_FLAGS",
                             "PKEY_INDEX",
                             "PORT",
                             "QKEY",
                             "AV",
                             "PATH_MTU",
                             "TIMEOUT",
                             "RETRY_CNT",
                             "RNR_RETRY",
                             "RQ_PSN",
                             "MAX_QP_RD_ATOMIC",
                             "ALT_PATH",
                             "MIN_RNR_TIMER",
                             "SQ_PSN",
                             "MAX_DEST_RD_ATOMIC",
                             "PATH_MIG_STATE",
                             "CAP",
                             "DEST_QPN"};
  std::string text;
  for (size_t bit = 0; bit < 32; ++bit) {
    if (!(static_cast<unsigned>(mask) >> bit & 1)) continue;
    text += text.empty() ? "" : ", ";
    text += bit < names.size() ? fmt::format("IBV_QP_{}", names[bit]) : fmt::format("bit {}", bit);
  }
  return text;
}

Step step_between(ibv_qp_type type, ibv_qp_state from, ibv_qp_state to) {
  if (to == IBV_QPS_RESET || to == IBV_QPS_ERR) return {from, to, 0, 0};
  for (const Step& step : steps_of(type)) {
    if (step.from == from && step.to == to) return step;
  }
  if (from == IBV_QPS_RTS && to == IBV_QPS_SQD) {
    refuse(EOPNOTSUPP, rules::verbs_feature_offered, "the SQD state was asked for");
  }
  refuse(EINVAL, rules::verbs_transition_valid, "a queue pair cannot go from {} to {}",
         state_name(from), state_name(to));
}

void check_mask(const Step& step, int mask) {
  if (const int missing = step.required & ~mask) {
    refuse(EINVAL, rules::verbs_transition_valid, "going from {} to {} also needs {}",
           state_name(step.from), state_name(step.to), mask_names(missing));
  }
  if (const int extra = mask & ~(step.required | step.optional | IBV_QP_STATE)) {
    refuse(EINVAL, rules::verbs_transition_valid, "going from {} to {} does not take {}",
           state_name(step.from), state_name(step.to), mask_names(extra));
  }
}

}  // namespace

ibv_qp_attr modified(ibv_qp_type type, const ibv_qp_attr& current, const ibv_qp_attr& wanted,
                     int mask) {
  ibv_qp_attr next = current;
  if (mask & IBV_QP_STATE) next.qp_state = next.cur_qp_state = wanted.qp_state;
  check_mask(step_between(type, current.qp_state, next.qp_state), mask);
  if (next.qp_state == IBV_QPS_RESET) return {.cap = current.cap};

  const auto take = [&](int bit, auto ibv_qp_attr::*field, const char* name, int64_t least,
                        int64_t most) {
    if (!(mask & bit)) return;
    require_within(name, wanted.*field, least, most);
    next.*field = wanted.*field;
  };
  using Attr = ibv_qp_attr;
  constexpr uint32_t low_24_bits = 0xffffff;
  take(IBV_QP_ACCESS_FLAGS, &Attr::qp_access_flags, "qp_access_flags", 0, UINT32_MAX);
  take(IBV_QP_PKEY_INDEX, &Attr::pkey_index, "pkey_index", 0, 0);
  take(IBV_QP_PORT, &Attr::port_num, "port_num", only_port, only_port);
  take(IBV_QP_PATH_MTU, &Attr::path_mtu, "path_mtu", IBV_MTU_256, IBV_MTU_4096);
  take(IBV_QP_DEST_QPN, &Attr::dest_qp_num, "dest_qp_num", 0, low_24_bits);
  take(IBV_QP_TIMEOUT, &Attr::timeout, "timeout", 0, 31);
  take(IBV_QP_RETRY_CNT, &Attr::retry_cnt, "retry_cnt", 0, 7);
  take(IBV_QP_RNR_RETRY, &Attr::rnr_retry, "rnr_retry", 0, 7);
  take(IBV_QP_MIN_RNR_TIMER, &Attr::min_rnr_timer, "min_rnr_timer", 0, 31);
  take(IBV_QP_MAX_QP_RD_ATOMIC, &Attr::max_rd_atomic, "max_rd_atomic", 0, max_reads_in_flight);
  take(IBV_QP_MAX_DEST_RD_ATOMIC, &Attr::max_dest_rd_atomic, "max_dest_rd_atomic", 0,
       max_reads_in_flight);
  if (mask & IBV_QP_QKEY) next.qkey = wanted.qkey;
  if (mask & IBV_QP_RQ_PSN) next.rq_psn = wanted.rq_psn & low_24_bits;
  if (mask & IBV_QP_SQ_PSN) next.sq_psn = wanted.sq_psn & low_24_bits;
  if (mask & IBV_QP_AV) {
    check_path(wanted.ah_attr);
    next.ah_attr = wanted.ah_attr;
  }
  return next;
}

const char* type_name(ibv_qp_type type) {
  return type == IBV_QPT_RC ? "RC" : type == IBV_QPT_UC ? "UC" : "UD";
}

const char* state_name(ibv_qp_state state) {
  constexpr std::array names{"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
  return static_cast<size_t>(state) < names.size() ? names[state] : "an unknown state";
}

}  // namespace softdpu::verbs::device
