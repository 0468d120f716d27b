// SPDX-License-Identifier: Apache-2.0
#include "nvme/host/bench.hpp"

#include <fmt/format.h>

#include <random>

#include "nvme/host/verifier.hpp"
#include "nvme/host/waiter.hpp"

namespace softdpu::nvmf::host {
namespace {

/// A generator that costs a few cycles, where the standard ones would show in the measurement.
class Dice {
 public:
  uint64_t below(uint64_t limit) {
    state_ ^= state_ << 13;
    state_ ^= state_ >> 7;
    state_ ^= state_ << 17;
    return static_cast<uint64_t>(static_cast<__uint128_t>(state_) * limit >> 64);
  }

 private:
  uint64_t state_ = 0x9e37'79b9'0000'0000 | std::random_device{}();
};

class Run {
 public:
  Run(Controller& controller, const Namespace& space, const Workload& workload)
      : space_(space),
        workload_(workload),
        units_(workload.extent.length / workload.block_size),
        first_block_(workload.extent.offset / space.block_size),
        blocks_per_unit_(workload.block_size / space.block_size) {
    if (workload.verify) {
      verifier_ =
          std::make_unique<Verifier>(workload.extent, workload.block_size, workload.writes());
    }
    for (auto& queue :
         controller.open_queues(workload.queues, workload.depth, workload.block_size)) {
      lanes_.push_back({std::move(queue), std::vector<Job>(workload.depth)});
    }
    if (workload.writes() && !workload.verify) scramble_buffers();
  }

  void measure(const Observer& observer) {
    const Clock::time_point start = Clock::now(), end = start + workload_.duration;
    Clock::time_point next_report = start;
    bool going = true;
    drive(
        [&](Lane& lane, Slot slot, Clock::time_point now) {
          if (going) begin(lane, slot, next_unit(), next_is_read(), now);
        },
        [&](const Job& job, Clock::time_point now) {
          ++(job.is_read ? result_.tally.reads : result_.tally.writes);
          result_.latencies.add(now - job.begun);
        },
        [&](Clock::time_point now) {
          result_.tally.elapsed = now - start;
          if (now >= next_report) {
            going = going && observer(result_.tally);
            next_report = now + std::chrono::milliseconds(100);
          }
          going = going && now < end;
        });
  }

  void read_back() {
    uint64_t unit = 0;
    drive(
        [&](Lane& lane, Slot slot, Clock::time_point now) {
          while (unit < units_ && !verifier_->is_written(unit)) ++unit;
          if (unit < units_) begin(lane, slot, unit++, true, now);
        },
        [](const Job&, Clock::time_point) {}, [](Clock::time_point) {});
  }

  const Measurement& result() {
    if (verifier_) {
      result_.verified_bytes = verifier_->verified_bytes();
      result_.unchecked_bytes = verifier_->unchecked_bytes();
    }
    return result_;
  }

 private:
  struct Job {
    Clock::time_point begun;
    uint64_t unit;
    bool is_read;
  };
  struct Lane {
    std::unique_ptr<Queue> queue;
    std::vector<Job> jobs;  // by slot
  };

  /// Offers each free slot to `refill` until nothing is in flight. The clock is read once a poll.
  void drive(auto refill, auto ended, auto tick) {
    std::vector<Queue*> queues;
    for (Lane& lane : lanes_) {
      queues.push_back(lane.queue.get());
      for (Slot slot = 0; slot < workload_.depth; ++slot) refill(lane, slot, Clock::now());
    }
    for (Waiter waiter(queues); in_flight_ > 0;) {
      Clock::time_point now;
      bool worked = false;
      for (Lane& lane : lanes_) {
        const std::span<const Completion> responses = lane.queue->poll();
        if (responses.empty()) continue;
        worked = true;
        now = Clock::now();
        for (const Completion& response : responses) {
          ended(finish(lane, response), now);
          refill(lane, response.command_id, now);
        }
        lane.queue->flush();
      }
      if (!worked) now = Clock::now();
      tick(now);
      worked ? waiter.worked(now) : waiter.idle(now);
    }
  }

  uint64_t next_unit() {
    uint64_t unit = workload_.random ? dice_.below(units_) : cursor_;
    while (verifier_ && verifier_->is_busy(unit)) unit = after(unit);
    cursor_ = after(unit);
    return unit;
  }
  uint64_t after(uint64_t unit) const { return unit + 1 == units_ ? 0 : unit + 1; }
  bool next_is_read() { return dice_.below(100) < workload_.read_percent; }

  void begin(Lane& lane, Slot slot, uint64_t unit, bool is_read, Clock::time_point now) {
    if (verifier_) {
      std::byte* const data = lane.queue->buffer(slot).data();
      verifier_->acquire(unit);
      is_read ? verifier_->poison(data) : verifier_->fill(unit, data);
    }
    lane.jobs[slot] = {now, unit, is_read};
    lane.queue->submit(slot,
                       block_command(is_read ? nvme_cmd_read : nvme_cmd_write, space_.id,
                                     first_block_ + unit * blocks_per_unit_, blocks_per_unit_),
                       workload_.block_size);
    ++in_flight_;
  }

  const Job& finish(const Lane& lane, const Completion& response) {
    const Job& job = lane.jobs[response.command_id];
    if (response.status() != Status::success) [[unlikely]] {
      throw std::runtime_error(fmt::format(
          "cannot {} {} bytes at offset {}: {}", job.is_read ? "read" : "write",
          workload_.block_size, workload_.extent.offset + job.unit * workload_.block_size,
          describe(response.status())));
    }
    if (verifier_) {
      if (job.is_read) verifier_->check(job.unit, lane.queue->buffer(response.command_id).data());
      verifier_->release(job.unit);
    }
    --in_flight_;
    return job;
  }

  /// A disk may take a short cut with zeroes.
  void scramble_buffers() {
    for (const Lane& lane : lanes_) {
      for (Slot slot = 0; slot < workload_.depth; ++slot) {
        for (uint32_t at = 0; at < workload_.block_size; at += sizeof(uint64_t)) {
          const uint64_t word = dice_.below(UINT64_MAX);
          std::memcpy(&lane.queue->buffer(slot)[at], &word, sizeof word);
        }
      }
    }
  }

  const Namespace space_;
  const Workload workload_;
  const uint64_t units_, first_block_;
  const uint32_t blocks_per_unit_;
  std::unique_ptr<Verifier> verifier_;
  std::vector<Lane> lanes_;
  Dice dice_;
  uint64_t cursor_ = 0, in_flight_ = 0;
  Measurement result_;
};

}  // namespace

void check_workload(const Workload& workload, const Controller& controller,
                    const Namespace& space) {
  const auto require = [](bool holds, const std::string& otherwise) {
    if (!holds) throw std::runtime_error(otherwise);
  };
  const uint64_t units = workload.extent.length / workload.block_size;
  const uint64_t in_flight = uint64_t{workload.depth} * workload.queues;
  require(
      workload.block_size % space.block_size == 0 && workload.extent.offset % space.block_size == 0,
      fmt::format("--block-size and --offset must be multiples of the namespace's block, {}",
                  space.block_size));
  require(workload.block_size <= controller.max_transfer(),
          fmt::format("the target takes at most {} bytes in a command, not {}",
                      controller.max_transfer(), workload.block_size));
  const auto memory = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  require(in_flight * workload.block_size <= memory / 2,
          fmt::format("the commands in flight need {} MiB, over half of this machine's memory",
                      in_flight * workload.block_size >> 20));
  require(units > 0, fmt::format("the range has {} bytes, which is less than --block-size",
                                 workload.extent.length));
  require(!workload.verify || units >= in_flight,
          fmt::format("--verify needs a block of its own for each of the {} commands in flight, "
                      "and the range has {}",
                      in_flight, units));
}

Measurement bench(Controller& controller, const Namespace& space, const Workload& workload,
                  const Observer& observer) {
  Run run(controller, space, workload);
  run.measure(observer);
  if (workload.verify && workload.writes()) run.read_back();
  const Measurement& result = run.result();
  if (workload.verify && result.verified_bytes == 0) {
    throw std::runtime_error(
        "there was nothing to verify: no block that was read had been written by a verifying run. "
        "A pattern that writes, such as randrw, makes its own");
  }
  return result;
}

}  // namespace softdpu::nvmf::host
