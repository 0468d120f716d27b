#include "doca/comch/scatter.hpp"

#include "doca/comch/rules.hpp"
#include "fabric/page_protection.hpp"
#include "fabric/profile.hpp"
#include "fabric/region.hpp"

namespace softdpu::comch {

Status Scatter::aim(const core::Buffer* list, const core::Nic& nic, core::Use use, bool wary) {
  rewind();
  wary_ = wary;
  const core::Registration* registration =
      list && !list->next() && !wary ? list->try_reach(nic, use) : nullptr;
  if (!registration) [[unlikely]]
    return aim_at_list(list, nic, use);
  const AddressRange range = use == core::Use::read ? list->data() : list->tail();
  std::byte* local = registration->local(range.start);
  if (!local || range.length > fabric::profile().limits.comch_max_buffer_size) [[unlikely]]
    return aim_at_list(list, nic, use);
  lone_ = {*registration, {local, range.length}};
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
    pieces_.push_back({*registration, {local, local ? range.length : 0}});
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
  if (!imported) [[likely]]
    return {};

  // Reaching another process may take the service thread, so that thread must not try.
  if (use == core::Use::write) {
    return misuse(rules::comch_mmap_is_local, "{} is in an imported mmap", list->name());
  }
  staged_.resize(size_);
  pieces_.assign(1, {{}, staged_});
  return list->read(nic, 0, staged_);
}

template <class Copy>
bool Scatter::advance(size_t length, Copy copy) {
  for (size_t moved = 0; moved < length;) {
    const Piece& piece = lone_.registration.was_set() ? lone_ : pieces_[piece_];
    const size_t step = std::min(length - moved, piece.bytes.size() - offset_);
    const Pin<const core::Registration> started = piece.registration.pin();
    if (!started && piece.registration.was_set()) return false;
    std::byte* mine = piece.bytes.data() + offset_;
    if (!wary_ || fabric::is_mapped({address_of(mine), step})) [[likely]]
      copy(mine, moved, step);
    moved += step;
    offset_ += step;
    if (offset_ == piece.bytes.size()) {
      ++piece_;
      offset_ = 0;
    }
  }
  done_ += length;
  return true;
}

bool Scatter::read(Bytes to) {
  return advance(to.size(), [to](const std::byte* mine, size_t at, size_t length) {
    move_bytes(to.data() + at, mine, length);
  });
}

bool Scatter::write(ConstBytes from) {
  return advance(from.size(), [from](std::byte* mine, size_t at, size_t length) {
    move_bytes(mine, from.data() + at, length);
  });
}

}  // namespace softdpu::comch
