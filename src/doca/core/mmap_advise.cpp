#include "doca/core/mmap_advise.hpp"

namespace softdpu::core {

Status InvalidateTask::validate() const {
  const Buffer* target = buffer.get();
  if (!target) return handles::explain(buffer.handle(), Buffer::kind);
  const Result<ListShape> shape = target->check(owner<MmapAdvise>().nic(), Use::read);
  SOFTDPU_TRY(shape);
  if (shape->data_length <= max_size) return {};
  return misuse(rules::task_is_valid, "{} has {} bytes of data; the limit is {}", target->name(),
                shape->data_length, max_size);
}

Status InvalidateTask::launch(uint32_t) {
  context().complete_with(*this, validate());
  return {};
}

}  // namespace softdpu::core
