// SPDX-License-Identifier: Apache-2.0
#include <doca_clock.h>

#include "base/os/clocks.hpp"
#include "doca/core/device/capability.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::core {
namespace {

/// A doca_clock. Every device keeps the machine's time, so it needs no state.
class DeviceClock final : public Object {
 public:
  static constexpr Kind kind{"clock"};
  DeviceClock() : Object(kind) {}
};

/// One of the DOCA_CLOCK_* clocks, read as a count of its own unit: cycles or nanoseconds.
class TimeSource {
 public:
  static Result<TimeSource> with_id(uint64_t id) {
    switch (id) {
      case DOCA_CLOCK_HOST_COUNTER_CYCLES: return TimeSource(cycles);
      case DOCA_CLOCK_NIC_FREE_RUNNING:
      case DOCA_CLOCK_HOST_MONOTONIC_RAW: return TimeSource(CLOCK_MONOTONIC_RAW);
      case DOCA_CLOCK_NIC_REAL_TIME:
      case DOCA_CLOCK_HOST_REAL_TIME: return TimeSource(CLOCK_REALTIME);
      case DOCA_CLOCK_NIC_DPA_TIMER:
      case DOCA_CLOCK_HOST_MONOTONIC: return TimeSource(CLOCK_MONOTONIC);
      default: return misuse(rules::clock_id_is_valid, "{:#x} names no clock", id);
    }
  }

  uint64_t now() const { return clock_ == cycles ? cycle_counter() : time_on(clock_).count(); }

  doca_clock_timespec_t timestamp(uint64_t reading) const {
    if (clock_ == cycles) return {.counter = reading};
    return {.ts = {static_cast<time_t>(reading / second), static_cast<long>(reading % second)}};
  }

 private:
  static constexpr clockid_t cycles = -1;
  static constexpr uint64_t second = 1'000'000'000;

  explicit TimeSource(clockid_t clock) : clock_(clock) {}

  static uint64_t cycle_counter() {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t count = 0;
    asm volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#endif
  }

  clockid_t clock_;
};

Result<doca_clock_timespec_t> read_clock(const DeviceClock&, uint64_t id) {
  const auto source = TimeSource::with_id(id);
  SOFTDPU_TRY(source);
  return source->timestamp(source->now());
}

/// Reads the NIC's clock between two readings of the primary, and gives their midpoint.
Status read_clock_pair(const DeviceClock&, uint64_t primary_id, uint64_t nic_id,
                       doca_clock_timespec_t& primary_time, doca_clock_timespec_t& nic_time,
                       uint64_t& accuracy) {
  const auto primary = TimeSource::with_id(primary_id);
  const auto nic = TimeSource::with_id(nic_id);
  SOFTDPU_TRY(primary);
  SOFTDPU_TRY(nic);
  if (!(nic_id &
        (DOCA_CLOCK_NIC_FREE_RUNNING | DOCA_CLOCK_NIC_REAL_TIME | DOCA_CLOCK_NIC_DPA_TIMER))) {
    return misuse(rules::clock_id_is_valid, "{:#x} is a clock of the host", nic_id);
  }
  const uint64_t before = primary->now();
  const uint64_t between = nic->now();
  const uint64_t after = std::max(primary->now(), before);  // the time of day can be set back
  accuracy = (after - before + 1) / 2;
  primary_time = primary->timestamp(before + accuracy);
  nic_time = nic->timestamp(between);
  return {};
}

}  // namespace
}  // namespace softdpu::core

using namespace softdpu;
using namespace softdpu::core;

doca_error_t doca_clock_cap_nic_free_running_is_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_clock_cap_nic_real_time_is_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_clock_cap_nic_dpa_timer_is_supported(const doca_devinfo* devinfo) {
  return cap::supported(__func__, devinfo);
}

doca_error_t doca_clock_create(doca_dev* dev, doca_clock** clock) {
  return api::get(
      __func__, clock, [](const Device&) { return std::make_unique<DeviceClock>(); }, dev);
}

doca_error_t doca_clock_destroy(doca_clock* clock) {
  return api::destroy<DeviceClock>(__func__, clock);
}

doca_error_t doca_clock_get_timestamp(const doca_clock* clock, uint64_t clock_id,
                                      doca_clock_timespec_t* timestamp) {
  return api::get(__func__, timestamp, read_clock, clock, clock_id);
}

doca_error_t doca_clock_get_crosstimestamp(const doca_clock* clock, uint64_t primary_id,
                                           uint64_t nic_id, doca_clock_timespec_t* primary_time,
                                           doca_clock_timespec_t* nic_time, uint64_t* accuracy) {
  return api::call(__func__, read_clock_pair, clock, primary_id, nic_id, primary_time, nic_time,
                   accuracy);
}
