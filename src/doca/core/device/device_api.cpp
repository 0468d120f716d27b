// SPDX-License-Identifier: Apache-2.0
#include <cstring>
#include <deque>
#include <map>

#include "base/os/mutex.hpp"
#include "base/util/immortal.hpp"
#include "doca/core/device/capability.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/device/device_facts.hpp"
#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::core {
namespace {

/// A list that the program holds by the address of its array of handles.
template <class Info, class Opaque>
class InfoList final : public Object {
 public:
  static constexpr Kind kind{"devinfo list", Kind::SurvivesFork{}};

  InfoList() : Object(kind) {}

  template <class... Args>
  void add(const Args&... args) {
    handles_.push_back(entries_.emplace_back(args...).template handle_as<Opaque*>());
  }

  static Opaque** publish(std::unique_ptr<InfoList> list, uint32_t& count) {
    count = static_cast<uint32_t>(list->handles_.size());
    list->handles_.push_back(nullptr);  // an empty list needs an address too
    Opaque** array = list->handles_.data();
    const Lock lock(published().mutex);
    published().lists.emplace(array, &handles::adopt(std::move(list)));
    return array;
  }

  static Status destroy(api::Required<Opaque**> array) {
    const Lock lock(published().mutex);
    if (const auto listed = published().lists.extract(array)) {
      handles::destroy(*listed.mapped());
      return {};
    }
    return misuse(rules::device_list_is_live, "{:#x} is no list of {}s, or has been destroyed",
                  reinterpret_cast<uintptr_t>(array.pointer), Info::kind.name);
  }

 private:
  struct Published {
    Mutex mutex;
    std::map<Opaque**, Object*> lists SOFTDPU_GUARDED_BY(mutex);  // the handle table owns them
  };
  static Published& published() {
    static Immortal<Published> all;
    return *all;
  }

  std::deque<Info> entries_;
  std::vector<Opaque*> handles_;
};

using DeviceList = InfoList<DevInfo, doca_devinfo>;
using RepresentorList = InfoList<RepInfo, doca_devinfo_rep>;

doca_devinfo** list_devices(uint32_t& count) {
  auto list = std::make_unique<DeviceList>();
  for (const DeviceInfo& device : listed_devices()) list->add(device);
  return DeviceList::publish(std::move(list), count);
}

Result<doca_devinfo_rep**> list_representors(const Device& device, int filter, uint32_t& count) {
  const DeviceInfo& manager = device.info();
  if (filter & ~(DOCA_DEVINFO_REP_FILTER_NET | DOCA_DEVINFO_REP_FILTER_EMULATED)) {
    return misuse(rules::representor_filter_is_valid, "the filter is {:#x}", filter);
  }
  if (!manages_representors(manager)) {
    return misuse(rules::device_has_representors, "{} is {}", manager.name,
                  manager.side == Side::host ? "a device of the host" : "not a physical function");
  }
  if (filter & DOCA_DEVINFO_REP_FILTER_EMULATED) {
    return api::not_modelled("emulated PCI functions");
  }
  auto list = std::make_unique<RepresentorList>();
  for (const DeviceInfo* function : represented_by(manager)) list->add(manager, *function);
  return RepresentorList::publish(std::move(list), count);
}

Status require_answer_room(uint32_t given, size_t needed) {
  if (given >= needed) return {};
  return misuse(rules::device_answer_fits, "the size is {}, and must be at least {}", given,
                needed);
}

/// A getter of text, which `describe` takes from the devinfo.
template <class Info, class Opaque>
doca_error_t get_device_text(Call function, const Opaque* devinfo, char* out, uint32_t size,
                             uint32_t needed, std::string (*describe)(const Info&)) {
  const auto copy = [&](const Info& info, api::Required<char*> text) -> Status {
    SOFTDPU_TRY(require_answer_room(size, needed));
    text.pointer[describe(info).copy(text, needed - 1)] = '\0';
    return {};
  };
  return api::call(function, copy, devinfo, out);
}

template <size_t needed>
doca_error_t get_device_address(Call function, const doca_devinfo* devinfo, uint8_t* out,
                                uint32_t size,
                                Result<std::array<uint8_t, needed>> (*find)(const DeviceInfo&)) {
  const auto copy = [&](const DevInfo& device, api::Required<uint8_t*> bytes) -> Status {
    SOFTDPU_TRY(require_answer_room(size, needed));
    const auto address = find(device.info());
    SOFTDPU_TRY(address);
    std::memcpy(bytes, address->data(), needed);
    return {};
  };
  return api::call(function, copy, devinfo, out);
}

Result<bool> has_pci_address(Call function, const DeviceInfo& device, std::string_view text,
                             Status (*warn_if_nothing_at)(PciAddress)) {
  const auto address = PciAddress::parse(text);
  if (!address) return misuse(rules::pci_address_is_valid, "\"{}\" is no PCI address", text);
  report(function, warn_if_nothing_at(*address));
  return *address == device.pci;
}

Result<uint32_t> sub_function_index(const DeviceInfo& function) {
  if (function.type != DOCA_PCI_FUNC_TYPE_SF) return DOCA_ERROR_NOT_SUPPORTED;
  return function.sf_index;
}

bool lists_representors(const DevInfo& device) { return manages_representors(device.info()); }

}  // namespace
}  // namespace softdpu::core

using namespace softdpu;
using namespace softdpu::core;

doca_error_t doca_devinfo_create_list(doca_devinfo*** dev_list, uint32_t* nb_devs) {
  return api::get(__func__, dev_list, list_devices, nb_devs);
}

doca_error_t doca_devinfo_destroy_list(doca_devinfo** dev_list) {
  return api::call(__func__, DeviceList::destroy, dev_list);
}

doca_error_t doca_dev_open(doca_devinfo* devinfo, doca_dev** dev) {
  return api::get(__func__, dev, Device::open, devinfo);
}

doca_error_t doca_dev_close(doca_dev* dev) {
  return api::call(__func__, Device::close, to_handle(dev));
}

doca_devinfo* doca_dev_as_devinfo(const doca_dev* dev) {
  return api::value<doca_devinfo*>(__func__, nullptr, &Device::devinfo, dev);
}

doca_error_t doca_dev_accelerate_resource_reclaim(doca_dev*) {
  return api::not_supported(__func__, "firmware cache of device resources");
}

doca_error_t doca_devinfo_get_pci_addr_str(const doca_devinfo* devinfo, char* pci_addr_str) {
  constexpr uint32_t size = DOCA_DEVINFO_PCI_ADDR_SIZE;
  return get_device_text<DevInfo>(__func__, devinfo, pci_addr_str, size, size,
                                  [](const DevInfo& device) { return device.info().pci.text(); });
}

doca_error_t doca_devinfo_is_equal_pci_addr(const doca_devinfo* devinfo, const char* pci_addr_str,
                                            uint8_t* is_equal) {
  const Call function = __func__;
  const auto compare = [function](const DevInfo& device, std::string_view text) {
    return has_pci_address(function, device.info(), text, warn_if_no_device_at);
  };
  return api::get(__func__, is_equal, compare, devinfo, pci_addr_str);
}

doca_error_t doca_devinfo_get_pci_func_type(const doca_devinfo* devinfo,
                                            doca_pci_func_type* pci_func_type) {
  return api::get(
      __func__, pci_func_type, [](const DevInfo& device) { return device.info().type; }, devinfo);
}

doca_error_t doca_devinfo_get_sf_index(const doca_devinfo* devinfo, uint32_t* sf_index) {
  const auto index = [](const DevInfo& device) { return sub_function_index(device.info()); };
  return api::get(__func__, sf_index, index, devinfo);
}

doca_error_t doca_devinfo_get_vhca_id(const doca_devinfo* devinfo, uint16_t* vhca_id) {
  return api::get(
      __func__, vhca_id, [](const DevInfo& device) { return device.info().id; }, devinfo);
}

doca_error_t doca_devinfo_get_ipv4_addr(const doca_devinfo* devinfo, uint8_t* ipv4_addr,
                                        uint32_t size) {
  return get_device_address(__func__, devinfo, ipv4_addr, size, ipv4_address);
}

doca_error_t doca_devinfo_get_ipv6_addr(const doca_devinfo* devinfo, uint8_t* ipv6_addr,
                                        uint32_t size) {
  return get_device_address(__func__, devinfo, ipv6_addr, size, ipv6_address);
}

doca_error_t doca_devinfo_get_mac_addr(const doca_devinfo* devinfo, uint8_t* mac_addr,
                                       uint32_t size) {
  return get_device_address(__func__, devinfo, mac_addr, size, mac_address);
}

doca_error_t doca_devinfo_get_iface_name(const doca_devinfo* devinfo, char* iface_name,
                                         uint32_t size) {
  return get_device_text<DevInfo>(__func__, devinfo, iface_name, size, DOCA_DEVINFO_IFACE_NAME_SIZE,
                                  [](const DevInfo& device) { return device.info().interface; });
}

doca_error_t doca_devinfo_get_ibdev_name(const doca_devinfo* devinfo, char* ibdev_name,
                                         uint32_t size) {
  return get_device_text<DevInfo>(__func__, devinfo, ibdev_name, size, DOCA_DEVINFO_IBDEV_NAME_SIZE,
                                  [](const DevInfo& device) { return device.info().name; });
}

doca_error_t doca_devinfo_get_lid(const doca_devinfo* devinfo, uint16_t* lid) {
  return api::get(
      __func__, lid, [](const DevInfo& device) { return port_lid(device.info()); }, devinfo);
}

doca_error_t doca_devinfo_get_active_rate(const doca_devinfo* devinfo, uint64_t* active_rate) {
  const auto rate = [](const DevInfo& device) { return port_bits_per_second(device.info()); };
  return api::get(__func__, active_rate, rate, devinfo);
}

doca_error_t doca_devinfo_cap_is_hotplug_manager_supported(const doca_devinfo* devinfo,
                                                           uint8_t* is_hotplug_manager) {
  return cap::value(__func__, devinfo, is_hotplug_manager, 0);
}

doca_error_t doca_devinfo_cap_is_notification_moderation_supported(
    const doca_devinfo* devinfo, uint8_t* is_notification_moderation_supported) {
  return cap::value(__func__, devinfo, is_notification_moderation_supported, 0);
}

doca_error_t doca_devinfo_cap_is_accelerate_resource_reclaim_supported(
    const doca_devinfo* devinfo, uint8_t* is_accelerate_resource_reclaim) {
  return cap::value(__func__, devinfo, is_accelerate_resource_reclaim, 0);
}

doca_error_t doca_devinfo_rep_cap_is_filter_all_supported(const doca_devinfo* devinfo,
                                                          uint8_t* filter_all_supported) {
  return api::get(__func__, filter_all_supported, lists_representors, devinfo);
}

doca_error_t doca_devinfo_rep_cap_is_filter_net_supported(const doca_devinfo* devinfo,
                                                          uint8_t* filter_net_supported) {
  return api::get(__func__, filter_net_supported, lists_representors, devinfo);
}

doca_error_t doca_devinfo_rep_cap_is_filter_emulated_supported(const doca_devinfo* devinfo,
                                                               uint8_t* filter_emulated_supported) {
  return cap::value(__func__, devinfo, filter_emulated_supported, 0);
}

doca_error_t doca_devinfo_rep_create_list(doca_dev* dev, int filter,
                                          doca_devinfo_rep*** dev_list_rep, uint32_t* nb_devs_rep) {
  return api::get(__func__, dev_list_rep, list_representors, dev, filter, nb_devs_rep);
}

doca_error_t doca_devinfo_rep_destroy_list(doca_devinfo_rep** dev_list_rep) {
  return api::call(__func__, RepresentorList::destroy, dev_list_rep);
}

doca_error_t doca_dev_rep_open(doca_devinfo_rep* devinfo, doca_dev_rep** dev_rep) {
  const auto open = [](const RepInfo& listed) { return std::make_unique<Representor>(listed); };
  return api::get(__func__, dev_rep, open, devinfo);
}

doca_error_t doca_dev_rep_close(doca_dev_rep* dev) {
  return api::destroy<Representor>(__func__, dev);
}

doca_devinfo_rep* doca_dev_rep_as_devinfo(doca_dev_rep* dev_rep) {
  return api::value<doca_devinfo_rep*>(__func__, nullptr, &Representor::devinfo, dev_rep);
}

doca_error_t doca_devinfo_rep_get_pci_addr_str(const doca_devinfo_rep* devinfo_rep,
                                               char* pci_addr_str) {
  constexpr uint32_t size = DOCA_DEVINFO_REP_PCI_ADDR_SIZE;
  return get_device_text<RepInfo>(__func__, devinfo_rep, pci_addr_str, size, size,
                                  [](const RepInfo& rep) { return rep.function().pci.text(); });
}

doca_error_t doca_devinfo_rep_is_equal_pci_addr(const doca_devinfo_rep* devinfo_rep,
                                                const char* pci_addr_str, uint8_t* is_equal) {
  const Call function = __func__;
  const auto compare = [function](const RepInfo& rep, std::string_view text) {
    return has_pci_address(function, rep.function(), text, warn_if_no_representor_at);
  };
  return api::get(__func__, is_equal, compare, devinfo_rep, pci_addr_str);
}

doca_error_t doca_devinfo_rep_get_pci_func_type(const doca_devinfo_rep* devinfo_rep,
                                                doca_pci_func_type* pci_func_type) {
  return api::get(
      __func__, pci_func_type, [](const RepInfo& rep) { return rep.function().type; }, devinfo_rep);
}

doca_error_t doca_devinfo_rep_get_vuid(const doca_devinfo_rep* devinfo_rep, char* rep_vuid,
                                       uint32_t size) {
  return get_device_text<RepInfo>(
      __func__, devinfo_rep, rep_vuid, size, DOCA_DEVINFO_REP_VUID_SIZE, [](const RepInfo& rep) {
        return fmt::format("SOFTDPU{:05}",
                           format_as(rep.function().node) * 256 + rep.function().id);
      });
}

doca_error_t doca_devinfo_rep_get_vhca_id(const doca_devinfo_rep* devinfo_rep, uint16_t* vhca_id) {
  return api::get(
      __func__, vhca_id, [](const RepInfo& rep) { return rep.function().id; }, devinfo_rep);
}

doca_error_t doca_devinfo_rep_get_sf_index(const doca_devinfo_rep* devinfo_rep,
                                           uint32_t* sf_index) {
  const auto index = [](const RepInfo& rep) { return sub_function_index(rep.function()); };
  return api::get(__func__, sf_index, index, devinfo_rep);
}

doca_error_t doca_devinfo_rep_get_is_hotplug(const doca_devinfo_rep* devinfo_rep,
                                             uint8_t* is_hotplug) {
  return api::get(
      __func__, is_hotplug, [](const RepInfo&) { return false; }, devinfo_rep);
}

doca_error_t doca_devinfo_rep_get_iface_name(const doca_devinfo_rep* devinfo_rep, char* iface_name,
                                             uint32_t size) {
  return get_device_text<RepInfo>(
      __func__, devinfo_rep, iface_name, size, DOCA_DEVINFO_IFACE_NAME_SIZE,
      [](const RepInfo& rep) { return representor_interface(rep.manager(), rep.function()); });
}
