#include "nvme/fabrics/names.hpp"

#include <fmt/format.h>
#include <nvme/types.h>
#include <uuid.h>

#include <algorithm>
#include <bit>

namespace softdpu::nvmf {
namespace {

bool steers_the_terminal(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
  const bool breaks_or_reorders =
      (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return control || breaks_or_reorders;
}

/// How many bytes the character at the front has, or 0 if it must be escaped.
size_t plain_character(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  if (lead < 0x80) return lead == '\\' || steers_the_terminal(lead) ? 0 : 1;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const bool valid = code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return valid && !steers_the_terminal(code) ? length : 0;
}

/// In `form`, a 9 stands for any digit.
bool starts_like(std::string_view text, std::string_view form) {
  return std::ranges::equal(text.substr(0, form.size()), form, [](char found, char wanted) {
    return wanted == '9' ? found >= '0' && found <= '9' : found == wanted;
  });
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t length = plain_character(text);
    shown += length > 0 ? std::string(text.substr(0, length))
                        : fmt::format("\\x{:02x}", static_cast<uint8_t>(text.front()));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

std::string_view text_of(std::span<const char> field) {
  std::string_view text(field.data(), field.size());
  text = text.substr(0, text.find('\0'));
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

void set_text(std::span<char> field, std::string_view text, char padding) {
  std::ranges::fill(field, padding);
  text.copy(field.data(), field.size());
}

std::string unusable_nqn(std::string_view nqn) {
  if (nqn.empty()) return "an NQN cannot be empty";
  if (nqn.size() > NVMF_NQN_SIZE) {
    return fmt::format("an NQN has at most {} bytes, and this has {}", NVMF_NQN_SIZE, nqn.size());
  }
  return {};
}

std::string malformed_nqn(std::string_view nqn) {
  if (std::string why = unusable_nqn(nqn); !why.empty()) return why;
  if (printable(nqn) != nqn || nqn.find(' ') != std::string_view::npos) {
    return fmt::format("'{}' has a space, a backslash, a control character or broken UTF-8",
                       printable(nqn));
  }
  constexpr std::string_view form = "nqn.9999-99.";
  if (!starts_like(nqn, form) || nqn.size() == form.size() || nqn[form.size()] == ':') {
    return fmt::format(
        "'{}' is not of the form nqn.YYYY-MM.REVERSED-DOMAIN:NAME, as in "
        "nqn.2025-01.com.example:disk",
        nqn);
  }
  return {};
}

Uuid Uuid::of(std::string_view name) {
  Uuid urls;
  uuid_copy(urls.bytes.data(), *uuid_get_template("url"));
  return urls.child(name);
}

Uuid Uuid::child(std::string_view name) const {
  Uuid derived;
  uuid_generate_sha1(derived.bytes.data(), bytes.data(), name.data(), name.size());
  return derived;
}

std::string Uuid::text() const {
  std::array<char, UUID_STR_LEN> digits{};
  uuid_unparse_lower(bytes.data(), digits.data());
  return digits.data();
}

std::string Uuid::hex() const { return fmt::format("{:02x}", fmt::join(bytes, "")); }

}  // namespace softdpu::nvmf
