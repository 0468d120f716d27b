// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "nvme/target/admin_queue.hpp"
#include "nvme/target/io_queue.hpp"

/// An NVMe-oF target on RDMA, written against DOCA STA. To learn STA from it, read offload.cpp,
/// then io_queue.cpp, then the loop in target.cpp. The rest is NVMe's, and knows nothing of DOCA.
namespace softdpu::nvmf::target {

struct Settings {
  Address address = Address::parse("127.0.0.1");
  std::string nqn;
  std::vector<std::string> files;
  std::vector<std::string> allowed_hosts;  ///< empty to allow all
  uint32_t block_size = 0;                 ///< 0 for a device's own sector size, and 512 on a file
  Log warn;                                ///< for what goes wrong
  Log note;                                ///< for hosts that come and go
};

/// It belongs to one thread, which sleeps unless there is an admin command or a connection.
class Target {
 public:
  /// Opens the files and listens. Throws with the cause.
  explicit Target(const Settings& settings);
  ~Target();

  Address address() const { return Address(*rdma_get_local_addr(listener_.get())); }
  const Subsystem& subsystem() const { return subsystem_; }
  std::string statistics() const;

  /// Serves hosts until `fd` is readable.
  void serve_until(int fd);
  /// Disconnects every host, and takes what they wrote to the disk. Throws if that fails.
  void finish();

 private:
  Subsystem open_files(const Settings& settings);
  CmId bind(Address address) const;
  void handle(const CmEvent& event);
  void accept(const CmEvent& event);
  /// Closes the connections that are due, destroys the closed ones, and says when to look again.
  Clock::time_point tidy();
  void disconnect_all();

  Offload::Devices devices_;
  Drive drive_;
  Subsystem subsystem_;
  Shared shared_;
  CmChannel channel_;
  CmId listener_;
  Offload offload_;
  std::vector<std::unique_ptr<AdminQueue>> admin_queues_;
  std::vector<std::shared_ptr<IoQueue>> io_queues_;
};

}  // namespace softdpu::nvmf::target
