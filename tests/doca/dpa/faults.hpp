// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "fixture.hpp"

extern "C" {
extern doca_dpa_app *dpa_faulty_app, *dpa_checked_app;

// faulty_kernels.c
doca_dpa_func_t store_word, load_word, storing_thread, storing_launch, divide, run_trap, halve,
    aborting_thread, call_address, smash_stack, recurse, recursing_thread, pass_pointer, spin_until,
    spinning_thread, wake, external_pointer, count_on_host, buffer_length, reading_twice,
    using_own_memory, poll_host, count_to_setting;
}

namespace softdpu::test {

/// Nothing is mapped there, and no sanitizer objects before the CPU does.
inline constexpr uint64_t nowhere = 0x20000;

/// "faulty_kernels.c:12)", as a frame ends, for the line that has the comment.
inline std::string kernel_line(const std::string& comment) {
  const std::string source = read_file(SOFTDPU_SOURCE_DIR "/tests/doca/dpa/faulty_kernels.c");
  const std::string before = source.substr(0, source.find("/* " + comment + " */"));
  const auto line = std::count(before.begin(), before.end(), '\n') + 1;
  return "faulty_kernels.c:" + std::to_string(line) + ")";
}

struct FaultyBench : Bench {
  FaultyBench() : Bench("", dpa_faulty_app) {}
};

struct CheckedBench : Bench {
  CheckedBench() : Bench("", dpa_checked_app) {}
};

/// A thread of faulty_kernels.c that has been activated once.
struct WokenThread {
  WokenThread(doca_dpa* dpa, doca_dpa_func_t* function, uint64_t argument)
      : thread(started_dpa_thread(dpa, function, argument)),
        notification(started_notification(dpa, thread.get())) {
    rpc(dpa, wake, dpa_handle(notification.get()));
    EXPECT_OK(doca_dpa_thread_run(thread.get()));
  }

  DpaThread thread;
  DpaNotification notification;
};

inline void await_fault(doca_dpa* dpa) {
  EXPECT_TRUE(eventually([&] { return doca_dpa_peek_at_last_error(dpa) == DOCA_ERROR_BAD_STATE; }));
}

/// Calls an RPC that must be ended for breaking `rule`, and gives that report.
template <class... Arguments>
std::string report_of(const char* rule, doca_dpa* dpa, doca_dpa_func_t* function,
                      Arguments... arguments) {
  EXPECT_REFUSED(failing_rpc(dpa, function, arguments...), DOCA_ERROR_DRIVER, rule);
  std::string report = last_report();
  EXPECT_EQ(take_broken_rule(), "dpa.rpc-ended-early");
  EXPECT_EQ(doca_dpa_peek_at_last_error(dpa), DOCA_ERROR_BAD_STATE);
  return report;
}

}  // namespace softdpu::test
