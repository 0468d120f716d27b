// SPDX-License-Identifier: Apache-2.0
#include "doca/argp/devices.hpp"

#include <algorithm>
#include <memory>
#include <set>

#include "base/util/immortal.hpp"
#include "doca/argp/device_name.hpp"
#include "doca/argp/parent_devices.hpp"
#include "doca/argp/rules.hpp"
#include "profile/profile.hpp"

namespace softdpu::argp {
namespace {

/// A sub-function has its parent's address, so only its index names it.
bool is_named(const doca_devinfo* device, const DeviceName& name) {
  doca_pci_func_type type = DOCA_PCI_FUNC_TYPE_PF;
  doca_devinfo_get_pci_func_type(device, &type);
  if (type == DOCA_PCI_FUNC_TYPE_SF) {
    uint32_t index = 0;
    return !name.pci && doca_devinfo_get_sf_index(device, &index) == DOCA_SUCCESS &&
           index == name.sf_index;
  }
  std::array<char, DOCA_DEVINFO_PCI_ADDR_SIZE> address{};
  doca_devinfo_get_pci_addr_str(device, address.data());
  return name.pci && name.pci->text() == address.data();
}

/// Programs keep the pointer, even past doca_argp_destroy().
const char* keep_devargs(const std::string& devargs) {
  static Immortal<std::set<std::string>> kept;
  return devargs.empty() ? nullptr : kept->insert(devargs).first->c_str();
}

std::string devices_on(Side side) {
  std::string names;
  for (const DeviceInfo& device : profile().seen_from(side)) {
    names += names.empty() ? "" : ", ";
    names += device.type == DOCA_PCI_FUNC_TYPE_SF ? fmt::format("aux/{}", device.sf_index)
                                                  : "pci/" + device.pci.text();
  }
  return names.empty() ? "none" : names;
}

Result<doca_devinfo*> find_device(const Step& step, const DeviceName& name,
                                  std::span<doca_devinfo*> list) {
  for (doca_devinfo* device : list) {
    if (is_named(device, name)) return device;
  }
  const std::string known = settings().system_rdma
                                ? "doca_caps lists this machine's devices"
                                : fmt::format("The host has {}; the DPU has {}",
                                              devices_on(Side::host), devices_on(Side::dpu));
  return misuse(rules::argp_device_exists, "{} is '{}', which the {} side does not have. {}",
                step.origin, step.value, side_name(settings().side), known);
}

/// The vHCA ids of the functions that `name` stands for. VFs are numbered in the profile's order.
Result<std::vector<uint16_t>> find_representors(const Step& step, const doca_devinfo* parent,
                                                const RepresentorName& name) {
  uint16_t parent_id = 0;
  SOFTDPU_TRY(Status(doca_devinfo_get_vhca_id(parent, &parent_id)));
  const DeviceInfo* known = profile().find(parent_id);
  const DeviceInfo device = known ? *known : DeviceInfo{};
  std::vector<std::pair<uint32_t, uint16_t>> numbered;
  std::string all;
  uint32_t vf_count = 0;
  for (const uint16_t id : device.represents) {
    const DeviceInfo& function = *profile().find(id);
    const bool is_vf = function.type == DOCA_PCI_FUNC_TYPE_VF;
    const uint32_t number = is_vf ? vf_count++ : function.sf_index;
    if (function.type == name.type) numbered.emplace_back(number, id);
    all += fmt::format("{}pf{}", all.empty() ? "" : ", ", device.pci.function);
    if (function.type != DOCA_PCI_FUNC_TYPE_PF)
      all += fmt::format("{}{}", is_vf ? "vf" : "sf", number);
  }
  std::vector<uint16_t> ids;
  for (const auto& [first, last] : name.ranges) {
    for (uint64_t number = first; number <= last; ++number) {
      const auto found = std::ranges::find(numbered, number, &std::pair<uint32_t, uint16_t>::first);
      if (found == numbered.end()) {
        return misuse(rules::argp_device_exists,
                      "{} is '{}', but that {} device's representors are: {}", step.origin,
                      step.value, side_name(device.side), all.empty() ? "none" : all);
      }
      ids.push_back(found->second);
    }
  }
  return ids;
}

Result<doca_dev*> open_device(doca_devinfo* info, const DeviceOpener& opener) {
  doca_dev* dev = nullptr;
  SOFTDPU_TRY(Status(opener.callback ? opener.callback(info, opener.context, &dev)
                                     : doca_dev_open(info, &dev)));
  return dev;
}

Result<doca_dev_rep*> open_representor(doca_dev* dev, uint16_t id) {
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  SOFTDPU_TRY(
      Status(doca_devinfo_rep_create_list(dev, DOCA_DEVINFO_REP_FILTER_NET, &list, &count)));
  const std::unique_ptr<doca_devinfo_rep*, decltype(&doca_devinfo_rep_destroy_list)> owner(
      list, doca_devinfo_rep_destroy_list);
  for (doca_devinfo_rep* info : std::span(list, count)) {
    uint16_t listed = 0;
    if (doca_devinfo_rep_get_vhca_id(info, &listed) != DOCA_SUCCESS || listed != id) continue;
    doca_dev_rep* representor = nullptr;
    SOFTDPU_TRY(Status(doca_dev_rep_open(info, &representor)));
    return representor;
  }
  return DOCA_ERROR_NOT_FOUND;
}

}  // namespace

Status open_devices(const Step& step, const DeviceOpener& opener,
                    const std::function<Status(void*)>& deliver) {
  const bool with_representor = step.flag->type == DOCA_ARGP_TYPE_DEVICE_REP;
  const std::optional<DeviceName> name = DeviceName::parse(step.value, with_representor);
  if (!name) {
    return misuse(
        rules::argp_value_is_valid, "{} is '{}', but must be like {}", step.origin, step.value,
        with_representor ? "pci/03:00.0,pf0 or pci/03:00.0,pf0vf[0-1]" : "pci/03:00.0 or aux/2");
  }
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  SOFTDPU_TRY(Status(doca_devinfo_create_list(&list, &count)));
  const std::unique_ptr<doca_devinfo*, decltype(&doca_devinfo_destroy_list)> owner(
      list, doca_devinfo_destroy_list);
  const Result<doca_devinfo*> device = find_device(step, *name, {list, count});
  SOFTDPU_TRY(device);
  if (!with_representor) {
    const Result<doca_dev*> dev = open_device(*device, opener);
    SOFTDPU_TRY(dev);
    doca_argp_device_ctx context{*dev, keep_devargs(name->devargs)};
    return deliver(&context);
  }
  const Result<std::vector<uint16_t>> ids = find_representors(step, *device, name->representor);
  SOFTDPU_TRY(ids);
  for (const uint16_t id : *ids) {
    const Result<doca_dev*> dev = open_device(*device, opener);
    SOFTDPU_TRY(dev);
    const Result<doca_dev_rep*> representor = open_representor(*dev, id);
    if (!representor.ok()) doca_dev_close(*dev);
    SOFTDPU_TRY(representor);
    close_at_exit(*dev);
    doca_argp_device_rep_ctx context{{*dev, keep_devargs(name->devargs)}, *representor};
    SOFTDPU_TRY(deliver(&context));
  }
  return {};
}

}  // namespace softdpu::argp
