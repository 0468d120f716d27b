// SPDX-License-Identifier: Apache-2.0
#include "fabric/process/directory.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <sys/inotify.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <utility>

#include "base/check/report.hpp"
#include "base/os/wait.hpp"
#include "base/util/hash.hpp"
#include "fabric/process/private_directory.hpp"
#include "fabric/rules.hpp"

namespace softdpu::fabric {
namespace {

constexpr uint32_t last_process_number = (1U << process_number_bits) - 1;
constexpr int64_t first_port_lock = int64_t{1} << 62;
constexpr int64_t first_node_lock = int64_t{1} << 61;  // these are shared

int64_t process_lock(ProcessNumber process) {
  return int64_t{static_cast<uint32_t>(process)} << 40;
}
std::string socket_entry(ProcessNumber process) {
  return fmt::format("node-{}", static_cast<uint32_t>(process));
}

// The name must match to the letter: the directory may hold files of the user's.
std::optional<ProcessNumber> process_of(const std::string& entry) {
  uint32_t process = 0;
  if (std::sscanf(entry.c_str(), "node-%u", &process) != 1 || process > last_process_number)
    return std::nullopt;
  return entry == socket_entry(ProcessNumber{process}) ? std::optional(ProcessNumber{process})
                                                       : std::nullopt;
}

uint64_t port_hash(std::string_view port) {
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a: every build must agree on it
  for (const char letter : port) hash = (hash ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
  return hash >> 3;
}
int64_t port_lock(uint64_t hash) { return first_port_lock + static_cast<int64_t>(hash); }
std::string port_entry(uint64_t hash) { return fmt::format("port-{:016x}", hash); }

struct flock byte_range(short type, int64_t start, int64_t length) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
}

Fd new_socket() {
  return Fd::open("create a socket",
                  [] { return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0); });
}

sockaddr_un socket_address(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

}  // namespace

Directory::Folder::Folder(const std::string& path, const Folder* earlier)
    : directory(open_private_directory(path)),
      lock_file(Fd::open("open the lock file of the fabric " + path,
                         [this] {
                           return openat(directory.get(), "lock",
                                         O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
                         })),
      earlier(earlier) {}

Directory::Directory(const std::string& path)
    : path_(path), absolute_path_(std::filesystem::absolute(path)) {
  folder_ = &folders_.emplace_back(path, nullptr);
  sweep();
  take_free_number();
  own_entry_ = socket_entry(address_.number);
}

bool Directory::has_entry(const std::string& entry) const {
  struct stat status {};
  return fstatat(directory(), entry.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 || errno != ENOENT;
}

bool Directory::has_lock_file() const {
  struct stat status {};
  return fstat(folder().lock_file.checked(), &status) != 0 || status.st_nlink != 0;
}

bool Directory::is_new() const {
  using namespace std::chrono;
  struct stat status {};
  if (fstat(folder().lock_file.checked(), &status) != 0) return false;
  const auto made = seconds(status.st_mtim.tv_sec) + nanoseconds(status.st_mtim.tv_nsec);
  return abs(system_clock::now().time_since_epoch() - made) < 2 * removal_delay;
}

bool Directory::mend() {
  const Lock lock(mutex_);
  const auto is_linked = [this](const auto& publication) { return has_entry(publication.first); };
  if (beyond_mending_ || has_left_.load() ||
      (has_lock_file() &&
       (needs_socket() || (has_entry(own_entry_) && std::ranges::all_of(published_, is_linked)))))
    return false;
  if (!has_lock_file()) {
    // Whoever removed the folder's parent as well is clearing up for good.
    if (access((std::filesystem::path(absolute_path_) / "..").lexically_normal().c_str(), F_OK) !=
        0)
      return false;
    folder_.store(&folders_.emplace_back(absolute_path_, &folder()), std::memory_order_release);
    watch_folder();
  }
  if (!try_lock(process_lock(address_.number), address_.incarnation)) {
    report_mending("place");
    return false;
  }
  if (is_member()) become_member(static_cast<NodeNumber>(own_node_.load()));
  needs_socket_.store(true);
  is_mending_ = true;
  return true;
}

/// Only once we listen, or whoever found a name might not reach us.
void Directory::publish_again() {
  for (const auto& [entry, port] : published_) {
    if (!link_port(port)) return report_mending("name " + port);
  }
  report_mending("");
}

/// `taken` is what another process has got hold of meanwhile, if anything.
void Directory::report_mending(const std::string& taken) {
  beyond_mending_ = !taken.empty();
  print_note(fmt::format(
      "the fabric's folder {} was removed or emptied; {}", path_,
      taken.empty() ? "this process has made its entries again"
                    : "another process now has this one's " + taken + ", so restart this one"));
}

void Directory::report_removals_to(const Fd& inotify) {
  const Lock lock(mutex_);
  inotify_ = &inotify;
  watch_folder();
}

void Directory::watch_folder() const {
  if (inotify_) inotify_add_watch(inotify_->checked(), absolute_path_.c_str(), IN_DELETE);
}

// Starts at a random number, so that a stale queue pair number rarely names a live process.
void Directory::take_free_number() {
  std::array<uint32_t, 2> random{};
  if (getrandom(random.data(), sizeof random, 0) < 0) throw_errno("get random bytes");
  const uint32_t incarnation = random[0] | 2;  // 1 is the length of a sweeper's lock
  for (uint32_t step = 0; step < last_process_number; ++step) {
    const ProcessNumber process{(random[1] % last_process_number + step) % last_process_number + 1};
    if (try_lock(process_lock(process), incarnation)) {
      address_ = {process, incarnation};
      return;
    }
    if (errno != EAGAIN && errno != EACCES) throw_errno("lock a file in the fabric " + path_);
  }
  throw Failure(
      misuse(rules::fabric_has_room, "{} processes already use {}", last_process_number, path_));
}

bool Directory::try_lock(int64_t start, int64_t length) const {
  struct flock range = byte_range(F_WRLCK, start, length);
  return fcntl(folder().lock_file.checked(), F_OFD_SETLK, &range) == 0;
}

void Directory::unlock(int64_t start) const {
  struct flock range = byte_range(F_UNLCK, start, 1);
  fcntl(folder().lock_file.checked(), F_OFD_SETLK, &range);
}

std::optional<Address> Directory::find(ProcessNumber process) const {
  if (process == address_.number) return address_;
  if (static_cast<uint32_t>(process) > last_process_number) return std::nullopt;
  for (const Folder* known = &folder(); known; known = known->earlier) {
    struct flock range = byte_range(F_WRLCK, process_lock(process), 1);
    if (fcntl(known->lock_file.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK &&
        range.l_len != 1) {
      return Address{process, static_cast<uint32_t>(range.l_len)};
    }
  }
  return std::nullopt;
}

std::vector<Address> Directory::others() {
  const Lock lock(mutex_);
  std::vector<Address> living;
  for (const std::string& entry : entries()) {
    const std::optional<ProcessNumber> process = process_of(entry);
    const std::optional<Address> address = process ? find(*process) : std::nullopt;
    if (address && address != address_) living.push_back(*address);
  }
  return living;
}

void Directory::become_member(NodeNumber node) {
  struct flock range = byte_range(F_RDLCK, first_node_lock + format_as(node), 1);
  if (fcntl(folder().lock_file.checked(), F_OFD_SETLK, &range) != 0)
    throw_errno("lock a file in the fabric " + path_);
  own_node_.store(static_cast<int>(node));
}

bool Directory::has_members(NodeNumber node) const {
  struct flock range = byte_range(F_WRLCK, first_node_lock + format_as(node), 1);
  return own_node_.load() == static_cast<int>(node) ||
         (fcntl(folder().lock_file.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK);
}

void Directory::beat() {
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, to_timespec(Clock::now())}};
  utimensat(directory(), own_entry_.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
  has_beaten_.store(true);
}

bool Directory::is_silent(ProcessNumber tunnel) const {
  constexpr std::chrono::milliseconds patience(2500);
  struct stat status {};
  if (fstatat(directory(), socket_entry(tunnel).c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0)
    return false;
  const timespec since = to_timespec(Clock::now() - patience);
  return std::pair(status.st_mtim.tv_sec, status.st_mtim.tv_nsec) <
         std::pair(since.tv_sec, since.tv_nsec);
}

uint64_t Directory::identity() const {
  struct stat status {};
  if (fstat(folder().lock_file.checked(), &status) != 0) throw_errno("examine the fabric " + path_);
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  return scramble(scramble(scramble(port_hash(boot), status.st_dev), status.st_ino),
                  status.st_mtim.tv_nsec);
}

// The descriptor's path is short, and survives chdir; the plain one works without /proc.
std::string Directory::socket_path(ProcessNumber process) const {
  std::string plain = fmt::format("{}/{}", path_, socket_entry(process));
  if (plain.starts_with('/') && plain.size() < sizeof sockaddr_un::sun_path) return plain;
  return fmt::format("/proc/self/fd/{}/{}", directory(), socket_entry(process));
}

Fd Directory::listen() {
  const Lock lock(mutex_);
  Fd socket = new_socket();
  const std::string entry = socket_entry(address_.number);
  const sockaddr_un address = socket_address(socket_path(address_.number));
  unlinkat(directory(), entry.c_str(), 0);
  if (bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      fchmodat(directory(), entry.c_str(), 0600, 0) != 0 ||
      ::listen(socket.get(), 2 * last_process_number) != 0) {
    throw_errno("listen in the fabric " + path_);
  }
  needs_socket_.store(false);
  if (std::exchange(is_mending_, false)) publish_again();
  return socket;
}

Fd Directory::connect(ProcessNumber process) const {
  Fd socket = new_socket();
  const sockaddr_un address = socket_address(socket_path(process));
  if (syscall(SYS_connect, socket.get(), &address, sizeof address) == 0) return socket;
  if (errno == ENOENT || errno == ECONNREFUSED) return {};
  throw_errno("connect to a process of the fabric " + path_);
}

bool Directory::publish(std::string_view port) {
  const Lock lock(mutex_);
  if (!link_port(port)) return false;
  published_[port_entry(port_hash(port))] = port;
  return true;
}

bool Directory::link_port(std::string_view port) {
  const uint64_t hash = port_hash(port);
  const std::string entry = port_entry(hash);
  const std::string text =
      fmt::format("{} {} {}", static_cast<uint32_t>(address_.number), address_.incarnation, port);
  // A lock with no live publication behind it is a sweeper's, or one about to be written.
  const auto give_up = Clock::now() + std::chrono::seconds(1);
  for (Backoff backoff; !try_lock(port_lock(hash)); backoff.pause()) {
    if (find(port) || Clock::now() > give_up) return false;
  }
  unlinkat(directory(), entry.c_str(), 0);
  if (symlinkat(text.c_str(), directory(), entry.c_str()) != 0) {
    unlock(port_lock(hash));
    throw_errno("publish a name in the fabric " + path_);
  }
  return true;
}

void Directory::unpublish(std::string_view port) {
  const uint64_t hash = port_hash(port);
  const Lock lock(mutex_);
  const std::string entry = port_entry(hash);
  published_.erase(entry);
  if (is_ours(entry)) unlinkat(directory(), entry.c_str(), 0);
  unlock(port_lock(hash));
}

std::optional<Directory::Publication> Directory::read_link(const std::string& entry) const {
  std::array<char, 1024> text{};
  uint32_t process = 0, incarnation = 0;
  int numbers_end = 0;
  if (readlinkat(directory(), entry.c_str(), text.data(), text.size() - 1) < 0 ||
      std::sscanf(text.data(), "%u %u%n", &process, &incarnation, &numbers_end) != 2 ||
      text[numbers_end] != ' ') {
    return std::nullopt;
  }
  const Address owner{ProcessNumber{process}, incarnation};
  if (find(owner.number) != owner) return std::nullopt;
  return Publication{owner, &text[numbers_end + 1]};
}

std::optional<Address> Directory::find(std::string_view port) const {
  const auto live = read_link(port_entry(port_hash(port)));
  if (!live || live->port != port) return std::nullopt;
  return live->owner;
}

std::vector<std::string> Directory::ports() {
  const Lock lock(mutex_);
  std::vector<std::string> live;
  for (const std::string& entry : entries()) {
    if (auto publication = read_link(entry)) live.push_back(std::move(publication->port));
  }
  return live;
}

std::optional<int64_t> Directory::names_version() const {
  using namespace std::chrono;
  timespec coarse{};
  clock_gettime(CLOCK_REALTIME_COARSE, &coarse);  // no later change is stamped earlier than this
  struct stat status {};
  if (fstat(folder().directory.get(), &status) != 0) return std::nullopt;
  const auto since_epoch = [](timespec time) {
    return seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
  };
  // Some file systems keep whole seconds.
  const auto changed = since_epoch(status.st_mtim);
  const auto grain = status.st_mtim.tv_nsec == 0 ? seconds(2) : seconds(0);
  return changed + grain < since_epoch(coarse) ? std::optional(changed.count()) : std::nullopt;
}

// Uses the descriptor that we already hold, so it works when the process has none to spare.
std::vector<std::string> Directory::entries() const {
  std::vector<std::string> names;
  alignas(dirent64) std::array<char, 4096> buffer{};
  const int listing = directory();
  lseek(listing, 0, SEEK_SET);
  for (ssize_t size = 0; (size = getdents64(listing, buffer.data(), buffer.size())) > 0;) {
    for (ssize_t offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&buffer[offset]);
      names.emplace_back(entry->d_name);
      offset += entry->d_reclen;
    }
  }
  return names;
}

void Directory::sweep() {
  const Lock lock(mutex_);
  sweep_locked();
}

void Directory::sweep_locked() const {
  for (const std::string& entry : entries()) {
    uint64_t hash = 0;
    int64_t guard = 0;
    if (const std::optional<ProcessNumber> process = process_of(entry)) {
      if (process == address_.number) continue;
      guard = process_lock(*process);
    } else if (std::sscanf(entry.c_str(), "port-%" SCNx64, &hash) == 1 && hash >> 61 == 0 &&
               entry == port_entry(hash) && !read_link(entry)) {
      guard = port_lock(hash);
    } else {
      continue;
    }
    struct stat status {};
    if (fstatat(directory(), entry.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !(S_ISSOCK(status.st_mode) || S_ISLNK(status.st_mode)) || !try_lock(guard)) {
      continue;
    }
    unlinkat(directory(), entry.c_str(), 0);
    unlock(guard);
  }
}

// A name may have gone to another process while the folder was removed.
bool Directory::is_ours(const std::string& entry) const {
  std::array<char, 32> text{};
  uint32_t process = 0, incarnation = 0;
  return readlinkat(directory(), entry.c_str(), text.data(), text.size() - 1) > 0 &&
         std::sscanf(text.data(), "%u %u", &process, &incarnation) == 2 &&
         Address{ProcessNumber{process}, incarnation} == address_;
}

void Directory::remove_own_entries() {
  has_left_.store(true);
  const Lock lock(mutex_, std::try_to_lock);
  unlinkat(directory(), own_entry_.c_str(), 0);
  if (!lock) return;
  for (const auto& [entry, port] : published_) {
    if (is_ours(entry)) unlinkat(directory(), entry.c_str(), 0);
  }
}

void Directory::leave() {
  remove_own_entries();
  const Lock lock(mutex_, std::try_to_lock);
  if (lock) sweep_locked();
}

}  // namespace softdpu::fabric
