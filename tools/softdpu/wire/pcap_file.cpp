// SPDX-License-Identifier: Apache-2.0
#include "pcap_file.hpp"

#include <fmt/format.h>
#include <pcap/pcap.h>

#include <array>

#include "base/api/status.hpp"

namespace softdpu::command {
namespace {

using Pcap = std::unique_ptr<pcap_t, decltype(&pcap_close)>;

Pcap open_ethernet_file(const std::string& path) {
  FILE* const stream = path == "-" ? stdin : std::fopen(path.c_str(), "rbe");
  if (!stream) throw_errno("read " + path);
  std::array<char, PCAP_ERRBUF_SIZE> error{};
  Pcap file(pcap_fopen_offline(stream, error.data()), pcap_close);
  if (!file) {
    std::fclose(stream);
    throw std::runtime_error(
        fmt::format("cannot read {} as pcap or pcapng: {}", path, error.data()));
  }
  if (const int type = pcap_datalink(file.get()); type != DLT_EN10MB) {
    const char* name = pcap_datalink_val_to_name(type);
    throw std::runtime_error(fmt::format(
        "{} has the link type {} ({}), and the wire carries only Ethernet", path,
        name ? name : std::to_string(type), pcap_datalink_val_to_description_or_dlt(type)));
  }
  return file;
}

}  // namespace

std::vector<Frame> read_frames(const std::string& path) {
  const Pcap file = open_ethernet_file(path);
  std::vector<Frame> frames;
  const auto refusal = [&](const std::string& problem) {
    return std::runtime_error(fmt::format("frame {} of {} {}", frames.size() + 1, path, problem));
  };
  for (;;) {
    pcap_pkthdr* header = nullptr;
    const uint8_t* bytes = nullptr;
    const int result = pcap_next_ex(file.get(), &header, &bytes);
    if (result == PCAP_ERROR_BREAK) return frames;
    if (result != 1) throw refusal(fmt::format("cannot be read: {}", pcap_geterr(file.get())));
    if (header->caplen < header->len)
      throw refusal(fmt::format("is truncated to {} of its {} bytes; capture with a larger snaplen",
                                header->caplen, header->len));
    if (header->caplen > wire::longest_frame)
      throw refusal(fmt::format("has {} bytes, and the wire carries at most {}", header->caplen,
                                wire::longest_frame));
    frames.emplace_back(bytes, bytes + header->caplen);
  }
}

PcapWriter::PcapWriter(const std::string& path) : path_(path == "-" ? "the output" : path) {
  constexpr int snaplen = 262144;  // as tcpdump's
  const Pcap format(pcap_open_dead(DLT_EN10MB, snaplen), pcap_close);
  if (!format) throw std::bad_alloc();
  pcap_dumper_t* const file = pcap_dump_open(format.get(), path.c_str());
  if (!file) throw std::runtime_error(fmt::format("cannot write {}", pcap_geterr(format.get())));
  file_.reset(file, pcap_dump_close);
  flush();
}

void PcapWriter::write(wire::Octets frame, std::chrono::system_clock::time_point when) {
  const int64_t micros =
      std::chrono::floor<std::chrono::microseconds>(when.time_since_epoch()).count();
  const auto length = static_cast<uint32_t>(frame.size());
  const pcap_pkthdr header{{micros / 1'000'000, micros % 1'000'000}, length, length};
  pcap_dump(reinterpret_cast<uint8_t*>(file_.get()), &header, frame.data());
  if (std::ferror(pcap_dump_file(file_.get())) != 0) throw_errno("write " + path_);
}

void PcapWriter::flush() {
  if (pcap_dump_flush(file_.get()) != 0) throw_errno("write " + path_);
}

}  // namespace softdpu::command
