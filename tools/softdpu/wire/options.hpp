// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace softdpu::command {

enum class WireVerb { list, send, capture, socket, tap, cable, flow_show, flow_trace };

/// What `softdpu wire` or `softdpu flow` was asked for.
struct WireOptions {
  WireVerb verb{};
  std::string end, other_end;
  std::string path;  // of the file or socket
  std::string timeout;
  bool json = false, dot = false;
  uint64_t repeat = 1;
  uint64_t count = UINT64_MAX;
  uint64_t entries = 20;
  bool stream = false;
  std::string peer;
  std::vector<std::string> addresses;
  std::string mac;
};

}  // namespace softdpu::command
