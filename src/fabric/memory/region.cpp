// SPDX-License-Identifier: Apache-2.0
#include "fabric/memory/region.hpp"

#include "base/os/guarded_copy.hpp"
#include "fabric/memory/direct_access.hpp"
#include "fabric/memory/remote_memory.hpp"
#include "fabric/process/local_process.hpp"

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define SOFTDPU_TSAN
#endif
#endif
#if defined(__SANITIZE_THREAD__) || defined(SOFTDPU_TSAN)
extern "C" void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" void AnnotateIgnoreWritesEnd(const char* file, int line);
#else
static void AnnotateIgnoreWritesBegin(const char*, int) {}
static void AnnotateIgnoreWritesEnd(const char*, int) {}
#endif

namespace softdpu::fabric {
namespace {

/// A remote access is ordered with the program by what its peer tells it, which TSan cannot see.
/// So it is hidden from TSan, as a card's would be.
class UnseenByTsan {
 public:
  explicit UnseenByTsan(bool remote) : remote_(remote) {
    if (remote_) AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  }
  ~UnseenByTsan() {
    if (remote_) AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
  }

 private:
  bool remote_;
};

bool is_word(const std::byte* at, size_t size) { return size == 8 && address_of(at) % 8 == 0; }

/// `region` is the side of the copy that is the region's.
AccessError error_for(Missing missing, Missing region) {
  if (missing == Missing::nothing) [[likely]]
    return AccessError::none;
  return missing == region ? AccessError::unmapped : AccessError::local_unmapped;
}

std::atomic_ref<uint64_t> word_at(std::byte* at) {
  return std::atomic_ref(*reinterpret_cast<uint64_t*>(at));
}

}  // namespace

Region::Region(Spec spec)
    : process_(LocalProcess::get()), spec_(std::move(spec)), key_(process_.keys().add(spec_)) {
  catch_missing_memory();
}

Region::~Region() {
  revoke();
  process_.keys().recycle(key_);
}

void Region::change(Spec spec) {
  revoke();
  spec_ = std::move(spec);
  process_.keys().grant(key_, spec_);
}

void Region::revoke() {
  process_.keys().revoke(key_);
  if (spec_.pass_locks) spec_.pass_locks();
  if (allows(spec_.access, Access::remote_read) || allows(spec_.access, Access::remote_write)) {
    cancel_direct_access(process_, key_);
  }
}

RegionAccess::RegionAccess(Key key, Domain domain, uint64_t address, uint64_t length, Access wanted,
                           MemoryClient* client, Guard guard)
    : client_(client), address_(address), remote_(!allows(Access::local_write, wanted)) {
  KeyTable::Entry* entry = LocalProcess::get().keys().entry(key);
  if (!entry || key == Key{}) return;
  if (guard == Guard::count) {
    if (entry->key.load(std::memory_order_relaxed) != key) return;
    users_ = &entry->users;
    users_->fetch_add(1);
  }
  if ((guard == Guard::count ? entry->key : entry->key_for_lock_holders).load() != key) return;
  spec_ = entry->spec;
  error_ = entry->grant.check(domain, address, length, wanted);
  if (ok() && entry->memory) memory_ = entry->memory + (address - entry->grant.range.start);
}

AccessError RegionAccess::read(uint64_t offset, Bytes to) const {
  if (!ok() || to.empty()) return error_;
  if (!memory_) return spec_->foreign->read(address_ + offset, to, client_);
  const UnseenByTsan unseen(remote_);
  std::byte* const from = memory_ + offset;
  if (!remote_ || !is_word(from, to.size()))
    return error_for(guarded_copy(to.data(), from, to.size()), Missing::source);
  const auto load = [&] {
    const uint64_t value = word_at(from).load(std::memory_order_acquire);
    std::memcpy(to.data(), &value, sizeof value);
  };
  return error_for(run_guarded({address_of(from), 8}, {address_of(to.data()), 8}, load),
                   Missing::source);
}

AccessError RegionAccess::write(uint64_t offset, ConstBytes from) const {
  if (!ok() || from.empty()) return error_;
  if (!memory_) return spec_->foreign->write(address_ + offset, from, client_);
  const UnseenByTsan unseen(remote_);
  return error_for(guarded_copy(memory_ + offset, from.data(), from.size()), Missing::destination);
}

AccessError RegionAccess::write_tail(uint64_t offset, ConstBytes tail) const {
  std::byte* const to = memory_ + offset;
  const auto store = [to, tail] {
    if (is_word(to, tail.size())) {
      uint64_t value = 0;
      std::memcpy(&value, tail.data(), sizeof value);
      word_at(to).store(value, std::memory_order_release);
    } else {
      for (size_t at = 0; at < tail.size(); ++at)
        std::atomic_ref(to[at]).store(tail[at], std::memory_order_release);
    }
  };
  return store_guarded({address_of(tail.data()), tail.size()}, {address_of(to), tail.size()},
                       store);
}

AccessError RegionAccess::apply(uint64_t offset, const AtomicOp& op, uint64_t& before,
                                const std::function<void(uint64_t)>& announce) const {
  if (!ok()) return error_;
  if (!memory_) return spec_->foreign->apply(address_ + offset, {&op, 1}, before, client_);
  std::byte* const at = memory_ + offset;
  if (!is_word(at, 8)) return AccessError::misaligned;
  return store_guarded({}, {address_of(at), 8}, [&] {
    const auto word = word_at(at);
    before = word.load();
    do {
      if (announce) announce(before);
    } while (!word.compare_exchange_strong(before, op.applied_to(before)));
  });
}

template <class Store>
AccessError RegionAccess::store_guarded(AddressRange from, AddressRange to, Store store) const {
  {
    const UnseenByTsan unseen(remote_);
    const Missing missing = run_guarded(from, to, store);
    if (missing != Missing::nothing) return error_for(missing, Missing::destination);
  }
  if (remote_ && spec_->on_remote_store) spec_->on_remote_store();
  return AccessError::none;
}

}  // namespace softdpu::fabric
