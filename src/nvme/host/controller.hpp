// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "nvme/fabrics/names.hpp"
#include "nvme/fabrics/text.hpp"
#include "nvme/host/queue.hpp"

namespace softdpu::nvmf::host {

/// The NQN that this machine uses unless told otherwise. It follows from the machine's name.
std::string default_host_nqn();

struct Destination {
  Address address;
  std::string subsystem_nqn;
  std::string host_nqn = default_host_nqn();
  /// How long either end waits for a silent other.
  Clock::duration timeout = std::chrono::seconds(30);
  int keep_alives_per_timeout = 4;
};

struct Namespace {
  uint64_t size() const { return blocks * block_size; }

  uint32_t id;
  uint64_t blocks;
  uint32_t block_size;
  uint16_t metadata_size;
  Uuid nguid;
};

/// Sends the Connect command with which each queue begins.
Completion send_connect(Queue& queue, const Destination& destination, uint16_t controller_id,
                        std::chrono::milliseconds keep_alive);

/// A controller of the target's, enabled, and kept alive by a thread while this object lives.
class Controller {
 public:
  explicit Controller(Destination destination);

  const Destination& destination() const { return destination_; }
  const nvme_id_ctrl& identity() const { return identity_; }
  uint32_t max_transfer() const;
  uint32_t max_depth() const;
  uint32_t in_capsule_limit() const;

  /// Runs an admin command that sends or fills `data`, of up to a page.
  Completion execute(const Command& command, std::span<std::byte> data = {});

  std::vector<uint32_t> namespace_ids();
  Namespace describe_namespace(uint32_t id);
  /// Zero if the namespace has none.
  Uuid namespace_uuid(uint32_t id);
  /// The namespace to do I/O on: `id`, or the only one.
  Namespace choose_namespace(std::optional<uint32_t> id);
  void read_log(uint8_t page, uint64_t offset, std::span<std::byte> data);

  /// Call it once. The queues must go before the controller does.
  std::vector<std::unique_ptr<Queue>> open_queues(uint32_t count, uint32_t depth,
                                                  uint32_t buffer_size);

 private:
  uint16_t connect(Queue& queue, uint16_t controller_id);
  void enable();
  /// As execute(), but a bad status is an exception. `doing` completes "cannot ...".
  uint64_t require(const std::string& doing, const Command& command,
                   std::span<std::byte> data = {});
  template <class Page>
  Page identify(uint8_t selector, uint32_t nsid);
  void keep_alive(const std::stop_token& stop);

  const Destination destination_;
  std::mutex mutex_;  // guards the next two, which the keeper also uses
  Queue admin_;
  std::exception_ptr admin_failure_;
  uint16_t id_;
  uint64_t capabilities_ = 0;
  nvme_id_ctrl identity_{};
  std::jthread keeper_;
};

}  // namespace softdpu::nvmf::host
