// SPDX-License-Identifier: Apache-2.0
#include "fabric/memory/direct_access.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "base/os/thread_state.hpp"
#include "fabric/channel/channel.hpp"
#include "fabric/process/local_process.hpp"
#include "fabric/process/peer.hpp"

namespace softdpu::fabric {
namespace {

using Call = ProcessPage::Call;
static_assert(sizeof(Call::Iovec) == sizeof(iovec));

// In no process's memory. The kernel stops at the first such piece, so what does land is in order.
constexpr uint64_t nowhere = 0xff80'0000'0000'0000;

uint64_t call_key(Address owner, Key key) {
  return uint64_t{static_cast<uint32_t>(owner.number)} << 32 | static_cast<uint32_t>(key);
}

Access access_for(Direction direction) {
  return direction == Direction::read ? Access::remote_read : Access::remote_write;
}

pid_t this_thread() {
  thread_local pid_t id = 0;
  thread_local uint32_t generation = 0;
  if (id == 0 || generation != forks::generation()) {
    id = gettid();
    generation = forks::generation();
  }
  return id;
}

constexpr uint32_t owner_shift = 32 - process_number_bits, users_mask = (1U << owner_shift) - 1;

/// The state of a slot that is in use for a call to `owner`, with no holds.
uint32_t state_for(ProcessNumber owner) {
  return static_cast<uint32_t>(owner) << owner_shift | Call::in_use;
}

/// An owner that died while cancelling has left its holds on the slot.
[[gnu::noinline]] bool is_held_by_the_dead(LocalProcess& process, uint32_t state) {
  return !(state & Call::in_use) && !process.directory().find(ProcessNumber{state >> owner_shift});
}

/// Keeps a slot from being reused. False unless it is in use for a call to `owner`.
bool take_hold(Call& call, ProcessNumber owner) {
  uint32_t state = call.state.load();
  while ((state & (~users_mask | Call::in_use)) == state_for(owner)) {
    if (call.state.compare_exchange_weak(state, state + Call::one_hold)) return true;
  }
  return false;
}

/// Holds one of this process's call slots, if any was free.
class CallSlot {
 public:
  explicit CallSlot(const Peer& owner) {
    const pid_t thread = this_thread();
    call_ = claim(owner, thread, [](uint32_t state) { return (state & users_mask) == 0; });
    if (!call_) [[unlikely]] {
      call_ = claim(owner, thread, [&](uint32_t state) {
        return is_held_by_the_dead(owner.local_process(), state);
      });
    }
    if (call_) call_->thread.store(thread, std::memory_order_relaxed);
  }
  ~CallSlot() {
    if (!call_) return;
    call_->key.store(0, std::memory_order_release);
    call_->state.fetch_sub(Call::in_use);
  }
  CallSlot(const CallSlot&) = delete;
  CallSlot& operator=(const CallSlot&) = delete;

  Call* get() const { return call_; }

 private:
  template <class IsFree>
  static Call* claim(const Peer& owner, pid_t thread, IsFree is_free) {
    auto& calls = owner.local_process().page().calls;
    for (size_t step = 0; step < calls.size(); ++step) {
      Call& call = calls[(thread + step) % calls.size()];
      uint32_t state = call.state.load(std::memory_order_relaxed);
      if (is_free(state) &&
          call.state.compare_exchange_strong(state, state_for(owner.address().number)))
        return &call;
    }
    return nullptr;
  }

  Call* call_ = nullptr;
};

/// Where the bytes are in the owner, if its published key allows the access. The caller reads the
/// key again afterwards.
std::optional<uint64_t> locate(const ProcessPage::PublishedKey& published, RemoteSpot remote,
                               uint64_t length, Access wanted) {
  constexpr auto acquire = std::memory_order_acquire;
  if (remote.key == Key{} || published.key.load(acquire) != remote.key) return std::nullopt;
  const Grant grant{{published.start.load(acquire), published.length.load(acquire)},
                    published.domain.load(acquire),
                    published.access.load(acquire)};
  if (grant.check(remote.domain, remote.address, length, wanted) != AccessError::none) {
    return std::nullopt;
  }
  return published.memory.load(acquire) + (remote.address - grant.range.start);
}

[[gnu::noinline]] bool access_own(Direction direction, RemoteSpot remote,
                                  std::span<const iovec> local, uint64_t length) {
  const RegionAccess region(remote.key, remote.domain, remote.address, length,
                            access_for(direction));
  if (!region.ok()) return false;
  uint64_t offset = 0;
  for (const iovec& piece : local) {
    const Bytes bytes(static_cast<std::byte*>(piece.iov_base), piece.iov_len);
    const bool last = offset + bytes.size() == length;
    const AccessError error = direction == Direction::read ? region.read(offset, bytes)
                              : last ? region.write_in_order(offset, bytes, [] {})
                                     : region.write(offset, bytes);
    if (error != AccessError::none || last) return error == AccessError::none;
    offset += bytes.size();
  }
  return true;
}

// A thread that is stopped, frozen or asleep is outside the call, and will find it cancelled.
bool may_be_copying(pid_t process, pid_t thread) {
  const ThreadState state = state_of_thread(process, thread);
  return state == ThreadState::running || state == ThreadState::unknown;
}

/// Cancels those of `caller`'s calls, listed in `page`, for which `matches(key, channel)` holds.
template <class Matches>
void cancel_calls(const Peer& caller, ProcessPage& page, Matches matches) {
  for (Call& call : page.calls) {
    const auto pending = [&] {
      const uint64_t key = call.key.load();
      return matches(key, call.channel.load());
    };
    if (!pending() || !take_hold(call, caller.local_process().address().number)) continue;
    if (pending()) {
      for (Call::Iovec& piece : call.remote) piece.address.store(nowhere);
      full_fence();
      for (Backoff backoff; pending() && !caller.gone(); backoff.pause()) {
        // A copy within this process is no system call, so that does not stop it.
        if (!caller.is_self() && !may_be_copying(caller.pid(), call.thread.load())) break;
      }
    }
    call.state.fetch_sub(Call::one_hold);
  }
}

/// Makes `call` visible to the owner. False if the owner had already closed the channel.
bool announce(Call& call, const Channel& channel, Key key) {
  call.channel.store(channel.id(), std::memory_order_relaxed);
  call.key.store(call_key(channel.peer_address(), key), std::memory_order_release);
  full_fence();
  return !channel.ended();
}

[[gnu::cold, gnu::noinline]] void trace_access(Direction direction, Clock::time_point start,
                                               long bytes, pid_t owner) {
  trace::slice("memory", direction == Direction::read ? "read" : "write", start,
               trace::Details().add("bytes", bytes).add("owner", owner));
}

/// One system call on another process's memory under one key, which that process can cancel.
class CrossMemoryCall {
 public:
  CrossMemoryCall(Call& slot, const Channel& channel, Direction direction, Key key, Domain domain)
      : slot_(slot),
        channel_(channel),
        page_(*channel.peer().page()),
        published_(page_.keys[key_index(key)]),
        revocations_(published_.revocations.load()),
        direction_(direction),
        key_(key),
        domain_(domain) {}

  /// False if the key does not allow it.
  bool add(uint64_t address, uint64_t length) {
    const std::optional<uint64_t> target =
        locate(published_, {key_, domain_, address}, length, access_for(direction_));
    if (!target) return false;
    const uint64_t tail = direction_ == Direction::write && length > 8 ? 8 : 0;
    add_piece(*target, length - tail);
    if (tail != 0) add_piece(*target + length - tail, tail);
    return true;
  }

  /// How many bytes moved before any that are missing. Empty if the call was not allowed.
  std::optional<uint64_t> make(pid_t owner, std::span<const iovec> local) {
    // The owner's death is checked last, as its process id could by now be another's.
    if (!announce(slot_, channel_, key_) || !still_allowed() ||
        (page_.life.load() & FUTEX_OWNER_DIED)) {
      return std::nullopt;
    }
    const Clock::time_point start = channel_.is_traced() ? Clock::now() : Clock::time_point{};
    const long moved =
        syscall(direction_ == Direction::read ? SYS_process_vm_readv : SYS_process_vm_writev, owner,
                local.data(), local.size(), slot_.remote.data(), pieces_, 0);
    if (channel_.is_traced() && moved > 0) trace_access(direction_, start, moved, owner);
    if (moved >= 0 || errno == EFAULT) return std::max(moved, 0L);
    if (errno != ENOMEM && errno != EINTR) channel_.peer().cross_memory_refused();
    return std::nullopt;
  }

 private:
  bool still_allowed() const {
    return !channel_.ended() && published_.key.load() == key_ &&
           published_.revocations.load() == revocations_;
  }

  void add_piece(uint64_t address, uint64_t length) {
    Call::Iovec& piece = slot_.remote[pieces_++];
    piece.address.store(address, std::memory_order_relaxed);
    piece.length.store(length, std::memory_order_relaxed);
  }

  Call& slot_;
  const Channel& channel_;
  const ProcessPage& page_;
  const ProcessPage::PublishedKey& published_;
  const uint64_t revocations_;
  const Direction direction_;
  const Key key_;
  const Domain domain_;
  size_t pieces_ = 0;
};
static_assert(2 * SmallWrite::most_in_a_call <= std::tuple_size_v<decltype(Call::remote)>);

}  // namespace

[[gnu::flatten, gnu::noinline]] bool access_directly(const Channel& channel, Direction direction,
                                                     RemoteSpot remote,
                                                     std::span<const iovec> local) {
  constexpr uint64_t largest_call = uint64_t{1} << 30;  // the kernel cuts longer ones short
  uint64_t length = 0;
  for (const iovec& piece : local) length += piece.iov_len;
  const Peer& owner = channel.peer();
  const pid_t pid = owner.reachable_pid();
  if (length == 0 || length > largest_call || (pid == 0 && !owner.is_self())) return false;

  const CallSlot slot(owner);
  if (!slot.get()) return false;
  if (owner.is_self())
    return announce(*slot.get(), channel, remote.key) &&
           access_own(direction, remote, local, length);

  // The kernel gives the same EFAULT for memory that is gone and for a dma-buf that it cannot pin.
  CrossMemoryCall call(*slot.get(), channel, direction, remote.key, remote.domain);
  return call.add(remote.address, length) && call.make(pid, local) == length;
}

[[gnu::flatten, gnu::noinline]] size_t write_directly(const Channel& channel, Key key,
                                                      Domain domain,
                                                      std::span<const SmallWrite> writes) {
  const Peer& owner = channel.peer();
  const pid_t pid = owner.reachable_pid();
  if (pid == 0 || owner.is_self()) return 0;
  const CallSlot slot(owner);
  if (!slot.get()) return 0;

  CrossMemoryCall call(*slot.get(), channel, Direction::write, key, domain);
  std::array<iovec, SmallWrite::most_in_a_call> local;
  size_t count = 0;
  for (const auto& [address, bytes] : writes) {
    if (count == local.size() || !call.add(address, bytes.size())) break;
    local[count++] = {const_cast<std::byte*>(bytes.data()), bytes.size()};
  }
  uint64_t moved = count == 0 ? 0 : call.make(pid, {local.data(), count}).value_or(0);
  size_t landed = 0;
  while (landed < count && moved >= local[landed].iov_len) moved -= local[landed++].iov_len;
  return landed;
}

void cancel_direct_access(LocalProcess& process, Key key) {
  const uint64_t revoked = call_key(process.address(), key);
  for (const std::shared_ptr<Peer>& peer : process.peers()) {
    if (ProcessPage* page = peer->page()) {
      cancel_calls(*peer, *page, [&](uint64_t used, uint64_t) { return used == revoked; });
    }
  }
}

[[gnu::noinline]] void cancel_direct_access(const Channel& channel) {
  const Peer& caller = channel.peer();
  ProcessPage* page = caller.is_self() ? &caller.local_process().page() : caller.page();
  if (!page) return;
  const uint64_t this_process = call_key(caller.local_process().address(), Key{}) >> 32;
  cancel_calls(caller, *page, [&](uint64_t key, uint64_t through) {
    return key >> 32 == this_process && through == channel.id();
  });
}

}  // namespace softdpu::fabric
