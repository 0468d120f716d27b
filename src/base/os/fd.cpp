// SPDX-License-Identifier: Apache-2.0
#include "base/os/fd.hpp"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "base/os/signals.hpp"
#include "base/os/uncancellable.hpp"

namespace softdpu {

int above_standard_streams(int fd) {
  if (fd < 0 || fd > STDERR_FILENO) return fd;
  const int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int error = errno;
  syscall(SYS_close, fd);
  errno = error;
  return moved;
}

void Fd::swap(Fd& other) noexcept {
  fd_ = other.fd_.exchange(fd_);
  std::swap(identity_, other.identity_);
  std::swap(birth_, other.birth_);
}

int Fd::checked() const {
  if (!identity_.is_at(get())) fd_.store(-1, std::memory_order_relaxed);
  return get();
}

std::optional<uint64_t> Fd::checked_size() const {
  const auto [is_ours, size] = identity_.look_at(get());
  if (!is_ours) fd_.store(-1, std::memory_order_relaxed);
  return size;
}

// The C library's close, read and write are cancellation points, and our callers hold locks.

Fd::~Fd() {
  if (!*this) return;
  const int caller_errno = errno;
  {
    const Uncancellable uncancellable;
    forks::Ledger ledger;
    if (ledger.remove(fd_, identity_)) close(fd_);
  }
  errno = caller_errno;
}

EventFd::EventFd()
    : fd_(Fd::open("create an eventfd", [] { return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK); })) {}

void EventFd::raise() const {
  const uint64_t one = 1;
  syscall(SYS_write, fd_.checked(), &one, sizeof one);
}

void EventFd::clear() const {
  uint64_t count = 0;
  syscall(SYS_read, fd_.checked(), &count, sizeof count);
}

Fd make_memory_file(const char* name, size_t size) {
  Fd file = Fd::open("create a memory file",
                     [name] { return memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING); });
  const WriteSignalGuard may_exceed_file_size_limit;
  if (ftruncate(file.get(), static_cast<off_t>(size)) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    throw_errno(fmt::format("give a memory file {} bytes", size));
  }
  return file;
}

Mapping::Mapping(const Fd& file, size_t size) : size_(size) {
  struct stat status {};
  const int seals = fcntl(file.get(), F_GET_SEALS);
  if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(file.get(), &status) != 0 ||
      static_cast<size_t>(status.st_size) != size) {
    errno = EPROTO;
    throw_errno("map a memory file of the wrong kind");
  }
  forks::Ledger ledger;
  address_ = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (address_ == MAP_FAILED) throw_errno(fmt::format("map {} bytes of shared memory", size));
  madvise(address_, size, MADV_DONTDUMP);  // a core dump would fill in every untouched page
  ledger.add(address_, size);
}

Mapping::~Mapping() {
  forks::Ledger ledger;
  ledger.remove(address_);
  munmap(address_, size_);
}

}  // namespace softdpu
