// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <span>

namespace softdpu::verbs {

using SgeList = std::span<const ibv_sge>;

inline uint64_t length_of(SgeList list) {
  if (list.empty()) return 0;
  uint64_t length = list[0].length;
  for (size_t index = 1; index < list.size(); ++index) [[unlikely]] length += list[index].length;
  return length;
}

inline uint64_t length_of(const ibv_send_wr& request) {
  return length_of(SgeList(request.sg_list, request.num_sge));
}

}  // namespace softdpu::verbs
