// SPDX-License-Identifier: Apache-2.0
#include "doca/accelerator/engine.hpp"

#include "base/os/guarded_copy.hpp"
#include "doca/accelerator/job_order.hpp"
#include "doca/accelerator/rules.hpp"
#include "doca/accelerator/staging.hpp"
#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::accelerator {
namespace {

bool overlap(const core::Sgl& one, const core::Sgl& other, uint64_t others_length) {
  for (const core::Sge& b : other.entries()) {
    const uint64_t length = std::min(b.range.length, others_length);
    others_length -= length;
    for (const core::Sge& a : one.entries()) {
      const bool comparable = a.local ? b.local != nullptr : a.registration == b.registration;
      const uint64_t from = a.local ? address_of(a.local) : a.range.start;
      const uint64_t to = b.local ? address_of(b.local) : b.range.start;
      if (comparable && std::max(from, to) < std::min(from + a.range.length, to + length))
        return true;
    }
  }
  return false;
}

AddressRange range_of(ConstBytes bytes) { return {address_of(bytes.data()), bytes.size()}; }

}  // namespace

Status Job::check_all() {
  SOFTDPU_TRY(check());
  constexpr uint64_t most_room = INT32_MAX;  // the codecs count in ints
  const std::optional<uint64_t> size = result_size();
  fills_room_ = size.has_value();
  room_ = size.value_or(std::min(output.length(), most_room));
  if (room_ <= output.length()) return {};
  return explain_no_room(fmt::format("the result has {} bytes", room_));
}

Status Job::validate() {
  SOFTDPU_TRY(map());
  return check_all();
}

void Job::warn_of_buffers() {
  if (input.length() == 0) [[unlikely]] {
    report_flight(
        misuse(rules::accelerator_source_has_data, "{} holds no data", input.list()->name()));
  }
  overlaps_ = overlap(input, output, room_);
  if (overlaps_) [[unlikely]] {
    report_flight(misuse(rules::accelerator_buffers_are_apart,
                         "the data of {} overlaps the room in {}", input.list()->name(),
                         output.list()->name()));
  }
}

bool Job::suits_submit() const {
  constexpr uint64_t small = 16 << 10;
  const auto is_local = [](const core::Sge& entry) { return entry.local != nullptr; };
  return !outcome().ok() || (work() <= small && std::ranges::all_of(input.entries(), is_local) &&
                             std::ranges::all_of(output.entries(), is_local));
}

[[gnu::flatten]] Status Job::post(uint32_t) {
  auto& engine = owner<Engine>();
  Status verdict = engine.halted_ ? Engine::flushed : map();
  halts_ = !verdict.ok();
  if (verdict.ok()) verdict = check_all();
  prepared_ = verdict.ok();
  if (prepared_) {
    warn_of_buffers();
    prepare();
  } else {
    fail(std::move(verdict));
  }

  if (!engine.runs_late_ && suits_submit() && (!engine.order_ || engine.order_->is_empty())) {
    run(nullptr);
    engine.complete(*this);
    return {};
  }
  try {
    engine.order().add(*this);
  } catch (...) {
    (void)take_outcome();
    if (prepared_) finish(false);
    throw;
  }
  return {};
}

void Job::run(Workers* workers) try {
  if (!prepared_) return;
  if (Status failure = try_to_run(workers); !failure.ok()) fail(std::move(failure));
} catch (...) {
  fail(report_current_exception(kind_name()));
}

Status Job::try_to_run(Workers* workers) {
  const Staging from(input, input.length(), overlaps_);
  // A codec's wide stores run past its result, where the program may have another task's.
  const Staging to(output, room_, !fills_room_);
  const size_t wanted = scratch_size();
  const auto scratch = wanted == 0 ? nullptr : std::make_unique_for_overwrite<std::byte[]>(wanted);
  scratch_ = scratch.get();
  halts_ = true;
  SOFTDPU_TRY(from.gather(workers));

  Result<uint64_t> written = 0;
  {
    core::MmapHold source_hold, destination_hold;
    // Within a submit the mmaps are known to be started.
    if (workers && !(from.hold(source_hold) && to.hold(destination_hold)))
      return core::mmap_has_stopped();
    const Missing missing = run_guarded(range_of(from.bytes()), range_of(to.bytes()),
                                        [&] { written = transform(from.bytes(), to.bytes()); });
    if (missing != Missing::nothing) {
      return misuse(rules::memory_is_there,
                    "the {} was unmapped or protected while its mmap was started",
                    missing == Missing::source ? "source" : "destination");
    }
  }
  halts_ = written.ok();
  SOFTDPU_TRY(written);
  written_ = *written;
  return to.scatter(written_, workers);
}

void Job::conclude() {
  auto& engine = owner<Engine>();
  if (engine.halted_) {
    fail(Engine::flushed);
  } else if (outcome().ok()) {
    if (!cancelled()) output.append(written_);
  } else if (halts_ && !cancelled()) {
    engine.halted_ = true;
    halt();
  } else {
    if (outcome().code() == full) fail(explain_no_room("the result does not fit"));
    fail_as_device();
  }
  if (prepared_) finish(outcome().ok());
}

Engine::Engine(const Kind& kind, const core::Device& device, uint64_t most_bytes)
    : Context(kind, device,
              {most_bytes, limits::max_list_length.value(), rules::accelerator_task_has_buffers,
               rules::accelerator_size_fits, rules::accelerator_list_fits}) {}

Status Engine::prepare_destroy() const {
  return core::Context::prepare_destroy(rules::accelerator_is_idle_to_destroy);
}

JobOrder& Engine::order() {
  if (!order_) {
    shared_queue();
    workers_ = Workers::shared();
    order_ = std::make_shared<JobOrder>(*workers_);
  }
  return *order_;
}

void Engine::poll() {
  if (runs_late_ && order_) [[unlikely]]
    order_->expect_completions();
}

bool Engine::arm() {
  poll();
  return false;
}

void Engine::on_idle() {
  order_.reset();
  workers_.reset();
}

}  // namespace softdpu::accelerator
