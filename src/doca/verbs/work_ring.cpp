// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/work_ring.hpp"

#include <bit>
#include <span>
#include <utility>

#include "base/check/check_settings.hpp"
#include "base/check/report.hpp"
#include "doca/core/memory/registration.hpp"
#include "doca/dpa/rules.hpp"
#include "doca/rdma/dpa_element.hpp"
#include "doca/verbs/rules.hpp"

namespace softdpu::doca_verbs {
namespace {

/// Kernels leave a request uninitialised, so this reads only the fields that its opcode needs.
Result<ibv_send_wr> translate(const doca_dpa_dev_verbs_send_wr& given) {
  ibv_send_wr request{};
  switch (given.opcode) {
    case DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE: request.opcode = IBV_WR_RDMA_WRITE; break;
    case DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE_WITH_IMM:
      request.opcode = IBV_WR_RDMA_WRITE_WITH_IMM;
      request.imm_data = given.imm_data;
      break;
    case DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND: request.opcode = IBV_WR_SEND; break;
    case DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND_WITH_IMM:
      request.opcode = IBV_WR_SEND_WITH_IMM;
      request.imm_data = given.imm_data;
      break;
    case DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_READ: request.opcode = IBV_WR_RDMA_READ; break;
    case DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_ATOMIC_FETCH_ADD:
      request.opcode = IBV_WR_ATOMIC_FETCH_AND_ADD;
      break;
    default:
      return misuse(rules::doca_verbs_request_is_valid, "{:#x} is no opcode",
                    static_cast<int>(given.opcode));
  }
  if (request.opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
    const Result<uint32_t> key = core::Registration::key_for(given.atomic_rkey);
    SOFTDPU_TRY(key);
    request.wr.atomic = {given.atomic_remote_addr, given.atomic_compare_add, 0, *key};
  } else if (request.opcode != IBV_WR_SEND && request.opcode != IBV_WR_SEND_WITH_IMM) {
    const Result<uint32_t> key = core::Registration::key_for(given.rdma_rkey);
    SOFTDPU_TRY(key);
    request.wr.rdma = {given.rdma_remote_addr, *key};
  }
  // A card frees a slot once its request is done. Verbs needs a completion for that.
  request.send_flags = IBV_SEND_SIGNALED;
  if (given.send_flags & DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SOLICITED)
    request.send_flags |= IBV_SEND_SOLICITED;
  if (given.fence_mode > DOCA_DPA_DEV_VERBS_SEND_WR_FM_INITIATOR_SMALL_FENCE)
    request.send_flags |= IBV_SEND_FENCE;
  return request;
}

/// Soft-RoCE may give an mmap this very key. A card and our device never do.
bool ends_list(const doca_dpa_dev_verbs_sge& sge) {
  return sge.lkey == DOCA_DPA_DEV_VERBS_SGE_TERMINATING_LKEY && !core::Registration::find(sge.lkey);
}

}  // namespace

Tag Tag::of(uint64_t wr_id) { return std::bit_cast<Tag>(wr_id); }

std::optional<dpa::Element> Tag::element_for(const ibv_wc& completion) const {
  if (!is_signalled && completion.status == IBV_WC_SUCCESS) return std::nullopt;
  dpa::Element element{.qpn = completion.qp_num, .wr_index = position, .opcode = opcode};
  rdma::record_outcome(element, is_receive, completion);
  return element;
}

WorkRing::WorkRing(std::string name, uint32_t depth, uint32_t longest_list)
    : name_(std::move(name)),
      longest_list_(longest_list),
      requests_(depth),
      lists_(size_t{depth} * longest_list) {}

WorkRing::~WorkRing() {
  if (awaits_commit()) warn_of_missing_commit();
}

Result<uint32_t> WorkRing::post(const doca_dpa_dev_verbs_send_wr& request, CodeAddress place) {
  const Result<ibv_send_wr> work = translate(request);
  if (!work.ok()) return refuse(work.status());
  const bool is_signalled = request.send_flags & DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED;
  return add(*work, {0, rdma::opcode_of(work->opcode), false, is_signalled}, request.sg_list,
             request.sg_num_sge, place);
}

Result<uint32_t> WorkRing::post(const doca_dpa_dev_verbs_recv_wr& request, CodeAddress place) {
  return add({}, {0, dpa::Opcode::nop, true, true}, request.sg_list, request.sg_num_sge, place);
}

Result<uint32_t> WorkRing::add(ibv_send_wr request, Tag tag, const doca_dpa_dev_verbs_sge* list,
                               uint32_t length, CodeAddress place) {
  if (posted_ - popped_ == requests_.size()) return explain_overrun();
  if (length > longest_list_ || (length != 0 && !list)) {
    return refuse(misuse(rules::doca_verbs_request_is_valid,
                         "the list has {} SGEs at {}, and {} takes {}", length, fmt::ptr(list),
                         name_, longest_list_));
  }
  request.sg_list = lists_.data() + posted_ % requests_.size() * longest_list_;
  for (const doca_dpa_dev_verbs_sge& sge : std::span(list, length)) {
    if (ends_list(sge)) break;
    const Result<uint32_t> key = core::Registration::key_for(sge.lkey);
    if (!key.ok()) return refuse(key.status());
    request.sg_list[request.num_sge++] = {sge.addr, sge.length, *key};
  }
  tag.position = static_cast<uint16_t>(posted_);
  request.wr_id = std::bit_cast<uint64_t>(tag);
  if (posted_ != popped_) at(posted_ - 1).next = &at(posted_);
  at(posted_++) = request;
  last_post_ = place;
  return tag.position;
}

uint32_t WorkRing::commit() {
  stalls_at_.reset();
  return static_cast<uint32_t>(posted_ - std::exchange(committed_, posted_));
}

void WorkRing::clear() {
  posted_ = committed_ = popped_ = 0;
  finished_.store(0, std::memory_order_relaxed);
  stalls_at_.reset();
}

Status WorkRing::explain_overrun() {
  return refuse(misuse(rules::dpa_queue_has_room, "{} has room for {} unfinished request(s)", name_,
                       requests_.size()));
}

/// The kernel ends here, so it is not to blame for the commit that is missing.
Status WorkRing::refuse(Status why) {
  is_explained_ = true;
  return why;
}

void WorkRing::time_stall() {
  if (!stalls_at_) stalls_at_ = check_settings().stall_deadline();
  if (Clock::now() >= *stalls_at_) warn_of_missing_commit();
}

void WorkRing::warn_of_missing_commit() {
  is_explained_ = true;
  report_at(
      last_post_, "a kernel's post",
      misuse(rules::doca_verbs_posts_are_committed,
             "{} request(s) were posted to {}, and not committed", posted_ - committed_, name_));
}

}  // namespace softdpu::doca_verbs
