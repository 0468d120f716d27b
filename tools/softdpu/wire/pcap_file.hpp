// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "wire/packet.hpp"

struct pcap_dumper;

/// Capture files, through libpcap. In a build without it, each function throws to say so.
namespace softdpu::command {

using Frame = std::vector<uint8_t>;

/// Reads pcap or pcapng; "-" is the standard input. Throws unless every frame is Ethernet, whole,
/// and short enough for the wire.
std::vector<Frame> read_frames(const std::string& path);

class PcapWriter {
 public:
  /// "-" is the standard output.
  explicit PcapWriter(const std::string& path);

  void write(wire::Octets frame, std::chrono::system_clock::time_point when);
  /// The file is complete after this. Throws if any write has failed.
  void flush();

 private:
  std::string path_;
  std::shared_ptr<pcap_dumper> file_;
};

}  // namespace softdpu::command
