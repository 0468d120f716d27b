// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_verbs.h>

#include <optional>

#include "base/api/api.hpp"

namespace softdpu::core {
class Uar;
class UserMemory;
}  // namespace softdpu::core

namespace softdpu::dpa {
class Completion;
class Context;
}  // namespace softdpu::dpa

/// The attribute objects. They only hold values; the call that takes one checks them.
namespace softdpu::doca_verbs {

class Channel;
class Cq;
class Pd;
class Srq;

template <class Values>
struct Attributes final : Object, Values {
  static constexpr Kind kind{Values::shown_as};
  Attributes() : Object(kind) {}
};

/// Where a card would put a ring or a doorbell record.
struct ExternalMemory {
  Ref<core::UserMemory> umem;
  uint64_t offset = 0;
};

struct CqInit {
  static constexpr const char* shown_as = "verbs CQ attributes";

  uint32_t cq_size = 0;
  doca_verbs_cq_entry_size entry_size = DOCA_VERBS_CQ_ENTRY_SIZE_64;
  doca_verbs_cq_overrun cq_overrun = DOCA_VERBS_CQ_DISABLE_OVERRUN;
  uint8_t cq_collapsed = 0, external_datapath_en = 0;
  void* cq_context = nullptr;
  Ref<Channel> comp_channel;
  ExternalMemory ring, doorbell;
  Ref<core::Uar> external_uar;
};

struct SrqInit {
  static constexpr const char* shown_as = "verbs SRQ attributes";

  uint32_t srq_wr = 0, receive_max_sges = 1;
  doca_verbs_srq_type type = DOCA_VERBS_SRQ_TYPE_LINKED_LIST;
  Ref<Pd> pd;
  ExternalMemory ring;
};

struct QpInit {
  static constexpr const char* shown_as = "verbs QP init attributes";

  uint32_t qp_type = DOCA_VERBS_QP_TYPE_RC, sq_wr = 0, rq_wr = 0, send_max_sges = 1,
           receive_max_sges = 1, max_inline_data = 0, user_index = 0;
  int sq_sig_all = 0;
  uint8_t external_datapath_en = 0, core_direct_master = 0, cqe_inline = 0;
  doca_verbs_qp_send_dbr_mode send_dbr_mode = DOCA_VERBS_QP_SEND_DBR_MODE_DBR_VALID;
  void* qp_context = nullptr;
  Ref<Pd> pd;
  Ref<Cq> send_cq, receive_cq;
  Ref<Srq> srq;
  Ref<dpa::Completion> send_dpa_completion, receive_dpa_completion;
  ExternalMemory ring, doorbell;
  Ref<core::Uar> external_uar;
};

struct Path {
  static constexpr const char* shown_as = "verbs AH attributes";

  doca_verbs_gid gid{};
  doca_verbs_addr_type addr_type = DOCA_VERBS_ADDR_TYPE_IPv4;
  uint32_t dlid = 0;
  uint8_t sl = 0, sgid_index = 0, static_rate = 0, hop_limit = 0, traffic_class = 0;
};

struct QpSettings {
  static constexpr const char* shown_as = "verbs QP attributes";

  doca_verbs_qp_state next_state = DOCA_VERBS_QP_STATE_RST, current_state = DOCA_VERBS_QP_STATE_RST;
  doca_verbs_qp_atomic_mode atomic_mode = DOCA_VERBS_QP_ATOMIC_MODE_NONE;
  doca_mtu_size path_mtu = DOCA_MTU_SIZE_256_BYTES;
  uint32_t rq_psn = 0, sq_psn = 0, dest_qp_num = 0;
  int allow_remote_write = 0, allow_remote_read = 0;
  uint16_t pkey_index = 0, port_num = 0, ack_timeout = 0, retry_cnt = 0, rnr_retry = 0,
           min_rnr_timer = 0;
  uint8_t max_rd_atomic = 0, max_dest_rd_atomic = 0;
  Ref<Attributes<Path>> ah_attr;
};

struct EthInit {
  uint32_t wr_num = 0, max_sges = 1;
  std::optional<uint16_t> queue_id;
  uint8_t ts_source_type = DOCA_VERBS_TS_SOURCE_DEFAULT, external_datapath_en = 0;
  Ref<Pd> pd;
  Ref<dpa::Context> dpa;
  Ref<dpa::Completion> dpa_completion;
};
struct EthSqInit : EthInit {
  static constexpr const char* shown_as = "verbs Ethernet SQ attributes";
};
struct EthRqInit : EthInit {
  static constexpr const char* shown_as = "verbs Ethernet RQ attributes";
};

}  // namespace softdpu::doca_verbs
