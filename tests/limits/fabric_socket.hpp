// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <filesystem>
#include <string>

namespace softdpu::test {

/// That of the one process on a fabric.
inline std::filesystem::path only_socket_in(const std::filesystem::path& fabric) {
  for (const auto& entry : std::filesystem::directory_iterator(fabric)) {
    if (entry.is_socket()) return entry;
  }
  throw std::runtime_error("no process is on " + fabric.string());
}

/// Stands where a process of the fabric would.
class FabricSocket {
 public:
  static FabricSocket connect_to(const std::filesystem::path& path) {
    return FabricSocket(open_with(connect, path));
  }
  static FabricSocket listen_at(const std::filesystem::path& path) {
    const int made = open_with(bind, path);
    EXPECT_EQ(listen(made, 1), 0);
    return FabricSocket(made);
  }
  ~FabricSocket() { close(fd_); }
  FabricSocket(const FabricSocket&) = delete;
  FabricSocket& operator=(const FabricSocket&) = delete;

  FabricSocket accept() const { return FabricSocket(accept4(fd_, nullptr, nullptr, SOCK_CLOEXEC)); }

  /// Empty once the other end has closed.
  std::string receive() const {
    std::string message(4096, '\0');
    message.resize(std::max<ssize_t>(recv(fd_, message.data(), message.size(), 0), 0));
    return message;
  }
  void send(const std::string& message) const {
    EXPECT_GT(::send(fd_, message.data(), message.size(), MSG_NOSIGNAL), 0);
  }

 private:
  explicit FabricSocket(int fd) : fd_(fd) {}

  template <class Call>
  static int open_with(Call call, const std::filesystem::path& path) {
    std::filesystem::current_path(path.parent_path());  // the whole path might not fit an address
    sockaddr_un address{.sun_family = AF_UNIX};
    path.filename().string().copy(address.sun_path, sizeof address.sun_path - 1);
    const int made = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    EXPECT_EQ(call(made, reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
    return made;
  }

  int fd_;
};

}  // namespace softdpu::test
