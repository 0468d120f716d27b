// SPDX-License-Identifier: Apache-2.0
#include "unix_socket.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace softdpu::command {
namespace {

void remove_abandoned_socket(const std::string& path) {
  struct stat facts {};
  if (lstat(path.c_str(), &facts) != 0) return;
  if (!S_ISSOCK(facts.st_mode))
    throw std::runtime_error(path + " exists and is not a socket; choose another path");
  // A datagram socket makes no connection, so a live owner notices nothing.
  const UnixAddress address = UnixAddress::of(path);
  const Fd probe = make_unix_socket(SOCK_DGRAM);
  if (connect(probe.get(), address.get(), address.length) == 0 || errno != ECONNREFUSED)
    throw std::runtime_error("another process has the socket " + path);
  if (unlink(path.c_str()) != 0) throw_errno("replace " + path);
}

}  // namespace

UnixAddress UnixAddress::of(const std::string& path) {
  UnixAddress address{.name = {.sun_family = AF_UNIX}, .length = sizeof(sockaddr_un)};
  if (path.size() >= sizeof address.name.sun_path)
    throw std::runtime_error(fmt::format("{} has {} bytes, and a socket's path has at most {}",
                                         path, path.size(), sizeof address.name.sun_path - 1));
  path.copy(address.name.sun_path, path.size());
  return address;
}

Fd make_unix_socket(int type) {
  return Fd::open("make a socket",
                  [&] { return socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0); });
}

BoundSocket::BoundSocket(std::string path, int type)
    : path_(std::move(path)), socket_(make_unix_socket(type)) {
  const UnixAddress address = UnixAddress::of(path_);
  remove_abandoned_socket(path_);
  const mode_t usual = umask(0177);
  const int result = bind(get(), address.get(), address.length);
  umask(usual);
  if (result != 0) throw_errno("make the socket " + path_);
}

BoundSocket::~BoundSocket() { unlink(path_.c_str()); }

}  // namespace softdpu::command
