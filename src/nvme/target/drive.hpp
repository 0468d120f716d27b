// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <softdpu/nvme.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "nvme/fabrics/system.hpp"
#include "nvme/target/capsules.hpp"

namespace softdpu::nvmf::target {

/// The software NVMe controller that holds the files. On a card this would be an SSD.
///
/// The engine reads and writes it. What is left to the target may block for seconds, so it runs on
/// a thread of its own, and keep-alives are answered meanwhile.
class Drive {
 public:
  using Done = std::function<void(Status)>;
  using Sender = std::shared_ptr<const Attachment>;

  Drive();

  softdpu_nvme* get() const { return controller_.get(); }
  /// Throws with the cause.
  Namespace add(const std::string& nqn, const std::string& path, uint32_t block_size);

  /// These two change nothing more once `sender` has ended, as the blocks may have newer data.
  void discard(Sender sender, uint32_t nsid, std::vector<BlockRange> ranges, Done done);
  void write_zeroes(Sender sender, const Command& command, Done done);
  void flush(uint32_t nsid, Done done);
  /// Blocks.
  Status flush_all() const;

  /// Readable when deliver() has a `Done` to call.
  int fd() const { return finished_signal_.get(); }
  void deliver();

 private:
  struct Job {
    std::function<uint16_t()> work;
    Done done;
    Status status;
  };

  void start(Job job);
  void work(const std::stop_token& stop);

  Owned<softdpu_nvme, softdpu_nvme_destroy> controller_;
  Descriptor finished_signal_;
  std::mutex mutex_;  // guards both queues
  std::deque<Job> waiting_, finished_;
  std::condition_variable_any has_work_;
  std::jthread worker_;
};

}  // namespace softdpu::nvmf::target
