// SPDX-License-Identifier: Apache-2.0
#include "doca/core/memory/sgl.hpp"

#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::core {

Status mmap_has_stopped() {
  return misuse(rules::buffer_outlives_task, "its mmap stopped while it was in flight");
}

bool MmapHold::change_to(const Sge& entry) {
  pin_ = entry.registration.pin();
  held_ = pin_.get();
  return held_.was_set();
}

void Sgl::grow() {
  more_.resize(2 * size_t{capacity_}, first_);
  entries_ = more_.data();
  capacity_ = more_.size();
}

Status Sgl::map(const Buffer& list, const Nic& nic, Use use) {
  map_nothing();
  return resolve(list, nic, use, [this](const Registration& memory, AddressRange range) {
    if (count_ != 0 && count_ == capacity_) grow();
    entries_[count_++] = {memory.local(range.start), range, &memory, memory};
    length_ += range.length;
    return Status{};
  });
}

Status Sgl::read(uint64_t offset, Bytes to, MmapHold* hold, ImportReader& reader) const {
  const auto copy = [to = to.data(), hold, &reader](const Sge& entry, uint64_t skip, uint64_t done,
                                                    uint64_t length) -> Status {
    if (hold && !hold->take(entry)) [[unlikely]]
      return mmap_has_stopped();
    if (entry.local) [[likely]]
      return entry.memory->copy_locally(to + done, entry.local + skip, length, Use::read);
    if (done < reader.copied) return {};
    Status status =
        entry.memory->load(entry.range.start + skip, {to + done, length}, &reader.client);
    reader.copied = status.code() == DOCA_ERROR_AGAIN ? done : 0;
    return status;
  };
  return for_each_run(offset, to.size(), copy);
}

Status Sgl::write(uint64_t offset, ConstBytes from, MmapHold* hold) const {
  const auto copy = [from = from.data(), hold](const Sge& entry, uint64_t skip, uint64_t done,
                                               uint64_t length) {
    if (hold && !hold->take(entry)) [[unlikely]]
      return mmap_has_stopped();
    if (entry.local) [[likely]]
      return entry.memory->copy_locally(entry.local + skip, from + done, length, Use::write);
    return entry.memory->store(entry.range.start + skip, {from + done, length}, nullptr);
  };
  return for_each_run(offset, from.size(), copy);
}

}  // namespace softdpu::core
