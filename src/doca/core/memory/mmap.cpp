// SPDX-License-Identifier: Apache-2.0
#include "doca/core/memory/mmap.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/os/tsan.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/device/dpa_link.hpp"
#include "doca/core/memory/buffer_stock.hpp"
#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::core {
namespace {

/// Maps part of a dma-buf, which buffers and peers will know by `address`.
Result<Memory> map_dmabuf(int fd, uint64_t address, size_t offset, size_t length) {
  const auto range = AddressRange::checked(address, length);
  if (length == 0 || !range) {
    return misuse(rules::range_is_valid, "the range is {} bytes at {:#x}", length, address);
  }
  struct stat file {};
  if (fstat(fd, &file) != 0) {
    return misuse(rules::dmabuf_is_valid, "descriptor {}: {}", fd, std::strerror(errno));
  }
  if (!AddressRange{0, static_cast<uint64_t>(file.st_size)}.contains(offset, length)) {
    return misuse(rules::dmabuf_is_valid,
                  "{} bytes at offset {} do not fit the {} bytes of descriptor {}", length, offset,
                  file.st_size, fd);
  }
  const size_t lead = offset % static_cast<size_t>(sysconf(_SC_PAGESIZE));
  void* pages = ::mmap(nullptr, lead + length, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
                       static_cast<off_t>(offset - lead));
  if (pages == MAP_FAILED) {
    return misuse(rules::dmabuf_is_mappable, "cannot map descriptor {}: {}", fd,
                  std::strerror(errno));
  }
  const std::shared_ptr<void> mapping(pages,
                                      [size = lead + length](void* start) { munmap(start, size); });
  return Memory{.range = *range, .local = static_cast<std::byte*>(pages) + lead, .keeper = mapping};
}

}  // namespace

Mmap::Mmap() : Object(kind) {}

Mmap::~Mmap() = default;

Status Mmap::require_not_imported() const {
  return imported() ? misuse(rules::mmap_import_is_fixed, "{} is an import", name()) : Status{};
}

Status Mmap::require_stopped() const {
  SOFTDPU_TRY(require_not_imported());
  if (started_) return misuse(rules::mmap_set_before_start, "{} is already started", name());
  return {};
}

Status Mmap::require_no_range() const {
  SOFTDPU_TRY(require_stopped());
  if (range().length != 0)
    return misuse(rules::mmap_range_set_once, "{} already has a range", name());
  return {};
}

Status Mmap::take_range(Result<Memory> memory) {
  SOFTDPU_TRY(memory);
  memory->permissions = memory_.permissions;
  memory_ = std::move(*memory);
  return {};
}

Status Mmap::set_range(void* address, size_t length) {
  SOFTDPU_TRY(require_no_range());
  return take_range(Memory::of_program(address, length));
}

Status Mmap::set_dmabuf_range(int fd, void* address, size_t offset, size_t length) {
  SOFTDPU_TRY(require_no_range());
  return take_range(map_dmabuf(fd, address_of(address), offset, length));
}

Status Mmap::set_dpa_range(DpaLink& dpa, uint64_t address, size_t length) {
  SOFTDPU_TRY(require_no_range());
  if (!nics_.empty()) {
    return misuse(rules::mmap_dpa_range_has_device, "{} already has the device {}", name(),
                  nics_[0]->info().name);
  }
  SOFTDPU_TRY(take_range(Memory::of_dpa(dpa, address, length)));
  nics_.push_back(dpa.nic());
  return {};
}

Status Mmap::get_range(void*& address, size_t& length) const {
  if (range().length == 0) return misuse(rules::mmap_has_range, "{} has no range", name());
  address = pointer_to(range().start);
  length = range().length;
  return {};
}

Status Mmap::set_permissions(uint32_t mask) {
  SOFTDPU_TRY(require_stopped());
  const auto permissions = Permissions::checked(mask);
  SOFTDPU_TRY(permissions);
  memory_.permissions = *permissions;
  return {};
}

Status Mmap::set_free_callback(doca_mmap_memrange_free_cb_t* callback, void* cookie) {
  SOFTDPU_TRY(require_stopped());
  free_callback_ = callback;
  free_cookie_ = cookie;
  free_on_destroy_ = false;
  return {};
}

Status Mmap::set_user_data(doca_data value) {
  SOFTDPU_TRY(require_stopped());
  user_data_ = value;
  return {};
}

Status Mmap::set_max_devices(uint32_t count) {
  if (ever_started_) return misuse(rules::mmap_devices_before_start, "{} has been started", name());
  if (count == 0 || count < nics_.size()) {
    return misuse(rules::mmap_device_limit_is_valid, "the limit is {}, and {} has {} devices",
                  count, name(), nics_.size());
  }
  max_devices_ = count;
  return {};
}

Status Mmap::require_device_change() const {
  SOFTDPU_TRY(require_not_imported());
  if (started_) return misuse(rules::mmap_devices_before_start, "{} is already started", name());
  if (memory_.place == Memory::Place::dpa_heap) {
    return misuse(rules::mmap_dpa_range_has_device, "{} is DPA heap", name());
  }
  return {};
}

bool Mmap::has_device(const Nic& nic) const {
  return std::ranges::any_of(nics_, [&](const auto& added) { return added.get() == &nic; });
}

Status Mmap::add_device(const Device& device) {
  SOFTDPU_TRY(require_device_change());
  if (has_device(*device.nic()))
    return misuse(rules::mmap_device_added_once, "{} already has {}", name(), device.info().name);
  if (nics_.size() == max_devices_) {
    return misuse(rules::mmap_has_room_for_device, "{} has its {} devices", name(), max_devices_);
  }
  if (device.nic()->bridged()) {
    report("doca_mmap_add_dev", misuse(rules::mmap_device_is_listed,
                                       "{} was made from a protection domain", device.name()));
  }
  nics_.push_back(device.nic());
  return {};
}

Status Mmap::remove_device(const Device& device) {
  SOFTDPU_TRY(require_device_change());
  if (std::erase(nics_, device.nic()) != 0) return {};
  return misuse(rules::mmap_has_device, "{} does not have {}", name(), device.info().name);
}

Status Mmap::enable_thread_safety() {
  if (started_ && !imported()) {
    return misuse(rules::mmap_thread_safety_first, "{} is already started", name());
  }
  if (buffer_count() != 0) {
    return misuse(rules::mmap_thread_safety_first, "{} buffers point into {}", buffer_count(),
                  name());
  }
  thread_safe_ = true;
  return {};
}

void Mmap::register_devices() {
  std::vector<std::unique_ptr<Registration>> all;
  all.reserve(nics_.size());
  for (const auto& nic : nics_)
    all.push_back(std::make_unique<Registration>("doca_mmap_start", *this, nic, memory_));
  registrations_ = std::move(all);
  started_ = ever_started_ = true;
}

Status Mmap::start() {
  if (imported()) {  // it is started as it is made, but programs start it all the same
    if (!started_) register_devices();
    return {};
  }
  if (exported()) return misuse(rules::mmap_starts_once, "{} is started and exported", name());
  if (started_) return {};
  if (range().length == 0) return misuse(rules::mmap_has_range, "{} has no range", name());
  SOFTDPU_TRY(memory_.require_accessible());
  register_devices();
  free_on_destroy_ = free_callback_ != nullptr;
  return {};
}

Status Mmap::stop() {
  if (buffer_count() != 0) {
    return BufferStock::counted_by(*this).explain(
        misuse(rules::mmap_has_no_buffers, "{} buffers point into {}", buffer_count(), name()));
  }
  const Lock lock(sharing_);
  started_ = false;
  exports_.reset();
  registrations_.clear();
  return {};
}

Status Mmap::prepare_destroy() {
  SOFTDPU_TRY(stop());
  const tsan::InProgram programs;
  if (free_on_destroy_) free_callback_(pointer_to(range().start), range().length, free_cookie_);
  return {};
}

Status Mmap::explain_unregistered(const Nic& nic) const {
  if (!started_) return misuse(rules::access_is_registered, "{} is not started", name());
  return misuse(rules::access_is_registered, "{} was not {} {}", name(),
                imported() ? "imported on" : "given the device", nic.info().name);
}

Result<Registration*> Mmap::require_registration(const Nic& nic) const {
  if (!started_) return misuse(rules::mmap_started_before_sharing, "{} is not started", name());
  if (Registration* found = registration(nic)) return found;
  return misuse(rules::mmap_has_device, "{} does not have {}", name(), nic.info().name);
}

Result<doca_dpa_dev_mmap_t> Mmap::dpa_handle(const Nic& nic) {
  const auto registration = require_registration(nic);
  SOFTDPU_TRY(registration);
  return (*registration)->dpa_handle();
}

Result<uint32_t> Mmap::key(const Device& device) const {
  const auto registration = require_registration(*device.nic());
  SOFTDPU_TRY(registration);
  return (*registration)->own_key();
}

Result<uint32_t> Mmap::key_in(const ibv_pd* pd) const {
  if (!started_) return misuse(rules::mmap_started_before_sharing, "{} is not started", name());
  for (const auto& registration : registrations_) {
    if (registration->nic().has_pd(pd)) return registration->own_key();
  }
  return misuse(rules::mmap_has_device, "no device of {} has the protection domain", name());
}

}  // namespace softdpu::core
