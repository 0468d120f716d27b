// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/launcher.hpp"

#include <latch>
#include <optional>

#include "base/os/tsan.hpp"
#include "doca/dpa/process.hpp"
#include "doca/dpa/profile_limits.hpp"
#include "doca/dpa/resource.hpp"
#include "doca/dpa/rules.hpp"
#include "profile/profile.hpp"

namespace softdpu::dpa {

struct Launcher::Launch {
  Launch(const Entry& entry, const Order& order, va_list given)
      : arguments(entry, given),
        name(entry.name),
        thread_count(order.thread_count),
        completion_event(order.completion_event),
        completion(order.completion),
        wait_event(order.wait_event),
        activity(fmt::format("launch of {}()", name), "ended"),
        all_ranks(order.thread_count),
        ranks_left(order.thread_count) {
    activity.begin(thread_count);
  }

  const Arguments arguments;
  const std::string name;
  const uint32_t thread_count;
  const Ref<core::SyncEvent> completion_event;
  const core::SyncUpdate completion;
  const Ref<core::SyncEvent> wait_event;

  Activity activity;
  std::optional<Activity::Wait> queued;  // until begin()
  std::latch all_ranks;

  std::optional<Gate::Holder> running;  // from begin() until the last rank leaves
  std::atomic<uint32_t> ranks_left;     // seq_cst, so the last rank sees what all have stored
  std::atomic<bool> cut_short{false};
};

Status Launcher::require_open() const {
  return closed_.load() ? misuse(rules::dpa_started, "{} has stopped", context_name_) : Status{};
}

Result<uint64_t> Launcher::rpc(doca_dpa_func_t* function, va_list arguments) {
  const Gate::Holder running(gate_);
  SOFTDPU_TRY(require_open());
  const auto entry = process_.image().find(function, SOFTDPU_DPA_ENTRY_RPC);
  SOFTDPU_TRY(entry);
  const Arguments packed(**entry, arguments);

  SOFTDPU_TRY(process_.await_free_unit());
  uint64_t result = 0;
  Activation activation(process_, gate_,
                        {.role = Activation::Role::rpc,
                         .function = (*entry)->name,
                         .context = context_,
                         .activity = &rpcs_});
  activation.arguments = packed.block();
  rpcs_.begin();
  const Activation::Ending ending = activation.run([&] { result = packed.call(); });
  rpcs_.end();
  if (ending == Activation::Ending::returned) return result;
  return misuse(rules::dpa_rpc_completes, "{}() was ended before it returned", (*entry)->name);
}

Status Launcher::launch(const Order& order, va_list arguments) {
  const uint32_t most_threads = limits::max_threads_per_kernel.value();
  SOFTDPU_TRY(require_in_range("the number of threads", order.thread_count, 1, most_threads));
  if (order.wait_event) {
    SOFTDPU_TRY(require_in_range("the wait threshold", order.threshold, 0, largest_wait_value));
    SOFTDPU_TRY(order.wait_event->require_started());
  }
  if (order.completion_event) SOFTDPU_TRY(order.completion_event->require_started());
  const auto entry = process_.image().find(order.function, SOFTDPU_DPA_ENTRY_GLOBAL);
  SOFTDPU_TRY(entry);
  auto launch = std::make_shared<Launch>(**entry, order, arguments);
  const core::SyncCondition reached{core::SyncCondition::Test::at_least, order.threshold};
  if (const core::SyncEvent* event = order.wait_event)
    launch->queued.emplace(launch->activity, event->describe_wait(reached), event->is_shared(),
                           order.thread_count);
  tsan::release(launch.get());

  Lock lock(mutex_);
  SOFTDPU_TRY(require_open());
  if (!order.wait_event) {
    begin(launch);
    return {};
  }
  const uint64_t number = ++launches_;
  waiting_[number].launch = std::move(launch);
  lock.unlock();

  core::SyncWatch watch = order.wait_event->watch(
      reached, [self = shared_from_this(), number](bool met) { self->release(number, met); });
  lock.lock();
  if (const auto still = waiting_.find(number); still != waiting_.end()) {
    std::swap(still->second.watch, watch);
  }
  lock.unlock();
  return {};
}

/// A waiting launch's event has reached the threshold, or never will.
void Launcher::release(uint64_t number, bool met) {
  decltype(waiting_)::node_type released;  // its watch must end outside the lock
  const Lock lock(mutex_);
  released = waiting_.extract(number);
  if (!released) return;
  const std::shared_ptr<Launch>& launch = released.mapped().launch;
  if (!met) {
    report("DPA launch", misuse(rules::dpa_launch_starts,
                                "{}() will never run: its wait event is gone", launch->name));
    return;
  }
  try {
    begin(launch);
  } catch (...) {
    report_current_exception("DPA launch");
    process_.fault(launch->name + "() could not be started");
  }
}

void Launcher::begin(const std::shared_ptr<Launch>& launch) {
  launch->running.emplace(gate_);
  launch->queued.reset();
  const std::shared_ptr<Launcher> self = shared_from_this();
  process_.workers().post(
      {launch->thread_count, [self, launch](uint32_t rank) { self->run_rank(*launch, rank); },
       [self, launch](const std::exception_ptr& cause) { self->refuse(*launch, cause); }});
}

void Launcher::refuse(Launch& launch, const std::exception_ptr& cause) try {
  std::rethrow_exception(cause);
} catch (...) {
  report_current_exception("DPA launch");
  process_.fault(
      fmt::format("{}() could not get its {} threads", launch.name, launch.thread_count));
  leave(launch, launch.thread_count);
}

void Launcher::run_rank(Launch& launch, uint32_t rank) {
  if (tsan::watches_program) [[unlikely]] {
    launch.all_ranks.arrive_and_wait();  // two ranks that took turns on one thread could not race
    tsan::acquire(&launch);
    if (const auto event = launch.wait_event.pin()) event->acquire_updates();
  }
  try {
    if (!process_.faulted()) {
      Activation activation(process_, gate_,
                            {Activation::Role::launch, launch.name.c_str(), context_, rank,
                             launch.thread_count, 0, nullptr, &launch.activity});
      activation.arguments = launch.arguments.block();
      const auto ending = activation.run([&] { launch.arguments.call(); });
      if (ending == Activation::Ending::aborted) launch.cut_short.store(true);
    }
  } catch (...) {
    report_current_exception("DPA launch");
    process_.fault(launch.name + "() could not be started");
  }
  leave(launch, 1);
}

void Launcher::leave(Launch& launch, uint32_t ranks) {
  tsan::release(&launch.ranks_left);
  tsan::release(&gate_);
  if (launch.ranks_left.fetch_sub(ranks) != ranks) return launch.activity.end(ranks);
  tsan::acquire(&launch.ranks_left);
  if (launch.completion_event.was_set() && !launch.cut_short.load() && !process_.faulted()) {
    const auto update = [&launch](core::SyncEvent& event) -> Status {
      SOFTDPU_TRY(event.require_started());
      return event.update(launch.completion).status();
    };
    const std::string where = fmt::format("completing the launch of {}()", launch.name);
    api::call(where.c_str(), update, spell<uint64_t>(launch.completion_event.handle()));
  }
  launch.activity.end(ranks);
  launch.running.reset();
}

void Launcher::close() {
  // A kernel that ends may release the next of a chain, so the queue is dropped only after this.
  const std::string who = "a kernel of " + context_name_;
  gate_.drain(process_, who);

  Lock lock(mutex_);
  closed_.store(true);
  const auto dropped = std::exchange(waiting_, {});
  lock.unlock();
  if (!dropped.empty() && !process_.faulted()) {
    report("DPA teardown",
           misuse(rules::dpa_launch_starts, "{} launch(es) still waited for an event, first {}()",
                  dropped.size(), dropped.begin()->second.launch->name));
  }
  gate_.drain(process_, who);
  tsan::acquire(&gate_);
}

}  // namespace softdpu::dpa
