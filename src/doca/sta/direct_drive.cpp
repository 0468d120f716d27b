// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/direct_drive.hpp"

#include <map>

#include "base/api/rules.hpp"
#include "base/os/environment.hpp"
#include "base/os/mutex.hpp"
#include "base/util/immortal.hpp"
#include "base/util/parse.hpp"
#include "doca/sta/rules.hpp"

namespace softdpu::sta {
namespace {

struct KnownDrives {
  Mutex mutex;
  std::map<const void*, DirectDrive*> by_queue SOFTDPU_GUARDED_BY(mutex);
};

KnownDrives& known_drives() {
  static Immortal<KnownDrives> instance;
  return *instance;
}

}  // namespace

DirectDrive::DirectDrive(const void* sq) {
  const Lock lock(known_drives().mutex);
  known_drives().by_queue[sq] = this;
}

DirectDrive::~DirectDrive() {
  const Lock lock(known_drives().mutex);
  // Not by address: the memory has been freed, and may be another queue's by now.
  std::erase_if(known_drives().by_queue,
                [this](const auto& known) { return known.second == this; });
}

DirectDrive* DirectDrive::find(const void* sq) {
  const Lock lock(known_drives().mutex);
  const auto found = known_drives().by_queue.find(sq);
  return found == known_drives().by_queue.end() ? nullptr : found->second;
}

DirectDrive::Claim DirectDrive::claim(std::shared_ptr<EventFd> wake) {
  Use fresh = Use::fresh;
  // claimed() comes first, since an engine that has the drive may be running it.
  if (claimed() || has_taken_commands() || !use_.compare_exchange_strong(fresh, Use::claimed)) {
    throw Failure(
        misuse(rules::sta_entry_is_new,
               "that NVMe queue has been added before, or the program has been its host"));
  }
  wake_ = std::move(wake);
  return Claim(this);
}

Status DirectDrive::check_block_size(uint32_t nsid, uint32_t expected) const {
  const uint32_t actual = block_size(nsid).value_or(expected);
  if (actual == expected) return {};
  return misuse(rules::sta_value_is_valid,
                "the drive's namespace {} has blocks of {} bytes, not {}", nsid, actual, expected);
}

void DirectDrive::Release::operator()(DirectDrive* drive) const {
  drive->use_.store(Use::released, std::memory_order_release);
}

std::chrono::milliseconds drive_timeout() {
  const std::string_view text = environment_variable("SOFTDPU_STA_TIMEOUT_MS");
  const uint64_t milliseconds = text.empty() ? 30'000 : parse_number(text).value_or(0);
  if (milliseconds != 0 && milliseconds <= UINT32_MAX)
    return std::chrono::milliseconds(milliseconds);
  throw Failure(misuse(rules::setting_is_valid,
                       "SOFTDPU_STA_TIMEOUT_MS is '{}', but must be a number above 0", text));
}

}  // namespace softdpu::sta
