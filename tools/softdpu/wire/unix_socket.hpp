// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <string>

#include "base/os/fd.hpp"

namespace softdpu::command {

struct UnixAddress {
  /// Throws if the path is too long for a socket.
  static UnixAddress of(const std::string& path);

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&name); }
  bool has_name() const { return length > sizeof name.sun_family; }

  sockaddr_un name{};
  socklen_t length = 0;
};

/// One that does not block. `type` is SOCK_DGRAM or SOCK_STREAM.
Fd make_unix_socket(int type);

/// A socket at a path, which only this user can reach, and which goes with the object.
class BoundSocket {
 public:
  /// Replaces a socket that a dead process left there, and nothing else. It changes the umask for a
  /// moment, so make it before any thread.
  BoundSocket(std::string path, int type);
  ~BoundSocket();
  BoundSocket(const BoundSocket&) = delete;
  BoundSocket& operator=(const BoundSocket&) = delete;

  int get() const { return socket_.get(); }

 private:
  const std::string path_;
  const Fd socket_;
};

}  // namespace softdpu::command
