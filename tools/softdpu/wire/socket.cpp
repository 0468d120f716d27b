// SPDX-License-Identifier: Apache-2.0
// softdpu wire socket

#include <arpa/inet.h>

#include <cstring>

#include "../interruptions.hpp"
#include "../output.hpp"
#include "commands.hpp"
#include "ends.hpp"
#include "relay.hpp"
#include "unix_socket.hpp"

namespace softdpu::command {
namespace {

/// Each datagram is a frame.
class DatagramSocket final : public Attachment {
 public:
  DatagramSocket(const std::string& path, const std::string& peer)
      : has_fixed_peer_(!peer.empty()),
        peer_(has_fixed_peer_ ? UnixAddress::of(peer) : UnixAddress{}),
        socket_(path, SOCK_DGRAM) {}

  std::optional<wire::Octets> receive() override {
    UnixAddress sender{.length = sizeof(sockaddr_un)};
    const ssize_t size = recvfrom(socket_.get(), buffer_.data(), buffer_.size(), 0,
                                  reinterpret_cast<sockaddr*>(&sender.name), &sender.length);
    if (size < 0) return std::nullopt;
    if (!has_fixed_peer_ && sender.has_name()) peer_ = sender;
    return wire::Octets(buffer_).first(size);
  }

  Sent send(wire::Octets frame) override {
    if (!peer_.has_name()) return Sent::nobody_there;
    if (sendto(socket_.get(), frame.data(), frame.size(), 0, peer_.get(), peer_.length) >= 0)
      return Sent::yes;
    if (errno != EAGAIN) return Sent::nobody_there;
    find_what_is_full();
    return Sent::no_room;
  }

  int input() const override { return socket_.get(); }
  int output() const override { return probe_ ? probe_.get() : socket_.get(); }

 private:
  /// It is our own buffer, or the peer's queue. Only a socket that is connected to the peer can
  /// poll the second, and ours must stay open to other senders.
  void find_what_is_full() {
    probe_ = {};
    if (pollfd own{socket_.get(), POLLOUT, 0}; poll(&own, 1, 0) == 0) return;
    Fd probe = make_unix_socket(SOCK_DGRAM);
    if (connect(probe.get(), peer_.get(), peer_.length) == 0) probe_ = std::move(probe);
  }

  const bool has_fixed_peer_;
  UnixAddress peer_;
  const BoundSocket socket_;
  Fd probe_;
  std::vector<uint8_t> buffer_ = std::vector<uint8_t>(fabric::max_payload);
};

/// Serves one client at a time. Each frame follows its length, in 4 big-endian bytes.
class StreamSocket final : public Attachment {
 public:
  explicit StreamSocket(const std::string& path) : listener_(path, SOCK_STREAM) {
    if (listen(listener_.get(), SOMAXCONN) != 0) throw_errno("listen at " + path);
  }

  std::optional<wire::Octets> receive() override {
    if (!has_client() || !fill_to(length_size)) return std::nullopt;
    uint32_t length = 0;
    std::memcpy(&length, incoming_.data(), length_size);
    length = ntohl(length);
    if (length > incoming_.size() - length_size) {
      fmt::print(stderr,
                 "softdpu: closed a connection that announced a frame of {} bytes; each frame must "
                 "follow its length, in 4 big-endian bytes\n",
                 length);
      hang_up();
      return std::nullopt;
    }
    if (!fill_to(length_size + length)) return std::nullopt;
    filled_ = 0;
    return wire::Octets(incoming_).subspan(length_size, length);
  }

  Sent send(wire::Octets frame) override {
    if (!has_client()) return Sent::nobody_there;
    if (outgoing_.empty()) {
      const auto length = std::bit_cast<std::array<uint8_t, length_size>>(htonl(frame.size()));
      outgoing_.assign(length.begin(), length.end());
      outgoing_.insert(outgoing_.end(), frame.begin(), frame.end());
    }
    const ssize_t size = ::send(client_.get(), outgoing_.data(), outgoing_.size(), MSG_NOSIGNAL);
    if (size < 0 && errno == EAGAIN) return Sent::no_room;
    // A client that has gone may have left frames to read, so it is receive() that hangs up.
    outgoing_.erase(outgoing_.begin(), size < 0 ? outgoing_.end() : outgoing_.begin() + size);
    return size < 0 ? Sent::nobody_there : outgoing_.empty() ? Sent::yes : Sent::no_room;
  }

  int input() const override { return client_ ? client_.get() : listener_.get(); }

 private:
  static constexpr size_t length_size = 4;
  /// More than QEMU ever sends. The port counts those that are too long for it.
  static constexpr size_t longest_announced = 128 << 10;

  bool has_client() {
    if (!client_)
      client_ = Fd::try_open(
          [&] { return accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK); });
    return static_cast<bool>(client_);
  }

  bool fill_to(size_t wanted) {
    while (filled_ < wanted) {
      const ssize_t size = recv(client_.get(), &incoming_[filled_], wanted - filled_, 0);
      if (size == 0 || (size < 0 && errno != EAGAIN)) hang_up();
      if (size <= 0) return false;
      filled_ += size;
    }
    return true;
  }

  void hang_up() {
    client_ = {};
    filled_ = 0;
    outgoing_.clear();
  }

  const BoundSocket listener_;
  Fd client_;
  std::vector<uint8_t> incoming_ = std::vector<uint8_t>(length_size + longest_announced);
  size_t filled_ = 0;
  std::vector<uint8_t> outgoing_;  // what is left of the frame that is being sent
};

std::unique_ptr<Attachment> make_attachment(const WireOptions& options) {
  if (options.stream) return std::make_unique<StreamSocket>(options.path);
  return std::make_unique<DatagramSocket>(options.path, options.peer);
}

}  // namespace

void attach_socket(const WireOptions& options) {
  const wire::End end = find_end(options.end);
  const std::unique_ptr<Attachment> attachment = make_attachment(options);
  HubWatch watch(HubWatch::Signals::catch_signals);
  Relay relay(watch, end, *attachment);
  print(fmt::format("softdpu: listening at {} for {}\n", printable(options.path), name_of(end)));
  relay.run([] { return interruption() != 0; });
}

}  // namespace softdpu::command
