// SPDX-License-Identifier: Apache-2.0
#include "doca/core/memory/kernel_memory.hpp"

#include <map>

#include "base/os/mutex.hpp"
#include "base/util/immortal.hpp"

namespace softdpu::core {
namespace {

struct KernelMemoryList {
  Mutex mutex;
  std::map<uint64_t, KernelMemory::Part, std::greater<>> by_start SOFTDPU_GUARDED_BY(mutex);
};

KernelMemoryList& kernel_memory_list() {
  static Immortal<KernelMemoryList> instance;
  return *instance;
}

}  // namespace

KernelMemory::KernelMemory(std::span<const std::byte> bytes, std::string name)
    : start_(address_of(bytes.data())) {
  KernelMemoryList& list = kernel_memory_list();
  const Lock lock(list.mutex);
  list.by_start[start_] = {{start_, bytes.size()}, std::make_shared<std::string>(std::move(name))};
}

KernelMemory::~KernelMemory() {
  KernelMemoryList& list = kernel_memory_list();
  const Lock lock(list.mutex);
  list.by_start.erase(start_);
}

std::optional<KernelMemory::Part> KernelMemory::at_or_before(uint64_t address) {
  KernelMemoryList& list = kernel_memory_list();
  const Lock lock(list.mutex);
  const auto found = list.by_start.lower_bound(address);
  if (found == list.by_start.end()) return std::nullopt;
  return found->second;
}

}  // namespace softdpu::core
