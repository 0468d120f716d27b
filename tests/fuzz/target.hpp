// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "fabric/channel/ring.hpp"

namespace softdpu::test {

/// What is left of one input. It reads as zeroes past its end, so any bytes are an input.
class Input {
 public:
  explicit Input(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  std::string_view take(size_t most) {
    const std::string_view front = rest_.substr(0, most);
    rest_.remove_prefix(front.size());
    return front;
  }

  template <class Plain>
  Plain take() {
    Plain value;
    std::memset(static_cast<void*>(&value), 0, sizeof value);
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

 private:
  std::string_view rest_;
};

/// The bytes of each part in turn, to spell an input.
template <class... Plain>
std::string spell(const Plain&... parts) {
  static_assert((std::is_trivially_copyable_v<Plain> && ...));
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&parts), sizeof parts), ...);
  return bytes;
}

inline ConstBytes raw(std::string_view text) { return std::as_bytes(std::span(text)); }

/// Flips the bits of `bytes` that are set in `mask`. Inputs change what the product made in this
/// way, as its addresses and keys differ from run to run.
inline void flip(std::string& bytes, std::string_view mask) {
  for (size_t at = 0; at < std::min(bytes.size(), mask.size()); ++at) bytes[at] ^= mask[at];
}

/// Puts what is left of `input` in a scratch file, and returns its path.
std::string file_holding(Input input, const char* name = "input");

using Inputs = std::vector<std::string>;

struct Target {
  /// Checks its invariants on one input, and says whether the product accepted that input.
  std::function<bool(Input)> run;
  /// Each must be accepted, so a change of format cannot leave the target fuzzing a first check.
  Inputs seeds;
  /// Each once broke an invariant.
  Inputs finds = {};
  int mutations = 500;  // how many a replay tries
};

/// The fixture of every target.
class Fuzz : public testing::Test {
 protected:
  Fuzz();

  /// Hands the target to libFuzzer in the fuzz preset, and ends the process. Elsewhere it replays
  /// the seeds, the finds and some mutations, or else the files that the command line names.
  static void drive(const Target& target);
};

[[noreturn]] void invariant_broke(const char* file, int line, const char* invariant);

}  // namespace softdpu::test

/// Aborts, which is how libFuzzer learns of a failure.
#define INVARIANT(...) \
  ((__VA_ARGS__) ? void() : ::softdpu::test::invariant_broke(__FILE__, __LINE__, #__VA_ARGS__))
