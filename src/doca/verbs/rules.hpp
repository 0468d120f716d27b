// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule doca_verbs_sees_verbs{
    "doca-verbs.no-verbs", DOCA_SUCCESS,
    "run a program that makes its own verbs calls with `softdpu run --verbs`, or with "
    "`--system-rdma` for a real NIC"};
inline constexpr Rule doca_verbs_attribute_is_valid{
    "doca-verbs.bad-attribute", DOCA_ERROR_INVALID_VALUE,
    "set what the object needs, from one device, within what doca_verbs_query_device() reports"};
inline constexpr Rule doca_verbs_object_is_unused{"doca-verbs.in-use", DOCA_ERROR_IN_USE,
                                                  "destroy or close what uses the object first"};
inline constexpr Rule doca_verbs_transition_is_valid{
    "doca-verbs.bad-transition", DOCA_ERROR_INVALID_VALUE,
    "go from RST through INIT and RTR to RTS, with the mask that each step needs"};
inline constexpr Rule doca_verbs_data_path_matches{
    "doca-verbs.wrong-data-path", DOCA_ERROR_BAD_STATE,
    "the CPU posts to a queue that has a completion queue, and kernels to one that has a DPA "
    "completion context"};
inline constexpr Rule doca_verbs_request_is_valid{
    "doca-verbs.bad-request", DOCA_ERROR_INVALID_VALUE,
    "post only what the queue was created for, and keep what a request names until it completes"};
inline constexpr Rule doca_verbs_posts_are_committed{
    "doca-verbs.never-committed", DOCA_SUCCESS,
    "a kernel's post only queues the request: call the queue's commit function after it"};
inline constexpr Rule doca_verbs_frame_is_moved{
    "doca-verbs.frame-failed", DOCA_ERROR_IO_FAILED,
    "give each frame room in memory that is registered in the queue's protection domain; after a "
    "failure, make a new queue"};

}  // namespace softdpu::rules
