// SPDX-License-Identifier: Apache-2.0
// describe(), of stack.hpp: keeps what DebugInfo has found out, and gives it a stack to run on.

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <future>
#include <unordered_map>

#include "base/check/symbols/debug_info.hpp"
#include "base/os/fd.hpp"
#include "base/os/fork.hpp"
#include "base/os/mutex.hpp"
#include "base/os/thread.hpp"
#include "base/util/immortal.hpp"

namespace softdpu {
namespace {

struct Descriptions {
  Descriptions();
  Mutex mutex;
  uint64_t unloads SOFTDPU_GUARDED_BY(mutex) = 0;
  std::unordered_map<uintptr_t, DebugInfo> modules SOFTDPU_GUARDED_BY(mutex);  // by bias
  std::unordered_map<CodeAddress, std::vector<Frame>> frames SOFTDPU_GUARDED_BY(mutex);
};

Descriptions& descriptions() {
  static Immortal<Descriptions> instance;
  return *instance;
}

Descriptions::Descriptions() {
  // We open files under our lock, so fork() must take the ledger's second: it must register first.
  { const forks::Ledger registered; }
  const auto unlock = [] { descriptions().mutex.unlock(); };
  pthread_atfork([] { descriptions().mutex.lock(); }, unlock, unlock);
}

/// libdw keeps a line table of some 200 KiB on the stack; a coroutine or a kernel has less.
bool stack_has_room() {
  constexpr uintptr_t needed = uintptr_t{512} << 10;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  const uintptr_t room =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<uintptr_t>(lowest);
  return room >= needed && room <= size;
}

/// libdw ends the process when it runs out of memory, and a file that could not be opened would
/// count as having no lines for good.
bool can_afford_reading(const Module& module) {
  constexpr size_t for_tables = size_t{64} << 20;
  struct stat status {};
  const size_t needed = for_tables + (stat(module.path.c_str(), &status) == 0 ? status.st_size : 0);
  void* room = mmap(nullptr, needed, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) return false;
  munmap(room, needed);
  return static_cast<bool>(Fd::try_open([] { return open("/", O_PATH | O_CLOEXEC); }));
}

std::vector<Frame> read_frames(Descriptions& known, const Module& module, uintptr_t offset)
    SOFTDPU_REQUIRES(known.mutex) {
  DebugInfo& info = known.modules.try_emplace(module.bias, module).first->second;
  std::vector<Frame> frames = info.frames_at(offset);
  for (Frame& frame : frames) {
    frame.module = module.path;
    frame.offset = offset;
  }
  return frames;
}

}  // namespace

std::vector<Frame> describe(CodeAddress address) {
  const std::optional<Module> module = module_at(address);
  if (!module) return {Frame{.offset = static_cast<uintptr_t>(address)}};
  Descriptions& known = descriptions();
  const Lock lock(known.mutex);
  if (std::exchange(known.unloads, module->unloads) != module->unloads) {
    known.modules.clear();
    known.frames.clear();
  }
  if (const auto found = known.frames.find(address); found != known.frames.end()) {
    return found->second;
  }
  const uintptr_t offset = static_cast<uintptr_t>(address) - module->bias;
  if (!can_afford_reading(*module)) return {Frame{.module = module->path, .offset = offset}};
  std::packaged_task<std::vector<Frame>()> reading(
      [&]() SOFTDPU_REQUIRES(known.mutex) { return read_frames(known, *module, offset); });
  if (stack_has_room()) {
    reading();
  } else {
    start_thread("softdpu-lines", [&] { reading(); }).join();
  }
  return known.frames.emplace(address, reading.get_future().get()).first->second;
}

}  // namespace softdpu
