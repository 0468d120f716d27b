// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/import_windows.hpp"

namespace softdpu::dpa {

std::shared_ptr<WindowCache> ImportWindows::open(const core::Registration& import) {
  const Lock lock(mutex_);
  if (const auto known = caches_.find(import.handle()); known != caches_.end())
    return known->second;
  std::erase_if(caches_, [](const auto& entry) { return !entry.second->is_open(); });
  auto cache = std::make_shared<WindowCache>(import);
  start_ = std::min(start_.load(), cache->view().start);
  end_ = std::max(end_.load(), cache->view().end());
  return caches_[import.handle()] = std::move(cache);
}

std::shared_ptr<WindowCache> ImportWindows::find(uint64_t pointer) const {
  if (!may_hold(pointer)) return nullptr;
  const Lock lock(mutex_);
  for (const auto& [import, cache] : caches_) {
    if (cache->view().contains(pointer, 1)) return cache;
  }
  return nullptr;
}

/// Steps `import` on to the next; null after the last.
std::shared_ptr<WindowCache> ImportWindows::after(Handle& import) const {
  const Lock lock(mutex_);
  const auto next = caches_.upper_bound(import);
  if (next == caches_.end()) return nullptr;
  import = next->first;
  return next->second;
}

void ImportWindows::invalidate_all() const {
  for (Handle import = Handle::null; const auto cache = after(import);) cache->invalidate();
}

Status ImportWindows::write_back_all() const {
  Status first_failure;
  for (Handle import = Handle::null; const auto cache = after(import);) {
    const Status written = cache->write_back();
    if (first_failure.ok()) first_failure = written;
  }
  return first_failure;
}

}  // namespace softdpu::dpa
