// SPDX-License-Identifier: Apache-2.0
#include "doca/core/device/capability.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/device/dpa_link.hpp"
#include "doca/core/memory/mmap.hpp"

using namespace softdpu;
using namespace softdpu::core;

doca_error_t doca_mmap_create(doca_mmap** mmap) {
  return api::get(__func__, mmap, [] { return std::make_unique<Mmap>(); });
}

doca_error_t doca_mmap_start(doca_mmap* mmap) { return api::call(__func__, &Mmap::start, mmap); }

doca_error_t doca_mmap_stop(doca_mmap* mmap) { return api::call(__func__, &Mmap::stop, mmap); }

doca_error_t doca_mmap_destroy(doca_mmap* mmap) { return api::destroy<Mmap>(__func__, mmap); }

doca_error_t doca_mmap_add_dev(doca_mmap* mmap, doca_dev* dev) {
  return api::call(__func__, &Mmap::add_device, mmap, dev);
}

doca_error_t doca_mmap_rm_dev(doca_mmap* mmap, doca_dev* dev) {
  return api::call(__func__, &Mmap::remove_device, mmap, dev);
}

doca_error_t doca_mmap_set_max_num_devices(doca_mmap* mmap, uint32_t max_num_devices) {
  return api::call(__func__, &Mmap::set_max_devices, mmap, max_num_devices);
}

doca_error_t doca_mmap_get_max_num_devices(const doca_mmap* mmap, uint32_t* max_num_devices) {
  return api::get(__func__, max_num_devices, &Mmap::max_devices, mmap);
}

doca_error_t doca_mmap_set_memrange(doca_mmap* mmap, void* addr, size_t len) {
  return api::call(__func__, &Mmap::set_range, mmap, addr, len);
}

doca_error_t doca_mmap_set_dmabuf_memrange(doca_mmap* mmap, int dmabuf_fd, void* addr,
                                           size_t dmabuf_offset, size_t len) {
  return api::call(__func__, &Mmap::set_dmabuf_range, mmap, dmabuf_fd, addr, dmabuf_offset, len);
}

doca_error_t doca_mmap_set_dpa_memrange(doca_mmap* mmap, doca_dpa* dpa, uint64_t dpa_addr,
                                        size_t len) {
  return api::call(__func__, &Mmap::set_dpa_range, mmap, dpa, dpa_addr, len);
}

doca_error_t doca_mmap_get_memrange(const doca_mmap* mmap, void** addr, size_t* len) {
  return api::call(__func__, &Mmap::get_range, mmap, addr, len);
}

doca_error_t doca_mmap_set_permissions(doca_mmap* mmap, uint32_t access_mask) {
  return api::call(__func__, &Mmap::set_permissions, mmap, access_mask);
}

doca_error_t doca_mmap_set_free_cb(doca_mmap* mmap, doca_mmap_memrange_free_cb_t* free_cb,
                                   void* opaque) {
  return api::call(__func__, &Mmap::set_free_callback, mmap, free_cb, opaque);
}

doca_error_t doca_mmap_set_user_data(doca_mmap* mmap, doca_data user_data) {
  return api::call(__func__, &Mmap::set_user_data, mmap, user_data);
}

doca_error_t doca_mmap_get_user_data(const doca_mmap* mmap, doca_data* user_data) {
  return api::get(__func__, user_data, &Mmap::user_data, mmap);
}

doca_error_t doca_mmap_enable_thread_safety(doca_mmap* mmap) {
  return api::call(__func__, &Mmap::enable_thread_safety, mmap);
}

doca_error_t doca_mmap_get_num_bufs(const doca_mmap* mmap, uint32_t* num_bufs) {
  return api::get(__func__, num_bufs, &Mmap::buffer_count, mmap);
}

doca_error_t doca_mmap_export_pci(doca_mmap* mmap, const doca_dev* dev, const void** export_desc,
                                  size_t* export_desc_len) {
  return api::call(__func__, &Mmap::export_pci, mmap, dev, export_desc, export_desc_len);
}

doca_error_t doca_mmap_export_rdma(doca_mmap* mmap, const doca_dev* dev, const void** export_desc,
                                   size_t* export_desc_len) {
  return api::call(__func__, &Mmap::export_rdma, mmap, dev, export_desc, export_desc_len);
}

doca_error_t doca_mmap_create_from_export(const doca_data* user_data, const void* export_desc,
                                          size_t export_desc_len, doca_dev* dev, doca_mmap** mmap) {
  return api::get(__func__, mmap, Mmap::import, user_data, export_desc, export_desc_len, dev);
}

doca_error_t doca_mmap_get_exported(const doca_mmap* mmap, uint8_t* exported) {
  return api::get(__func__, exported, &Mmap::exported, mmap);
}

doca_error_t doca_mmap_get_from_export(const doca_mmap* mmap, uint8_t* from_export) {
  return api::get(__func__, from_export, &Mmap::imported, mmap);
}

doca_error_t doca_mmap_cap_is_export_pci_supported(const doca_devinfo* devinfo,
                                                   uint8_t* mmap_export) {
  return cap::value(__func__, devinfo, mmap_export, 1);
}

doca_error_t doca_mmap_cap_is_create_from_export_pci_supported(const doca_devinfo* devinfo,
                                                               uint8_t* from_export) {
  return api::get(__func__, from_export, &DevInfo::openable, devinfo);
}

doca_error_t doca_mmap_dev_get_dpa_handle(doca_mmap* mmap, const doca_dev* dev,
                                          doca_dpa_dev_mmap_t* dpa_mmap_handle) {
  const auto handle = [](Mmap& map, const Device& device) { return map.dpa_handle(*device.nic()); };
  return api::get(__func__, dpa_mmap_handle, handle, mmap, dev);
}

doca_error_t doca_mmap_get_mkey(const doca_mmap* mmap, const doca_dev* dev, uint32_t* mkey) {
  return api::get(__func__, mkey, &Mmap::key, mmap, dev);
}
