// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace softdpu::dpdk {

/// A command line that was written for a card, and one that EAL accepts with no card, root or huge
/// pages.
class EalOptions {
 public:
  explicit EalOptions(std::span<char*> given);

  /// For EAL. The words that are kept are the caller's own pointers.
  std::vector<char*> words;
  std::vector<std::string> allowed, blocked;  // the values of -a and -b
  bool probes_devices = true;

 private:
  void take(std::string_view name, const std::string& value);
  void add(std::string word);

  std::deque<std::string> added_;
  std::string lcores_ = "0-9";      // NVIDIA's samples ask for up to ten
  std::string megabytes_ = "2048";  // untouched pages cost nothing
  std::string lcore_map_;
};

}  // namespace softdpu::dpdk
