// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/types.h>

namespace softdpu {

enum class ThreadState {
  running,  // or in uninterruptible sleep, which may be in the middle of a copy
  stopped,  // by a debugger or by job control
  resting,  // asleep, frozen or ended
  unknown,  // /proc could not be asked, as when there is no descriptor to spare
};

/// Of any process's thread. No cancellation point, so locks may be held.
ThreadState state_of_thread(pid_t process, pid_t thread);

}  // namespace softdpu
