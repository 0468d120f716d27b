// SPDX-License-Identifier: Apache-2.0
#include "dpdk/devices.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace softdpu::dpdk {
namespace {

template <class Info, auto destroy>
struct InfoList {
  Info** begin() const { return entries.get(); }
  Info** end() const { return entries.get() + count; }

  Owned<Info*, destroy> entries;
  uint32_t count = 0;
};

auto list_devices() {
  InfoList<doca_devinfo, doca_devinfo_destroy_list> list;
  doca_devinfo** entries = nullptr;
  require(doca_devinfo_create_list(&entries, &list.count), "list the devices");
  list.entries.reset(entries);
  return list;
}

auto list_representors(doca_dev* parent) {
  InfoList<doca_devinfo_rep, doca_devinfo_rep_destroy_list> list;
  doca_devinfo_rep** entries = nullptr;
  require(doca_devinfo_rep_create_list(parent, DOCA_DEVINFO_REP_FILTER_NET, &entries, &list.count),
          "list the representors");
  list.entries.reset(entries);
  return list;
}

FunctionId listed_id(const doca_devinfo* device) {
  uint16_t id = 0;
  require(doca_devinfo_get_vhca_id(device, &id), "use the device");
  return FunctionId{id};
}

FunctionId listed_id(const doca_devinfo_rep* representor) {
  uint16_t id = 0;
  require(doca_devinfo_rep_get_vhca_id(representor, &id), "use the representor");
  return FunctionId{id};
}

doca_pci_func_type type_of(const doca_devinfo_rep* representor) {
  doca_pci_func_type type{};
  require(doca_devinfo_rep_get_pci_func_type(representor, &type), "use the representor");
  return type;
}

Representor open_listed(doca_devinfo_rep* listed) {
  doca_dev_rep* opened = nullptr;
  require(doca_dev_rep_open(listed, &opened), "open the representor");
  return Representor(opened);
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<uint16_t> consume_number(std::string_view& text) {
  uint16_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

/// Reads "3" or "[0-2,5]". Empty if it is neither.
std::vector<uint16_t> consume_numbers(std::string_view& text) {
  std::vector<uint16_t> numbers;
  const bool is_list = consume(text, "[");
  do {
    const std::optional<uint16_t> first = consume_number(text);
    const std::optional<uint16_t> last = consume(text, "-") ? consume_number(text) : first;
    if (!first || !last || *last < *first) return {};
    for (unsigned number = *first; number <= *last; ++number) numbers.push_back(number);
  } while (is_list && consume(text, ","));
  if (is_list && !consume(text, "]")) return {};
  return numbers;
}

/// A sub-function has its parent's address, so only its index names it.
std::string dpdk_name(const doca_devinfo* device) {
  uint32_t index = 0;
  if (doca_devinfo_get_sf_index(device, &index) == DOCA_SUCCESS)
    return "auxiliary:mlx5_core.sf." + std::to_string(index);
  std::array<char, DOCA_DEVINFO_PCI_ADDR_SIZE> address{};
  require(doca_devinfo_get_pci_addr_str(device, address.data()), "use the device");
  return address.data();
}

}  // namespace

FunctionId id_of(const doca_dev* device) {
  const doca_devinfo* info = doca_dev_as_devinfo(device);
  if (!info) throw Refusal(DOCA_ERROR_INVALID_VALUE, "cannot use the device");
  return listed_id(info);
}

FunctionId id_of(doca_dev_rep* representor) {
  const doca_devinfo_rep* info = doca_dev_rep_as_devinfo(representor);
  if (!info) throw Refusal(DOCA_ERROR_INVALID_VALUE, "cannot use the representor");
  return listed_id(info);
}

std::vector<FunctionId> listed_devices() {
  std::vector<FunctionId> ids;
  for (const doca_devinfo* device : list_devices()) ids.push_back(listed_id(device));
  return ids;
}

std::optional<FunctionId> device_named(std::string_view devargs) {
  std::string_view written = devargs.substr(0, devargs.find(','));
  consume(written, "pci:");
  std::string name(written);
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  if (name.starts_with("mlx5_core.")) name.insert(0, "auxiliary:");
  if (name.find(':') == 2) name.insert(0, "0000:");
  std::string known;
  for (const doca_devinfo* device : list_devices()) {
    if (dpdk_name(device) == name) return listed_id(device);
    known += " " + dpdk_name(device);
  }
  if (name == "0000:00:00.0" || name == "auxiliary:" || name == "auxiliary:mlx5_core.sf.0")
    return std::nullopt;
  throw Refusal(DOCA_ERROR_NOT_FOUND,
                "there is no device " + name + "; the side that --side chose has" + known);
}

std::vector<Representor> open_representors(doca_dev* parent, std::string_view devargs) {
  constexpr std::string_view key = "representor=";
  constexpr uint16_t host_pf = 65535;  // as mlx5 numbers it
  const size_t start = devargs.find(key);
  if (start == std::string_view::npos) return {};
  std::string_view text = devargs.substr(start + key.size());
  const std::string written(text);

  // The parent already says which controller and PF.
  if (consume(text, "c")) consume_numbers(text);
  const bool names_pf = consume(text, "pf") && !consume_numbers(text).empty();
  const bool is_sf = consume(text, "sf");
  const bool is_vf = !is_sf && (consume(text, "vf") || !names_pf);
  const std::vector<uint16_t> numbers =
      is_sf || is_vf ? consume_numbers(text) : std::vector{host_pf};
  if (numbers.empty() || !(text.empty() || text.starts_with(','))) {
    throw Refusal(DOCA_ERROR_INVALID_VALUE,
                  "the representor is '" + written + "', but must be like pf0, sf2 or pf0vf[0-1]");
  }

  const auto list = list_representors(parent);
  std::vector<Representor> opened;
  for (const uint16_t number : numbers) {
    const auto found = std::ranges::find_if(list, [&](const doca_devinfo_rep* listed) {
      if (!is_sf && number == host_pf) return type_of(listed) == DOCA_PCI_FUNC_TYPE_PF;
      return number_of(listed, is_sf ? DOCA_PCI_FUNC_TYPE_SF : DOCA_PCI_FUNC_TYPE_VF) == number;
    });
    if (found == list.end() && !is_sf && !is_vf)
      continue;  // programs name the PFs in case there are any
    if (found == list.end()) {
      throw Refusal(DOCA_ERROR_NOT_FOUND, std::string("the device has no representor ") +
                                              (is_sf ? "sf" : "vf") + std::to_string(number));
    }
    opened.push_back(open_listed(*found));
  }
  return opened;
}

Device open_device(FunctionId id) {
  for (doca_devinfo* listed : list_devices()) {
    if (listed_id(listed) != id) continue;
    doca_dev* opened = nullptr;
    require(doca_dev_open(listed, &opened), "open the device");
    return Device(opened);
  }
  throw Refusal(DOCA_ERROR_NOT_FOUND, "the device is not listed");
}

Representor open_representor(doca_dev* parent, FunctionId id) {
  for (doca_devinfo_rep* listed : list_representors(parent)) {
    if (listed_id(listed) == id) return open_listed(listed);
  }
  throw Refusal(DOCA_ERROR_NOT_FOUND, "the device has no such representor");
}

std::optional<uint16_t> number_of(const doca_devinfo_rep* representor, doca_pci_func_type type) {
  if (type_of(representor) != type) return std::nullopt;
  // Only the interface's name, such as pf0vf1, has a VF's number.
  std::array<char, DOCA_DEVINFO_IFACE_NAME_SIZE> name{};
  require(doca_devinfo_rep_get_iface_name(representor, name.data(), name.size()),
          "use the representor");
  std::string_view digits = name.data();
  digits.remove_prefix(digits.rfind('f') + 1);
  return consume_number(digits);
}

}  // namespace softdpu::dpdk
