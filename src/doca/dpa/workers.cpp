// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/workers.hpp"

#include <condition_variable>
#include <deque>

#include "base/os/mutex.hpp"
#include "base/os/thread.hpp"

namespace softdpu::dpa {

class Workers::Pool : public std::enable_shared_from_this<Pool> {
 public:
  explicit Pool(uint32_t most_threads) : most_threads_(most_threads) {}

  void post(Job job) {
    auto posted = std::make_shared<const Job>(std::move(job));
    const Lock lock(mutex_);
    if (threads_ == 0) add_thread();
    waiting_.push_back(std::move(posted));
    start_jobs();
    if (waiting_.empty()) return;
    // A worker finds more threads. Those that run ranks may be waiting for this very job.
    if (unclaimed_ == 0 && started_.empty() && threads_ < most_threads_) try_to_add_thread();
    changed_.notify_one();
  }

  void close() {
    const Lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  struct Rank {
    std::shared_ptr<const Job> job;
    uint32_t number;
  };

  void add_thread() SOFTDPU_REQUIRES(mutex_) {
    start_thread("dpa-worker", [self = shared_from_this()] { self->work(); }).detach();
    ++threads_;
    ++unclaimed_;
  }

  void try_to_add_thread() SOFTDPU_REQUIRES(mutex_) try {
    add_thread();
  } catch (const std::system_error&) {
    // The job waits for a rank to end.
  }

  void start_jobs() SOFTDPU_REQUIRES(mutex_) {
    for (; !waiting_.empty() && waiting_.front()->ranks <= unclaimed_; waiting_.pop_front()) {
      const std::shared_ptr<const Job>& job = waiting_.front();
      unclaimed_ -= job->ranks;
      for (uint32_t number = 0; number < job->ranks; ++number) {
        started_.push_back({job, number});
        changed_.notify_one();
      }
    }
  }

  /// Workers find the threads, so that posting takes its caller a constant time. Where the system
  /// gives no more, the jobs wait for those that there are.
  void find_threads(Lock<Mutex>& lock) SOFTDPU_REQUIRES(mutex_) {
    for (start_jobs(); !waiting_.empty() && threads_ < most_threads_; start_jobs()) {
      try {
        add_thread();
      } catch (const std::exception&) {
        if (waiting_.front()->ranks <= threads_) return;
        std::shared_ptr<const Job> job = std::move(waiting_.front());
        waiting_.pop_front();
        lock.unlock();
        std::exchange(job, nullptr)->refuse(std::current_exception());
        lock.lock();
      }
    }
  }

  void work() {
    constexpr std::chrono::seconds idle_limit(2);
    Lock lock(mutex_);
    for (bool idled = false;;) {
      find_threads(lock);
      if (started_.empty()) {
        if (waiting_.empty() && (closed_ || idled)) break;
        idled = changed_.wait_for(lock, idle_limit) == std::cv_status::timeout;
        continue;
      }
      Rank rank = std::move(started_.front());
      started_.pop_front();
      lock.unlock();
      std::exchange(rank.job, nullptr)->run(rank.number);  // an idle thread keeps nothing alive
      lock.lock();
      ++unclaimed_;
      idled = false;
    }
    --threads_;
    --unclaimed_;
  }

  const uint32_t most_threads_;
  Mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<const Job>> waiting_ SOFTDPU_GUARDED_BY(mutex_);
  // each has claimed a thread, which has yet to take it
  std::deque<Rank> started_ SOFTDPU_GUARDED_BY(mutex_);
  uint32_t threads_ SOFTDPU_GUARDED_BY(mutex_) = 0, unclaimed_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  bool closed_ SOFTDPU_GUARDED_BY(mutex_) = false;
};

Workers::Workers(uint32_t most_threads) : pool_(std::make_shared<Pool>(most_threads)) {}

Workers::~Workers() { pool_->close(); }

void Workers::post(Job job) { pool_->post(std::move(job)); }

}  // namespace softdpu::dpa
