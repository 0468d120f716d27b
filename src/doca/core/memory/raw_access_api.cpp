// SPDX-License-Identifier: Apache-2.0
// What programs use to drive a device by themselves: the verbs bridge, user memory and doorbells.

#include <doca_rdma_bridge.h>
#include <doca_uar.h>
#include <doca_umem.h>

#include "doca/core/device/device.hpp"
#include "doca/core/device/dpa_link.hpp"
#include "doca/core/memory/buffer.hpp"
#include "doca/core/memory/raw_access.hpp"

namespace softdpu::core {
namespace {

Result<uint32_t> buffer_mkey(const Buffer& buffer, const Device& device) {
  const Mmap* mmap = buffer.mmap();
  if (mmap && mmap->memory().place == Memory::Place::rdma_import) return buffer.rkey();
  return buffer.lkey(*device.nic(), Use::read);
}

}  // namespace
}  // namespace softdpu::core

using namespace softdpu;
using namespace softdpu::core;

doca_error_t doca_rdma_bridge_get_dev_pd(const doca_dev* dev, ibv_pd** pd) {
  return api::get(
      __func__, pd, [](const Device& device) { return device.nic()->lend_pd(); }, dev);
}

doca_error_t doca_rdma_bridge_open_dev_from_pd(ibv_pd* pd, doca_dev** dev) {
  return api::get(
      __func__, dev, [](ibv_pd& domain) { return Device::open_from_pd(&domain); }, pd);
}

doca_error_t doca_rdma_bridge_get_buf_mkey(const doca_buf* buf, doca_dev* dev, uint32_t* mkey) {
  return api::get(__func__, mkey, buffer_mkey, buf, dev);
}

doca_error_t doca_rdma_bridge_get_mmap_mkey_from_pd(const doca_mmap* mmap, ibv_pd* pd,
                                                    uint32_t* mkey) {
  const auto key = [](const Mmap& map, api::Required<ibv_pd*> domain) {
    return map.key_in(domain);
  };
  return api::get(__func__, mkey, key, mmap, pd);
}

doca_error_t doca_umem_create(const doca_dev* dev, void* address, size_t size,
                              uint32_t access_flags, doca_umem** umem_obj) {
  return api::get(__func__, umem_obj, UserMemory::of_program, dev, address, size, access_flags);
}

doca_error_t doca_umem_dpa_create(doca_dpa* dpa, uint64_t address, size_t size,
                                  uint32_t access_flags, doca_umem** umem_obj) {
  return api::get(__func__, umem_obj, UserMemory::of_dpa, dpa, address, size, access_flags);
}

doca_error_t doca_umem_gpu_create(doca_gpu*, doca_dev*, void*, size_t, uint32_t, doca_umem**) {
  return api::not_supported(__func__, "GPU");
}

doca_error_t doca_umem_destroy(doca_umem* umem_obj) {
  return api::destroy<UserMemory>(__func__, umem_obj);
}

doca_error_t doca_umem_get_id(const doca_umem* umem_obj, uint32_t* umem_id) {
  return api::get(__func__, umem_id, &UserMemory::id, umem_obj);
}

doca_error_t doca_umem_get_size(const doca_umem* umem_obj, uint32_t* umem_size) {
  return api::get(__func__, umem_size, &UserMemory::size, umem_obj);
}

doca_error_t doca_umem_get_address(const doca_umem* umem_obj, void** umem_addr) {
  return api::get(__func__, umem_addr, &UserMemory::address, umem_obj);
}

doca_error_t doca_uar_create(const doca_dev* dev, doca_uar_allocation_type, doca_uar** uar) {
  return api::get(
      __func__, uar, [](const Device&) { return std::make_unique<Uar>(); }, dev);
}

doca_error_t doca_uar_dpa_create(doca_dpa* dpa, doca_uar** uar) {
  return api::get(
      __func__, uar, [](const DpaLink&) { return std::make_unique<Uar>(); }, dpa);
}

doca_error_t doca_uar_destroy(doca_uar* uar) { return api::destroy<Uar>(__func__, uar); }

doca_error_t doca_uar_id_get(const doca_uar* uar, uint32_t* id) {
  return api::get(
      __func__, id, [](const Uar& page) { return handles::index_of(page.handle()); }, uar);
}

doca_error_t doca_uar_page_get(const doca_uar*, void**) {
  return api::not_supported(__func__, "doorbell pages");
}

doca_error_t doca_uar_reg_addr_get(const doca_uar*, void**) {
  return api::not_supported(__func__, "doorbell pages");
}
