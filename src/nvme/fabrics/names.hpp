#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace softdpu::nvmf {

/// Text that is safe on a terminal, on one line of a log and in JSON: control characters, broken
/// UTF-8 and the backslash become \xNN. All that a peer sends goes through this before it is shown.
std::string printable(std::string_view text);

/// The text of a fixed-size field, without its padding of NULs or spaces.
std::string_view text_of(std::span<const char> field);
/// Fills a fixed-size field, cutting the text if it must.
void set_text(std::span<char> field, std::string_view text, char padding);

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
