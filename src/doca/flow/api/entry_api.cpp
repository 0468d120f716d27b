// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/entry_calls.hpp"

using namespace softdpu;
using namespace softdpu::flow;

doca_error_t doca_flow_pipe_basic_add_entry(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                            const doca_flow_match* match, uint8_t action_idx,
                                            const doca_flow_actions* actions,
                                            const doca_flow_monitor* monitor,
                                            const doca_flow_fwd* fwd, uint32_t flags, void* usr_ctx,
                                            doca_flow_pipe_entry** entry) {
  return add_entry(__func__, pipe, Pipe::Type::basic,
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

doca_error_t doca_flow_pipe_basic_update_entry(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                               uint8_t action_idx, const doca_flow_actions* actions,
                                               const doca_flow_monitor* monitor,
                                               const doca_flow_fwd* fwd, uint32_t flags,
                                               doca_flow_pipe_entry* entry) {
  return update_entry(__func__, pipe, Pipe::Type::basic,
                      {.queue = pipe_queue,
                       .action_template = action_idx,
                       .actions = actions,
                       .monitor = monitor,
                       .forward = fwd,
                       .flags = flags},
                      entry);
}

doca_error_t doca_flow_pipe_control_add_entry(
    uint16_t pipe_queue, doca_flow_pipe* pipe, const doca_flow_match* match,
    const doca_flow_match* match_mask, const doca_flow_match_condition* condition,
    const doca_flow_actions* actions, const doca_flow_actions* actions_mask,
    const doca_flow_action_descs* action_descs, const doca_flow_monitor* monitor, uint32_t priority,
    const doca_flow_fwd* fwd, void* usr_ctx, doca_flow_pipe_entry** entry) {
  return add_entry(__func__, pipe, Pipe::Type::control,
                   {.queue = pipe_queue,
                    .match = match,
                    .mask = match_mask,
                    .condition = condition,
                    .priority = priority,
                    .actions = actions,
                    .actions_mask = actions_mask,
                    .descriptors = action_descs,
                    .monitor = monitor,
                    .forward = fwd,
                    .user_context = usr_ctx},
                   entry);
}

doca_error_t doca_flow_pipe_lpm_add_entry(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                          const doca_flow_match* match,
                                          const doca_flow_match* match_mask, uint8_t action_idx,
                                          const doca_flow_actions* actions,
                                          const doca_flow_monitor* monitor,
                                          const doca_flow_fwd* fwd, uint32_t flags, void* usr_ctx,
                                          doca_flow_pipe_entry** entry) {
  return add_entry(__func__, pipe, Pipe::Type::lpm,
                   {.queue = pipe_queue,
                    .match = match,
                    .mask = match_mask,
                    .action_template = action_idx,
                    .actions = actions,
                    .monitor = monitor,
                    .forward = fwd,
                    .flags = flags,
                    .user_context = usr_ctx},
                   entry);
}

doca_error_t doca_flow_pipe_lpm_update_entry(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                             const doca_flow_actions* actions,
                                             const doca_flow_monitor* monitor,
                                             const doca_flow_fwd* fwd, uint32_t flags,
                                             doca_flow_pipe_entry* entry) {
  return update_entry(
      __func__, pipe, Pipe::Type::lpm,
      {.queue = pipe_queue, .actions = actions, .monitor = monitor, .forward = fwd, .flags = flags},
      entry);
}

doca_error_t doca_flow_pipe_acl_add_entry(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                          const doca_flow_match* match,
                                          const doca_flow_match* match_mask, uint8_t action_idx,
                                          const doca_flow_actions* actions, uint32_t priority,
                                          const doca_flow_fwd* fwd, uint32_t flags, void* usr_ctx,
                                          doca_flow_pipe_entry** entry) {
  return add_entry(__func__, pipe, Pipe::Type::acl,
                   {.queue = pipe_queue,
                    .match = match,
                    .mask = match_mask,
                    .priority = priority,
                    .action_template = action_idx,
                    .actions = actions,
                    .forward = fwd,
                    .flags = flags,
                    .user_context = usr_ctx},
                   entry);
}

doca_error_t doca_flow_pipe_acl_update_entry(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                             const doca_flow_actions* actions,
                                             const doca_flow_monitor* monitor,
                                             const doca_flow_fwd* fwd, uint32_t flags,
                                             doca_flow_pipe_entry* entry) {
  return update_entry(
      __func__, pipe, Pipe::Type::acl,
      {.queue = pipe_queue, .actions = actions, .monitor = monitor, .forward = fwd, .flags = flags},
      entry);
}

doca_error_t doca_flow_pipe_ordered_list_add_entry(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                                   uint32_t idx,
                                                   const doca_flow_ordered_list* ordered_list,
                                                   const doca_flow_fwd* fwd, uint32_t flags,
                                                   void* user_ctx, doca_flow_pipe_entry** entry) {
  return add_entry(__func__, pipe, Pipe::Type::ordered_list,
                   {.queue = pipe_queue,
                    .slot = idx,
                    .list = ordered_list,
                    .forward = fwd,
                    .flags = flags,
                    .user_context = user_ctx},
                   entry);
}

doca_error_t doca_flow_pipe_hash_add_entry(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                           uint32_t entry_index, uint8_t action_idx,
                                           const doca_flow_actions* actions,
                                           const doca_flow_monitor* monitor,
                                           const doca_flow_fwd* fwd, uint32_t flags, void* usr_ctx,
                                           doca_flow_pipe_entry** entry) {
  return add_entry(__func__, pipe, Pipe::Type::hash,
                   {.queue = pipe_queue,
                    .slot = entry_index,
                    .action_template = action_idx,
                    .actions = actions,
                    .monitor = monitor,
                    .forward = fwd,
                    .flags = flags,
                    .user_context = usr_ctx},
                   entry);
}

doca_error_t doca_flow_pipe_remove_entry(uint16_t pipe_queue, uint32_t flags,
                                         doca_flow_pipe_entry* entry) {
  return api::call(__func__, DefinedPipe::remove, entry, pipe_queue, flags);
}

doca_flow_entry_status doca_flow_pipe_entry_get_status(doca_flow_pipe_entry* entry) {
  return api::value(
      __func__, DOCA_FLOW_ENTRY_STATUS_ERROR,
      [](const QueuedEntry& found) {
        return static_cast<doca_flow_entry_status>(found.status.load());
      },
      entry);
}

doca_error_t doca_flow_entries_process(doca_flow_port* port, uint16_t pipe_queue, uint64_t,
                                       uint32_t max_processed_entries) {
  return api::call(__func__, &StartedPort::process, port, pipe_queue, max_processed_entries);
}

int doca_flow_aging_handle(doca_flow_port* port, uint16_t queue, uint64_t, uint64_t max_entries) {
  return api::value(
      __func__, -1,
      [=](StartedPort& found) { return found.queue(queue).handle_aging(max_entries); }, port);
}
