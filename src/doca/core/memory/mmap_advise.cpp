// SPDX-License-Identifier: Apache-2.0
#include "doca/core/memory/mmap_advise.hpp"

namespace softdpu::core {

Status InvalidateTask::validate() {
  const Buffer* target = buffer.get();
  if (!target) return handles::explain(buffer.handle(), Buffer::kind);
  Sgl data;  // not `input`: nothing reads the buffer, so the program may release it at once
  SOFTDPU_TRY(data.map(*target, owner<MmapAdvise>().nic(), Use::read));
  if (data.length() <= max_size) return {};
  return misuse(rules::task_is_valid, "{} has {} bytes of data; the limit is {}", target->name(),
                data.length(), max_size);
}

Status InvalidateTask::post(uint32_t) {
  context().complete(*this, validate());
  return {};
}

}  // namespace softdpu::core
