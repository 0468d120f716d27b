// SPDX-License-Identifier: Apache-2.0
#include "doca/accelerator/accelerator.hpp"

#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::accelerator {

Status Context::on_start() {
  halted_ = false;
  return {};
}

Status Task::map(core::Sgl& sgl, const Ref<core::Buffer>& list, core::Use use) const {
  const Context& device = owner<Context>();
  const char* role = use == core::Use::read ? "source" : "destination";
  const core::Buffer* head = list.get();
  if (!head) [[unlikely]] {
    return misuse(device.bounds_.has_buffers, "the {} {}", role,
                  list.was_set() ? "no longer exists" : "is NULL");
  }
  SOFTDPU_TRY(sgl.map(*head, *device.nic_, use));
  if (sgl.entries().size() <= device.bounds_.longest_list) return {};
  return misuse(device.bounds_.list_fits, "the {} has {} buffers; the device takes {}", role,
                sgl.entries().size(), device.bounds_.longest_list);
}

Status Task::map() {
  SOFTDPU_TRY(map(input, source, core::Use::read));
  SOFTDPU_TRY(map(output, destination, core::Use::write));
  const Bounds& bounds = owner<Context>().bounds_;
  if (input.length() <= bounds.most_bytes) return {};
  return misuse(bounds.size_fits, "the source holds {} bytes; the device takes {} at most",
                input.length(), bounds.most_bytes);
}

Status Task::explain_no_room(std::string_view needs) const {
  uint64_t held = 0;
  const core::Buffer* list = output.list();
  if (list) {
    for (const core::Buffer& member : list->list()) held += member.data().length;
  }
  return misuse(rules::buffer_has_room, "{}; {} has room for {} behind its {} of data", needs,
                list ? list->name() : "the destination", output.length(), held);
}

void Task::fail_as_device() {
  fail(outcome().breach() ? outcome().with_code(DOCA_ERROR_IO_FAILED) : Context::flushed);
}

void Task::halt() {
  fail_as_device();
  owner<Context>().request_stop();
}

}  // namespace softdpu::accelerator
