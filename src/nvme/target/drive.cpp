// SPDX-License-Identifier: Apache-2.0
#include "nvme/target/drive.hpp"

#include <sys/eventfd.h>

#include <climits>

#include "nvme/target/doca.hpp"
#include "nvme/target/identity.hpp"

namespace softdpu::nvmf::target {
namespace {

void* as_context(const Drive::Sender& sender) { return const_cast<Attachment*>(sender.get()); }
bool is_attached(void* sender) { return !static_cast<const Attachment*>(sender)->ended; }

Status status_of(uint16_t field) { return static_cast<Status>(field & 0x7ff); }

}  // namespace

Drive::Drive()
    : controller_(obtain<softdpu_nvme*>("create the drive", softdpu_nvme_create)),
      finished_signal_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "create an eventfd"),
      worker_([this](const std::stop_token& stop) { work(stop); }) {}

Namespace Drive::add(const std::string& nqn, const std::string& path, uint32_t block_size) {
  uint32_t nsid = 0;
  std::array<char, 2 * PATH_MAX> cause{};
  const doca_error_t result = softdpu_nvme_add_namespace(get(), path.c_str(), block_size, 0, &nsid,
                                                         cause.data(), cause.size());
  if (result != DOCA_SUCCESS && cause[0] != '\0') throw std::runtime_error(printable(cause.data()));
  check(result, "add a namespace");
  const std::string full_path = identifying_path(path);
  return {.id = nsid,
          .path = full_path,
          .blocks = obtain<uint64_t>("size a namespace", softdpu_nvme_get_block_count, get(), nsid),
          .block_size = obtain<uint32_t>("size a block", softdpu_nvme_get_block_size, get(), nsid),
          .uuid = namespace_uuid(nqn, full_path)};
}

void Drive::discard(Sender sender, uint32_t nsid, std::vector<BlockRange> ranges, Done done) {
  const auto discard_all = [this, sender = std::move(sender), nsid,
                            ranges = std::move(ranges)]() -> uint16_t {
    for (const BlockRange& range : ranges) {
      if (const uint16_t bad = softdpu_nvme_discard_if(get(), nsid, range.first, range.count,
                                                       is_attached, as_context(sender))) {
        return bad;
      }
    }
    return 0;
  };
  start({discard_all, std::move(done)});
}

void Drive::write_zeroes(Sender sender, const Command& command, Done done) {
  const auto zero = [this, sender = std::move(sender), command]() -> uint16_t {
    const uint32_t control = command.cdw12 >> 16;
    const uint16_t status = softdpu_nvme_write_zeroes_if(
        get(), command.nsid, command.first_block(), command.block_count(), control & NVME_IO_DEAC,
        is_attached, as_context(sender));
    return status == 0 && control & NVME_IO_FUA ? softdpu_nvme_flush(get(), command.nsid) : status;
  };
  start({zero, std::move(done)});
}

void Drive::flush(uint32_t nsid, Done done) {
  start({[this, nsid] { return softdpu_nvme_flush(get(), nsid); }, std::move(done)});
}

Status Drive::flush_all() const { return status_of(softdpu_nvme_flush(get(), NVME_NSID_ALL)); }

void Drive::start(Job job) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(job));
  has_work_.notify_one();
}

void Drive::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_work_.wait(lock, stop, [&] { return !waiting_.empty(); }) && !stop.stop_requested()) {
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    job.status = status_of(job.work());
    lock.lock();
    finished_.push_back(std::move(job));
    eventfd_write(fd(), 1);
  }
}

void Drive::deliver() {
  eventfd_t count = 0;
  eventfd_read(fd(), &count);
  std::unique_lock lock(mutex_);
  const std::deque<Job> finished = std::exchange(finished_, {});
  lock.unlock();
  for (const Job& job : finished) job.done(job.status);
}

}  // namespace softdpu::nvmf::target
