// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/access_check.hpp"

#include <cerrno>
#include <cstdio>

#include "doca/core/memory/kernel_memory.hpp"
#include "doca/core/memory/registration.hpp"
#include "doca/dpa/kernel_thread.hpp"
#include "doca/dpa/process.hpp"
#include "doca/dpa/rules.hpp"
#include "fabric/memory/page_protection.hpp"
#include "fabric/memory/region.hpp"

namespace softdpu::dpa {
namespace {

std::string text_of(const Access& access) {
  return fmt::format("{} {} byte(s) at {:#x}", access.stores ? "wrote" : "read", access.length,
                     access.address);
}

/// Whether the access ends so little past `range` that it was surely meant for it.
bool just_overruns(const Access& access, AddressRange range) {
  constexpr uint64_t slack = 256;
  return !range.contains(access.address, access.length) &&
         AddressRange{range.start, range.length + slack}.contains(access.address, 1);
}

/// Kernels may call the C library while they are being debugged.
bool is_c_library_variable(const Access& access) {
  const auto is_at = [&](const void* variable) { return access.address == address_of(variable); };
  return access.length <= sizeof(void*) && (is_at(&errno) || is_at(&stdout) || is_at(&stderr));
}

Status explain_block(const Access& access, const Heap::Allocation& block) {
  const auto offset = static_cast<int64_t>(access.address - block.range.start);
  const Status found =
      misuse(block.is_freed ? rules::dpa_memory_is_live : rules::dpa_access_in_allocation,
             "{}, at offset {} of {} allocation of {} bytes", text_of(access), offset,
             block.is_freed ? "a freed" : "an", block.range.length)
          .noting("it was allocated", block.allocated_at);
  return block.is_freed ? found.noting("it was freed", block.freed_at) : found;
}

Status explain_host_memory(const Access& access, const std::string& neighbour,
                           AddressRange its_range) {
  Status found =
      misuse(rules::dpa_memory_is_reachable,
             "{}, which is not this context's DPA memory, nor behind an external pointer",
             text_of(access));
  if (neighbour.empty()) return found;
  return found.noting(fmt::format("that is offset {} of {}, which has {} bytes",
                                  access.address - its_range.start, neighbour, its_range.length));
}

}  // namespace

void Windows::open(core::Registration& memory, AddressRange local) {
  constexpr size_t most_kept = 1024;  // closed ones only serve to explain a fault
  const Lock lock(mutex_);
  if (windows_.contains(memory.handle())) return;
  if (windows_.size() >= most_kept) {
    std::erase_if(windows_, [](const auto& entry) { return !entry.second.memory.get(); });
  }
  windows_.emplace(memory.handle(), Window{memory, local, memory.owner()});
}

std::optional<Windows::Window> Windows::near(const Access& access) const {
  const Lock lock(mutex_);
  const Window *closed = nullptr, *overrun = nullptr;
  for (const auto& [handle, window] : windows_) {
    const bool is_open = window.memory.get() != nullptr;
    if (window.range.contains(access.address, access.length)) {
      if (is_open) return window;
      closed = &window;
    } else if (is_open && just_overruns(access, window.range)) {
      overrun = &window;
    }
  }
  if (!closed && !overrun) return std::nullopt;
  return overrun ? *overrun : *closed;
}

bool AccessCheck::recognises(const Access& access, CodeAddress code) {
  if (const uint64_t frees = process_.heap().frees(); frees != frees_seen_) [[unlikely]] {
    frees_seen_ = frees;
    recent_ = {};
  }
  for (const Known& known : recent_) {
    if (!known.range.contains(access.address, access.length)) continue;
    if (!known.window.was_set()) return true;
    if (!known.window.get()) continue;
    record_host_access(access, code, known.window);
    return true;
  }
  return false;
}

Status AccessCheck::judge(const Access& access, CodeAddress code) {
  const auto holds = [&](AddressRange range) {
    return range.contains(access.address, access.length);
  };
  if (const auto block = process_.heap().block_around(access.address)) {
    if (block->is_freed || !holds(block->range)) return explain_block(access, *block);
    remember({block->range});
    return {};
  }
  if (const auto part = process_.image().part_with(access.address, access.length)) {
    remember({*part});
    return {};
  }
  const auto shared = core::KernelMemory::at_or_before(access.address);
  if (shared && holds(shared->range)) return {};

  const auto window = process_.windows().near(access);
  const bool in_window = window && holds(window->range);
  if (in_window && window->memory.get()) {
    remember({window->range, window->memory});
    record_host_access(access, code, window->memory);
    return {};
  }
  if (KernelThread::is_kernel_stack(access.address, access.length) || is_c_library_variable(access))
    return {};

  if (in_window) {
    return misuse(rules::dpa_memory_is_live, "{}, in {}, which has been stopped", text_of(access),
                  window->owner);
  }
  if (window) return explain_host_memory(access, window->owner, window->range);
  if (shared && just_overruns(access, shared->range)) {
    return explain_host_memory(access, *shared->name, shared->range);
  }
  if (!fabric::is_mapped({access.address, 1})) return {};  // the crash will say so
  return explain_host_memory(access, "", {});
}

void AccessCheck::record_host_access(const Access& access, CodeAddress code,
                                     Ref<core::Registration> window) {
  polls.record(access, code, window);
  if (access.stores && !unwritten_) unwritten_ = {code, access.address};
}

}  // namespace softdpu::dpa
