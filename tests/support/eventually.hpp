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

}  // namespace softdpu::test
