// SPDX-License-Identifier: Apache-2.0
// softdpu wire capture

#include "../output.hpp"
#include "client.hpp"
#include "commands.hpp"
#include "ends.hpp"
#include "pcap_file.hpp"

namespace softdpu::command {
namespace {

/// Takes frames on the service thread, and writes them on the main one, where a signal can end a
/// write that blocks. Both hold the hub's lock, so a slow file holds the program back.
class Recorder {
 public:
  Recorder(const std::string& path, uint64_t wanted) : file_(path), wanted_(wanted) {}

  void take(wire::Octets frame) {
    if (wanted_ == 0) return;
    --wanted_;
    taken_.emplace_back(Frame(frame.begin(), frame.end()), std::chrono::system_clock::now());
  }

  /// Says whether the file has all that was wanted.
  bool write() {
    for (const auto& [frame, when] : taken_) file_.write(frame, when);
    taken_.clear();
    file_.flush();
    return wanted_ == 0;
  }

 private:
  PcapWriter file_;
  uint64_t wanted_;
  std::vector<std::pair<Frame, std::chrono::system_clock::time_point>> taken_;
};

}  // namespace

void capture_to_file(const WireOptions& options) {
  const wire::End end = find_end(options.end);
  Recorder recorder(options.path, options.count);
  HubWatch watch(HubWatch::Signals::catch_signals);
  WireClient client(watch, end, [&](wire::Octets frame) { recorder.take(frame); });
  fmt::print(stderr, "softdpu: capturing {} into {}\n", name_of(end), printable(options.path));
  if (watch.wait_until([&] { return recorder.write(); })) return;
  client.take_last_frames();
  const Lock lock(wire::Hub::get().mutex());
  recorder.write();
}

}  // namespace softdpu::command
