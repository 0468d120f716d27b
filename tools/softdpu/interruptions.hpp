// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>

/// The signals that `softdpu up` and `softdpu wire` act on. Each makes a blocking call fail with
/// EINTR.
namespace softdpu::command {

/// Catches SIGINT, SIGTERM, SIGHUP and SIGCHLD, and has SIGALRM come after `timeout`, unless that
/// is 0. Returns a descriptor that each makes readable.
int catch_signals(std::chrono::nanoseconds timeout);

/// Empties that descriptor.
void clear_signals();

/// The first of them to have come, other than SIGCHLD; else 0.
int interruption();

/// For a child, before it execs.
void restore_signals();

}  // namespace softdpu::command
