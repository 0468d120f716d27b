// SPDX-License-Identifier: Apache-2.0
#include "doca/core/memory/memory_probe.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <span>
#include <string_view>

#include "base/os/fd.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): AddressSanitizer's, if the program has it
extern "C" [[gnu::weak, gnu::visibility("default")]] int __asan_address_is_poisoned(
    const volatile void* address);

namespace softdpu::core {
namespace {

/// Where the cross-memory call is refused. The kernel still does the reading, so that a guard page
/// gives an error rather than a crash, and the calls are direct, so that no sanitizer sees it.
bool peek_through_pipe(uint64_t address, std::span<char> to) {
  std::array<int, 2> ends{-1, -1};
  const Fd out =
      Fd::try_open([&] { return pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) == 0 ? ends[0] : -1; });
  const Fd in = Fd::try_open([&] { return ends[1]; });
  for (size_t done = 0; done < to.size();) {
    const long step = syscall(SYS_write, in.get(), address + done, to.size() - done);
    if (step <= 0 || syscall(SYS_read, out.get(), &to[done], step) != step) return false;
    done += step;
  }
  return true;
}

bool peek(uint64_t address, std::span<char> to) {
  const iovec local{to.data(), to.size()}, remote{pointer_to(address), to.size()};
  const long copied = syscall(SYS_process_vm_readv, getpid(), &local, 1, &remote, 1, 0);
  if (copied >= 0 || errno == EFAULT) return copied == static_cast<long>(to.size());
  return peek_through_pipe(address, to);
}

std::optional<uint64_t> peek_word(uint64_t address) {
  uint64_t word = 0;
  if (peek(address, {reinterpret_cast<char*>(&word), sizeof word})) return word;
  return std::nullopt;
}

std::optional<uint64_t> second_word_once_freed(size_t size) {
  auto block = std::make_unique<char[]>(size);
  const volatile uint64_t address = address_of(block.get());
  block.reset();
  return peek_word(address + 8);
}

/// glibc leaves a small freed block marked as in use, and stamps it with the process's random word.
std::optional<uint64_t> cached_block_stamp() {
  static const std::optional<uint64_t> stamp = [] {
    const std::optional<uint64_t> one = second_word_once_freed(424);
    const bool is_stamp = one && *one >> 48 != 0 && one == second_word_once_freed(840);
    return is_stamp ? one : std::nullopt;
  }();
  return stamp;
}

bool is_poisoned(uint64_t address) {
  return __asan_address_is_poisoned && __asan_address_is_poisoned(pointer_to(address));
}

}  // namespace

std::optional<uint64_t> fingerprint(AddressRange range) {
  constexpr uint64_t largest_step = 64 << 10;
  const uint64_t step = std::min(range.length, largest_step);
  const auto copy = std::make_unique_for_overwrite<char[]>(step);
  uint64_t hash = 0;
  for (uint64_t done = 0; done < range.length; done += step) {
    const std::span part(copy.get(), std::min(step, range.length - done));
    if (!peek(range.start + done, part)) return std::nullopt;
    hash = hash * 31 + std::hash<std::string_view>{}({part.data(), part.size()});
  }
  return hash;
}

HeapBlock::HeapBlock(AddressRange range)
    : range_(range), poisoned_(is_poisoned(range.start)), size_(size_if_allocated()) {}

bool HeapBlock::freed() const {
  return (!poisoned_ && is_poisoned(range_.start)) || (size_ && size_if_allocated() != size_);
}

/// A block's size is in the word before it, above three flags. The lowest flag of the next block
/// says that this one is in use. Only a size that fits the range closely is believed.
std::optional<uint64_t> HeapBlock::size_if_allocated() const {
  constexpr uint64_t flags = 7, previous_in_use = 1, has_own_mapping = 2, most_overhead = 64;
  if (range_.start % 16 != 0) return std::nullopt;
  const uint64_t header = peek_word(range_.start - 8).value_or(0), size = header & ~flags;
  const bool fits = size >= range_.length + 8 && size <= range_.length + most_overhead;
  if (!fits || size % 16 != 0 || (header & has_own_mapping)) return std::nullopt;
  if (!(peek_word(range_.start + size - 8).value_or(0) & previous_in_use)) return std::nullopt;
  const std::optional<uint64_t> stamp = cached_block_stamp();
  if (stamp && peek_word(range_.start + 8) == stamp) return std::nullopt;
  return size;
}

}  // namespace softdpu::core
