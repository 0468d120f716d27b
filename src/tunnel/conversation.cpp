// SPDX-License-Identifier: Apache-2.0
#include "tunnel/conversation.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <sys/random.h>

#include <cstdio>
#include <memory>

namespace softdpu::tunnel {
namespace {

constexpr std::string_view mark = "softdpu tunnel\r\n";
constexpr size_t shortest_key = 16, longest_key = 1 << 20, longest_text = 1 << 16;

Bytes bytes_of(std::string& text) { return std::as_writable_bytes(std::span(text)); }

}  // namespace

Key::Key(const std::string& path) : secret_(longest_key + 1, '\0') {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (file) secret_.resize(std::fread(secret_.data(), 1, secret_.size(), file.get()));
  if (!file || std::ferror(file.get())) throw_errno("read the key " + path);
  if (secret_.size() > longest_key)
    throw std::runtime_error(fmt::format("the key {} has more than 1 MiB", path));
  if (secret_.size() < shortest_key) {
    throw std::runtime_error(fmt::format(
        "the key {} has {} bytes, and needs at least {}; make one with: head -c 32 /dev/urandom",
        path, secret_.size(), shortest_key));
  }
  // A key that was pasted into an editor on each machine is the same key.
  if (secret_.starts_with("\xef\xbb\xbf")) secret_.erase(0, 3);
  for (const char line_end : {'\n', '\r'}) {
    if (secret_.ends_with(line_end)) secret_.pop_back();
  }
}

Key::Digest Key::sign(const std::string& text) const {
  Digest digest{};
  if (!HMAC(EVP_sha256(), secret_.data(), static_cast<int>(secret_.size()),
            reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(),
            nullptr))
    throw std::runtime_error("OpenSSL offers no HMAC-SHA-256");
  return digest;
}

Conversation::Conversation(const Socket& socket, const Key& key, bool has_listened)
    : socket_(socket), key_(key), has_listened_(has_listened) {
  std::string ours(32, '\0'), theirs = ours, opening(mark);
  if (getrandom(ours.data(), ours.size(), 0) != std::ssize(ours)) throw_errno("get random bytes");
  socket.send(std::as_bytes(std::span<const char>(opening + ours)));
  socket.receive(bytes_of(opening));
  if (opening != mark) throw std::runtime_error("the far side is not a softdpu tunnel");
  socket.receive(bytes_of(theirs));
  challenges_ = has_listened ? ours + theirs : theirs + ours;

  if (!has_listened) send_signature("");
  try {
    if (!receive_signature("")) throw std::runtime_error("the far side has a different key");
  } catch (const HungUp&) {
    if (has_listened) throw;
    throw std::runtime_error("the far side refused our key; both ends need the same key file");
  }
  if (has_listened) send_signature("");
}

Key::Digest Conversation::signature(bool of_listener, uint64_t number,
                                    const std::string& text) const {
  return key_.sign(
      fmt::format("{}{} {} {}", challenges_, of_listener ? "listener" : "caller", number, text));
}

void Conversation::send_signature(const std::string& text) {
  const Key::Digest ours = signature(has_listened_, said_++, text);
  socket_.send(std::as_bytes(std::span(ours)));
}

bool Conversation::receive_signature(const std::string& text) {
  Key::Digest given{};
  socket_.receive(std::as_writable_bytes(std::span(given)));
  return CRYPTO_memcmp(given.data(), signature(!has_listened_, heard_++, text).data(),
                       given.size()) == 0;
}

void Conversation::say(const std::string& text) {
  const auto length = static_cast<uint32_t>(text.size());
  socket_.send(std::as_bytes(std::span(&length, 1)));
  socket_.send(std::as_bytes(std::span(text)));
  send_signature(text);
}

std::string Conversation::hear() {
  uint32_t length = 0;
  socket_.receive(std::as_writable_bytes(std::span(&length, 1)));
  std::string text(std::min<size_t>(length, longest_text), '\0');
  if (length <= longest_text) socket_.receive(bytes_of(text));
  if (length > longest_text || !receive_signature(text))
    throw std::runtime_error("a message was changed on its way");
  return text;
}

}  // namespace softdpu::tunnel
