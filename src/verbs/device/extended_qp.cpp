// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/extended_qp.hpp"

#include "verbs/device/entry.hpp"
#include "verbs/device/queue_pair.hpp"

namespace softdpu::verbs::device {

ibv_send_wr& Batch::add(const ibv_qp_ex& qp, ibv_wr_opcode opcode) {
  return requests_.emplace_back(ibv_send_wr{
      .wr_id = qp.wr_id, .opcode = opcode, .send_flags = qp.wr_flags & ~IBV_SEND_INLINE});
}

ibv_send_wr& Batch::newest() {
  if (requests_.empty() || requests_.back().num_sge != 0) {
    refuse(EINVAL, rules::verbs_request_is_built_in_order, "no request is waiting for its data");
  }
  return requests_.back();
}

void Batch::set_list(std::span<const ibv_sge> list) {
  newest().num_sge = static_cast<int>(list.size());
  sges_.insert(sges_.end(), list.begin(), list.end());
}

void Batch::set_inline(std::span<const ibv_data_buf> pieces) {
  const size_t start = inline_bytes_.size();
  for (const ibv_data_buf& piece : pieces) {
    require_within("the size of inline data", static_cast<int64_t>(piece.length), 0,
                   max_inline_data);
    const auto* bytes = static_cast<const std::byte*>(piece.addr);
    inline_bytes_.insert(inline_bytes_.end(), bytes, bytes + piece.length);
  }
  newest().send_flags |= IBV_SEND_INLINE;
  const ibv_sge whole{.length = static_cast<uint32_t>(inline_bytes_.size() - start)};
  set_list({&whole, 1});
}

void Batch::set_destination(ibv_ah* path, uint32_t qp_number, uint32_t qkey) {
  if (requests_.empty())
    refuse(EINVAL, rules::verbs_request_is_built_in_order, "no request is waiting for an address");
  requests_.back().wr.ud = {path, qp_number, qkey};
}

std::span<ibv_send_wr> Batch::finish() {
  ibv_sge* sges = sges_.data();
  const std::byte* bytes = inline_bytes_.data();
  for (ibv_send_wr& request : requests_) {
    request.next = &request == &requests_.back() ? nullptr : &request + 1;
    request.sg_list = sges;
    if (request.send_flags & IBV_SEND_INLINE) {
      sges->addr = address_of(bytes);
      bytes += sges->length;
    }
    sges += request.num_sge;
  }
  return requests_;
}

void Batch::clear() {
  requests_.clear();
  sges_.clear();
  inline_bytes_.clear();
  error = 0;
}

namespace {

Qp& qp_behind(ibv_qp_ex* qp) { return *static_cast<Qp*>(&qp->qp_base); }

template <class Step>
void build(ibv_qp_ex* qp, Step step) {
  Batch& batch = *qp_behind(qp).batch;
  if (batch.error != 0) return;
  batch.error =
      entry::status("ibv_wr_complete", [&] { step(*own(qp_behind(qp), "queue pair").batch); });
}

void add_rdma(ibv_qp_ex* qp, ibv_wr_opcode opcode, uint32_t key, uint64_t address,
              __be32 immediate = 0) {
  build(qp, [&](Batch& batch) {
    ibv_send_wr& request = batch.add(*qp, opcode);
    request.wr.rdma = {address, key};
    request.imm_data = immediate;
  });
}

void add_atomic(ibv_qp_ex* qp, ibv_wr_opcode opcode, uint32_t key, uint64_t address,
                uint64_t compare_or_add, uint64_t swap) {
  build(qp, [&](Batch& batch) {
    batch.add(*qp, opcode).wr.atomic = {address, compare_or_add, swap, key};
  });
}

/// For the operations whose one operand is an immediate value or a key; the two share a place.
template <ibv_wr_opcode opcode>
void add_with_word(ibv_qp_ex* qp, uint32_t word) {
  build(qp, [&](Batch& batch) { batch.add(*qp, opcode).imm_data = word; });
}

void set_sge_list(ibv_qp_ex* qp, size_t count, const ibv_sge* list) {
  build(qp, [&](Batch& batch) { batch.set_list({list, count}); });
}

void set_inline_list(ibv_qp_ex* qp, size_t count, const ibv_data_buf* pieces) {
  build(qp, [&](Batch& batch) { batch.set_inline({pieces, count}); });
}

void end_batch(ibv_qp_ex* qp) {
  Batch& batch = *qp_behind(qp).batch;
  batch.clear();
  if (!qp_behind(qp).birth.inherited()) batch.in_use.unlock();
}

int complete_batch(ibv_qp_ex* qp) {
  bool fits = true;
  const Call call("ibv_wr_complete");
  tsan::release(&tsan::device_work);
  build(qp,
        [&](Batch& batch) { fits = qp_behind(qp).post_all_or_none(batch.finish(), call.caller); });
  const int error = fits ? qp_behind(qp).batch->error : ENOMEM;
  end_batch(qp);
  return error;
}

void fill_operations(ibv_qp_ex& slots) {
  slots.wr_send = [](ibv_qp_ex* qp) { add_with_word<IBV_WR_SEND>(qp, 0); };
  slots.wr_send_imm = add_with_word<IBV_WR_SEND_WITH_IMM>;
  slots.wr_send_inv = add_with_word<IBV_WR_SEND_WITH_INV>;
  slots.wr_local_inv = add_with_word<IBV_WR_LOCAL_INV>;
  slots.wr_rdma_read = [](ibv_qp_ex* qp, uint32_t key, uint64_t address) {
    add_rdma(qp, IBV_WR_RDMA_READ, key, address);
  };
  slots.wr_rdma_write = [](ibv_qp_ex* qp, uint32_t key, uint64_t address) {
    add_rdma(qp, IBV_WR_RDMA_WRITE, key, address);
  };
  slots.wr_rdma_write_imm = [](ibv_qp_ex* qp, uint32_t key, uint64_t address, __be32 immediate) {
    add_rdma(qp, IBV_WR_RDMA_WRITE_WITH_IMM, key, address, immediate);
  };
  slots.wr_atomic_fetch_add = [](ibv_qp_ex* qp, uint32_t key, uint64_t address, uint64_t add) {
    add_atomic(qp, IBV_WR_ATOMIC_FETCH_AND_ADD, key, address, add, 0);
  };
  slots.wr_atomic_cmp_swp = [](ibv_qp_ex* qp, uint32_t key, uint64_t address, uint64_t compare,
                               uint64_t swap) {
    add_atomic(qp, IBV_WR_ATOMIC_CMP_AND_SWP, key, address, compare, swap);
  };
  slots.wr_bind_mw = [](ibv_qp_ex* qp, ibv_mw* window, uint32_t key, const ibv_mw_bind_info* to) {
    build(qp, [&](Batch& batch) { batch.add(*qp, IBV_WR_BIND_MW).bind_mw = {window, key, *to}; });
  };

  slots.wr_set_ud_addr = [](ibv_qp_ex* qp, ibv_ah* path, uint32_t qp_number, uint32_t qkey) {
    build(qp, [&](Batch& batch) { batch.set_destination(path, qp_number, qkey); });
  };
  slots.wr_set_sge_list = set_sge_list;
  slots.wr_set_sge = [](ibv_qp_ex* qp, uint32_t key, uint64_t address, uint32_t length) {
    const ibv_sge only{address, length, key};
    set_sge_list(qp, 1, &only);
  };
  slots.wr_set_inline_data_list = set_inline_list;
  slots.wr_set_inline_data = [](ibv_qp_ex* qp, void* address, size_t length) {
    const ibv_data_buf only{address, length};
    set_inline_list(qp, 1, &only);
  };

  slots.wr_start = [](ibv_qp_ex* qp) {
    if (!qp_behind(qp).birth.inherited()) qp_behind(qp).batch->in_use.lock();
  };
  slots.wr_complete = complete_batch;
  slots.wr_abort = end_batch;
}

void require_offered(const ibv_qp_init_attr_ex& init) {
  constexpr uint32_t members =
      IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
  constexpr uint64_t of_ud = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM;
  constexpr uint64_t of_uc = of_ud | IBV_QP_EX_WITH_RDMA_WRITE |
                             IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM | IBV_QP_EX_WITH_LOCAL_INV |
                             IBV_QP_EX_WITH_BIND_MW;
  constexpr uint64_t of_rc = IBV_QP_EX_WITH_TSO - 1;  // every flag before that one
  const uint64_t operations = init.qp_type == IBV_QPT_UD   ? of_ud
                              : init.qp_type == IBV_QPT_UC ? of_uc
                                                           : of_rc;
  const uint32_t flags = init.comp_mask & IBV_QP_INIT_ATTR_CREATE_FLAGS ? init.create_flags : 0;
  const uint64_t asked = init.comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS ? init.send_ops_flags : 0;
  if ((init.comp_mask & ~members) || flags != 0 || (asked & ~operations)) {
    refuse_trial(
        EOPNOTSUPP, rules::verbs_feature_offered,
        "a queue pair with comp_mask {:#x}, create_flags {:#x} and send_ops_flags {:#x} was "
        "asked for",
        init.comp_mask, flags, asked);
  }
  if (!(init.comp_mask & IBV_QP_INIT_ATTR_PD) || !init.pd) {
    refuse(EINVAL, rules::verbs_value_in_range, "no protection domain was given");
  }
}

}  // namespace

ibv_qp* create_extended_qp(ibv_qp_init_attr_ex& init) {
  require_offered(init);
  auto batch =
      init.comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS ? std::make_unique<Batch>() : nullptr;
  ibv_qp_init_attr plain{init.qp_context, init.send_cq, init.recv_cq,   init.srq,
                         init.cap,        init.qp_type, init.sq_sig_all};
  Qp& qp = Qp::create(*static_cast<Pd*>(init.pd), plain);
  init.cap = plain.cap;
  if (batch) fill_operations(qp.extended());
  qp.batch = std::move(batch);
  return &qp;
}

}  // namespace softdpu::verbs::device
