// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <functional>

#include "doca/urom/protocol.hpp"
#include "fabric/process/listener.hpp"
#include "fabric/progress/endpoint.hpp"

namespace softdpu::urom {

/// Numbered from 1 in each Exchange, and never used twice.
enum class LinkId : uint64_t { none };

struct Letter {
  LinkId from;
  Frame frame;
  size_t offset;  // of its body in the Mail
};

/// Messages that have arrived. It keeps its memory from one batch to the next.
struct Mail {
  std::vector<Letter> letters;
  std::vector<std::byte> bodies;

  ConstBytes body(const Letter& letter) const {
    return ConstBytes(bodies).subspan(letter.offset, letter.frame.length);
  }
};

/// Carries whole messages of any length over fabric channels, for an owner with one thread.
///
/// Whoever runs the endpoint fills a Mail, and the owner swaps that for its empty one. So the owner
/// keeps all its state to itself, and while it polls, no other thread is involved. A link's
/// `closed` comes after all that any link had been sent before it ended. Each pass reads the
/// links from oldest to newest.
class Exchange final : public fabric::Endpoint {
 public:
  /// `on_mail` runs on any thread, under the lock that has_mail() takes. `pollers` may be null.
  Exchange(std::shared_ptr<fabric::PollSet> poll_set, std::function<void()> on_mail);

  /// If nothing listens there, the link is closed.
  LinkId connect(fabric::Address to, std::string_view port);
  /// For a Listener.
  fabric::Listener::Accept acceptor();
  /// Nothing if the link has ended.
  std::optional<fabric::Address> peer(LinkId link);
  /// As in a debugger.
  bool is_peer_stopped(LinkId link);

  /// Keeps what the channel has no room for. Does nothing if the link has ended.
  void send(LinkId link, Frame frame, ConstBytes body = {});

  /// Replaces `mail` with what has arrived, if anything has.
  bool collect(Mail& mail) { return waiting_.load(std::memory_order_relaxed) && swap_out(mail); }
  bool has_mail() const;

  void close(LinkId link);
  /// The owner's last call.
  void close_all();

 private:
  struct Outgoing {
    Frame frame;
    std::vector<std::byte> body;
    size_t sent;
  };
  struct Link {
    LinkId id;
    std::unique_ptr<fabric::Channel> channel;
    std::deque<Outgoing> backlog;
    std::vector<std::byte> partial;  // the fragments so far of a long message
    bool ended = false;
  };

  bool progress() override SOFTDPU_REQUIRES(mutex_);
  LinkId add(std::unique_ptr<fabric::Channel> channel);
  Link* find(LinkId id) SOFTDPU_REQUIRES(mutex_);
  bool receive(Link& link) SOFTDPU_REQUIRES(mutex_);
  static bool send_backlog(Link& link);
  void post(LinkId from, Frame frame, ConstBytes body) SOFTDPU_REQUIRES(mutex_);
  bool swap_out(Mail& mail);

  const std::function<void()> on_mail_;
  std::vector<std::unique_ptr<Link>> links_ SOFTDPU_GUARDED_BY(mutex_);
  uint64_t last_link_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  Mail arrived_ SOFTDPU_GUARDED_BY(mutex_);
  std::atomic<bool> waiting_{false};  // a hint that `arrived_` has letters; the lock orders them
};

}  // namespace softdpu::urom
