// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_buf.h>
#include <softdpu/buf.h>

#include "base/check/object_list.hpp"
#include "doca/core/memory/mmap.hpp"

namespace softdpu::core {

class BufferStock;

/// The members of a list, for a range-based for.
template <class Member>
struct BufferWalk {
  Member* at;

  BufferWalk begin() const { return *this; }
  BufferWalk end() const { return {nullptr}; }
  Member& operator*() const { return *at; }
  void operator++() { at = at->next(); }
  bool operator==(const BufferWalk&) const = default;
};

/// A doca_buf, and the list that it heads. It exists as long as its inventory or pool does, taken
/// or not. Tasks take no reference: they keep a Ref, and map it into an Sgl when they are
/// submitted. Nothing here locks, allocates or calls the system, but a first lkey(), and reaching a
/// PCI import.
class Buffer final : public Object {
 public:
  static constexpr Kind kind{"buffer"};

  Buffer() : Object(kind, CodeAddress::none) {}

  // This buffer alone.

  AddressRange extent() const { return extent_; }
  AddressRange data() const { return data_; }
  AddressRange tail() const { return {data_.end(), extent_.end() - data_.end()}; }
  /// 0 once the program has given it back.
  uint16_t references() const { return references_; }
  /// How often that has happened, and where it did last.
  uint32_t releases() const { return releases_; }
  CodeAddress released_at() const { return released_at_; }
  /// Null if the mmap has been destroyed.
  Mmap* mmap() const { return mmap_.get(); }
  bool is_in(Ref<Mmap> mmap) const { return mmap_ == mmap; }

  /// The way to its memory from `nic`: for lkey(), read() and write(). Fails, with INVALID_VALUE,
  /// if it was given back, its mmap is not started on that device, or `use` is not permitted.
  Result<const Registration*> reach(const Nic& nic, Use use) const;

  /// The two halves of that: null in place of a reason, and the reason.
  const Registration* try_reach(const Nic& nic, Use use) const;
  [[gnu::cold, gnu::noinline]] Status explain_unreachable(const Nic& nic, Use use) const;

  /// reach(), then the key for the local side of a work request.
  Result<uint32_t> lkey(const Nic& nic, Use use) const;
  /// The key for the remote side. Fails, with INVALID_VALUE, unless it is in an RDMA import.
  Result<uint32_t> rkey() const;

  // The list from this buffer on.

  Buffer* next() const { return next_; }
  bool is_head() const { return previous_ == nullptr; }
  BufferWalk<Buffer> list() { return {this}; }
  BufferWalk<const Buffer> list() const { return {this}; }

  uint32_t count() const;
  uint64_t tail_room() const;
  /// Counts `length` bytes of tail room as data, filling each member in turn.
  void grow(uint64_t length);

  // The rest answers the API's calls.

  Status reset_range(void* address, size_t length, void* data, size_t data_length);
  Status set_data(void* data, size_t length);
  Status set_data_length(size_t length);
  Status set_owner(const softdpu_buf_owner& owner, void* cookie);
  Status add_reference(uint16_t* before);
  Status drop_reference(uint16_t* before, CodeAddress place);
  Buffer& last();
  Result<uint32_t> list_length() const;
  Status chain(Buffer& list);
  Status chain_at(Buffer& tail, Buffer& list);
  Status unchain(Buffer& member);
  /// Has the owner, if it wants that, know of a duplicate.
  void share_owner(Buffer& copy) const;
  Status require_taken() const;
  Status require_head() const;
  /// That `extent` lies in a started mmap, and `data` in `extent`.
  static Status require_placement(const Mmap& mmap, AddressRange extent, AddressRange data);

 private:
  friend class BufferStock;

  Result<Mmap*> require_mmap() const;
  void give_back(CodeAddress place);

  AddressRange extent_;
  AddressRange data_;  // always inside extent_
  Ref<Mmap> mmap_;
  Buffer* next_ = nullptr;  // links are safe: a stock cannot go while any of its buffers is taken
  Buffer* previous_ = nullptr;
  BufferStock* stock_ = nullptr;
  const softdpu_buf_owner* owner_ = nullptr;
  void* cookie_ = nullptr;
  CodeAddress released_at_ = CodeAddress::none;
  uint32_t releases_ = 0;
  uint16_t references_ = 0;
  // The mmap that counts this buffer, if one does. Its taker writes it; a finding on any thread
  // reads
  // it, and nothing else of the buffer but its name and origin.
  std::atomic<Handle> counted_by_{Handle::null};
};

}  // namespace softdpu::core
