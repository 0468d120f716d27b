// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// The fabric's ports that Comch listens on.
namespace softdpu::comch {

inline constexpr std::string_view server_port_prefix = "comch/";

/// `function` is the PCI address of the function that clients use.
inline std::string server_port(const std::string& function, const std::string& name) {
  return std::string(server_port_prefix) + function + "/" + name;
}

struct ServerPort {
  std::string function, name;
};

inline ServerPort parse_server_port(const std::string& port) {
  const std::string rest = port.substr(server_port_prefix.size());
  const size_t slash = rest.find('/');
  return {rest.substr(0, slash), rest.substr(slash + 1)};
}

inline std::string client_port(uint64_t serial) { return "comch-client/" + std::to_string(serial); }

}  // namespace softdpu::comch
