// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include "doca/dpa/element.hpp"

/// A work completion, in the terms of a DPA completion context's entries.
namespace softdpu::rdma {

inline dpa::Opcode opcode_of(ibv_wr_opcode opcode) {
  switch (opcode) {
    case IBV_WR_RDMA_WRITE: return dpa::Opcode::write;
    case IBV_WR_RDMA_WRITE_WITH_IMM: return dpa::Opcode::write_with_immediate;
    case IBV_WR_SEND: return dpa::Opcode::send;
    case IBV_WR_SEND_WITH_IMM: return dpa::Opcode::send_with_immediate;
    case IBV_WR_RDMA_READ: return dpa::Opcode::read;
    default: return dpa::Opcode::fetch_add;
  }
}

inline dpa::Syndrome syndrome_of(ibv_wc_status status) {
  switch (status) {
    case IBV_WC_SUCCESS: return dpa::Syndrome::none;
    case IBV_WC_LOC_LEN_ERR: return dpa::Syndrome::local_length;
    case IBV_WC_LOC_PROT_ERR: return dpa::Syndrome::local_protection;
    case IBV_WC_WR_FLUSH_ERR: return dpa::Syndrome::flushed;
    case IBV_WC_BAD_RESP_ERR: return dpa::Syndrome::bad_response;
    case IBV_WC_LOC_ACCESS_ERR: return dpa::Syndrome::local_access;
    case IBV_WC_REM_INV_REQ_ERR: return dpa::Syndrome::remote_invalid_request;
    case IBV_WC_REM_ACCESS_ERR: return dpa::Syndrome::remote_access;
    case IBV_WC_REM_OP_ERR: return dpa::Syndrome::remote_operation;
    case IBV_WC_RETRY_EXC_ERR: return dpa::Syndrome::retries_exceeded;
    case IBV_WC_RNR_RETRY_EXC_ERR: return dpa::Syndrome::receiver_not_ready;
    case IBV_WC_REM_ABORT_ERR: return dpa::Syndrome::remote_aborted;
    default: return dpa::Syndrome::local_queue_operation;
  }
}

inline doca_dpa_dev_completion_type_t type_of(bool is_receive, const ibv_wc& completion) {
  const bool failed = completion.status != IBV_WC_SUCCESS;
  if (!is_receive) return failed ? DOCA_DPA_DEV_COMP_SEND_ERR : DOCA_DPA_DEV_COMP_SEND;
  if (failed) return DOCA_DPA_DEV_COMP_RECV_ERR;
  if (completion.opcode == IBV_WC_RECV_RDMA_WITH_IMM) return DOCA_DPA_DEV_COMP_RECV_RDMA_WRITE_IMM;
  return (completion.wc_flags & IBV_WC_WITH_IMM) ? DOCA_DPA_DEV_COMP_RECV_SEND_IMM
                                                 : DOCA_DPA_DEV_COMP_RECV_SEND;
}

/// Fills in what `completion` says of its request.
inline void record_outcome(dpa::Element& element, bool is_receive, const ibv_wc& completion) {
  element.type = type_of(is_receive, completion);
  element.syndrome = syndrome_of(completion.status);
  if (completion.status != IBV_WC_SUCCESS) {
    element.vendor_syndrome = completion.vendor_err;
  } else if (is_receive) {
    element.received_bytes = completion.byte_len;
    if (completion.wc_flags & IBV_WC_WITH_IMM) element.immediate = completion.imm_data;
  }
}

}  // namespace softdpu::rdma
