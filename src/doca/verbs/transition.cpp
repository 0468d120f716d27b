// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/transition.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "doca/verbs/resource.hpp"
#include "doca/verbs/rules.hpp"

namespace softdpu::doca_verbs {
namespace {

constexpr std::array state_names{"RST", "INIT", "RTR", "RTS", "ERR"};
constexpr std::array device_states{IBV_QPS_RESET, IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS,
                                   IBV_QPS_ERR};

/// What each DOCA_VERBS_QP_ATTR_* bit is called, and the IBV_QP_* bit that it needs, from bit 0.
struct MaskBit {
  const char* name;
  int for_device;
};
constexpr auto mask_bits = std::to_array<MaskBit>({{"ALLOW_REMOTE_WRITE", IBV_QP_ACCESS_FLAGS},
                                                   {"ALLOW_REMOTE_READ", IBV_QP_ACCESS_FLAGS},
                                                   {"PKEY_INDEX", IBV_QP_PKEY_INDEX},
                                                   {"MIN_RNR_TIMER", IBV_QP_MIN_RNR_TIMER},
                                                   {"PORT_NUM", IBV_QP_PORT},
                                                   {"NEXT_STATE", 0},
                                                   {"CURRENT_STATE", 0},
                                                   {"PATH_MTU", IBV_QP_PATH_MTU},
                                                   {"RQ_PSN", IBV_QP_RQ_PSN},
                                                   {"SQ_PSN", IBV_QP_SQ_PSN},
                                                   {"DEST_QP_NUM", IBV_QP_DEST_QPN},
                                                   {"ACK_TIMEOUT", IBV_QP_TIMEOUT},
                                                   {"RETRY_CNT", IBV_QP_RETRY_CNT},
                                                   {"RNR_RETRY", IBV_QP_RNR_RETRY},
                                                   {"AH_ATTR", IBV_QP_AV},
                                                   {"ATOMIC_MODE", IBV_QP_ACCESS_FLAGS},
                                                   {"MAX_QP_RD_ATOMIC", 0},
                                                   {"MAX_DEST_RD_ATOMIC", 0}});

struct Step {
  doca_verbs_qp_state from, to;
  int required = 0, optional = 0;
  int for_device = 0;  // what verbs requires of this step, and DOCA does not
};

constexpr int rights = DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_WRITE |
                       DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_READ | DOCA_VERBS_QP_ATTR_ATOMIC_MODE;
constexpr int of_init = rights | DOCA_VERBS_QP_ATTR_PKEY_INDEX | DOCA_VERBS_QP_ATTR_PORT_NUM;
constexpr auto steps = std::to_array<Step>({
    {DOCA_VERBS_QP_STATE_RST, DOCA_VERBS_QP_STATE_INIT, of_init & ~DOCA_VERBS_QP_ATTR_ATOMIC_MODE,
     of_init},
    {DOCA_VERBS_QP_STATE_INIT, DOCA_VERBS_QP_STATE_INIT, 0, of_init},
    {DOCA_VERBS_QP_STATE_INIT, DOCA_VERBS_QP_STATE_RTR,
     DOCA_VERBS_QP_ATTR_RQ_PSN | DOCA_VERBS_QP_ATTR_DEST_QP_NUM | DOCA_VERBS_QP_ATTR_PATH_MTU |
         DOCA_VERBS_QP_ATTR_AH_ATTR | DOCA_VERBS_QP_ATTR_MIN_RNR_TIMER,
     rights | DOCA_VERBS_QP_ATTR_PKEY_INDEX | DOCA_VERBS_QP_ATTR_MAX_DEST_RD_ATOMIC |
         DOCA_VERBS_QP_ATTR_MAX_QP_RD_ATOMIC,
     IBV_QP_MAX_DEST_RD_ATOMIC},
    {DOCA_VERBS_QP_STATE_RTR, DOCA_VERBS_QP_STATE_RTS,
     DOCA_VERBS_QP_ATTR_SQ_PSN | DOCA_VERBS_QP_ATTR_ACK_TIMEOUT | DOCA_VERBS_QP_ATTR_RETRY_CNT |
         DOCA_VERBS_QP_ATTR_RNR_RETRY,
     rights | DOCA_VERBS_QP_ATTR_MIN_RNR_TIMER | DOCA_VERBS_QP_ATTR_MAX_QP_RD_ATOMIC,
     IBV_QP_MAX_QP_RD_ATOMIC},
    {DOCA_VERBS_QP_STATE_RTS, DOCA_VERBS_QP_STATE_RTS, 0,
     rights | DOCA_VERBS_QP_ATTR_MIN_RNR_TIMER},
});

std::string names_in(unsigned mask) {
  std::string text;
  for (unsigned bit = 0; bit < 32; ++bit) {
    if (!(mask >> bit & 1)) continue;
    text += text.empty() ? "" : ", ";
    text += bit < mask_bits.size() ? fmt::format("DOCA_VERBS_QP_ATTR_{}", mask_bits[bit].name)
                                   : fmt::format("bit {}", bit);
  }
  return text;
}

Result<Step> find_step(doca_verbs_qp_state from, doca_verbs_qp_state to, int mask) {
  const auto refuse = [&](std::string_view why) {
    return misuse(rules::doca_verbs_transition_is_valid, "going from {} to {} {}",
                  state_names.at(from), state_names.at(to), why);
  };
  Step step{from, to};
  if (to != DOCA_VERBS_QP_STATE_RST && to != DOCA_VERBS_QP_STATE_ERR) {
    const auto* const found = std::ranges::find_if(
        steps, [&](const Step& each) { return each.from == from && each.to == to; });
    if (found == steps.end()) return refuse("is not possible");
    step = *found;
  }
  if (const int missing = step.required & ~mask) return refuse("also needs " + names_in(missing));
  if (const int extra = mask & ~(step.required | step.optional | DOCA_VERBS_QP_ATTR_NEXT_STATE |
                                 DOCA_VERBS_QP_ATTR_CURRENT_STATE))
    return refuse("does not take " + names_in(extra));
  return step;
}

bool is_named(doca_verbs_qp_atomic_mode mode) {
  return mode == DOCA_VERBS_QP_ATOMIC_MODE_NONE || mode == DOCA_VERBS_QP_ATOMIC_MODE_IB_SPEC ||
         mode == DOCA_VERBS_QP_ATOMIC_MODE_UP_TO_8BYTES;
}

Status merge(Connection& into, const QpSettings& wanted, int mask) {
  if ((mask & DOCA_VERBS_QP_ATTR_ATOMIC_MODE) && !is_named(wanted.atomic_mode)) {
    return misuse(rules::doca_verbs_attribute_is_valid,
                  "atomic_mode is {}, which is no DOCA_VERBS_QP_ATOMIC_MODE_* value",
                  static_cast<uint32_t>(wanted.atomic_mode));
  }
  Status problem;
  const auto take = [&](int bit, auto QpSettings::*field, const char* name, uint32_t most) {
    if (!(mask & bit) || !problem.ok()) return;
    problem = require_attribute(name, static_cast<uint32_t>(wanted.*field), 0, most);
    into.settings.*field = wanted.*field;
  };
  using Qp = QpSettings;
  constexpr uint32_t any = UINT32_MAX, low_24_bits = 0xffffff;
  take(DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_WRITE, &Qp::allow_remote_write, "allow_remote_write", any);
  take(DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_READ, &Qp::allow_remote_read, "allow_remote_read", any);
  take(DOCA_VERBS_QP_ATTR_ATOMIC_MODE, &Qp::atomic_mode, "atomic_mode", any);
  take(DOCA_VERBS_QP_ATTR_PKEY_INDEX, &Qp::pkey_index, "pkey_index", any);
  take(DOCA_VERBS_QP_ATTR_PORT_NUM, &Qp::port_num, "port_num", UINT8_MAX);
  take(DOCA_VERBS_QP_ATTR_PATH_MTU, &Qp::path_mtu, "path_mtu", DOCA_MTU_SIZE_4K_BYTES);
  take(DOCA_VERBS_QP_ATTR_RQ_PSN, &Qp::rq_psn, "rq_psn", any);
  take(DOCA_VERBS_QP_ATTR_SQ_PSN, &Qp::sq_psn, "sq_psn", any);
  take(DOCA_VERBS_QP_ATTR_DEST_QP_NUM, &Qp::dest_qp_num, "dest_qp_num", low_24_bits);
  take(DOCA_VERBS_QP_ATTR_MIN_RNR_TIMER, &Qp::min_rnr_timer, "min_rnr_timer", 31);
  take(DOCA_VERBS_QP_ATTR_ACK_TIMEOUT, &Qp::ack_timeout, "ack_timeout", 31);
  take(DOCA_VERBS_QP_ATTR_RETRY_CNT, &Qp::retry_cnt, "retry_cnt", 7);
  take(DOCA_VERBS_QP_ATTR_RNR_RETRY, &Qp::rnr_retry, "rnr_retry", 7);
  take(DOCA_VERBS_QP_ATTR_MAX_QP_RD_ATOMIC, &Qp::max_rd_atomic, "max_rd_atomic", any);
  take(DOCA_VERBS_QP_ATTR_MAX_DEST_RD_ATOMIC, &Qp::max_dest_rd_atomic, "max_dest_rd_atomic", any);
  if (!problem.ok() || !(mask & DOCA_VERBS_QP_ATTR_AH_ATTR)) return problem;
  const auto path = require(wanted.ah_attr, "ah_attr");
  SOFTDPU_TRY(path);
  into.path = static_cast<const Path&>(**path);
  return require_attribute("dlid", into.path.dlid, 0, UINT16_MAX);
}

ibv_qp_attr attributes_for(const Connection& connection) {
  const auto& [settings, path] = connection;
  ibv_qp_attr all{};
  all.qp_state = device_states.at(settings.current_state);
  all.qp_access_flags =
      (settings.allow_remote_write ? IBV_ACCESS_REMOTE_WRITE : 0) |
      (settings.allow_remote_read ? IBV_ACCESS_REMOTE_READ : 0) |
      (settings.atomic_mode != DOCA_VERBS_QP_ATOMIC_MODE_NONE ? IBV_ACCESS_REMOTE_ATOMIC : 0);
  all.pkey_index = settings.pkey_index;
  all.port_num = settings.port_num;
  all.path_mtu = static_cast<ibv_mtu>(IBV_MTU_256 + static_cast<int>(settings.path_mtu));
  all.rq_psn = settings.rq_psn;
  all.sq_psn = settings.sq_psn;
  all.dest_qp_num = settings.dest_qp_num;
  all.min_rnr_timer = settings.min_rnr_timer;
  all.timeout = settings.ack_timeout;
  all.retry_cnt = settings.retry_cnt;
  all.rnr_retry = settings.rnr_retry;
  all.max_rd_atomic = settings.max_rd_atomic;
  all.max_dest_rd_atomic = settings.max_dest_rd_atomic;
  // Programs say IPv4 whatever their GID is, so the type decides only whether there is a GID.
  all.ah_attr = {.grh = {.sgid_index = path.sgid_index,
                         .hop_limit = path.hop_limit,
                         .traffic_class = path.traffic_class},
                 .dlid = static_cast<uint16_t>(path.dlid),
                 .sl = path.sl,
                 .static_rate = path.static_rate,
                 .is_global = path.addr_type != DOCA_VERBS_ADDR_TYPE_IB_NO_GRH,
                 .port_num = all.port_num};
  std::ranges::copy(path.gid.raw, all.ah_attr.grh.dgid.raw);
  return all;
}

}  // namespace

doca_verbs_qp_state state_of(ibv_qp_state state) {
  const auto* const found = std::ranges::find(device_states, state);
  return found == device_states.end()
             ? DOCA_VERBS_QP_STATE_ERR
             : static_cast<doca_verbs_qp_state>(found - device_states.begin());
}

Result<Transition> Transition::plan(const Connection& now, const QpSettings& wanted, int mask) {
  const doca_verbs_qp_state from = now.settings.current_state,
                            to = mask & DOCA_VERBS_QP_ATTR_NEXT_STATE ? wanted.next_state : from;
  SOFTDPU_TRY(require_attribute("next_state", to, 0, DOCA_VERBS_QP_STATE_ERR));
  if ((mask & DOCA_VERBS_QP_ATTR_CURRENT_STATE) && wanted.current_state != from) {
    return misuse(rules::doca_verbs_transition_is_valid,
                  "the queue pair is in {}, which current_state does not say",
                  state_names.at(from));
  }
  const Result<Step> step = find_step(from, to, mask);
  SOFTDPU_TRY(step);

  Transition transition{now};
  SOFTDPU_TRY(merge(transition.next, wanted, mask));
  transition.next.settings.current_state = to;
  transition.attributes = attributes_for(transition.next);
  transition.mask |= step->for_device;
  for (size_t bit = 0; bit < mask_bits.size(); ++bit) {
    if (mask >> bit & 1) transition.mask |= mask_bits[bit].for_device;
  }
  return transition;
}

}  // namespace softdpu::doca_verbs
