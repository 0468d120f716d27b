// SPDX-License-Identifier: Apache-2.0
#include "nvme/controller/controller.hpp"

#include "nvme/controller/rules.hpp"

namespace softdpu::nvme {

Status Controller::prepare_destroy() {
  for (const Queue* queue : queues_) SOFTDPU_TRY(queue->require_unclaimed());
  for (Queue* queue : std::exchange(queues_, {})) handles::destroy(*queue);
  return {};
}

std::variant<uint32_t, Refusal> Controller::add_namespace(const std::string& path,
                                                          uint32_t block_size, uint32_t flags) {
  if (flags & ~uint32_t{SOFTDPU_NVME_READ_ONLY}) {
    return Refusal{DOCA_ERROR_INVALID_VALUE,
                   fmt::format("cannot serve {}: the flags {:#x} are unknown", path, flags)};
  }
  const Lock lock(mutex_);
  const uint32_t count = count_.load(std::memory_order_relaxed);
  if (count == namespaces_.size()) {
    return Refusal{DOCA_ERROR_FULL,
                   fmt::format("cannot serve {}: there are {} namespaces already", path, count)};
  }
  auto opened = BackingFile::open(path, block_size, flags & SOFTDPU_NVME_READ_ONLY);
  if (const Refusal* refusal = std::get_if<Refusal>(&opened)) return *refusal;
  auto& file = std::get<std::unique_ptr<BackingFile>>(opened);
  auto mapped = file->shape().in_memory ? std::make_unique<MappedFile>(*file) : nullptr;
  namespaces_[count] = {std::move(file), std::move(mapped)};
  count_.store(count + 1, std::memory_order_release);
  return count + 1;
}

StatusCode Controller::flush(uint32_t nsid) const {
  if (nsid != NVME_NSID_ALL)
    return find(nsid) ? find(nsid)->flush(nsid) : do_not_retry(NVME_SC_INVALID_NS);
  StatusCode first_failure = NVME_SC_SUCCESS;
  for (uint32_t each = 1; BackingFile* file = find(each); ++each) {
    const StatusCode status = file->flush(each);
    if (first_failure == NVME_SC_SUCCESS) first_failure = status;
  }
  return first_failure;
}

Result<Queue*> Controller::create_queue(doca_dev* device, uint32_t depth) {
  constexpr uint32_t deepest = 4096;
  if (depth < 2 || depth > deepest || !std::has_single_bit(depth))
    return misuse(rules::nvme_depth_is_valid, "the depth is {}", depth);
  auto made = std::make_unique<Queue>(*this, QueueMemory(device, depth));
  const Lock lock(mutex_);
  Queue* queue = queues_.emplace_back(made.get());
  handles::adopt(std::move(made));
  return queue;
}

void Controller::forget(const Queue& queue) {
  const Lock lock(mutex_);
  std::erase(queues_, &queue);
}

}  // namespace softdpu::nvme
