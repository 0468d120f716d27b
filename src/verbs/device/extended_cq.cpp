// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/extended_cq.hpp"

#include "verbs/device/completion_queue.hpp"
#include "verbs/device/entry.hpp"

namespace softdpu::verbs::device {
namespace {

Cq& cq_behind(ibv_cq_ex* cq) { return *static_cast<Cq*>(ibv_cq_ex_to_cq(cq)); }

int next_poll(ibv_cq_ex* extended) {
  return entry::status("ibv_next_poll", [&] {
    Cq& cq = own(cq_behind(extended), "completion queue");
    if (cq.poll({&cq.cursor.current, 1}) == 0) return ENOENT;
    tsan::acquire(&tsan::device_work);
    extended->wr_id = cq.cursor.current.wr_id;
    extended->status = cq.cursor.current.status;
    return 0;
  });
}

void end_poll(ibv_cq_ex* cq) { cq_behind(cq).cursor.batch.unlock(); }

int start_poll(ibv_cq_ex* cq, ibv_poll_cq_attr* attributes) {
  if (attributes->comp_mask != 0) return EINVAL;
  if (cq_behind(cq).birth.inherited()) return next_poll(cq);  // which refuses, and takes no lock
  cq_behind(cq).cursor.batch.lock();
  const int error = next_poll(cq);
  if (error != 0) end_poll(cq);  // the program ends only a batch that began
  return error;
}

template <auto member, class Value>
Value read_current(ibv_cq_ex* cq) {
  return cq_behind(cq).cursor.current.*member;
}

void require_offered(const ibv_cq_init_attr_ex& init) {
  const uint32_t flags = init.comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? init.flags : 0;
  if ((init.wc_flags & ~uint64_t{IBV_WC_STANDARD_FLAGS}) ||
      (init.comp_mask & ~IBV_CQ_INIT_ATTR_MASK_FLAGS) ||
      (flags & ~IBV_CREATE_CQ_ATTR_SINGLE_THREADED)) {
    refuse_trial(
        EOPNOTSUPP, rules::verbs_feature_offered,
        "a completion queue with wc_flags {:#x}, comp_mask {:#x} and flags {:#x} was asked for",
        init.wc_flags, init.comp_mask, flags);
  }
}

}  // namespace

ibv_cq_ex* create_extended_cq(ibv_context* context, const ibv_cq_init_attr_ex& init) {
  require_offered(init);
  auto cq = std::make_unique<Cq>(context, static_cast<int>(init.cqe), init.cq_context, init.channel,
                                 static_cast<int>(init.comp_vector));
  ibv_cq_ex& slots = cq.release()->extended();
  slots.start_poll = start_poll;
  slots.next_poll = next_poll;
  slots.end_poll = end_poll;
  slots.read_opcode = read_current<&ibv_wc::opcode>;
  slots.read_vendor_err = read_current<&ibv_wc::vendor_err>;
  slots.read_byte_len = read_current<&ibv_wc::byte_len>;
  slots.read_imm_data = read_current<&ibv_wc::imm_data>;
  slots.read_qp_num = read_current<&ibv_wc::qp_num>;
  slots.read_src_qp = read_current<&ibv_wc::src_qp>;
  slots.read_wc_flags = read_current<&ibv_wc::wc_flags>;
  slots.read_slid = read_current<&ibv_wc::slid>;
  slots.read_sl = read_current<&ibv_wc::sl>;
  slots.read_dlid_path_bits = read_current<&ibv_wc::dlid_path_bits>;
  return &slots;
}

}  // namespace softdpu::verbs::device
