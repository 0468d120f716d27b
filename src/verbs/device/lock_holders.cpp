#include "verbs/device/lock_holders.hpp"

#include <pthread.h>

#include <map>
#include <mutex>

#include "base/util/immortal.hpp"

namespace softdpu::verbs::device {
namespace {

/// A holder enlists and then reads a key; a revoker clears the key and then takes the list. The
/// mutex makes one of them see the other.
struct ListedHolders {
  ListedHolders();

  std::mutex passing;  // held for a whole pass, or a second revoker would find the list empty
  std::mutex mutex;    // guards `all`; taken after a queue pair's lock
  std::map<LockHolder*, std::weak_ptr<fabric::Endpoint>> all;
};

ListedHolders& listed_holders() {
  static Immortal<ListedHolders> instance;
  return *instance;
}

ListedHolders::ListedHolders() {
  pthread_atfork([] { listed_holders().mutex.lock(); }, [] { listed_holders().mutex.unlock(); },
                 [] {
                   listed_holders().all.clear();
                   listed_holders().mutex.unlock();
                   std::construct_at(&listed_holders().passing);  // its holder did not come along
                 });
}

}  // namespace

LockHolder::~LockHolder() {
  const std::lock_guard lock(listed_holders().mutex);
  listed_holders().all.erase(this);
}

void LockHolder::enlist() {
  const std::lock_guard lock(listed_holders().mutex);
  listed_holders().all[this] = queue_pair_.weak_from_this();
  listed_ = true;
}

void LockHolder::pass_locks() {
  ListedHolders& listed = listed_holders();
  const std::lock_guard passing(listed.passing);
  std::unique_lock lock(listed.mutex);
  const auto holders = std::exchange(listed.all, {});
  lock.unlock();
  for (const auto& [holder, held] : holders) {
    const std::shared_ptr<fabric::Endpoint> queue_pair = held.lock();
    if (!queue_pair) continue;
    const auto locked = queue_pair->lock();
    holder->listed_ = false;
  }
}

}  // namespace softdpu::verbs::device
