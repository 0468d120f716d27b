// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sstream>

#include "fixture.hpp"

namespace softdpu::test {

inline constexpr doca_flow_header_eth usual_ethernet{{2, 0, 0, 0, 0, 1}, {2, 0, 0, 0, 0, 2}};

/// E, A and B are headers with all their addresses, so scapy asks the network nothing.
inline Frames scapy(const Words& expressions, const std::string& definitions = "") {
  const std::string script = R"(
import sys
from scapy.layers.l2 import Ether, Dot1Q, GRE
from scapy.layers.inet import IP, UDP, TCP, ICMP
from scapy.layers.inet6 import IPv6, IPv6ExtHdrHopByHop
from scapy.layers.vxlan import VXLAN
from scapy.contrib.geneve import GENEVE
from scapy.contrib.gtp import GTP_U_Header, GTPPDUSessionContainer
from scapy.contrib.mpls import MPLS
E = Ether(dst="02:00:00:00:00:02", src="02:00:00:00:00:01")
def A(src="0.0.0.1", dst="0.0.0.2", **more): return IP(src=src, dst=dst, **more)
def B(src="fd00::1", dst="fd00::2", **more): return IPv6(src=src, dst=dst, **more)
def U(port): return UDP(sport=0, dport=port, chksum=0)
OUTER = E / A("0.0.0.8", "0.0.0.9", id=0, ttl=5, tos=2)
INNER = A(tos=2) / TCP() / "payload"
)" + definitions + R"(
for each in sys.argv[1:]: print(bytes(eval(each)).hex())
)";
  const Outcome outcome = run(Words{"/usr/bin/python3", "-c", script} + expressions);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  Frames frames;
  std::istringstream lines(outcome.out);
  for (std::string line; std::getline(lines, line);) {
    std::string& frame = frames.emplace_back();
    for (size_t at = 0; at < line.size(); at += 2)
      frame += static_cast<char>(std::stoi(line.substr(at, 2), nullptr, 16));
  }
  return frames;
}

}  // namespace softdpu::test
