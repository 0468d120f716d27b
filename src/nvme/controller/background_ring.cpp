// SPDX-License-Identifier: Apache-2.0
#include <liburing.h>

#include "nvme/controller/background.hpp"

namespace softdpu::nvme {
namespace {

class RingBackground final : public Background {
 public:
  RingBackground(uint32_t capacity, std::shared_ptr<EventFd> wake) : wake_(std::move(wake)) {
    forks::Ledger ledger;
    made_ = io_uring_queue_init(capacity, &ring_, 0) == 0;
    if (!made_) return;
    ring_.ring_fd = ring_.enter_ring_fd = above_standard_streams(ring_.ring_fd);
    identity_ = ledger.add_or_close(ring_.ring_fd);
    io_uring_ring_dontfork(&ring_);
  }

  ~RingBackground() override {
    if (!made_) return;
    forks::Ledger ledger;
    if (!ledger.remove(ring_.ring_fd, identity_)) ring_.ring_fd = -1;
    io_uring_queue_exit(&ring_);
  }

  /// A filter may allow one of io_uring's three system calls and refuse the next, and an old kernel
  /// says EINVAL to a request that it does not know. So this makes the request that start() makes.
  bool works() {
    if (!made_ || (wake_ && io_uring_register_eventfd(&ring_, wake_->get()) != 0)) return false;
    constexpr int no_file = -1;
    add_read(no_file, {}, 0, nullptr);
    io_uring_cqe* completion = nullptr;
    if (io_uring_submit_and_wait(&ring_, 1) != 1 || io_uring_peek_cqe(&ring_, &completion) != 0)
      return false;
    const bool understood = completion->res == -EBADF;
    io_uring_cqe_seen(&ring_, completion);
    return understood;
  }

  void start(Operation& read) override {
    add_read(read.file().descriptor(), read.pieces(), read.offset(), &read);
  }

  void flush() override {
    if (io_uring_sq_ready(&ring_) == 0) return;
    io_uring_submit(&ring_);
    if (wake_ && io_uring_sq_ready(&ring_) != 0) wake_->raise();  // the kernel was short of memory
  }

  Operation* take() override {
    io_uring_cqe* completion = nullptr;
    if (io_uring_peek_cqe(&ring_, &completion) != 0) return nullptr;
    auto* read = static_cast<Operation*>(io_uring_cqe_get_data(completion));
    read->advance(completion->res);
    io_uring_cqe_seen(&ring_, completion);
    return read;
  }

 private:
  void add_read(int file, std::span<const iovec> pieces, uint64_t offset, Operation* read) {
    io_uring_sqe* request = io_uring_get_sqe(&ring_);  // the ring has room for every operation
    io_uring_prep_readv(request, file, pieces.data(), pieces.size(), offset);
    io_uring_sqe_set_data(request, read);
  }

  std::shared_ptr<EventFd> wake_;
  io_uring ring_{};
  FileIdentity identity_;
  bool made_ = false;
};

}  // namespace

std::unique_ptr<Background> Background::with_io_uring(uint32_t capacity,
                                                      std::shared_ptr<EventFd> wake) {
  auto ring = std::make_unique<RingBackground>(capacity, std::move(wake));
  if (!ring->works()) return nullptr;
  return ring;
}

}  // namespace softdpu::nvme
