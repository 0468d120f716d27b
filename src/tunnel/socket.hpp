// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <string>

#include "base/os/fd.hpp"
#include "base/os/wait.hpp"
#include "base/util/bytes.hpp"

namespace softdpu::tunnel {

/// The TCP connection over which two tunnels meet. Failures throw, with their cause.
class Socket {
 public:
  /// `where` is ADDR:PORT, with an IPv6 address in brackets.
  static Socket listen(const std::string& where);
  static Socket connect(const std::string& where);
  /// Has no descriptor if nobody waits.
  Socket accept() const;

  explicit Socket(Fd fd) : fd_(std::move(fd)) {}

  int fd() const { return fd_.get(); }
  std::string own_address() const;
  std::string far_address() const;

  struct Interface {
    std::string name;
    bool by_ipv6;
  };
  Interface interface() const;

  static constexpr std::chrono::seconds meeting_limit{10};
  /// These wait, but only until the time that a meeting may take is over.
  void send(ConstBytes bytes) const;
  void receive(Bytes bytes) const;
  void require_time_left() const;

  /// Something has come, or the connection has ended.
  bool is_readable() const;

 private:
  void await(short event) const;

  Fd fd_;
  Clock::time_point deadline_ = Clock::now() + meeting_limit;
};

/// Socket::receive() throws this at the end of the stream.
struct HungUp : std::runtime_error {
  HungUp() : std::runtime_error("the far side hung up") {}
};

}  // namespace softdpu::tunnel
