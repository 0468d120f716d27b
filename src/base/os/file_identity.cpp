// SPDX-License-Identifier: Apache-2.0
#include "base/os/file_identity.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <atomic>
#include <cerrno>
#include <csignal>

namespace softdpu {
namespace {

// Asking for no time keeps Linux from stamping the file's next write more finely, and slowly.
bool examine(int fd, struct statx& facts) {
  return statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO | STATX_SIZE,
               &facts) == 0;
}

uint64_t device_of(const struct statx& facts) {
  return makedev(facts.stx_dev_major, facts.stx_dev_minor);
}

}  // namespace

FileIdentity::FileIdentity(int fd) {
  struct statx facts {};
  if (!examine(fd, facts)) return;
  device_ = device_of(facts);
  inode_ = facts.stx_ino;
  if ((facts.stx_mode & S_IFMT) != 0) return;
  // Each open file keeps a signal for O_ASYNC, which these never send.
  static std::atomic<unsigned> marks{0};
  const int mark = static_cast<int>(marks.fetch_add(1, std::memory_order_relaxed) % (NSIG - 1) + 1);
  if (fcntl(fd, F_SETSIG, mark) == 0) mark_ = mark;
}

bool FileIdentity::is_at(int fd) const {
  return mark_ != 0 ? fcntl(fd, F_GETSIG) == mark_ : look_at(fd).is_ours;
}

FileIdentity::Look FileIdentity::look_at(int fd) const {
  struct statx facts {};
  // A network file system may fail for a while, which says nothing of the descriptor.
  if (!examine(fd, facts)) return {fd >= 0 && errno != EBADF, std::nullopt};
  if (device_of(facts) != device_ || facts.stx_ino != inode_) return {false, std::nullopt};
  return {true, facts.stx_size};
}

}  // namespace softdpu
