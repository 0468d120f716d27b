// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/process.hpp"

#include "base/check/check_settings.hpp"
#include "base/check/report.hpp"
#include "doca/dpa/affinity.hpp"
#include "doca/dpa/crash.hpp"
#include "doca/dpa/profile_limits.hpp"
#include "doca/dpa/reactor.hpp"
#include "doca/dpa/rules.hpp"
#include "doca/dpa/watchdog.hpp"
#include "profile/profile.hpp"

namespace softdpu::dpa {

Process::Waiter::Waiter(Process& process, std::function<void()> wake) : process_(process) {
  const Lock lock(process_.mutex_);
  place_ = process_.waiters_.insert(process_.waiters_.end(), std::move(wake));
}

Process::Waiter::~Waiter() {
  const Lock lock(process_.mutex_);
  process_.waiters_.erase(place_);
}

Process::Process(Handle base, const doca_dpa_app& app, OutputSettings output)
    : base_(base),
      image_(app),
      heap_(limits::heap_size.value(), image_.is_checked()),
      output_(std::move(output)),
      // A card runs about one of its widest kernels at a time.
      workers_(std::max(512U, limits::max_threads_per_kernel.value())) {
  catch_crashes();
  start_watchdog();
}

Process::~Process() = default;

const Reactor& Process::reactor() {
  const Lock lock(mutex_);
  if (!reactor_) reactor_ = std::make_unique<Reactor>();
  return *reactor_;
}

Result<std::shared_ptr<void>> Process::hold_memory(uint64_t address, uint64_t length) {
  if (image_.holds(address, length)) return shared_from_this();
  return heap_.hold(address, length);
}

void Process::fault(std::string cause) {
  output_.flush_trace();
  if (const Lock lock(mutex_); !faulted()) {
    fault_cause_ = std::move(cause);
    faulted_.store(true, std::memory_order_release);
  }
  wake_waiting_kernels();
}

Status Process::require_no_fault() const {
  if (!faulted()) return {};
  const Lock lock(mutex_);
  return misuse(rules::dpa_no_fault, "the DPA context has faulted: {}", fault_cause_);
}

void Process::wake_waiting_kernels() {
  const Lock lock(mutex_);
  for (const auto& wake : waiters_) wake();
}

void Process::abandon(const std::string& kernel) {
  heap_.keep_freed_blocks();
  fault(kernel + " could not be stopped");
  const Lock lock(mutex_);
  abandoned_self_ = shared_from_this();
}

bool Process::abandoned() const {
  const Lock lock(mutex_);
  return abandoned_self_ != nullptr;
}

bool Process::has_warned(const Rule& rule) const {
  const Lock lock(mutex_);
  return warned_.contains(&rule);
}

void Process::warn_once(const char* where, const Status& status) {
  Lock lock(mutex_);
  const bool first = warned_.insert(&status.breach()->rule).second;
  lock.unlock();
  if (first) report(where, status);
}

Status Process::wait_for_unit() {
  const uint32_t units = Affinity::available_units(), freed = units_freed_;
  const auto has_had_a_turn = [&] { return units_held_ < units || units_freed_ != freed; };
  if (unit_freed_.wait(has_had_a_turn, check_settings().stall_deadline())) return {};
  return misuse(rules::dpa_unit_is_free,
                "threads that do not reschedule hold all {} execution units", units);
}

Result<uint32_t> Process::take_thread_id() {
  const Lock lock(mutex_);
  if (!spare_thread_ids_.empty()) {
    const uint32_t id = spare_thread_ids_.back();
    spare_thread_ids_.pop_back();
    return id;
  }
  if (thread_ids_made_ < limits::max_threads.value()) return thread_ids_made_++;
  return misuse(rules::dpa_threads_suffice, "{} threads are started already", thread_ids_made_);
}

void Process::return_thread_id(uint32_t id) {
  const Lock lock(mutex_);
  spare_thread_ids_.push_back(id);
}

}  // namespace softdpu::dpa
