// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace softdpu::test {

/// The socket between a test and its peer, for blobs and for keeping in step.
/// Receiving throws if the other side has gone, which fails the test.
class Wire {
 public:
  explicit Wire(int socket) : socket_(socket) {}

  void send_bytes(const void* bytes, size_t size) const;
  std::string receive_bytes() const;

  template <class Value>
  void send(const Value& value) const {
    static_assert(std::is_trivially_copyable_v<Value>);
    send_bytes(&value, sizeof value);
  }
  template <class Value>
  Value receive() const {
    Value value{};
    receive_bytes().copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  void signal() const { send('.'); }
  void await() const { receive_bytes(); }
  /// Returns once both sides have called it.
  void meet() const {
    signal();
    await();
  }

 protected:
  int socket_;
};

using PeerBody = void (*)(const Wire& parent);

struct Role {
  Role(const char* name, PeerBody body);
  const char* name;
};

/// A second process on the test's fabric, running a role that SOFTDPU_PEER defined.
class Peer : public Wire {
 public:
  /// `environment` holds NAME=VALUE entries, such as "SOFTDPU_SIDE=dpu".
  explicit Peer(const Role& role, const std::vector<std::string>& environment = {});
  /// Waits for the peer, unless it was killed or joined; a failure in it fails the test.
  ~Peer();
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;

  /// Waits for it to end. Returns its exit status, or 128 plus the signal.
  int join();
  /// Each returns once the signal has taken effect.
  void kill();
  void stop() const;
  void resume() const;

  pid_t pid() const { return pid_; }

 private:
  pid_t pid_ = 0;
};

/// Runs a role in this process; for the tests' main().
void play_role(std::string_view name);

}  // namespace softdpu::test

/// Defines a role. Its body has `parent`, a Wire, and may use GoogleTest's assertions.
#define SOFTDPU_PEER(role)                              \
  void play_##role(const ::softdpu::test::Wire&);       \
  const ::softdpu::test::Role role(#role, play_##role); \
  void play_##role([[maybe_unused]] const ::softdpu::test::Wire& parent)
