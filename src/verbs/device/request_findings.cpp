// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/request_findings.hpp"

#include "base/check/report.hpp"
#include "base/check/symbols/stack.hpp"
#include "fabric/process/local_process.hpp"
#include "fabric/process/peer.hpp"
#include "fabric/progress/stall_watch.hpp"
#include "verbs/device/port.hpp"
#include "verbs/device/rules.hpp"
#include "verbs/network/datagram_protocol.hpp"

namespace softdpu::verbs::device {
namespace {

std::string describe_request(const RequestFindings::Request& request) {
  constexpr std::array names{"a send", "a write", "a read", "an atomic update"};
  std::string text =
      fmt::format("{} of {} bytes", names.at(static_cast<size_t>(request.op)), request.length);
  if (request.op != protocol::Op::send) {
    text += fmt::format(" at {:#x} with key {:#x}", request.address,
                        static_cast<uint32_t>(request.key));
  }
  return text + fmt::format(" (wr_id {:#x} of queue pair {:#x})", request.id, request.qp_number);
}

const char* right_needed(protocol::Op op) {
  if (op == protocol::Op::atomic) return "IBV_ACCESS_REMOTE_ATOMIC";
  return op == protocol::Op::read ? "IBV_ACCESS_REMOTE_READ" : "IBV_ACCESS_REMOTE_WRITE";
}

std::string remote_rights(fabric::Access granted) {
  using protocol::Op;
  std::string text;
  for (const auto& [right, op] : {std::pair{fabric::Access::remote_read, Op::read},
                                  std::pair{fabric::Access::remote_write, Op::write},
                                  std::pair{fabric::Access::remote_atomic, Op::atomic}}) {
    if (allows(granted, right)) text.append(text.empty() ? "" : " | ").append(right_needed(op));
  }
  return text.empty() ? "no remote access" : text;
}

/// Empty unless the peer still publishes the key.
std::string describe_grant(const fabric::Peer& owner, fabric::Key key) {
  const fabric::ProcessPage* page = owner.is_self() ? &owner.local_process().page() : owner.page();
  if (!page || key == fabric::Key{}) return "";
  const fabric::ProcessPage::PublishedKey& grant = page->keys[fabric::key_index(key)];
  if (grant.key.load() != key) return "";
  const std::string text =
      fmt::format("; the key is for {} bytes at {:#x}, with {}", grant.length.load(),
                  grant.start.load(), remote_rights(grant.access.load()));
  return grant.key.load() == key ? text : "";
}

std::string describe_cause(protocol::Cause cause, protocol::Op op) {
  if (cause == protocol::Cause::no_responder_resources) return "the peer's max_dest_rd_atomic is 0";
  if (cause == protocol::Cause::queue_pair_rights) {
    return fmt::format("the peer's queue pair lacks {}", right_needed(op));
  }
  const auto error = static_cast<fabric::AccessError>(cause);
  if (error == fabric::AccessError::not_permitted) {
    return fmt::format("the peer's memory lacks {}", right_needed(op));
  }
  return fabric::describe(error);
}

}  // namespace

RequestFindings::RequestFindings() : origin_(program_caller()) {}

void RequestFindings::unwind() {
  const Stack stack = Stack::of_program(place_.size());
  std::ranges::copy(stack.addresses(), place_.begin());
}

void RequestFindings::refused(const Request& request, ibv_wc_status status, protocol::Cause cause,
                              const fabric::Channel& channel) {
  refusal_ = describe_cause(cause, request.op) + describe_grant(channel.peer(), request.key);
  if (left_to_library()) return;
  report_request(
      request, status == IBV_WC_REM_ACCESS_ERR ? "IBV_WC_REM_ACCESS_ERR" : "IBV_WC_REM_INV_REQ_ERR",
      misuse(cause == protocol::Cause::no_responder_resources ? rules::verbs_responder_takes_reads
                                                              : rules::verbs_remote_access,
             "{} failed because {}", describe_request(request), refusal_));
}

void RequestFindings::disagreed(const Request& request, protocol::Cause cause,
                                const protocol::PrivateData& ours, const fabric::Channel& channel) {
  const uint64_t theirs = channel.peer_register(protocol::old_value_register);
  if (cause == protocol::Cause::psn) {
    refusal_ = fmt::format("its sq_psn is {}, and the peer's rq_psn is {}", ours.first_psn, theirs);
  } else if (cause == protocol::Cause::mtu) {
    refusal_ = fmt::format("its path_mtu is {} bytes, and the peer's is {}", 128 << ours.mtu,
                           128 << theirs % 8);
  } else if (cause == protocol::Cause::requesters_gid) {
    refusal_ = fmt::format("its dgid, {}, is no GID of the peer's device", gid_text(ours.to_gid));
  } else {
    refusal_ = "the peer's dgid is no GID of this device, so no acknowledgement would come back";
  }
  if (left_to_library()) return;
  report_request(
      request, cause == protocol::Cause::mtu ? "IBV_WC_REM_INV_REQ_ERR" : "IBV_WC_RETRY_EXC_ERR",
      misuse(rules::verbs_ends_agree, "{} failed because {}", describe_request(request), refusal_));
}

void RequestFindings::stalled(const Request& request) const {
  if (left_to_library()) return on_stall_(request.id);
  report_request(
      request, nullptr,
      misuse(rules::verbs_send_finds_receive, "{} has waited {} for the peer to post a receive",
             describe_request(request), fabric::StallWatch::delay_text()));
}

void RequestFindings::misaddressed(const Request& request, const Gid& gid,
                                   uint32_t qp_number) const {
  const std::string cause = protocol::is_multicast(gid)
                                ? fmt::format("a group's remote_qpn is {:#x}, not {:#x}",
                                              protocol::multicast_qp, qp_number)
                                : fmt::format("no device has its dgid, {}", gid_text(gid));
  report_request(
      request, nullptr,
      misuse(rules::verbs_message_arrives, "{} is lost: {}", describe_request(request), cause));
}

void RequestFindings::report_request(const Request& request, const char* outcome,
                                     const Status& found) const {
  Stack stack;
  for (const CodeAddress address : request.place) stack.push(address);
  const bool has_origin = origin_ != CodeAddress::none;
  report_as("ibv_post_send", outcome,
            has_origin ? found.noting("the queue pair was made", origin_) : found, &stack);
}

}  // namespace softdpu::verbs::device
