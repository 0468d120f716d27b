// SPDX-License-Identifier: Apache-2.0
// The C library's calls that take a path, so that programs find the devices in /sys and /dev.

#include <dirent.h>
#include <net/if.h>
#include <sys/types.h>

#include <cstdio>
#include <cstring>

#include "verbs/preload/forwarding.hpp"
#include "verbs/preload/libc.hpp"
#include "verbs/sysfs/view.hpp"

namespace softdpu::verbs::preload {
namespace {

bool may_be_ours(const char* path) {
  for (const std::string_view start :
       {sysfs::rdma_class, sysfs::rdma_devices, sysfs::interfaces, sysfs::pci_functions}) {
    if (path && std::strncmp(path, start.data(), start.size()) == 0) return true;
  }
  return false;
}

/// Every other path passes without a lock or an allocation, as in a signal handler it must.
template <class Call>
auto redirected(const char* path, Call call) {
  if (!may_be_ours(path)) return call(path);
  const int before = errno;
  const std::string instead = softdpu_verbs_tables()->redirect(path);
  errno = before;
  return call(instead.c_str());
}

// The GIDs' addresses are on loopback. Only RDMA programs are told so: `ip` must not take one of
// our interfaces for loopback, and change that.
unsigned index_of(const char* name, unsigned real) {
  if (real != 0 || !has_listed_devices.load(std::memory_order_relaxed)) return real;
  return softdpu_verbs_tables()->has_interface(name) ? loopback_interface : 0;
}

}  // namespace

#define SOFTDPU_REDIRECT(Result, name, parameters, arguments) \
  SOFTDPU_INTERPOSE_LIBC(Result, name, parameters,            \
                         redirected(path, [&](const char* path) { return next.get() arguments; }))
#define SOFTDPU_REDIRECT_WITH_64(Result, name, parameters, arguments) \
  SOFTDPU_REDIRECT(Result, name, parameters, arguments)               \
  SOFTDPU_REDIRECT(Result, name##64, parameters, arguments)

using Path = const char*;

// On our targets a variadic `mode` is passed as a named one is.
SOFTDPU_REDIRECT_WITH_64(int, open, (Path path, int flags, mode_t mode), (path, flags, mode))
SOFTDPU_REDIRECT_WITH_64(int, openat, (int at, Path path, int flags, mode_t mode),
                         (at, path, flags, mode))
SOFTDPU_REDIRECT_WITH_64(FILE*, fopen, (Path path, const char* mode), (path, mode))
SOFTDPU_REDIRECT(DIR*, opendir, (Path path), (path))
SOFTDPU_REDIRECT_WITH_64(int, scandir, (Path path, void* list, void* filter, void* order),
                         (path, list, filter, order))
SOFTDPU_REDIRECT(int, chdir, (Path path), (path))

SOFTDPU_REDIRECT_WITH_64(int, stat, (Path path, void* status), (path, status))
SOFTDPU_REDIRECT_WITH_64(int, lstat, (Path path, void* status), (path, status))
SOFTDPU_REDIRECT_WITH_64(int, fstatat, (int at, Path path, void* status, int flags),
                         (at, path, status, flags))
SOFTDPU_REDIRECT(int, statx, (int at, Path path, int flags, unsigned mask, void* status),
                 (at, path, flags, mask, status))
SOFTDPU_REDIRECT(int, access, (Path path, int mode), (path, mode))
SOFTDPU_REDIRECT(int, euidaccess, (Path path, int mode), (path, mode))
SOFTDPU_REDIRECT(int, faccessat, (int at, Path path, int mode, int flags), (at, path, mode, flags))
SOFTDPU_REDIRECT(ssize_t, getxattr, (Path path, const char* name, void* value, size_t size),
                 (path, name, value, size))
SOFTDPU_REDIRECT(ssize_t, lgetxattr, (Path path, const char* name, void* value, size_t size),
                 (path, name, value, size))

SOFTDPU_REDIRECT(ssize_t, readlink, (Path path, char* to, size_t size), (path, to, size))
SOFTDPU_REDIRECT(ssize_t, readlinkat, (int at, Path path, char* to, size_t size),
                 (at, path, to, size))
SOFTDPU_REDIRECT(char*, canonicalize_file_name, (Path path), (path))
// Before glibc 2.36, the next realpath() is an old version that cannot allocate.
SOFTDPU_INTERPOSE_LIBC(char*, realpath, (Path path, char* to),
                       to ? redirected(path, [&](Path path) { return next.get()(path, to); })
                          : instead_of_canonicalize_file_name(path))

// What _FORTIFY_SOURCE turns those into.
SOFTDPU_REDIRECT(int, __open_2, (Path path, int flags), (path, flags))
SOFTDPU_REDIRECT(int, __open64_2, (Path path, int flags), (path, flags))
SOFTDPU_REDIRECT(int, __openat_2, (int at, Path path, int flags), (at, path, flags))
SOFTDPU_REDIRECT(int, __openat64_2, (int at, Path path, int flags), (at, path, flags))
SOFTDPU_REDIRECT(ssize_t, __readlink_chk, (Path path, char* to, size_t size, size_t room),
                 (path, to, size, room))
SOFTDPU_REDIRECT(char*, __realpath_chk, (Path path, char* to, size_t room), (path, to, room))

// What programs that were built before glibc 2.33 call, as conda's and many vendors' are.
SOFTDPU_REDIRECT_WITH_64(int, __xstat, (int layout, Path path, void* status),
                         (layout, path, status))
SOFTDPU_REDIRECT_WITH_64(int, __lxstat, (int layout, Path path, void* status),
                         (layout, path, status))
SOFTDPU_REDIRECT_WITH_64(int, __fxstatat, (int layout, int at, Path path, void* status, int flags),
                         (layout, at, path, status, flags))

SOFTDPU_INTERPOSE_LIBC(unsigned, if_nametoindex, (const char* name),
                       index_of(name, next.get()(name)))

}  // namespace softdpu::verbs::preload
