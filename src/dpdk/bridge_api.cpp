// SPDX-License-Identifier: Apache-2.0
#include <doca_dpdk.h>

#include "dpdk/port_table.hpp"

using namespace softdpu::dpdk;

namespace {

doca_error_t probe(doca_dev* device, const char* devargs, std::span<doca_dev_rep*> representors) {
  PortTable& table = PortTable::get();
  const std::vector<uint16_t> added = table.probe(device, devargs ? devargs : "", representors);
  if (added.empty()) throw Refusal(DOCA_ERROR_DRIVER, "the device has been probed already");
  for (const uint16_t id : added) table.entries.at(id).handle = device;
  return DOCA_SUCCESS;
}

PortEntry* entry_of(uint16_t port_id) {
  auto& entries = PortTable::get().entries;
  return port_id < entries.size() ? &entries[port_id] : nullptr;
}

doca_error_t get_number(const doca_devinfo_rep* rep, doca_pci_func_type type, uint16_t& out) {
  const std::optional<uint16_t> number = number_of(rep, type);
  if (!number) return DOCA_ERROR_NOT_SUPPORTED;
  out = *number;
  return DOCA_SUCCESS;
}

}  // namespace

doca_error_t doca_dpdk_cap_is_rep_port_supported(const doca_devinfo* devinfo,
                                                 uint8_t* is_rep_port_supported) {
  return doca_devinfo_rep_cap_is_filter_net_supported(devinfo, is_rep_port_supported);
}

doca_error_t doca_dpdk_port_probe(doca_dev* dev, const char* devargs) {
  return attempt(__func__, [&] { return probe(dev, devargs, {}); });
}

doca_error_t doca_dpdk_port_probe_with_representors(doca_dev* dev, const char* devargs,
                                                    doca_dev_rep** reps, size_t nb_reps) {
  return attempt(__func__, [&] {
    if (nb_reps != 0) required(reps, "reps");
    return probe(dev, devargs, {reps, nb_reps});
  });
}

doca_error_t doca_dpdk_port_as_dev(uint16_t port_id, doca_dev** dev) {
  return attempt(__func__, [&] {
    doca_dev*& out = required(dev, "dev");
    PortEntry* entry = entry_of(port_id);
    if (!entry || !entry->device) return DOCA_ERROR_NOT_FOUND;
    if (!entry->handle) entry->handle = open_device(*entry->device).release();
    out = entry->handle;
    return DOCA_SUCCESS;
  });
}

doca_error_t doca_dpdk_get_first_port_id(const doca_dev* dev, uint16_t* port_id) {
  return attempt(__func__, [&] {
    uint16_t& out = required(port_id, "port_id");
    const std::optional<uint16_t> id = PortTable::get().id_for(id_of(dev), std::nullopt);
    if (!id) return DOCA_ERROR_NOT_FOUND;
    out = *id;
    return DOCA_SUCCESS;
  });
}

doca_error_t doca_dpdk_open_dev_rep_by_port_id(uint16_t port_id, doca_dev* dev,
                                               doca_dev_rep** rep) {
  return attempt(__func__, [&] {
    doca_dev_rep*& out = required(rep, "rep");
    const FunctionId parent = id_of(dev);
    const PortEntry* entry = entry_of(port_id);
    if (!entry || entry->device != parent || !entry->representor) return DOCA_ERROR_NOT_FOUND;
    out = open_representor(dev, *entry->representor).release();
    return DOCA_SUCCESS;
  });
}

doca_error_t doca_dpdk_get_rep_sf_num(const doca_devinfo_rep* rep, uint16_t* sf_num) {
  return attempt(
      __func__, [&] { return get_number(rep, DOCA_PCI_FUNC_TYPE_SF, required(sf_num, "sf_num")); });
}

doca_error_t doca_dpdk_get_rep_vf_index(const doca_devinfo_rep* rep, uint16_t* vf_idx) {
  return attempt(
      __func__, [&] { return get_number(rep, DOCA_PCI_FUNC_TYPE_VF, required(vf_idx, "vf_idx")); });
}
