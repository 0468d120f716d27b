#pragma once

#include <cerrno>

#include "base/api/rules.hpp"
#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule verbs_value_in_range{"verbs.bad-value", DOCA_ERROR_INVALID_VALUE,
                                           "stay within what ibv_query_device() reports"};
inline constexpr Rule verbs_feature_offered{
    "verbs.not-offered", DOCA_ERROR_NOT_SUPPORTED,
    "the software device offers reliable connections and shared receive queues"};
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

/// Thrown by the device's objects; the entry points turn it into a report and an errno.
struct Refusal {
  int error;
  Status status;
};

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(int error, const Rule& rule,
                                                   fmt::format_string<Args...> found,
                                                   Args&&... args) {
  throw Refusal{error, misuse(rule, found, std::forward<Args>(args)...)};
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
