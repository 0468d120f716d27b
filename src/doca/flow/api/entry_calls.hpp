// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/flow/api/defined_pipe.hpp"

/// What the entry points of all releases do with their arguments.
namespace softdpu::flow {

inline doca_error_t add_entry(Call function, doca_flow_pipe* pipe, Pipe::Type type,
                              const EntryRequest& request, doca_flow_pipe_entry** entry) {
  return api::call(
      function, [&](DefinedPipe& found) { found.add(type, request, entry); }, pipe);
}

inline doca_error_t update_entry(Call function, doca_flow_pipe* pipe, Pipe::Type type,
                                 const EntryRequest& request, doca_flow_pipe_entry* entry) {
  return api::call(
      function, [&](DefinedPipe& found, Entry& changed) { found.update(type, changed, request); },
      pipe, entry);
}

}  // namespace softdpu::flow
