// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <thread>
#include <vector>

/// Slow or failing system calls, made by filtering the test's own.
namespace softdpu::test {

/// Has `calls` end with `action` on this thread and those that it starts. Returns seccomp's result.
inline int filter_calls(const std::vector<uint32_t>& calls, uint32_t action, unsigned flags = 0) {
  std::vector<sock_filter> program{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const uint32_t call : calls) {
    program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    program.push_back(BPF_STMT(BPF_RET | BPF_K, action));
  }
  program.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog filter{static_cast<uint16_t>(program.size()), program.data()};
  EXPECT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  const int result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
  EXPECT_GE(result, 0) << std::strerror(errno);
  return result;
}

inline void fail_call(uint32_t call, int error) { filter_calls({call}, SECCOMP_RET_ERRNO | error); }

/// A filter cannot be lifted, so a test that sets one does so on a thread that ends.
template <class Body>
void on_own_thread(Body body) {
  std::thread(body).join();
}

/// Holds up each of `calls` until the test decides its fate. Once the gate has gone, they fail.
class CallGate {
 public:
  explicit CallGate(const std::vector<uint32_t>& calls)
      : listener_(filter_calls(calls, SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER)) {}
  ~CallGate() { close(listener_); }
  CallGate(const CallGate&) = delete;
  CallGate& operator=(const CallGate&) = delete;

  bool is_reached_within(int milliseconds) const {
    pollfd watched{listener_, POLLIN};
    return TEMP_FAILURE_RETRY(poll(&watched, 1, milliseconds)) == 1;
  }

  seccomp_notif next() const {
    seccomp_notif call{};
    EXPECT_TRUE(is_reached_within(60'000) &&
                ioctl(listener_, SECCOMP_IOCTL_NOTIF_RECV, &call) == 0);
    return call;
  }

  void pass(const seccomp_notif& call) const {
    answer({.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
  }
  void fail(const seccomp_notif& call, int error) const {
    answer({.id = call.id, .error = -error});
  }

 private:
  void answer(seccomp_notif_resp response) const {
    EXPECT_EQ(ioctl(listener_, SECCOMP_IOCTL_NOTIF_SEND, &response), 0) << std::strerror(errno);
  }

  int listener_;
};

}  // namespace softdpu::test
