// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/os/fd.hpp"
#include "fabric/channel/ring.hpp"
#include "fabric/process/address.hpp"
#include "fabric/progress/endpoint.hpp"

namespace softdpu::fabric {

class Peer;

inline constexpr size_t max_port_length = 512;
inline constexpr size_t max_private_data = 1024;

/// One end of a reliable, ordered, two-way stream of messages between two endpoints, in one process
/// or two. It costs no descriptor. Messages outlive their sender: after the other end has closed
/// or died, what it published can still be read. Destroying an end closes it.
///
/// Once attached, every call needs the endpoint's lock. So does destruction, unless the endpoint is
/// being destroyed too.
class Channel {
 public:
  /// Opens a channel to whatever listens on `port` in another process, or this one. Does not wait
  /// for it: messages may be published at once. Null if that process is gone; if nothing listens,
  /// the channel ends without having been accepted.
  static std::unique_ptr<Channel> open(Address to, std::string_view port,
                                       ConstBytes private_data = {});

  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  /// From now on `endpoint` runs when something happens here. On the listener's end this accepts.
  /// Needs the endpoint's lock, and so cannot be done in its constructor.
  void attach(Endpoint& endpoint);

  RingWriter& out() {
    assert_locked();
    return out_;
  }
  RingReader& in() {
    assert_locked();
    return in_;
  }

  /// A second reader of what comes in, for a relay that must read messages before it may consume
  /// them. Make it before the first is consumed, and keep it at or ahead of in().
  RingReader read_ahead(Ring::Acks& unshared) const {
    return {memory_->as<Shared>().rings[is_listener_ ? opener : listener], unshared};
  }

  /// Copies and publishes one message; false while the ring is full.
  template <MessageHeader Header>
  [[nodiscard]] bool try_send(const Header& header, ConstBytes payload = {}) {
    return out().try_publish(header, payload) != 0;
  }

  /// Makes sure that the other endpoint notices what was published, consumed or set. It follows
  /// progress() by itself; call it after doing those anywhere else. No system call while the other
  /// end is being polled.
  void flush() {
    assert_locked();
    if (changes() != flushed_at_) flush_changes();
  }

  /// Has the other process's service thread look now, even if its program seemed to be polling.
  [[gnu::noinline]] void kick();

  /// As kick(), if the other end asks for the doorbell. It asks again only once it has heard.
  void notify() {
    if (theirs_.wants_doorbell.load(std::memory_order_acquire) &&
        theirs_.wants_doorbell.exchange(0))
      kick();
  }

  /// Whether the other end's program has been polling it lately.
  bool peer_is_polling() const { return theirs_.polled.load(std::memory_order_relaxed) != 0; }

  /// Two words that each end keeps up to date for the other to read at any time; they start at 0.
  /// A register is release-stored and acquired.
  void set_register(size_t index, uint64_t value) {
    assert_locked();
    mine_.registers[index].store(value, std::memory_order_release);
    ++registers_set_;
  }
  uint64_t peer_register(size_t index) const {
    return theirs_.registers[index].load(std::memory_order_acquire);
  }

  bool accepted() const { return theirs_.doorbell.load(std::memory_order_acquire) != 0; }

  /// The other end has closed or died. Ask this before reading, so as to miss no last message.
  bool ended() const;

  uint64_t id() const { return id_; }
  bool is_traced() const { return out_.is_traced(); }
  const std::string& port() const { return port_; }
  Peer& peer() const { return *peer_; }
  Address peer_address() const;

 private:
  friend class Endpoint;
  friend class LocalProcess;
  friend class Scheduler;

  /// Written by the end that it describes, except that the other end clears `wants_bell`.
  /// One end sets `wants_bell`, fences and looks for work; the other publishes, fences and reads
  /// it.
  struct alignas(cache_line) End {
    std::atomic<uint32_t> doorbell;  // its endpoint's, once attached
    std::atomic<uint32_t> wants_doorbell;
    std::atomic<uint32_t> polled;  // a hint: the program has been polling it
    std::atomic<uint32_t> closed;
    alignas(cache_line) std::array<std::atomic<uint64_t>, 2> registers;
  };

  /// Indexes an end, and the direction in which it writes.
  enum Side : size_t { opener, listener };

  struct Shared {
    std::atomic<uint64_t> id;  // unique in the opener's process, which writes it before the offer
    std::array<End, 2> ends;
    std::array<Ring::Acks, 2> acks;
    alignas(4096) std::array<Ring::Storage, 2> rings;
  };

  Channel(std::shared_ptr<Peer> peer, std::shared_ptr<Mapping> memory, std::string_view port,
          Side side);
  /// Ends a channel whose listening end could not be made.
  static void refuse(Peer& opening_peer, const Mapping& memory);
  std::unique_ptr<trace::Stream> traced(size_t direction) const;

  void assert_locked() const {
    if (endpoint_) endpoint_->mutex().assert_held();
  }
  uint64_t changes() const { return out_.published() + in_.consumed() + registers_set_; }
  void flush_changes();

  /// Puts off acknowledging a single message until the endpoint next runs, so that the program
  /// hears of it, and can answer, without waiting for that cache line. This process may be stopped
  /// before then, so the sender catches up by itself: each tick while it polls, and before it
  /// sleeps.
  void flush_polled() {
    if (changes() == flushed_at_) return;
    const bool just_consumed =
        std::exchange(consumed_when_polled_, in_.consumed()) != in_.consumed();
    const bool polled = mine_.polled.load(std::memory_order_relaxed) != 0;
    if (just_consumed && polled && changes() == flushed_at_ + 1) {
      full_fence();
      if (!theirs_.wants_doorbell.load(std::memory_order_relaxed)) return;
    }
    flush_changes();
  }

  enum class Attention { doorbell, polled };
  void ask_for(Attention attention) {
    mine_.polled.store(attention == Attention::polled, std::memory_order_relaxed);
    mine_.wants_doorbell.store(attention == Attention::doorbell, std::memory_order_release);
  }

  std::shared_ptr<Peer> peer_;
  std::shared_ptr<Mapping> memory_;
  End& mine_;
  End& theirs_;
  const std::string port_;
  const uint64_t id_;
  const bool is_listener_;
  RingWriter out_;
  RingReader in_;
  Endpoint* endpoint_ = nullptr;
  uint64_t registers_set_ = 0;
  uint64_t flushed_at_ = 0;
  Sequence consumed_when_polled_ = 0;
};

}  // namespace softdpu::fabric
