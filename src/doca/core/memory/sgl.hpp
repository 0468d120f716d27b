// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "doca/core/memory/buffer.hpp"
#include "fabric/memory/memory_client.hpp"

namespace softdpu::core {

/// One buffer's part of an Sgl.
struct Sge {
  std::byte* local;  // where the range is in this process; null for an import
  AddressRange range;
  const Registration* memory;  // good during the call that mapped it, and under an MmapHold
  Ref<const Registration> registration;
};

/// Keeps an mmap from stopping while its bytes are copied. One pin serves a run of copies.
class MmapHold {
 public:
  /// False if the mmap has stopped.
  bool take(const Sge& entry) { return held_ == entry.registration || change_to(entry); }

 private:
  [[gnu::noinline]] bool change_to(const Sge& entry);

  Ref<const Registration> held_;
  Pin<const Registration> pin_;
};

/// Where a read has got to while it waits for the owner of an import.
struct ImportReader {
  explicit ImportReader(fabric::Endpoint* endpoint) : client(endpoint) {}
  void cancel() {
    client.cancel();
    copied = 0;
  }

  fabric::MemoryClient client;
  uint64_t copied = 0;
};

/// A scatter-gather list: the only code that turns a task's doca_buf into memory.
///
/// Buffers belong to the program's thread, which maps the list once, at submission. Any thread may
/// then copy through it. Stopping an mmap waits for a copy that is under way, and fails later ones.
class Sgl {
 public:
  Sgl() = default;
  Sgl(const Sgl&) = delete;
  Sgl& operator=(const Sgl&) = delete;

  // For the program's thread.

  /// Takes the data of each buffer of `list` to read, or its tail room to write. Fails as
  /// Buffer::reach() does.
  Status map(const Buffer& list, const Nic& nic, Use use);
  /// The same for work that a verbs device will do by key: `take(memory, range)` is given each
  /// entry and may fail, and none is kept here.
  template <class Take>
  Status resolve(const Buffer& list, const Nic& nic, Use use, Take take) {
    const Buffer* member = &list;
    do {
      const Registration* memory = member->try_reach(nic, use);
      if (!memory) [[unlikely]]
        return member->explain_unreachable(nic, use);
      SOFTDPU_TRY(take(*memory, use == Use::read ? member->data() : member->tail()));
    } while (__builtin_expect((member = member->next()) != nullptr, false));
    watch(list);
    return {};
  }
  /// For a buffer in a peer's memory, which has no entries here but must be kept all the same.
  void watch(const Buffer& list) {
    list_ = const_cast<Buffer&>(list);
    releases_ = list.releases();
  }
  void unwatch() { list_ = {}; }
  /// For a task with no buffer.
  void map_nothing() { count_ = length_ = 0; }

  /// Null if there is none, or the program has released it since.
  Buffer* list() const {
    Buffer* found = list_.get();
    return found && found->releases() == releases_ ? found : nullptr;
  }
  bool was_released() const { return list_.was_set() && !list(); }
  /// Even after its release; null once its inventory has gone too.
  const Buffer* buffer() const { return list_.get(); }
  /// Counts `length` bytes of the list's tail room as data.
  void append(uint64_t length) const {
    if (Buffer* found = list()) found->grow(length);
  }

  // For any thread.

  std::span<const Sge> entries() const { return {entries_, count_}; }
  uint64_t length() const { return length_; }

  /// Each starts `offset` bytes in, and must end within length(). `hold` may be null during the
  /// call that mapped the list. They never wait: a read that needs the owner of an import gives a
  /// bare AGAIN, and is repeated when the endpoint of `reader` next runs.
  Status read(uint64_t offset, Bytes to, MmapHold* hold, ImportReader& reader) const;
  Status write(uint64_t offset, ConstBytes from, MmapHold* hold) const;

  /// Calls `visit(entry, skip, done, length)` for each entry's share of `total` bytes, starting
  /// `offset` bytes in, until one fails. `skip` counts from the entry's start.
  template <class Visit>
  Status for_each_run(uint64_t offset, uint64_t total, Visit visit) const {
    if (total == 0) return {};
    if (offset + total > entries_->range.length) [[unlikely]]
      return split_into_runs(offset, total, visit);
    return visit(*entries_, offset, 0, total);
  }

 private:
  template <class Visit>
  [[gnu::noinline]] Status split_into_runs(uint64_t offset, uint64_t total, Visit visit) const {
    uint64_t done = 0;
    for (const Sge* entry = entries_; done != total; ++entry) {
      const uint64_t skip = std::min(offset, entry->range.length);
      const uint64_t length = std::min(entry->range.length - skip, total - done);
      offset -= skip;
      if (length != 0) SOFTDPU_TRY(visit(*entry, skip, done, length));
      done += length;
    }
    return {};
  }
  [[gnu::cold, gnu::noinline]] void grow();

  Ref<Buffer> list_;
  uint32_t releases_ = 0;
  uint32_t count_ = 0;
  uint64_t length_ = 0;
  Sge* entries_ = &first_;  // until a longer list has needed `more_`
  uint32_t capacity_ = 1;
  Sge first_{};
  std::vector<Sge> more_;
};

/// The broken rule behind a failed MmapHold::take().
[[gnu::cold, gnu::noinline]] Status mmap_has_stopped();

}  // namespace softdpu::core
