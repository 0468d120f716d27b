// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <string>

#include "tunnel/socket.hpp"

namespace softdpu::tunnel {

/// The secret that both ends of a link hold.
class Key {
 public:
  /// Throws, with the cause, if the file cannot serve.
  explicit Key(const std::string& path);

  using Digest = std::array<unsigned char, 32>;
  Digest sign(const std::string& text) const;

 private:
  std::string secret_;
};

/// Signed messages between two ends that have proved that they hold the key, which never crosses.
///
/// Each end sends a fixed mark and 32 random bytes. A signature is an HMAC-SHA-256 of both ends'
/// random bytes, the sender's role, the message's number and its text; so none is of use in another
/// place. The proofs are the signatures of an empty text. The caller's comes first, so that a
/// stranger who calls is given nothing against which to try keys.
///
/// All of this stays the same in every release, so that any two can name their versions.
class Conversation {
 public:
  /// Throws unless the far side proves itself.
  Conversation(const Socket& socket, const Key& key, bool has_listened);

  void say(const std::string& text);
  std::string hear();
  std::string trade(const std::string& ours) {
    say(ours);
    return hear();
  }

 private:
  Key::Digest signature(bool of_listener, uint64_t number, const std::string& text) const;
  void send_signature(const std::string& text);
  bool receive_signature(const std::string& text);

  const Socket& socket_;
  const Key& key_;
  const bool has_listened_;
  std::string challenges_;
  uint64_t said_ = 0, heard_ = 0;
};

}  // namespace softdpu::tunnel
