// What programs use to drive a device by themselves: the verbs bridge, user memory and doorbells.

#include <doca_rdma_bridge.h>
#include <doca_uar.h>
#include <doca_umem.h>

#include "doca/core/device/device.hpp"
#include "doca/core/device/dpa_link.hpp"
#include "doca/core/memory/buffer.hpp"
#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::core {
namespace {

/// A doca_umem.
class UserMemory final : public Object {
 public:
  static constexpr Kind kind{"umem"};
  using Made = Result<std::unique_ptr<UserMemory>>;

  static Made of_program(const Device& device, void* address, size_t size, uint32_t access) {
    return create(device.nic(), Memory::of_program(address, size), access);
  }
  static Made of_dpa(DpaLink& dpa, uint64_t address, size_t size, uint32_t access) {
    return create(dpa.nic(), Memory::of_dpa(dpa, address, size), access);
  }

  UserMemory(std::shared_ptr<Nic> nic, Memory memory)
      : Object(kind), registration_(*this, std::move(nic), std::move(memory)) {}

  Result<uint32_t> id() const { return registration_.lkey(); }
  void* address() const { return pointer_to(registration_.range().start); }
  Result<uint32_t> size() const {
    const uint64_t length = registration_.range().length;
    if (length > UINT32_MAX)
      return misuse(rules::umem_size_fits, "{} has {} bytes", name(), length);
    return static_cast<uint32_t>(length);
  }

 private:
  static Made create(const std::shared_ptr<Nic>& nic, Result<Memory> memory, uint32_t access) {
    SOFTDPU_TRY(memory);
    const auto permissions = Permissions::checked(access);
    SOFTDPU_TRY(permissions);
    memory->permissions = *permissions;
    SOFTDPU_TRY(memory->require_accessible());
    auto umem = std::make_unique<UserMemory>(nic, std::move(*memory));
    SOFTDPU_TRY(umem->id());
    return umem;
  }

  Registration registration_;
};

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

doca_error_t doca_uar_create(const doca_dev*, doca_uar_allocation_type, doca_uar**) {
  return api::not_supported(__func__, "doorbell pages");
}

doca_error_t doca_uar_dpa_create(doca_dpa*, doca_uar**) {
  return api::not_supported(__func__, "doorbell pages");
}

doca_error_t doca_uar_destroy(doca_uar*) { return api::not_supported(__func__, "doorbell pages"); }

doca_error_t doca_uar_id_get(const doca_uar*, uint32_t*) {
  return api::not_supported(__func__, "doorbell pages");
}

doca_error_t doca_uar_page_get(const doca_uar*, void**) {
  return api::not_supported(__func__, "doorbell pages");
}

doca_error_t doca_uar_reg_addr_get(const doca_uar*, void**) {
  return api::not_supported(__func__, "doorbell pages");
}
