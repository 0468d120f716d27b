// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/api/node.hpp"
#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"
#include "fabric/process/address.hpp"

namespace softdpu::fabric {

/// This process's entries in the fabric's directory, and its view of the others'.
///
///   node-N     the socket of process N; each version of softdpu looks for this name
///   port-HASH  a symbolic link whose text is a published port and its owner's address
///   lock       byte-range locks, which say which of those are alive, and which nodes have members
///
/// Nobody ever waits for a lock, and the kernel drops a process's locks however it ends. A
/// process's lock is as long as its incarnation, so one query tells who is there.
class Directory {
 public:
  /// Takes a free number, and makes the directory if need be.
  explicit Directory(const std::string& path);

  Address address() const { return address_; }
  std::optional<Address> find(ProcessNumber process) const;
  /// The other living processes.
  std::vector<Address> others();

  /// Counts this process among those of `node`, until it ends.
  void become_member(NodeNumber node);
  bool is_member() const { return own_node_.load() >= 0; }
  bool has_members(NodeNumber node) const;

  /// A tunnel calls this several times a second, which sets its socket's time to the monotonic
  /// clock's.
  void beat();
  bool has_beaten() const { return has_beaten_.load(); }
  /// Whether that tunnel has not done so for a few seconds.
  bool is_silent(ProcessNumber tunnel) const;

  /// The same for all processes of the fabric, and for no other fabric's.
  uint64_t identity() const;

  Fd listen();
  /// Empty if nobody listens there. Does not wait for the other process.
  Fd connect(ProcessNumber process) const;

  /// False if another process has published it.
  bool publish(std::string_view port);
  void unpublish(std::string_view port);
  std::optional<Address> find(std::string_view port) const;
  std::vector<std::string> ports();
  /// Changes when a name is published or withdrawn. Empty just after that: the folder's clock is
  /// coarse, and would not show a second change.
  std::optional<int64_t> names_version() const;

  /// Removes what dead processes left.
  void sweep();
  /// Removes that and this process's own entries. Never blocks, as it runs inside exit().
  void leave();
  /// For a signal handler.
  void remove_own_entries();

  /// If the folder or our entries have been removed, as by a cleaner of /dev/shm, makes the folder
  /// again. listen() is then due, which makes the entries and says so.
  bool mend();
  /// How long a process leaves a removal to finish, as that of `rm -r`, before it mends.
  static constexpr std::chrono::milliseconds removal_delay{200};
  /// Whether the folder is so young that the processes of a removed one may not have mended yet.
  bool is_new() const;
  bool needs_socket() const { return needs_socket_.load(); }
  /// Makes an inotify descriptor readable whenever an entry is removed.
  void report_removals_to(const Fd& inotify);

 private:
  struct Publication {
    Address owner;
    std::string port;
  };

  /// What the path led to at one time. Processes that have yet to notice a removal are still found
  /// through the earlier one.
  struct Folder {
    Folder(const std::string& path, const Folder* earlier);
    const Fd directory, lock_file;
    const Folder* const earlier;
  };

  const Folder& folder() const { return *folder_.load(std::memory_order_acquire); }
  int directory() const { return folder().directory.checked(); }
  bool has_lock_file() const;
  bool is_ours(const std::string& entry) const;
  bool has_entry(const std::string& entry) const;
  bool link_port(std::string_view port);
  void publish_again() SOFTDPU_REQUIRES(mutex_);
  void report_mending(const std::string& taken) SOFTDPU_REQUIRES(mutex_);
  void watch_folder() const SOFTDPU_REQUIRES(mutex_);
  bool try_lock(int64_t start, int64_t length = 1) const;
  void unlock(int64_t start) const;
  void take_free_number();
  void sweep_locked() const;
  std::vector<std::string> entries() const;
  std::optional<Publication> read_link(const std::string& entry) const;
  std::string socket_path(ProcessNumber process) const;

  const std::string path_;
  const std::string absolute_path_;  // the program may change its working directory
  Address address_;
  std::string own_entry_;
  std::atomic<const Folder*> folder_{nullptr};  // the last of `folders_`; released under the mutex
  std::atomic<bool> needs_socket_{true}, has_left_{false}, has_beaten_{false};
  std::atomic<int> own_node_{-1};  // stored once its lock is held

  Mutex mutex_;  // guards the rest, our own locks, which never conflict, and reading a folder
  std::deque<Folder> folders_ SOFTDPU_GUARDED_BY(mutex_);
  // ports, by their entries
  std::map<std::string, std::string> published_ SOFTDPU_GUARDED_BY(mutex_);
  const Fd* inotify_ SOFTDPU_GUARDED_BY(mutex_) = nullptr;
  bool is_mending_ SOFTDPU_GUARDED_BY(mutex_) = false, beyond_mending_
                                                       SOFTDPU_GUARDED_BY(mutex_) = false;
};

}  // namespace softdpu::fabric
