// SPDX-License-Identifier: Apache-2.0
#include "base/os/fork.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <unordered_map>

#include "base/os/mutex.hpp"
#include "base/util/immortal.hpp"

namespace softdpu::forks {
namespace {

std::atomic<uint32_t> forks_so_far{0};

struct Resources {
  Resources();
  Mutex mutex;  // guards the rest; held by each Ledger, and across a fork
  std::unordered_map<int, FileIdentity> fds;
  std::unordered_map<void*, size_t> mappings;
};

Resources& resources() {
  static Immortal<Resources> instance;
  return *instance;
}

void disinherit() {
  Resources& all = resources();
  for (const auto& [fd, identity] : all.fds) {
    if (identity.is_at(fd)) close(fd);
  }
  for (const auto& [address, size] : all.mappings) {
    (void)mmap(address, size, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
  }
  all.fds.clear();
  all.mappings.clear();
  forks_so_far.fetch_add(1, std::memory_order_relaxed);
  all.mutex.unlock();
}

Resources::Resources() {
  pthread_atfork([] { resources().mutex.lock(); }, [] { resources().mutex.unlock(); }, disinherit);
}

}  // namespace

uint32_t generation() { return forks_so_far.load(std::memory_order_relaxed); }

Ledger::Ledger() : lock_(resources().mutex) {}

FileIdentity Ledger::add_or_close(int fd) try {
  return resources().fds[fd] = FileIdentity(fd);
} catch (const std::bad_alloc&) {
  syscall(SYS_close, fd);
  throw;
}

bool Ledger::remove(int fd, const FileIdentity& identity) {
  const auto found = resources().fds.find(fd);
  if (found == resources().fds.end() || found->second != identity) return false;
  resources().fds.erase(found);
  return identity.is_at(fd);
}
void Ledger::add(void* mapping, size_t size) { resources().mappings.emplace(mapping, size); }
void Ledger::remove(void* mapping) { resources().mappings.erase(mapping); }

}  // namespace softdpu::forks
