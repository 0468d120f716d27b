// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <thread>

namespace softdpu::test {

/// Polls until `done()` holds. The limit only turns a hang into a failure; it measures nothing.
template <class Done>
[[nodiscard]] bool eventually(Done done, std::chrono::seconds limit = std::chrono::seconds(60)) {
  const auto give_up = std::chrono::steady_clock::now() + limit;
  while (!done()) {
    if (std::chrono::steady_clock::now() > give_up) return false;
    std::this_thread::yield();
  }
  return true;
}

/// The same, with naps: for a long wait on work that needs the cores.
template <class Done>
[[nodiscard]] bool patiently(Done done) {
  return eventually([&] {
    if (done()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return false;
  });
}

}  // namespace softdpu::test
