// SPDX-License-Identifier: Apache-2.0
#include <condition_variable>
#include <deque>
#include <functional>

#include "base/os/mutex.hpp"
#include "base/os/thread.hpp"
#include "nvme/controller/background.hpp"

namespace softdpu::nvme {
namespace {

/// Threads that are started as they are needed.
class ThreadPool {
 public:
  using Report = std::function<void(Operation&)>;

  ThreadPool(size_t most, Report report) : most_(most), report_(std::move(report)) {}

  ~ThreadPool() {
    {
      const Lock lock(mutex_);
      quitting_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  void add(Operation& operation) {
    const Lock lock(mutex_);
    try {
      if (waiting_.size() >= idle_ && threads_.size() < most_) {
        threads_.reserve(most_);
        threads_.push_back(start_thread("softdpu-nvme", [this] { work(); }));
      }
    } catch (const std::system_error&) {
      if (threads_.empty()) return run(operation);  // slow beats lost
    }
    waiting_.push_back(&operation);
    changed_.notify_one();
  }

 private:
  void run(Operation& operation) {
    const WriteOrder::Turn turn = operation.run();  // kept, so that writes are reported in order
    report_(operation);
  }

  void work() {
    for (Lock lock(mutex_);; lock.lock()) {
      ++idle_;
      changed_.wait(lock,
                    [this]() SOFTDPU_REQUIRES(mutex_) { return quitting_ || !waiting_.empty(); });
      --idle_;
      if (quitting_) return;
      Operation* operation = waiting_.front();
      waiting_.pop_front();
      lock.unlock();
      run(*operation);
    }
  }

  const size_t most_;
  const Report report_;
  Mutex mutex_;
  std::condition_variable changed_;
  std::deque<Operation*> waiting_ SOFTDPU_GUARDED_BY(mutex_);
  std::vector<std::thread> threads_ SOFTDPU_GUARDED_BY(mutex_);
  size_t idle_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  bool quitting_ SOFTDPU_GUARDED_BY(mutex_) = false;
};

class ThreadBackground final : public Background {
 public:
  ThreadBackground(size_t most, std::shared_ptr<EventFd> wake)
      : wake_(std::move(wake)), pool_(most, [this](Operation& ended) { add_ended(ended); }) {}

  void start(Operation& operation) override { pool_.add(operation); }

  Operation* take() override {
    const Lock lock(mutex_);
    if (ended_.empty()) return nullptr;
    Operation* operation = ended_.front();
    ended_.pop_front();
    return operation;
  }

 private:
  void add_ended(Operation& operation) {
    {
      const Lock lock(mutex_);
      ended_.push_back(&operation);
    }
    if (wake_) wake_->raise();
  }

  std::shared_ptr<EventFd> wake_;
  Mutex mutex_;
  std::deque<Operation*> ended_ SOFTDPU_GUARDED_BY(mutex_);
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Background> Background::with_threads(size_t most, std::shared_ptr<EventFd> wake) {
  return std::make_unique<ThreadBackground>(most, std::move(wake));
}

}  // namespace softdpu::nvme
