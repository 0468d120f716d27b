#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fd.hpp"
#include "fabric/address.hpp"

namespace softdpu::fabric {

/// This process's entries in the fabric's directory, and its view of the others'.
///
///   node-N     the socket of the process at node N
///   port-HASH  a symbolic link whose text is a published port and its owner's address
///   lock       byte-range locks, which say which of those are alive
///
/// Nobody ever waits for a lock, and the kernel drops a process's locks however it ends. A node's
/// lock is as long as its incarnation, so one query tells who is there.
class Directory {
 public:
  /// Takes a free node, and makes the directory if need be.
  explicit Directory(const std::string& path);

  Address address() const { return address_; }
  std::optional<Address> find(NodeId node) const;
  /// The other living processes.
  std::vector<Address> others();

  Fd listen() const;
  /// Empty if nobody listens there. Does not wait for the other process.
  Fd connect(NodeId node) const;

  /// False if another process has published it.
  bool publish(std::string_view port);
  void withdraw(std::string_view port);
  std::optional<Address> find(std::string_view port) const;
  std::vector<std::string> ports();

  /// Removes what dead processes left.
  void sweep();
  /// Removes that and this process's own entries. Never blocks, as it runs inside exit().
  void leave();

 private:
  struct Publication {
    Address owner;
    std::string port;
  };

  bool try_lock(int64_t start, int64_t length = 1) const;
  void unlock(int64_t start) const;
  void take_free_node();
  void sweep_locked() const;
  std::vector<std::string> entries() const;
  std::optional<Publication> read_link(const std::string& entry) const;
  std::string socket_path(NodeId node) const;

  std::string path_;
  Fd directory_;
  Fd lock_file_;
  Address address_;
  std::mutex mutex_;  // for our own locks, which never conflict, and for reading directory_
};

}  // namespace softdpu::fabric
