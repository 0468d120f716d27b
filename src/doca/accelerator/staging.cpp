// SPDX-License-Identifier: Apache-2.0
#include "doca/accelerator/staging.hpp"

#include <optional>

#include "base/os/wait.hpp"

namespace softdpu::accelerator {

Staging::Staging(const core::Sgl& list, uint64_t length, bool must_copy) : list_(list) {
  const core::Sge& first = list.entries().front();
  if (must_copy || !first.local || first.range.length < length)
    copy_ = std::make_unique_for_overwrite<std::byte[]>(length);
  bytes_ = {copy_ ? copy_.get() : first.local, length};
}

bool Staging::hold(core::MmapHold& hold) const {
  return copy_ || hold.take(list_.entries().front());
}

Status Staging::move(core::Use use, uint64_t length, Workers* workers) const {
  if (!copy_) return {};
  fabric::MemoryClient client(nullptr);
  // No hold lasts through a pause, or a stopped owner would keep the program from stopping the
  // mmap.
  const auto try_run = [&](const core::Sge& entry, uint64_t address, Bytes run) {
    core::MmapHold hold;
    if (!hold.take(entry)) return core::mmap_has_stopped();
    return use == core::Use::read ? entry.memory->load(address, run, &client)
                                  : entry.memory->store(address, run, &client);
  };
  return list_.for_each_run(
      0, length, [&](const core::Sge& entry, uint64_t skip, uint64_t done, uint64_t count) {
        std::optional<Workers::Waiting> waiting;
        for (Backoff backoff;; backoff.pause()) {
          Status moved = try_run(entry, entry.range.start + skip, bytes_.subspan(done, count));
          if (moved.code() != DOCA_ERROR_AGAIN) return moved;
          if (!waiting) waiting.emplace(*workers);
        }
      });
}

}  // namespace softdpu::accelerator
