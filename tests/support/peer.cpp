// SPDX-License-Identifier: Apache-2.0
#include "support/peer.hpp"

#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <stdexcept>

#include "support/command.hpp"
#include "support/confinement.hpp"

namespace softdpu::test {
namespace {

constexpr int wire_descriptor = 3;

std::map<std::string_view, PeerBody>& roles() {
  static std::map<std::string_view, PeerBody> all;
  return all;
}

void receive_exactly(int socket, void* bytes, size_t size) {
  for (size_t got = 0; got < size;) {
    const ssize_t count = recv(socket, static_cast<char*>(bytes) + got, size - got, 0);
    if (count <= 0 && (count == 0 || errno != EINTR)) {
      throw std::runtime_error("the other process of this test has gone");
    }
    if (count > 0) got += count;
  }
}

}  // namespace

void Wire::send_bytes(const void* bytes, size_t size) const {
  std::string frame(reinterpret_cast<const char*>(&size), sizeof size);
  frame.append(static_cast<const char*>(bytes), size);
  EXPECT_EQ(::send(socket_, frame.data(), frame.size(), MSG_NOSIGNAL), ssize_t(frame.size()));
}

std::string Wire::receive_bytes() const {
  size_t size = 0;
  receive_exactly(socket_, &size, sizeof size);
  std::string bytes(size, '\0');
  receive_exactly(socket_, bytes.data(), size);
  return bytes;
}

Role::Role(const char* name, PeerBody body) : name(name) { roles().emplace(name, body); }

void play_role(std::string_view name) { roles().at(name)(Wire(wire_descriptor)); }

Peer::Peer(const Role& role, const std::vector<std::string>& environment) : Wire(-1) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::runtime_error("cannot make a socket pair");
  }
  pid_ = spawn({"/proc/self/exe", std::string("--role=") + role.name}, peers_place() + environment,
               {{ends[1], wire_descriptor}}, peers_get_containers());
  close(ends[1]);
  socket_ = ends[0];
}

Peer::~Peer() {
  shutdown(socket_, SHUT_WR);
  if (pid_ != 0 && (testing::Test::HasFatalFailure() || std::uncaught_exceptions() > 0)) kill();
  if (pid_ != 0) {
    EXPECT_EQ(join(), 0) << "the peer failed";
  }
  close(socket_);
}

int Peer::join() { return wait_for(std::exchange(pid_, 0)); }

void Peer::kill() {
  ::kill(pid_, SIGKILL);
  join();
}

void Peer::stop() const {
  ::kill(pid_, SIGSTOP);
  waitpid(pid_, nullptr, WUNTRACED);
}

void Peer::resume() const {
  ::kill(pid_, SIGCONT);
  // It may exit at once, and its status must then be left for join().
  siginfo_t change{};
  waitid(P_PID, pid_, &change, WCONTINUED | WEXITED | WNOWAIT);
}

}  // namespace softdpu::test
