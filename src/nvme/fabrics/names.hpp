// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

/// How subsystems, hosts and namespaces are named.
namespace softdpu::nvmf {

/// Why `nqn` cannot be sent as an NQN at all; empty if it can. Other people's names get only this
/// check, since Linux lets a subsystem or host be called anything.
std::string unusable_nqn(std::string_view nqn);
/// Why `nqn` is not of the form that the standard gives; empty if it is.
std::string malformed_nqn(std::string_view nqn);

struct Uuid {
  /// The version 5 UUID of `name`, in the standard name space for URLs.
  static Uuid of(std::string_view name);
  /// The version 5 UUID of `name`, with this one as its name space.
  Uuid child(std::string_view name) const;

  std::string text() const;
  /// 32 digits, with no dashes.
  std::string hex() const;
  bool operator==(const Uuid&) const = default;

  std::array<uint8_t, 16> bytes{};
};

}  // namespace softdpu::nvmf
