// SPDX-License-Identifier: Apache-2.0
#include "fabric/process/private_directory.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <filesystem>

#include "fabric/rules.hpp"

namespace softdpu::fabric {
namespace {

void make_directories(const std::string& path) {
  const auto make = [&](size_t length) {
    return mkdir(path.substr(0, length).c_str(), 0700) == 0 || errno == EEXIST ? 0 : errno;
  };
  int first_error = 0;
  for (size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1)) {
    if (const int error = make(end); first_error == 0) first_error = error;
  }
  const int error = make(path.size());
  if (error == 0) return;
  errno = error == ENOENT && first_error != 0 ? first_error : error;
  throw_errno("create the fabric " + path);
}

/// The kernel follows "link/" and "link/." even with O_NOFOLLOW.
std::string without_idle_ending(std::string path) {
  while (path.size() > 1 && (path.ends_with('/') || path.ends_with("/."))) path.pop_back();
  return path;
}

/// What `path` leads to, which `status` describes. It needs no permission on that file.
Fd follow_trusted_links(const std::string& path, struct stat& status) {
  constexpr int most_links = 40;  // as for the kernel
  std::string next = path;
  for (int links = 0; links <= most_links; ++links) {
    next = without_idle_ending(next);
    Fd found = Fd::open("open the fabric " + path,
                        [&] { return open(next.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC); });
    if (fstat(found.get(), &status) != 0) throw_errno("examine the fabric " + path);
    if (!S_ISLNK(status.st_mode)) return found;
    if (status.st_uid != geteuid() && status.st_uid != 0) {
      throw Failure(misuse(rules::fabric_is_private,
                           "{} is a symbolic link of user {}, and you are user {}", next,
                           status.st_uid, geteuid()));
    }
    std::array<char, PATH_MAX> target{};
    if (readlinkat(found.get(), "", target.data(), target.size() - 1) < 0) {
      throw_errno("read the link " + next);
    }
    next = std::filesystem::path(next).parent_path() / target.data();
  }
  errno = ELOOP;
  throw_errno("open the fabric " + path);
}

}  // namespace

Fd open_private_directory(const std::string& path) {
  make_directories(path);
  struct stat status {};
  const Fd found = follow_trusted_links(path, status);
  if (status.st_uid != geteuid()) {
    throw Failure(misuse(rules::fabric_is_private, "{} belongs to user {}, and you are user {}",
                         path, status.st_uid, geteuid()));
  }
  if (S_ISDIR(status.st_mode) && (status.st_mode & (S_IWGRP | S_IWOTH))) {
    throw Failure(misuse(rules::fabric_is_private,
                         "{} has mode {:o}, which lets other users write to it", path,
                         status.st_mode & 07777));
  }
  return Fd::open("open the fabric " + path,
                  [&] { return openat(found.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC); });
}

}  // namespace softdpu::fabric
