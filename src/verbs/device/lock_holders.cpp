// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/lock_holders.hpp"

#include <pthread.h>

#include <map>

#include "base/os/mutex.hpp"
#include "base/util/immortal.hpp"

namespace softdpu::verbs::device {
namespace {

/// A holder enlists and then reads a key; a revoker clears the key and then takes the list. The
/// mutex makes one of them see the other.
struct ListedHolders {
  ListedHolders();

  Mutex passing;  // held for a whole pass, or a second revoker would find the list empty
  Mutex mutex;    // taken after a queue pair's lock
  std::map<LockHolder*, std::weak_ptr<fabric::Endpoint>> all SOFTDPU_GUARDED_BY(mutex);
};

ListedHolders& listed_holders() {
  static Immortal<ListedHolders> instance;
  return *instance;
}

ListedHolders::ListedHolders() {
  pthread_atfork([] { listed_holders().mutex.lock(); }, [] { listed_holders().mutex.unlock(); },
                 [] {
                   listed_holders().mutex.assume_held();
                   listed_holders().all.clear();
                   listed_holders().mutex.unlock();
                   std::construct_at(&listed_holders().passing);  // its holder did not come along
                 });
}

}  // namespace

LockHolder::~LockHolder() {
  const Lock lock(listed_holders().mutex);
  listed_holders().all.erase(this);
}

void LockHolder::enlist() {
  const Lock lock(listed_holders().mutex);
  listed_holders().all[this] = queue_pair_.weak_from_this();
  listed_ = true;
}

void LockHolder::pass_locks() {
  ListedHolders& listed = listed_holders();
  const Lock passing(listed.passing);
  Lock lock(listed.mutex);
  const auto holders = std::exchange(listed.all, {});
  lock.unlock();
  for (const auto& [holder, held] : holders) {
    const std::shared_ptr<fabric::Endpoint> queue_pair = held.lock();
    if (!queue_pair) continue;
    const Lock locked(queue_pair->mutex());
    holder->listed_ = false;
  }
}

}  // namespace softdpu::verbs::device
