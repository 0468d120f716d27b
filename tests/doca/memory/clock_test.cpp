// SPDX-License-Identifier: Apache-2.0
#include <doca_clock.h>

#include "doca/memory/fixture.hpp"

namespace softdpu::test {
namespace {

uint64_t nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000ULL + time.tv_nsec; }

uint64_t system_time(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return nanoseconds(time);
}

struct ClockTest : MemoryTest {
  doca_clock_timespec_t read(uint64_t id) {
    doca_clock_timespec_t time{};
    EXPECT_OK(doca_clock_get_timestamp(clock.get(), id, &time));
    return time;
  }
  doca_error_t read_pair(uint64_t primary_id, uint64_t nic_id) {
    return doca_clock_get_crosstimestamp(clock.get(), primary_id, nic_id, &primary, &nic,
                                         &accuracy);
  }

  Held<doca_clock, doca_clock_destroy> clock{ask(doca_clock_create, dev)};
  doca_clock_timespec_t primary{}, nic{};
  uint64_t accuracy = 0;
};

TEST_F(ClockTest, EachClockKeepsTheMachinesTime) {
  const doca_devinfo* info = doca_dev_as_devinfo(dev.get());
  EXPECT_OK(doca_clock_cap_nic_free_running_is_supported(info));
  EXPECT_OK(doca_clock_cap_nic_real_time_is_supported(info));
  EXPECT_OK(doca_clock_cap_nic_dpa_timer_is_supported(info));
  const std::pair<uint64_t, clockid_t> twins[] = {
      {DOCA_CLOCK_NIC_FREE_RUNNING, CLOCK_MONOTONIC_RAW},
      {DOCA_CLOCK_NIC_REAL_TIME, CLOCK_REALTIME},
      {DOCA_CLOCK_NIC_DPA_TIMER, CLOCK_MONOTONIC},
      {DOCA_CLOCK_HOST_MONOTONIC_RAW, CLOCK_MONOTONIC_RAW},
      {DOCA_CLOCK_HOST_REAL_TIME, CLOCK_REALTIME},
      {DOCA_CLOCK_HOST_MONOTONIC, CLOCK_MONOTONIC}};
  for (const auto& [id, twin] : twins) {
    const uint64_t before = system_time(twin), reading = nanoseconds(read(id).ts);
    EXPECT_LE(before, reading) << id;
    EXPECT_LE(reading, system_time(twin)) << id;
  }
}

TEST_F(ClockTest, APairIsAsCloseAsItsAccuracySays) {
  ASSERT_OK(read_pair(DOCA_CLOCK_HOST_MONOTONIC_RAW, DOCA_CLOCK_NIC_FREE_RUNNING));
  EXPECT_LE(nanoseconds(primary.ts) - accuracy, nanoseconds(nic.ts));
  EXPECT_GE(nanoseconds(primary.ts) + accuracy, nanoseconds(nic.ts));

  const uint64_t before = read(DOCA_CLOCK_HOST_COUNTER_CYCLES).counter;
  ASSERT_OK(read_pair(DOCA_CLOCK_HOST_COUNTER_CYCLES, DOCA_CLOCK_NIC_REAL_TIME));
  EXPECT_LE(before, primary.counter);
  EXPECT_LE(primary.counter, read(DOCA_CLOCK_HOST_COUNTER_CYCLES).counter);
}

TEST_F(ClockTest, IdsNameOneClockOfTheRightSort) {
  EXPECT_REFUSED(
      read_pair(DOCA_CLOCK_NIC_REAL_TIME | DOCA_CLOCK_NIC_DPA_TIMER, DOCA_CLOCK_NIC_REAL_TIME),
      DOCA_ERROR_INVALID_VALUE, "clock.bad-id");
  EXPECT_REFUSED(read_pair(DOCA_CLOCK_HOST_REAL_TIME, DOCA_CLOCK_HOST_MONOTONIC),
                 DOCA_ERROR_INVALID_VALUE, "clock.bad-id");
}

}  // namespace
}  // namespace softdpu::test
