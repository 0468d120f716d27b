#include "doca/comch/scatter.hpp"

#include "doca/comch/rules.hpp"
#include "doca/core/memory_rules.hpp"
#include "fabric/profile.hpp"

namespace softdpu::comch {

Status Scatter::aim(const core::Buffer* list, const core::Nic& nic, core::Use use) {
  rewind();
  const core::Registration* registration =
      list && !list->next() ? list->try_reach(nic, use) : nullptr;
  if (!registration) [[unlikely]]
    return aim_at_list(list, nic, use);
  const AddressRange range = use == core::Use::read ? list->data() : list->tail();
  std::byte* local = registration->local(range.start);
  if (!local || range.length > fabric::profile().limits.comch_max_buffer_size) [[unlikely]]
    return aim_at_list(list, nic, use);
  lone_ = {*registration, range, {local, range.length}};
  size_ = range.length;
  return {};
}

Status Scatter::aim_at_list(const core::Buffer* list, const core::Nic& nic, core::Use use) {
  lone_ = {};
  pieces_.clear();
  size_ = 0;
  if (!list) return {};

  bool imported = false;
  for (const core::Buffer& member : list->list()) {
    const Result<const core::Registration*> registration = member.reach(nic, use);
    SOFTDPU_TRY(registration);
    const AddressRange range = use == core::Use::read ? member.data() : member.tail();
    std::byte* local = (*registration)->local(range.start);
    imported |= local == nullptr;
    pieces_.push_back({*registration, range, {local, local ? range.length : 0}});
    size_ += range.length;
  }

  const fabric::Limits& limits = fabric::profile().limits;
  if (pieces_.size() > limits.comch_max_list_length) {
    return misuse(rules::comch_buffer_fits, "{} heads a list of {}; the limit is {}", list->name(),
                  pieces_.size(), limits.comch_max_list_length);
  }
  if (size_ > limits.comch_max_buffer_size) {
    return misuse(rules::comch_buffer_fits, "{} has {} bytes; the limit is {}", list->name(), size_,
                  limits.comch_max_buffer_size);
  }
  if (imported && use == core::Use::write) {
    return misuse(rules::comch_mmap_is_local, "{} is in an imported mmap", list->name());
  }
  return {};
}

template <class Copy>
Status Scatter::advance(size_t length, Copy copy) {
  while (moved_ < length) {
    const Piece& piece = lone_.registration.was_set() ? lone_ : pieces_[piece_];
    const size_t step = std::min(length - moved_, piece.range.length - offset_);
    const Pin<const core::Registration> started = piece.registration.pin();
    if (!started)
      return misuse(rules::buffer_outlives_task, "its mmap stopped while it was in flight");
    SOFTDPU_TRY(copy(*started, piece.range.start + offset_, moved_, step));
    moved_ += step;
    offset_ += step;
    if (offset_ == piece.range.length) {
      ++piece_;
      offset_ = 0;
    }
  }
  done_ += std::exchange(moved_, 0);
  return {};
}

Status Scatter::read(Bytes to, fabric::MemoryClient& client) {
  return advance(to.size(),
                 [&](const core::Registration& memory, uint64_t address, size_t at, size_t length) {
                   return memory.read(address, to.subspan(at, length), &client);
                 });
}

Status Scatter::write(ConstBytes from) {
  return advance(from.size(),
                 [&](const core::Registration& memory, uint64_t address, size_t at, size_t length) {
                   return memory.write(address, from.subspan(at, length), nullptr);
                 });
}

}  // namespace softdpu::comch
