// SPDX-License-Identifier: Apache-2.0
// Takes the place of pcap_file.cpp in a build without libpcap.

#include <stdexcept>

#include "pcap_file.hpp"

namespace softdpu::command {
namespace {

[[noreturn]] void refuse_file(const std::string& path) {
  throw std::runtime_error("this softdpu cannot use " + path +
                           ", as it was built without libpcap (Debian: libpcap-dev)");
}

}  // namespace

std::vector<Frame> read_frames(const std::string& path) { refuse_file(path); }
PcapWriter::PcapWriter(const std::string& path) { refuse_file(path); }
void PcapWriter::write(wire::Octets, std::chrono::system_clock::time_point) { refuse_file(path_); }
void PcapWriter::flush() { refuse_file(path_); }

}  // namespace softdpu::command
