// SPDX-License-Identifier: Apache-2.0
#include "doca/argp/device_name.hpp"

#include <charconv>

namespace softdpu::argp {
namespace {

/// Takes text apart from the front.
struct Cursor {
  std::string_view rest;

  bool take(std::string_view prefix) {
    const bool found = rest.starts_with(prefix);
    if (found) rest.remove_prefix(prefix.size());
    return found;
  }
  bool take(uint32_t& number) {
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
    rest = {end, rest.end()};
    return error == std::errc{};
  }
};

std::optional<RepresentorName> take_representor(Cursor& text) {
  uint32_t first = 0, last = 0;
  if (text.take("c") && !text.take(first)) return std::nullopt;
  if (!text.take("pf") || !text.take(first)) return std::nullopt;
  const bool is_vf = text.take("vf");
  if (!is_vf && !text.take("sf")) return RepresentorName{};
  RepresentorName name{is_vf ? DOCA_PCI_FUNC_TYPE_VF : DOCA_PCI_FUNC_TYPE_SF, {}};
  const bool is_list = text.take("[");
  do {
    if (!text.take(first)) return std::nullopt;
    last = first;
    if (is_list && text.take("-") && (!text.take(last) || last < first)) return std::nullopt;
    name.ranges.emplace_back(first, last);
  } while (is_list && text.take(","));
  return !is_list || text.take("]") ? std::optional(name) : std::nullopt;
}

}  // namespace

std::optional<DeviceName> DeviceName::parse(std::string_view written, bool with_representor) {
  Cursor text{written};
  DeviceName name;
  if (text.take("pci/")) {
    const std::string_view address = text.rest.substr(0, text.rest.find(','));
    name.pci = PciAddress::parse(address);
    if (!name.pci) return std::nullopt;
    text.take(address);
  } else if (!text.take("aux/") || !text.take(name.sf_index)) {
    return std::nullopt;
  }
  if (with_representor && text.take(",")) {
    const std::optional<RepresentorName> representor = take_representor(text);
    if (!representor) return std::nullopt;
    name.representor = *representor;
  }
  if (!text.rest.empty() && !text.take(",")) return std::nullopt;
  name.devargs = text.rest;
  return name;
}

}  // namespace softdpu::argp
