// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cerrno>

#include "base/api/rules.hpp"
#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule verbs_value_in_range{"verbs.bad-value", DOCA_ERROR_INVALID_VALUE,
                                           "stay within what ibv_query_device() reports"};
inline constexpr Rule verbs_feature_offered{
    "verbs.not-offered", DOCA_ERROR_NOT_SUPPORTED,
    "use what docs/libraries/verbs.md lists: RC, UC and UD queue pairs, and shared receive queues"};
inline constexpr Rule verbs_call_is_standard{
    "verbs.vendor-call", DOCA_ERROR_NOT_SUPPORTED,
    "ask mlx5dv_is_supported() first, and use plain verbs where it says no"};
inline constexpr Rule verbs_opcode_fits_type{
    "verbs.wrong-opcode", DOCA_ERROR_INVALID_VALUE,
    "UD only sends; UC also writes and binds windows; reads and atomics need RC"};
inline constexpr Rule verbs_datagram_has_destination{
    "verbs.no-destination", DOCA_ERROR_INVALID_VALUE,
    "give each datagram an address handle, in wr.ud or with ibv_wr_set_ud_addr()"};
inline constexpr Rule verbs_sender_is_known{
    "verbs.not-a-grh", DOCA_ERROR_INVALID_VALUE,
    "pass a UD receive's completion and the first 40 bytes of its buffer; a multicast datagram "
    "has no path back"};
inline constexpr Rule verbs_receive_holds_grh{
    "verbs.no-room-for-grh", DOCA_ERROR_IO_FAILED,
    "make each UD receive 40 bytes longer than the data, for the GRH that comes first"};
inline constexpr Rule verbs_group_is_valid{
    "verbs.bad-group", DOCA_ERROR_INVALID_VALUE,
    "attach a UD queue pair to a multicast GID, and detach it from the same"};
inline constexpr Rule verbs_message_arrives{
    "verbs.message-dropped", DOCA_SUCCESS,
    "UC and UD tell the sender nothing: check the address, keys and rights, and post receives "
    "before the peer sends"};
inline constexpr Rule verbs_object_unused{"verbs.in-use", DOCA_ERROR_IN_USE,
                                          "destroy the objects that use it first"};
inline constexpr Rule verbs_memory_mapped{"verbs.memory-not-mapped", DOCA_ERROR_INVALID_VALUE,
                                          "register only memory that the process has allocated"};
inline constexpr Rule verbs_memory_writable{
    "verbs.memory-read-only", DOCA_ERROR_INVALID_VALUE,
    "register constants and read-only mappings without write access"};
inline constexpr Rule verbs_transition_valid{
    "verbs.bad-transition", DOCA_ERROR_BAD_STATE,
    "go from RESET through INIT and RTR to RTS, with the attributes that each step needs"};
inline constexpr Rule verbs_queue_ready{
    "verbs.post-too-early", DOCA_ERROR_BAD_STATE,
    "post receives from the INIT state on, and sends from the RTS state on"};
inline constexpr Rule verbs_request_fits{"verbs.request-too-big", DOCA_ERROR_INVALID_VALUE,
                                         "stay within the sizes that the queue was created with"};
inline constexpr Rule verbs_request_is_built_in_order{
    "verbs.data-before-request", DOCA_ERROR_BAD_STATE,
    "call one ibv_wr_set_* function for data after each call that begins a request"};
inline constexpr Rule verbs_window_fits{
    "verbs.bad-window", DOCA_ERROR_INVALID_VALUE,
    "bind a free window within a region of its protection domain that allows it"};
inline constexpr Rule verbs_sends_signaled{
    "verbs.never-signalled", DOCA_ERROR_FULL,
    "set IBV_SEND_SIGNALED at least once in each queue's worth of requests, and poll for it"};
inline constexpr Rule verbs_cq_has_room{
    "verbs.cq-overrun", DOCA_ERROR_FULL,
    "give a completion queue room for all the requests that can be outstanding on it"};
inline constexpr Rule verbs_remote_access{
    "verbs.remote-access", DOCA_ERROR_IO_FAILED,
    "use the rkey and a range of a region that is still registered; both it and the peer's "
    "qp_access_flags must allow the operation"};
inline constexpr Rule verbs_send_finds_receive{
    "verbs.send-stalled", DOCA_SUCCESS,
    "each send, and each write with immediate data, takes one of the peer's receives, and with "
    "rnr_retry 7 waits for it for ever"};
inline constexpr Rule verbs_memory_stays_mapped{
    "verbs.unmapped-in-flight", DOCA_SUCCESS,
    "free memory only after its requests have completed and it is deregistered"};
inline constexpr Rule verbs_events_acked{"verbs.event-not-acked", DOCA_SUCCESS,
                                         "acknowledge each event before destroying its object"};
inline constexpr Rule verbs_ends_agree{"verbs.ends-disagree", DOCA_ERROR_IO_FAILED,
                                       "each end's rq_psn is the other's sq_psn, its dgid is a GID "
                                       "of the other's device, and both have one path_mtu"};
inline constexpr Rule verbs_responder_takes_reads{
    "verbs.no-responder-resources", DOCA_ERROR_IO_FAILED,
    "give the peer's queue pair a max_dest_rd_atomic of at least 1"};
inline constexpr Rule verbs_requester_makes_reads{
    "verbs.no-initiator-depth", DOCA_SUCCESS,
    "a NIC may never send it: give the queue pair a max_rd_atomic of at least 1"};

}  // namespace softdpu::rules

namespace softdpu::verbs::device {

/// Whether a program may have asked only to learn what is there; see trials.hpp.
enum class Trial { no, of_feature, of_vendor_device };

/// Thrown by the device's objects; the entry points turn it into a report and an errno.
struct Refusal {
  int error;
  Status status;
  Trial trial = Trial::no;
};

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(int error, const Rule& rule,
                                                   fmt::format_string<Args...> found,
                                                   Args&&... args) {
  throw Refusal{error, misuse(rule, found, std::forward<Args>(args)...)};
}

/// For what a program may ask for only to learn whether it is there.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void refuse_trial(int error, const Rule& rule,
                                                         fmt::format_string<Args...> found,
                                                         Args&&... args) {
  throw Refusal{error, misuse(rule, found, std::forward<Args>(args)...), Trial::of_feature};
}

/// Gives the object back, unless this process is a forked child of the one that made it.
template <class Made>
Made& own(Made& object, const char* what) {
  if (object.birth.inherited()) [[unlikely]]
    refuse(EIO, rules::object_is_own, "the {} was made before this process was forked", what);
  return object;
}

inline void require_within(const char* what, int64_t value, int64_t least, int64_t most) {
  if (value >= least && value <= most) return;
  refuse(EINVAL, rules::verbs_value_in_range, "{} is {}, but must be from {} to {}", what, value,
         least, most);
}

}  // namespace softdpu::verbs::device
