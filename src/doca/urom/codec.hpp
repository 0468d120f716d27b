// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <bit>
#include <cstring>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "fabric/channel/ring.hpp"

/// Turns messages into bytes and back. A message is plain data, a string, a vector of messages, or
/// a struct that lists its members in `static auto fields(auto& self)`.
namespace softdpu::urom {

static_assert(std::endian::native == std::endian::little, "domains may span architectures");

inline ConstBytes bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view text_of(ConstBytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

namespace codec {

template <class T>
void put(std::string& out, const T& value) {
  if constexpr (requires { T::fields(value); }) {
    std::apply([&](const auto&... field) { (put(out, field), ...); }, T::fields(value));
  } else if constexpr (std::has_unique_object_representations_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else {
    put(out, uint64_t{value.size()});
    for (const auto& element : value) put(out, element);
  }
}

template <class T>
bool get(ConstBytes& in, T& value) {
  if constexpr (requires { T::fields(value); }) {
    return std::apply([&](auto&... field) { return (get(in, field) && ...); }, T::fields(value));
  } else if constexpr (std::has_unique_object_representations_v<T>) {
    if (in.size() < sizeof value) return false;
    std::memcpy(&value, in.data(), sizeof value);
    in = in.subspan(sizeof value);
    return true;
  } else {
    uint64_t count = 0;
    if (!get(in, count) || count > in.size()) return false;
    value.resize(count);
    for (auto& element : value) {
      if (!get(in, element)) return false;
    }
    return true;
  }
}

}  // namespace codec

template <class Message>
std::string encode(const Message& message) {
  std::string bytes;
  codec::put(bytes, message);
  return bytes;
}

/// Empty if the bytes end too soon. Padding after the message is ignored.
template <class Message>
std::optional<Message> decode(ConstBytes bytes) {
  Message message{};
  if (!codec::get(bytes, message)) return std::nullopt;
  return message;
}

}  // namespace softdpu::urom
