// SPDX-License-Identifier: Apache-2.0
#include "nvme/controller/volatile_cache.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <map>
#include <vector>

#include "base/api/settings.hpp"
#include "base/check/report.hpp"
#include "base/util/hash.hpp"
#include "base/util/immortal.hpp"
#include "nvme/controller/backing_file.hpp"

namespace softdpu::nvme {
namespace {

/// Of each namespace. A cache that is full is written back, as a drive's is.
constexpr uint64_t cache_capacity = 256 << 20;

struct ReplacedBlocks {
  std::mutex mutex;
  std::atomic<bool> is_cut = false;  // set under the mutex, which is then never released
  /// What each block held at the last flush, by its offset.
  std::map<const BackingFile*, std::map<uint64_t, std::vector<std::byte>>> by_file;
};

/// Null if no fault cuts the power.
ReplacedBlocks* replaced_blocks() {
  static const bool is_needed = std::ranges::any_of(settings().faults, [](const FaultRule& rule) {
    return rule.effect.drive == DriveEffect::power_cut;
  });
  static Immortal<ReplacedBlocks> all;
  return is_needed ? &*all : nullptr;
}

}  // namespace

std::unique_lock<std::mutex> VolatileCache::before_change(const BackingFile& file, Extent extent) {
  ReplacedBlocks* const all = replaced_blocks();
  if (!all) return {};
  std::unique_lock lock(all->mutex);
  auto& blocks = all->by_file[&file];
  const uint32_t size = file.shape().block_size;
  if (blocks.size() * size + extent.length() > cache_capacity) blocks.clear();
  for (uint64_t at = extent.start; at < extent.end && extent.length() <= cache_capacity;
       at += size) {
    if (blocks.contains(at)) continue;
    std::vector<std::byte> before(size);
    if (pread(file.descriptor(), before.data(), size, static_cast<off_t>(at)) == size)
      blocks[at] = std::move(before);
  }
  return lock;
}

void VolatileCache::record_durable(const BackingFile& file, Extent extent) {
  if (ReplacedBlocks* const all = replaced_blocks()) {
    auto& blocks = all->by_file[&file];
    blocks.erase(blocks.lower_bound(extent.start), blocks.lower_bound(extent.end));
  }
}

void VolatileCache::write_back(const BackingFile& file) {
  if (ReplacedBlocks* const all = replaced_blocks()) {
    const std::lock_guard lock(all->mutex);
    all->by_file.erase(&file);
  }
}

void VolatileCache::halt_if_cut() {
  if (ReplacedBlocks* const all = replaced_blocks(); all && all->is_cut.load())
    const std::lock_guard never(all->mutex);
}

void VolatileCache::cut_power() {
  ReplacedBlocks& all = *replaced_blocks();
  const std::lock_guard for_good(all.mutex);
  all.is_cut.store(true);
  const std::optional<uint64_t> seed = settings().chaos_seed;
  size_t lost = 0, cached = 0;
  for (const auto& [file, blocks] : all.by_file) {
    cached += blocks.size();
    for (const auto& [at, before] : blocks) {
      if (seed && scramble(*seed, at) % 2 == 0) continue;  // the drive had got round to this one
      lost += pwrite(file->descriptor(), before.data(), before.size(), static_cast<off_t>(at)) > 0;
    }
  }
  print_note(fmt::format("the power is cut, and {} of {} unflushed blocks are lost", lost, cached));
  kill(getpid(), SIGKILL);
  _exit(128 + SIGKILL);  // the first process of a container survives its own signals
}

}  // namespace softdpu::nvme
