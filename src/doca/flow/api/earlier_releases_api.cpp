// SPDX-License-Identifier: Apache-2.0
// The calls for entries, as the releases before 3.3 have them. Findings use the program's names.

#include "doca/flow/api/entry_calls.hpp"

using namespace softdpu;
using namespace softdpu::flow;

namespace {

uint8_t template_in(const doca_flow_actions* actions) {
  return actions ? actions->removed_action_idx : 0;
}

}  // namespace

doca_error_t softdpu_flow_pipe_add_entry_3_2(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                             const doca_flow_match* match, uint8_t action_idx,
                                             const doca_flow_actions* actions,
                                             const doca_flow_monitor* monitor,
                                             const doca_flow_fwd* fwd, uint32_t flags,
                                             void* usr_ctx, doca_flow_pipe_entry** entry) {
  return add_entry("doca_flow_pipe_add_entry", pipe, Pipe::Type::basic,
                   {.queue = pipe_queue,
                    .match = match,
                    .action_template = action_idx,
                    .actions = actions,
                    .monitor = monitor,
                    .forward = fwd,
                    .flags = flags,
                    .user_context = usr_ctx},
                   entry);
}

doca_error_t softdpu_flow_pipe_update_entry_3_2(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                                uint8_t action_idx,
                                                const doca_flow_actions* actions,
                                                const doca_flow_monitor* monitor,
                                                const doca_flow_fwd* fwd, uint32_t flags,
                                                doca_flow_pipe_entry* entry) {
  return update_entry("doca_flow_pipe_update_entry", pipe, Pipe::Type::basic,
                      {.queue = pipe_queue,
                       .action_template = action_idx,
                       .actions = actions,
                       .monitor = monitor,
                       .forward = fwd,
                       .flags = flags},
                      entry);
}

// The headers of 3.3, which we are built with, do not declare these two.
extern "C" DOCA_STABLE doca_error_t doca_flow_pipe_add_entry(
    uint16_t pipe_queue, doca_flow_pipe* pipe, const doca_flow_match* match,
    const doca_flow_actions* actions, const doca_flow_monitor* monitor, const doca_flow_fwd* fwd,
    uint32_t flags, void* usr_ctx, doca_flow_pipe_entry** entry) {
  return softdpu_flow_pipe_add_entry_3_2(pipe_queue, pipe, match, template_in(actions), actions,
                                         monitor, fwd, flags, usr_ctx, entry);
}

extern "C" DOCA_STABLE doca_error_t
doca_flow_pipe_update_entry(uint16_t pipe_queue, doca_flow_pipe* pipe,
                            const doca_flow_actions* actions, const doca_flow_monitor* monitor,
                            const doca_flow_fwd* fwd, uint32_t flags, doca_flow_pipe_entry* entry) {
  return softdpu_flow_pipe_update_entry_3_2(pipe_queue, pipe, template_in(actions), actions,
                                            monitor, fwd, flags, entry);
}

doca_error_t softdpu_flow_pipe_lpm_add_entry_3_0(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                                 const doca_flow_match* match,
                                                 const doca_flow_match* match_mask,
                                                 const doca_flow_actions* actions,
                                                 const doca_flow_monitor* monitor,
                                                 const doca_flow_fwd* fwd, uint32_t flags,
                                                 void* usr_ctx, doca_flow_pipe_entry** entry) {
  return doca_flow_pipe_lpm_add_entry(pipe_queue, pipe, match, match_mask, template_in(actions),
                                      actions, monitor, fwd, flags, usr_ctx, entry);
}

doca_error_t softdpu_flow_pipe_hash_add_entry_3_0(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                                  uint32_t entry_index,
                                                  const doca_flow_actions* actions,
                                                  const doca_flow_monitor* monitor,
                                                  const doca_flow_fwd* fwd, uint32_t flags,
                                                  void* usr_ctx, doca_flow_pipe_entry** entry) {
  return doca_flow_pipe_hash_add_entry(pipe_queue, pipe, entry_index, template_in(actions), actions,
                                       monitor, fwd, flags, usr_ctx, entry);
}

doca_error_t softdpu_flow_pipe_acl_add_entry_3_0(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                                 const doca_flow_match* match,
                                                 const doca_flow_match* match_mask,
                                                 uint32_t priority, const doca_flow_fwd* fwd,
                                                 uint32_t flags, void* usr_ctx,
                                                 doca_flow_pipe_entry** entry) {
  return doca_flow_pipe_acl_add_entry(pipe_queue, pipe, match, match_mask, 0, nullptr, priority,
                                      fwd, flags, usr_ctx, entry);
}

doca_error_t softdpu_flow_pipe_control_add_entry_3_0(
    uint16_t pipe_queue, uint32_t priority, doca_flow_pipe* pipe, const doca_flow_match* match,
    const doca_flow_match* match_mask, const doca_flow_match_condition* condition,
    const doca_flow_actions* actions, const doca_flow_actions* actions_mask,
    const doca_flow_action_descs* action_descs, const doca_flow_monitor* monitor,
    const doca_flow_fwd* fwd, void* usr_ctx, doca_flow_pipe_entry** entry) {
  return doca_flow_pipe_control_add_entry(pipe_queue, pipe, match, match_mask, condition, actions,
                                          actions_mask, action_descs, monitor, priority, fwd,
                                          usr_ctx, entry);
}
