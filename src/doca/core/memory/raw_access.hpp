// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>

#include "doca/core/device/device.hpp"
#include "doca/core/device/dpa_link.hpp"
#include "doca/core/memory/memory_rules.hpp"
#include "doca/core/memory/registration.hpp"

/// What programs give a library that would build a card's queues in their memory.
namespace softdpu::core {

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
      : Object(kind), registration_("doca_umem_create", *this, std::move(nic), std::move(memory)) {}

  Result<uint32_t> id() const { return registration_.lkey(); }
  AddressRange range() const { return registration_.range(); }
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

/// A doca_uar: a token for a doorbell page, which no queue here needs.
class Uar final : public Object {
 public:
  static constexpr Kind kind{"UAR"};
  Uar() : Object(kind) {}
};

}  // namespace softdpu::core
