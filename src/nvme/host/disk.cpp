// SPDX-License-Identifier: Apache-2.0
#include "nvme/host/disk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "nvme/host/discovery.hpp"

namespace softdpu::nvmf::host {
namespace {

constexpr uint64_t most_zeroed_blocks = 1 << 16;

int errno_for(Status status) {
  switch (status) {
    case Status::capacity_exceeded: return ENOSPC;
    case Status::write_protected: return EPERM;
    case Status::invalid_opcode: return EOPNOTSUPP;
    case Status::invalid_field:
    case Status::lba_out_of_range: return EINVAL;
    default: return EIO;
  }
}

Command with_control(Command command, uint32_t flags, Disk::Durability durability) {
  command.cdw12 |= (flags | (durability == Disk::Durability::durable ? NVME_IO_FUA : 0)) << 16;
  return command;
}

}  // namespace

class Disk::BlockLock {
 public:
  BlockLock(Disk& disk, Blocks blocks) : disk_(disk) {
    const auto overlaps = [&](const Blocks& other) {
      return blocks.first < other.end && other.first < blocks.end;
    };
    std::unique_lock lock(disk.mutex_);
    own_ = disk.locked_.insert(disk.locked_.end(), blocks);
    const Clock::time_point began = Clock::now();
    disk.changed_.wait(lock, [&] { return std::none_of(disk.locked_.begin(), own_, overlaps); });
    // Or changes to one block would each wait out the timeout in turn.
    if (disk.session_ || Clock::now() - began < disk.destination_.timeout / 2) return;
    disk.locked_.erase(own_);
    disk.changed_.notify_all();
    throw std::system_error(EIO, std::generic_category(), disk.last_failure_);
  }
  ~BlockLock() {
    const std::lock_guard lock(disk_.mutex_);
    disk_.locked_.erase(own_);
    disk_.changed_.notify_all();
  }
  BlockLock(const BlockLock&) = delete;
  BlockLock& operator=(const BlockLock&) = delete;

 private:
  Disk& disk_;
  std::list<Blocks>::iterator own_;
};

Disk::Disk(Destination destination, std::optional<uint32_t> nsid,
           std::function<void(const std::string&)> note)
    : destination_(with_subsystem(std::move(destination))),
      note_(std::move(note)),
      session_(adopt(std::make_unique<Session>(destination_, nsid))),
      space_(session_->space),
      identity_(session_->identity),
      commands_(session_->controller.identity().oncs),
      longest_transfer_(session_->longest_transfer),
      unflushed_(space_.block_size) {}

Disk::Blocks Disk::covering(uint64_t offset, uint64_t length) const {
  return {offset / space_.block_size,
          (offset + length + space_.block_size - 1) / space_.block_size};
}

Disk::Blocks Disk::within(uint64_t offset, uint64_t length) const {
  const uint64_t first = (offset + space_.block_size - 1) / space_.block_size;
  return {first, std::max(first, (offset + length) / space_.block_size)};
}

void Disk::read(uint64_t offset, std::span<std::byte> to) {
  const auto [first, end] = covering(offset, to.size());
  const uint64_t size = (end - first) * space_.block_size;
  if (size == to.size()) return read_blocks(first, to);
  std::vector<std::byte> whole(size);
  read_blocks(first, whole);
  std::ranges::copy(Bytes(whole).subspan(offset % space_.block_size, to.size()), to.begin());
}

void Disk::write(uint64_t offset, Bytes from, Durability durability) {
  if (from.empty()) return;
  const uint32_t block = space_.block_size;
  const auto [first, end] = covering(offset, from.size());
  const BlockLock lock(*this, {first, end});
  if ((end - first) * block == from.size()) return write_blocks(first, from, durability);
  std::vector<std::byte> whole((end - first) * block);
  read_blocks(first, std::span(whole).first(block));
  if (end - first > 1) read_blocks(end - 1, std::span(whole).last(block));
  std::ranges::copy(from, &whole[offset % block]);
  write_blocks(first, whole, durability);
}

void Disk::zero(uint64_t offset, uint64_t length, bool may_deallocate, Durability durability) {
  const Blocks inner = within(offset, length);
  const uint64_t end = offset + length,
                 inner_start = std::min(inner.first * space_.block_size, end),
                 inner_end = std::min(inner.end * space_.block_size, end);
  write(offset, std::vector<std::byte>(inner_start - offset), durability);
  write(inner_end, std::vector<std::byte>(end - inner_end), durability);
  const BlockLock lock(*this, inner);
  for (uint64_t first = inner.first; first < inner.end; first += most_zeroed_blocks) {
    const uint64_t count = std::min(inner.end - first, most_zeroed_blocks);
    const Command command =
        with_control(block_command(nvme_cmd_write_zeroes, space_.id, first, count),
                     may_deallocate ? NVME_IO_DEAC : 0, durability);
    run("zero", [&](Session& session) {
      unflushed_.expect_zeroes(first, count);
      const Status status = session.queue.execute(command);
      if (status != Status::success) return status;
      durability == Durability::cached ? unflushed_.add_zeroes(first, count)
                                       : unflushed_.forget(first, count);
      return status;
    });
    if (unflushed_.is_full()) flush_target();
  }
}

void Disk::discard(uint64_t offset, uint64_t length, Durability durability) {
  const Blocks inner = within(offset, length);
  if (inner.first == inner.end) return;
  const BlockLock lock(*this, inner);
  const nvme_dsm_range range{.nlb = static_cast<uint32_t>(inner.end - inner.first),
                             .slba = inner.first};
  run("discard", [&](Session& session) {
    unflushed_.expect_zeroes(range.slba, range.nlb);
    const Status status = session.queue.execute(
        {.opcode = nvme_cmd_dsm, .nsid = space_.id, .cdw11 = NVME_DSMGMT_AD}, bytes_of(range));
    if (status == Status::success) unflushed_.forget(range.slba, range.nlb);
    return status;
  });
  if (durability == Durability::durable) flush_target();
}

void Disk::flush(LossesSeen& seen) {
  const uint64_t known = seen.load();  // when the client sent this flush
  flush_target();
  const std::lock_guard lock(mutex_);
  const uint64_t losses = losses_.load();
  if (known == losses) return;
  seen.store(losses);
  losses_reported_.store(losses);
  throw std::system_error(EIO, std::generic_category(), "cannot flush what the target has lost");
}

void Disk::flush_target() {
  run("flush", [&](Session& session) {
    const uint64_t mark = unflushed_.mark();
    const Status status = session.queue.execute({.opcode = nvme_cmd_flush, .nsid = space_.id});
    if (status == Status::success) unflushed_.forget_up_to(mark);
    return status;
  });
}

void Disk::read_blocks(uint64_t first, std::span<std::byte> to) {
  while (!to.empty()) {
    const std::span<std::byte> part = to.first(std::min<size_t>(to.size(), longest_transfer_));
    const uint32_t count = part.size() / space_.block_size;
    run("read", [&](Session& session) {
      return session.queue.execute(block_command(nvme_cmd_read, space_.id, first, count), {}, part);
    });
    to = to.subspan(part.size());
    first += count;
  }
}

void Disk::write_blocks(uint64_t first, Bytes from, Durability durability) {
  while (!from.empty()) {
    const Bytes part = from.first(std::min<size_t>(from.size(), longest_transfer_));
    const uint32_t count = part.size() / space_.block_size;
    run("write", [&](Session& session) {
      unflushed_.expect(first, part);
      const Status status = session.queue.execute(
          with_control(block_command(nvme_cmd_write, space_.id, first, count), 0, durability),
          part);
      if (status != Status::success) return status;
      durability == Durability::cached ? unflushed_.add(first, part)
                                       : unflushed_.forget(first, count);
      return status;
    });
    from = from.subspan(part.size());
    first += count;
  }
  if (unflushed_.is_full()) flush_target();
}

/// `attempt` keeps `unflushed_` up to date while it holds its session, so that the next session
/// finds all that the last one acknowledged.
void Disk::run(const char* doing, const Attempt& attempt) {
  for (Clock::time_point deadline = Clock::time_point::max();;) {
    const std::shared_ptr<Session> session =
        current_session(std::min(deadline, Clock::now() + destination_.timeout));
    Status status{};
    try {
      status = attempt(*session);
    } catch (const std::runtime_error& error) {
      retire(session, error.what());
      if (Clock::now() > deadline)
        throw std::system_error(EIO, std::generic_category(), error.what());
      deadline = std::min(deadline, Clock::now() + destination_.timeout);
      continue;
    }
    if (status == Status::success) return;
    throw std::system_error(errno_for(status), std::generic_category(),
                            fmt::format("cannot {}: {}", doing, describe(status)));
  }
}

void Disk::retire(const std::shared_ptr<Session>& session, const std::string& cause) {
  const std::lock_guard lock(mutex_);
  if (session_ != session) return;
  session_.reset();
  last_failure_ = cause;
  note_(cause + "; reconnecting");
}

std::shared_ptr<Session> Disk::adopt(std::unique_ptr<Session> session) {
  has_session_ = true;
  return {session.release(), [this](Session* last) {
            std::default_delete<Session>()(last);
            const std::lock_guard lock(mutex_);
            has_session_ = false;
            changed_.notify_all();
          }};
}

std::shared_ptr<Session> Disk::current_session(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  while (!session_) {
    if (Clock::now() > deadline)
      throw std::system_error(EIO, std::generic_category(), last_failure_);
    if (has_session_ || is_reconnecting_) {
      changed_.wait_until(lock, deadline);
      continue;
    }
    is_reconnecting_ = true;
    lock.unlock();
    std::unique_ptr<Session> fresh;
    std::string failure;
    try {
      fresh = reconnect();
    } catch (const std::exception& error) {
      failure = error.what();
      std::this_thread::sleep_for(std::chrono::milliseconds(50));  // nothing tells when it is back
    }
    lock.lock();
    is_reconnecting_ = false;
    if (fresh) session_ = adopt(std::move(fresh));
    if (!failure.empty() && std::exchange(last_failure_, failure) != failure) note_(failure);
    changed_.notify_all();
  }
  return session_;
}

std::unique_ptr<Session> Disk::reconnect() {
  auto session = std::make_unique<Session>(destination_, space_.id);
  if (session->identity != identity_ || session->longest_transfer < longest_transfer_) {
    throw std::runtime_error(
        fmt::format("namespace {} is now another disk, and is left alone", space_.id));
  }
  const size_t lost =
      unflushed_.count_lost(longest_transfer_, [&](uint64_t first, std::span<std::byte> to) {
        return session->queue.execute(
                   block_command(nvme_cmd_read, space_.id, first, to.size() / space_.block_size),
                   {}, to) == Status::success;
      });
  if (lost != 0) ++losses_;
  note_(lost == 0 ? "reconnected"
                  : fmt::format("reconnected, but the target has lost {} blocks that were not "
                                "flushed, so the next flush fails",
                                lost));
  return session;
}

}  // namespace softdpu::nvmf::host
