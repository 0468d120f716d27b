// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_flow.h>

#include "base/api/readable_handle.hpp"

// Programs make ids for pipes and entries by hashing the first bytes that these pointers lead to.
namespace softdpu {

template <>
inline Handle to_handle(doca_flow_pipe* pointer) {
  return handles::of_readable(pointer);
}
template <>
inline Handle to_handle(doca_flow_pipe_entry* pointer) {
  return handles::of_readable(pointer);
}

template <>
inline doca_flow_pipe* spell(Handle handle) {
  return static_cast<doca_flow_pipe*>(handles::readable(handle));
}
template <>
inline doca_flow_pipe_entry* spell(Handle handle) {
  return static_cast<doca_flow_pipe_entry*>(handles::readable(handle));
}

}  // namespace softdpu
