// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_ctx.h>
#include <doca_dev.h>
#include <doca_pe.h>

#include <memory>

#include "harness/run.hpp"

#define MUST(call) ::softdpu::bench::require_success((call), #call)

namespace softdpu::bench {

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_with(doca_error_t result,
                                                             const char* action) {
  fail(std::string(action) + " gave " + doca_error_get_name(result));
}

inline void require_success(doca_error_t result, const char* action) {
  if (result != DOCA_SUCCESS) fail_with(result, action);
}

template <auto release>
struct Release {
  template <class Object>
  void operator()(Object* object) const {
    require_success(release(object), "releasing an object");
  }
};

template <class Object, auto release>
using Owned = std::unique_ptr<Object, Release<release>>;

/// Passes an Owned as a call's output: MUST(doca_pe_create(Into(engine))).
template <class Owner>
class Into {
 public:
  explicit Into(Owner& owner) : owner_(owner) {}
  ~Into() { owner_.reset(made_); }
  operator typename Owner::pointer *() { return &made_; }

 private:
  Owner& owner_;
  typename Owner::pointer made_ = nullptr;
};

enum class Side { host, dpu };
enum class Sees { own_side, both_sides };

/// Submits tasks, of which every `flush_every`th has the FLUSH flag.
class Submitter {
 public:
  explicit Submitter(const Settings& settings) : interval_(settings.flush_every) {}

  doca_error_t submit(doca_task* task, bool is_last = false) {
    if (interval_ == 1) return doca_task_submit(task);
    if (is_last || ++unflushed_ == interval_) unflushed_ = 0;
    return doca_task_submit_ex(
        task, unflushed_ == 0 ? DOCA_TASK_SUBMIT_FLAG_FLUSH : DOCA_TASK_SUBMIT_FLAG_NONE);
  }

 private:
  const size_t interval_;
  size_t unflushed_ = 0;
};

/// A side's first device, and the one progress engine of the process. Make it before any other DOCA
/// call, as that fixes the side.
class Device {
 public:
  explicit Device(Side side, Sees sees = Sees::own_side);
  /// The leader is the host.
  explicit Device(const Run& run) : Device(run.leads() ? Side::host : Side::dpu) {}

  doca_dev* get() const { return device_.get(); }
  doca_pe* engine() const { return engine_.get(); }

  void poll() const { doca_pe_progress(engine()); }
  auto poller() const {
    return [this] { poll(); };
  }
  /// Sleeps on the engine's notification handle, and wakes only to deliver events.
  void sleep_for(Seconds duration) const;

  /// These poll until the context is running, or idle.
  void start(doca_ctx* context) const;
  void stop(doca_ctx* context) const;

 private:
  Owned<doca_dev, doca_dev_close> device_;
  Owned<doca_pe, doca_pe_destroy> engine_;
};

}  // namespace softdpu::bench
