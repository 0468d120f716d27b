// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "fabric/process/listener.hpp"
#include "fabric/progress/endpoint.hpp"
#include "fuzz/target.hpp"

namespace softdpu::test {

/// One thing that a peer does to a channel. An input for a channel is a run of these.
struct Move {
  enum class Kind : uint8_t { send, register_0, register_1, consume };

  /// The payload begins with `front`, and has `size` bytes if that is more.
  template <fabric::MessageHeader Header>
  static Move send(const Header& header, size_t size = 0, std::string_view front = {}) {
    Move move{.size = static_cast<uint16_t>(std::max(size, front.size()))};
    move.set_header(header);
    front.copy(move.front.data(), move.front.size());
    return move;
  }
  static Move note(size_t index, uint64_t value);
  static Move consume() { return {.kind = Kind::consume}; }

  /// The first few of an input, with their kinds and sizes brought into range.
  static std::vector<Move> all_in(Input input);
  static constexpr size_t most = 16;

  template <fabric::MessageHeader Header>
  Header header() const {
    return Input({raw_header.data(), raw_header.size()}).take<Header>();
  }
  template <fabric::MessageHeader Header>
  void set_header(const Header& header) {
    std::memcpy(raw_header.data(), &header, sizeof header);
  }
  std::string payload() const;

  std::array<char, fabric::header_size> raw_header{};  // or a note's value
  std::array<char, 37> front{};
  Kind kind = Kind::send;
  uint16_t size = 0;
};

/// The end of a channel that does what an input says, whatever the protocol allows.
class Puppet final : public fabric::Endpoint {
 public:
  struct Heard {
    std::string header, payload;
  };

  /// Closes the channel when the last copy goes.
  static std::shared_ptr<Puppet> holding(std::unique_ptr<fabric::Channel> channel);

  /// A message that the ring has no room for is left out, and gives false.
  bool play(const Move& move);
  bool send(const Move& move, std::string_view payload);

  /// Waits until the other end has consumed all that was sent, or has hung up, and returns what it
  /// sent meanwhile. `nudge` may run that end on this thread.
  std::vector<Heard> settle(const std::function<void()>& nudge = [] {});

  bool ended() const;
  void close();

 private:
  bool progress() override { return false; }

  std::unique_ptr<fabric::Channel> channel_;  // under the lock
};

/// A port where the library opens channels to a puppet.
class PuppetPort {
 public:
  /// `listen` is Listener::open or Listener::publish.
  explicit PuppetPort(std::string port,
                      decltype(fabric::Listener::open)& listen = fabric::Listener::open);

  /// Waits for the next channel.
  std::shared_ptr<Puppet> accept();

 private:
  std::mutex mutex_;  // guards `called_`, which the service thread sets
  std::shared_ptr<Puppet> called_;
  std::unique_ptr<fabric::Listener> listener_;
};

/// libsoftdpu's address, once it has joined the fabric. fabric::self() is the puppets' own.
fabric::Address library_node();

}  // namespace softdpu::test
