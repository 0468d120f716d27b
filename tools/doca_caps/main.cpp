// SPDX-License-Identifier: Apache-2.0
// doca_caps: lists devices, representors and capabilities, as any program would find them.

#include <doca_argp.h>
#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <memory>
#include <span>
#include <stdexcept>

#include "capabilities.hpp"
#include "help/introduction.hpp"

namespace softdpu::caps {
namespace {

constexpr const char* about =
    R"(Lists devices, representors and capabilities, as a DOCA program would find them.

Examples:
  softdpu run -- doca_caps --lib rdma
  softdpu run --side dpu -- doca_caps --list-rep-devs)";

struct Wishes {
  bool devices = false, representors = false, libraries = false;
  std::string pci, library;
};

void must(doca_error_t result, const char* doing) {
  if (result != DOCA_SUCCESS) {
    throw std::runtime_error(fmt::format("cannot {}: {}", doing, doca_error_get_descr(result)));
  }
}

template <auto member>
doca_error_t store(void* value, void* wishes) {
  auto& field = static_cast<Wishes*>(wishes)->*member;
  if constexpr (std::is_same_v<decltype(field), bool&>) {
    field = *static_cast<bool*>(value);
  } else {
    field = static_cast<char*>(value);
  }
  return DOCA_SUCCESS;
}

void add_flag(const char* short_name, const char* long_name, const char* value,
              const char* description, doca_argp_param_cb_t callback) {
  doca_argp_param* param = nullptr;
  must(doca_argp_param_create(&param), "make a flag");
  if (short_name) doca_argp_param_set_short_name(param, short_name);
  if (value) doca_argp_param_set_arguments(param, value);
  doca_argp_param_set_long_name(param, long_name);
  doca_argp_param_set_description(param, description);
  doca_argp_param_set_type(param, value ? DOCA_ARGP_TYPE_STRING : DOCA_ARGP_TYPE_BOOLEAN);
  doca_argp_param_set_callback(param, callback);
  must(doca_argp_register_param(param), "register a flag");
}

Wishes read_wishes(int argc, char** argv) {
  Wishes wishes;
  must(doca_argp_init("doca_caps", &wishes), "make the parser");
  add_flag(nullptr, "list-devs", nullptr, "List the devices, without capabilities",
           store<&Wishes::devices>);
  add_flag(nullptr, "list-rep-devs", nullptr, "List the representors",
           store<&Wishes::representors>);
  add_flag(nullptr, "list-libs", nullptr, "List the libraries", store<&Wishes::libraries>);
  add_flag("p", "pci-addr", "<address>", "Only the devices at this PCI address",
           store<&Wishes::pci>);
  add_flag("b", "lib", "<name>", "Only this library's capabilities", store<&Wishes::library>);
  const doca_error_t result = doca_argp_start(argc, argv);
  doca_argp_destroy();
  must(result, "read the arguments");
  return wishes;
}

void print_row(int depth, const char* name, const std::string& value) {
  fmt::print("{:{}}{:{}} {}\n", "", 4 * depth, name, 47 - 4 * depth, value);
}

template <class Info, class... Size>
std::string text_of(doca_error_t (*get)(const Info*, char*, Size...), const Info* info) {
  std::array<char, DOCA_DEVINFO_IFACE_NAME_SIZE> text{};
  return get(info, text.data(), Size{text.size()}...) == DOCA_SUCCESS ? text.data() : "-";
}

template <class Info>
std::string type_of(doca_error_t (*get)(const Info*, doca_pci_func_type*), const Info* info) {
  doca_pci_func_type type = DOCA_PCI_FUNC_TYPE_PF;
  return get(info, &type) == DOCA_SUCCESS ? std::array{"PF", "VF", "SF"}.at(type) : "-";
}

void print_identity(const doca_devinfo* device) {
  fmt::print("PCI: {}\n", text_of(doca_devinfo_get_pci_addr_str, device));
  print_row(1, "ibdev_name", text_of(doca_devinfo_get_ibdev_name, device));
  print_row(1, "iface_name", text_of(doca_devinfo_get_iface_name, device));
  print_row(1, "pci_func_type", type_of(doca_devinfo_get_pci_func_type, device));
}

void print_addresses(const doca_devinfo* device) {
  std::array<uint8_t, DOCA_DEVINFO_MAC_ADDR_SIZE> a{};
  if (doca_devinfo_get_mac_addr(device, a.data(), a.size()) == DOCA_SUCCESS) {
    print_row(1, "mac_addr",
              fmt::format("{:02x}:{:02x}:{:02x}:{:02x}:{:02x}:{:02x}", a[0], a[1], a[2], a[3], a[4],
                          a[5]));
  }
  if (doca_devinfo_get_ipv4_addr(device, a.data(), DOCA_DEVINFO_IPV4_ADDR_SIZE) == DOCA_SUCCESS) {
    print_row(1, "ipv4_addr", fmt::format("{}.{}.{}.{}", a[0], a[1], a[2], a[3]));
  }
}

/// Returns how many there are.
uint32_t print_representors(doca_devinfo* device) {
  uint8_t has_any = 0;
  must(doca_devinfo_rep_cap_is_filter_all_supported(device, &has_any), "ask for representors");
  if (has_any == 0) return 0;
  doca_dev* dev = nullptr;
  must(doca_dev_open(device, &dev), "open a device");
  const std::unique_ptr<doca_dev, decltype(&doca_dev_close)> owner(dev, doca_dev_close);
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  must(doca_devinfo_rep_create_list(dev, DOCA_DEVINFO_REP_FILTER_ALL, &list, &count),
       "list representors");
  for (const doca_devinfo_rep* representor : std::span(list, count)) {
    fmt::print("    representor-PCI: {}\n",
               text_of(doca_devinfo_rep_get_pci_addr_str, representor));
    print_row(2, "iface_name", text_of(doca_devinfo_rep_get_iface_name, representor));
    print_row(2, "pci_func_type", type_of(doca_devinfo_rep_get_pci_func_type, representor));
    print_row(2, "vuid", text_of(doca_devinfo_rep_get_vuid, representor));
  }
  doca_devinfo_rep_destroy_list(list);
  return count;
}

std::vector<Library> chosen_libraries(const std::string& name) {
  std::vector<Library> chosen = libraries();
  std::erase_if(chosen,
                [&](const Library& library) { return !name.empty() && name != library.name; });
  if (chosen.empty()) throw std::runtime_error("there is no library " + name + "; see --list-libs");
  return chosen;
}

void print_devices(const Wishes& wishes, const std::vector<Library>& chosen) {
  doca_devinfo** list = nullptr;
  uint32_t count = 0, shown = 0, representors = 0;
  must(doca_devinfo_create_list(&list, &count), "list the devices");
  const std::unique_ptr<doca_devinfo*, decltype(&doca_devinfo_destroy_list)> owner(
      list, doca_devinfo_destroy_list);
  for (doca_devinfo* device : std::span(list, count)) {
    uint8_t wanted = 1;
    if (!wishes.pci.empty())
      must(doca_devinfo_is_equal_pci_addr(device, wishes.pci.c_str(), &wanted),
           "compare addresses");
    if (wanted == 0) continue;
    ++shown;
    print_identity(device);
    if (wishes.devices) print_addresses(device);
    if (wishes.representors) representors += print_representors(device);
    if (wishes.devices || wishes.representors) continue;
    for (const Library& library : chosen) {
      fmt::print("    {}\n", library.name);
      for (const Capability& capability : library.capabilities)
        print_row(2, capability.name, capability.ask(device));
    }
  }
  if (shown == 0)
    throw std::runtime_error("no device matches; `softdpu devices` lists both sides'");
  if (wishes.representors && representors == 0) {
    std::fputs("doca_caps: no representors; they are seen under `softdpu run --side dpu`\n",
               stderr);
  }
}

}  // namespace
}  // namespace softdpu::caps

int main(int argc, char** argv) try {
  using namespace softdpu::caps;
  softdpu::help::introduce("doca_caps", about, argc, argv);
  const Wishes wishes = read_wishes(argc, argv);
  const std::vector<Library> chosen = chosen_libraries(wishes.library);
  if (wishes.libraries) {
    for (const Library& library : chosen) print_row(0, library.name, "installed");
  } else {
    print_devices(wishes, chosen);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "doca_caps: %s\n", error.what());
  return 1;
}
