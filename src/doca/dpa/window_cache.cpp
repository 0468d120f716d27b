// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/window_cache.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::dpa {
namespace {

using fabric::AccessError;

// Each may split a mapping in three, and a process has 65,530.
constexpr size_t most_resident_pages = 4096;

constexpr size_t block_size = 128;  // what one memcmp() passes over, when looking for changes

size_t rounded_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

/// Stores those bytes of the word at `cached` that differ from `twin`'s.
fabric::AtomicOp changes_at(const std::byte* cached, const std::byte* twin) {
  std::array<uint8_t, 8> mask{};
  for (size_t at = 0; at < mask.size(); ++at) mask[at] = cached[at] == twin[at] ? 0 : 0xff;
  uint64_t value = 0;
  std::memcpy(&value, cached, sizeof value);
  return {fabric::AtomicOp::Kind::masked_store, value, std::bit_cast<uint64_t>(mask)};
}

bool is_split(const fabric::AtomicOp& store) {
  const uint64_t mask = store.expected;
  return mask != 0 && std::countl_zero(mask) + std::popcount(mask) + std::countr_zero(mask) != 64;
}

}  // namespace

WindowCache::WindowCache(const core::Registration& import)
    : import_(import),
      owner_(import.owner()),
      memory_(import.memory().remote),
      range_(import.range()),
      writable_(import.memory().permissions.any_of(core::Permissions::writes)),
      page_size_(sysconf(_SC_PAGESIZE)),
      lead_(range_.start % page_size_),
      size_(rounded_up(lead_ + range_.length, page_size_)),
      fetched_(page_size_) {
  const size_t file_size = 3 * size_ + rounded_up(size_ / page_size_ * sizeof(Page), page_size_);
  const Fd file = make_memory_file("softdpu-window", file_size);
  pages_ = &ours_.emplace(file, file_size).as<std::byte>();
  twins_ = pages_ + size_;
  marks_ = reinterpret_cast<Mark*>(twins_ + size_);
  states_ = reinterpret_cast<Page*>(marks_ + size_);
  view_ = &theirs_.emplace(file, file_size).as<std::byte>();
  if (mprotect(view_, file_size, PROT_NONE) != 0) throw_errno("protect a window");
  for (auto* list : {&resident_, &fresh_, &dirty_})
    list->reserve(std::min(most_resident_pages, size_ / page_size_));
}

/// As offsets into the pages.
AddressRange WindowCache::part_in_range(size_t page) const {
  const size_t start = std::max(page * page_size_, lead_);
  return {start, std::min((page + 1) * page_size_, lead_ + range_.length) - start};
}

bool WindowCache::protect(size_t page, int protection) const {
  return mprotect(view_ + page * page_size_, page_size_, protection) == 0;
}

/// The page must be closed to stores.
AccessError WindowCache::refresh(size_t page) {
  const auto [start, length] = part_in_range(page);
  const uint64_t address = range_.start + (start - lead_);
  if (!states_[page].dirty) return memory_->read(address, {pages_ + start, length});

  const AccessError error = memory_->read(address, {fetched_.data(), length});
  for (size_t at = 0; at < length && error == AccessError::none; ++at) {
    if (marks_[start + at] != Mark::none) continue;
    std::byte &cached = pages_[start + at], &twin = twins_[start + at];
    if (cached == twin) {
      cached = twin = fetched_[at];
    } else if (cached != fetched_[at]) {
      twin = fetched_[at];
    }
  }
  return error;
}

AccessError WindowCache::fill(uint64_t pointer) {
  thread_local std::pair<uint64_t, uint64_t> last_retry;
  const Lock lock(mutex_);
  if (!is_open()) return AccessError::unknown_key;
  const size_t page = (pointer - address_of(view_)) / page_size_;
  const Page state = states_[page];
  if (state.fresh && state.dirty) return AccessError::none;  // another thread has seen to it

  // A fault on a page that can be read is a store, or a load that lost a race with its filling.
  if (state.fresh && !writable_) {
    const std::pair retry{pointer, fills_};
    return std::exchange(last_retry, retry) == retry ? AccessError::not_permitted
                                                     : AccessError::none;
  }
  return open(page);
}

/// Opens a closed page to loads, or one that is open to loads to stores too.
AccessError WindowCache::open(size_t page) {
  Page& state = states_[page];
  const bool stores = state.fresh;
  if (!state.resident) {
    if (const AccessError error = make_room(); error != AccessError::none) return error;
    state.resident = true;
    resident_.push_back(page);
  }
  // Also before a first store: a twin that was out of date could hide a store of the old value.
  if (stores) protect(page, PROT_NONE);
  if (const AccessError error = refresh(page); error != AccessError::none) return error;
  ++fills_;
  if (stores) {
    take_twin(page);
    dirty_.push_back(page);
  } else {
    state.fresh = true;
    fresh_.push_back(page);
  }
  return protect(page, state.dirty ? PROT_READ | PROT_WRITE : PROT_READ)
             ? AccessError::none
             : AccessError::local_unmapped;
}

void WindowCache::take_twin(size_t page) {
  std::memcpy(twins_ + page * page_size_, pages_ + page * page_size_, page_size_);
  states_[page].dirty = true;
}

bool WindowCache::begin_store(AddressRange bytes) {
  const Lock lock(mutex_);
  if (!writable_ || !view().contains(bytes.start, bytes.length)) return false;
  const size_t start = bytes.start - address_of(view_), end = start + bytes.length;
  for (size_t at = start; at < end; ++at) {
    const size_t page = at / page_size_;
    // Fresh too, as the store may be one that first loads these bytes.
    while (!states_[page].dirty || !states_[page].fresh) {
      if (is_open() && open(page) == AccessError::none) continue;
      std::replace(marks_ + start, marks_ + at, Mark::announced, Mark::none);
      return false;
    }
    const size_t stop = std::min(end, (page + 1) * page_size_);
    std::replace(marks_ + at, marks_ + stop, Mark::none, Mark::announced);
    at = stop - 1;
  }
  return true;
}

void WindowCache::end_store(AddressRange bytes, bool was_made) {
  const Lock lock(mutex_);
  Mark* const first = marks_ + (bytes.start - address_of(view_));
  std::replace(first, first + bytes.length, Mark::announced, was_made ? Mark::stored : Mark::none);
}

AccessError WindowCache::make_room() {
  if (resident_.size() < most_resident_pages) return AccessError::none;
  invalidate_locked();
  const AccessError error = write_back_locked();
  for (const size_t page : resident_) states_[page].resident = states_[page].dirty;
  // The pages that are still dirty await an announced store, and stay.
  resident_ = dirty_;
  std::ranges::sort(resident_);
  size_t from = 0;
  const auto remove_up_to = [&](size_t to) {
    for (size_t part = 0; part < 3; ++part)
      madvise(pages_ + part * size_ + from, to - from, MADV_REMOVE);
    from = to + page_size_;
  };
  for (const size_t page : resident_) remove_up_to(page * page_size_);
  remove_up_to(size_);
  return error;
}

void WindowCache::invalidate_locked() {
  if (fresh_.empty()) return;
  mprotect(view_, size_, PROT_NONE);
  for (const size_t page : fresh_) states_[page].fresh = false;
  fresh_.clear();
}

void WindowCache::invalidate() {
  const Lock lock(mutex_);
  invalidate_locked();
}

/// A word whose changed bytes are not adjacent would take two writes, and the owner could load it
/// between them. So the owner stores such words itself, each at once.
AccessError WindowCache::publish_split_words(AddressRange part) {
  const size_t end = part.end() / 8 * 8;
  for (size_t first = rounded_up(part.start, 8); first < end; first += 8) {
    if (!is_split(changes_at(pages_ + first, twins_ + first))) continue;
    size_t count = 0;
    for (size_t word = 0; word < std::min(masked_stores_.size(), (end - first) / 8); ++word) {
      const size_t at = first + 8 * word;
      masked_stores_[word] = changes_at(pages_ + at, twins_ + at);
      if (is_split(masked_stores_[word])) count = word + 1;
    }
    uint64_t before = 0;
    const AccessError error = memory_->apply(range_.start + (first - lead_),
                                             std::span(masked_stores_).first(count), before);
    if (error != AccessError::none) return error;
    std::memcpy(twins_ + first, pages_ + first, 8 * count);
  }
  return AccessError::none;
}

/// The page's part in range, less the unchanged blocks at its ends. Most write-backs are of a few
/// bytes, and the rest of publish() goes byte by byte.
AddressRange WindowCache::changed_part(size_t page) const {
  const AddressRange part = part_in_range(page);
  size_t start = part.end(), end = start;
  for (size_t from = part.start, to = 0; from < part.end(); from = to) {
    to = std::min<size_t>(rounded_up(from + 1, block_size), part.end());
    if (std::memcmp(pages_ + from, twins_ + from, to - from) == 0) continue;
    start = std::min(start, from);
    end = to;
  }
  return {start, end - start};
}

AccessError WindowCache::publish(size_t page) {
  const AddressRange part = changed_part(page);
  if (part.length == 0) return AccessError::none;
  if (!is_open()) return AccessError::unknown_key;
  if (const AccessError error = publish_split_words(part); error != AccessError::none) return error;
  const std::byte* const end = pages_ + part.end();
  const std::byte* next = pages_ + part.start;
  const auto twin_of = [this](const std::byte* cached) { return twins_ + (cached - pages_); };
  std::array<fabric::SmallWrite, fabric::SmallWrite::most_in_a_call> runs;
  for (;;) {
    size_t count = 0;
    while (count < runs.size()) {
      const std::byte* const first = std::mismatch(next, end, twin_of(next)).first;
      next = std::mismatch(first, end, twin_of(first), std::not_equal_to()).first;
      if (first == end) break;
      runs[count++] = {range_.start + (first - pages_ - lead_), {first, next}};
    }
    const AccessError error = memory_->write(std::span(runs).first(count));
    if (error != AccessError::none || count < runs.size()) return error;
  }
}

/// Makes the twin differ wherever a kernel is known to have stored. True if another kernel's store
/// is announced and may still be to come, so that its bytes must not be written back yet.
bool WindowCache::show_stores_in_twin(size_t page) {
  bool awaits_store = false;
  for (size_t word = page * page_size_; word < (page + 1) * page_size_; word += 8) {
    static constexpr std::array<Mark, block_size> unmarked{};
    if (word % block_size == 0 && std::memcmp(marks_ + word, unmarked.data(), block_size) == 0) {
      word += block_size - 8;
      continue;
    }
    bool has_landed = false;
    for (size_t at = word; at < word + 8; ++at)
      has_landed |= marks_[at] == Mark::announced && pages_[at] != twins_[at];
    for (size_t at = word; at < word + 8; ++at) {
      if (marks_[at] == Mark::announced && !has_landed) {
        awaits_store = true;
      } else if (std::exchange(marks_[at], Mark::none) != Mark::none) {
        twins_[at] = ~pages_[at];
      }
    }
  }
  return awaits_store;
}

AccessError WindowCache::write_back_locked() {
  AccessError error = AccessError::none;
  size_t kept = 0;
  for (const size_t page : dirty_) {
    if (states_[page].fresh) protect(page, PROT_READ);  // first, as other kernels may be storing
    states_[page].dirty = false;
    const bool awaits_store = show_stores_in_twin(page);
    if (error == AccessError::none) error = publish(page);
    if (!awaits_store) continue;
    take_twin(page);
    dirty_[kept++] = page;
    if (states_[page].fresh) protect(page, PROT_READ | PROT_WRITE);
  }
  dirty_.resize(kept);
  return error;
}

Status WindowCache::write_back() {
  const Lock lock(mutex_);
  return explain(write_back_locked());
}

Result<uint64_t> WindowCache::apply(uint64_t pointer, const fabric::AtomicOp& op) {
  uint64_t before = 0;
  const uint64_t word = range_.start + (pointer / 8 * 8 - view().start);
  const bool only_loads = op.kind == fabric::AtomicOp::Kind::fetch_add && op.operand == 0;
  SOFTDPU_TRY(explain(!is_open() ? AccessError::unknown_key
                      : only_loads && !writable_
                          ? memory_->read(word, std::as_writable_bytes(std::span(&before, 1)))
                          : memory_->apply(word, {&op, 1}, before)));
  invalidate();
  return before;
}

Status WindowCache::explain(AccessError error) const {
  if (error == AccessError::none) return {};
  return misuse(rules::access_reaches_exporter,
                "reaching {} through an external pointer failed because {}", owner_,
                fabric::describe(error));
}

}  // namespace softdpu::dpa
