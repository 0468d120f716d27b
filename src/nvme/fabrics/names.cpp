// SPDX-License-Identifier: Apache-2.0
#include "nvme/fabrics/names.hpp"

#include <fmt/format.h>
#include <nvme/types.h>
#include <uuid.h>

#include <fmt/ranges.h>
#include <algorithm>

#include "nvme/fabrics/text.hpp"

namespace softdpu::nvmf {
namespace {

/// In `form`, a 9 stands for any digit.
bool starts_like(std::string_view text, std::string_view form) {
  return std::ranges::equal(text.substr(0, form.size()), form, [](char found, char wanted) {
    return wanted == '9' ? found >= '0' && found <= '9' : found == wanted;
  });
}

}  // namespace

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
