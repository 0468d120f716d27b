// SPDX-License-Identifier: Apache-2.0
#include "doca/core/memory/buffer.hpp"

#include "doca/core/memory/buffer_stock.hpp"
#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::core {
namespace {

Status require_data_inside(AddressRange extent, AddressRange data) {
  if (extent.contains(data.start, data.length)) [[likely]]
    return {};
  return misuse(rules::buffer_holds_data,
                "the data is {} bytes at {:#x}, in a buffer of {} bytes at {:#x}", data.length,
                data.start, extent.length, extent.start);
}

[[gnu::cold, gnu::noinline]] Status noting_release(const Status& found, const Buffer& buffer) {
  if (buffer.references() != 0 || buffer.released_at() == CodeAddress::none) return found;
  return found.noting("it was released", buffer.released_at());
}

}  // namespace

Result<Mmap*> Buffer::require_mmap() const {
  Mmap* mmap = references_ != 0 ? mmap_.get() : nullptr;
  if (mmap) [[likely]]
    return mmap;
  const char* fate =
      references_ == 0 ? "has been released" : "points into an mmap that has been destroyed";
  return noting_release(misuse(rules::buffer_outlives_task, "{} {}", name(), fate), *this);
}

const Registration* Buffer::try_reach(const Nic& nic, Use use) const {
  const Mmap* mmap = references_ != 0 ? mmap_.get() : nullptr;
  const Registration* found = mmap ? mmap->registration(nic) : nullptr;
  // The extent is inside the mmap's range, which is set only once.
  return found && found->allows(use) ? found : nullptr;
}

Result<const Registration*> Buffer::reach(const Nic& nic, Use use) const {
  if (const Registration* registration = try_reach(nic, use)) [[likely]]
    return registration;
  return explain_unreachable(nic, use);
}

Status Buffer::explain_unreachable(const Nic& nic, Use use) const {
  const auto mmap = require_mmap();
  SOFTDPU_TRY(mmap);
  const Registration* registration = (*mmap)->registration(nic);
  if (!registration) return (*mmap)->explain_unregistered(nic);
  return registration->check(extent_.start, extent_.length, use);
}

Result<uint32_t> Buffer::lkey(const Nic& nic, Use use) const {
  const auto registration = reach(nic, use);
  SOFTDPU_TRY(registration);
  return (*registration)->lkey();
}

Result<uint32_t> Buffer::rkey() const {
  const auto found = require_mmap();
  SOFTDPU_TRY(found);
  const Mmap& mmap = **found;
  if (mmap.memory().place != Memory::Place::rdma_import) [[unlikely]] {
    return misuse(rules::access_is_rdma, "{} is in {}, which is {}", name(), mmap.name(),
                  mmap.imported() ? "a PCI import" : "local");
  }
  if (!mmap.started()) return misuse(rules::access_is_registered, "{} is stopped", mmap.name());
  return mmap.memory().rkey;
}

uint32_t Buffer::count() const {
  uint32_t members = 0;
  for (const Buffer* member = this; member; member = member->next_) ++members;
  return members;
}

uint64_t Buffer::tail_room() const {
  uint64_t room = 0;
  for (const Buffer& member : list()) room += member.tail().length;
  return room;
}

void Buffer::grow(uint64_t length) {
  for (Buffer& member : list()) {
    const uint64_t share = std::min(length, member.tail().length);
    member.data_.length += share;
    length -= share;
    if (length == 0) return;
  }
}

Status Buffer::require_taken() const {
  if (references_ != 0) [[likely]]
    return {};
  return noting_release(misuse(rules::buffer_is_taken, "{} has been released", name()), *this);
}

Status Buffer::require_head() const {
  SOFTDPU_TRY(require_taken());
  if (is_head()) [[likely]]
    return {};
  return misuse(rules::buffer_is_head, "{} follows {} in a list", name(), previous_->name());
}

Status Buffer::require_placement(const Mmap& mmap, AddressRange extent, AddressRange data) {
  if (!mmap.started()) [[unlikely]] {
    return misuse(rules::buffer_mmap_is_started, "{} is not started", mmap.name());
  }
  if (!mmap.range().contains(extent.start, extent.length)) [[unlikely]] {
    return misuse(rules::buffer_is_in_mmap,
                  "the {} bytes at {:#x} are not in {}, which is {} bytes at {:#x}", extent.length,
                  extent.start, mmap.name(), mmap.range().length, mmap.range().start);
  }
  return require_data_inside(extent, data);
}

Status Buffer::reset_range(void* address, size_t length, void* data, size_t data_length) {
  SOFTDPU_TRY(require_taken());
  const auto mmap = require_mmap();
  SOFTDPU_TRY(mmap);
  const AddressRange extent{address_of(address), length}, section{address_of(data), data_length};
  SOFTDPU_TRY(require_placement(**mmap, extent, section));
  extent_ = extent;
  data_ = section;
  return {};
}

Status Buffer::set_data(void* data, size_t length) {
  SOFTDPU_TRY(require_taken());
  const AddressRange section{address_of(data), length};
  SOFTDPU_TRY(require_data_inside(extent_, section));
  data_ = section;
  return {};
}

Status Buffer::set_data_length(size_t length) {
  SOFTDPU_TRY(require_taken());
  if (length > extent_.end() - data_.start)
    return require_data_inside(extent_, {data_.start, length});
  data_.length = length;
  return {};
}

Status Buffer::set_owner(const softdpu_buf_owner& owner, void* cookie) {
  SOFTDPU_TRY(require_taken());
  if (!owner.release) return DOCA_ERROR_INVALID_VALUE;
  if (owner_) return DOCA_ERROR_IN_USE;
  owner_ = &owner;
  cookie_ = cookie;
  return {};
}

void Buffer::share_owner(Buffer& copy) const {
  if (!owner_ || !owner_->retain) return;
  copy.owner_ = owner_;
  copy.cookie_ = cookie_;
  owner_->retain(cookie_);
}

Status Buffer::add_reference(uint16_t* before) {
  SOFTDPU_TRY(require_head());
  if (references_ == UINT16_MAX) {
    return misuse(rules::buffer_count_fits, "{} has {} references", name(), references_);
  }
  if (before) *before = references_;
  ++references_;
  return {};
}

Status Buffer::drop_reference(uint16_t* before, CodeAddress place) {
  SOFTDPU_TRY(require_head());
  if (before) *before = references_;
  if (--references_ != 0) return {};
  for (Buffer* member = this; member;) std::exchange(member, member->next_)->give_back(place);
  return {};
}

void Buffer::give_back(CodeAddress place) {
  if (counted_by_.load(std::memory_order_relaxed) != Handle::null) {
    mmap_.get()->uncount_buffer();  // an mmap outlives the buffers that it counts
    counted_by_.store(Handle::null, std::memory_order_relaxed);
  }
  references_ = 0;
  ++releases_;
  released_at_ = place;
  next_ = previous_ = nullptr;
  stock_->restock(*this);
  if (owner_) [[unlikely]]
    std::exchange(owner_, nullptr)->release(cookie_);
}

Buffer& Buffer::last() {
  Buffer* member = this;
  while (member->next_) member = member->next_;
  return *member;
}

Result<uint32_t> Buffer::list_length() const {
  SOFTDPU_TRY(require_head());
  return count();
}

Status Buffer::chain(Buffer& list) { return chain_at(last(), list); }

Status Buffer::chain_at(Buffer& tail, Buffer& list) {
  SOFTDPU_TRY(require_head());
  SOFTDPU_TRY(list.require_head());
  if (list.references_ != 1) {
    return misuse(rules::buffer_chained_unshared, "{} has {} references", list.name(),
                  list.references_);
  }
  if (&list == this || &list.last() == &tail) {
    return misuse(rules::buffer_list_is_valid, "{} would follow itself", list.name());
  }
  // Without a walk, which is what the caller is avoiding, this is all that can be told of `tail`.
  if (tail.next_ || (next_ ? tail.is_head() : &tail != this)) {
    return misuse(rules::buffer_list_is_valid, "{} is not the end of the list of {}", tail.name(),
                  name());
  }
  tail.next_ = &list;
  list.previous_ = &tail;
  return {};
}

Status Buffer::unchain(Buffer& member) {
  for (Buffer& before : list()) {
    if (before.next_ != &member) continue;
    before.next_ = member.previous_ = nullptr;
    return {};
  }
  return misuse(rules::buffer_list_is_valid, "{} does not come after {}", member.name(), name());
}

}  // namespace softdpu::core
