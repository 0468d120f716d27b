// SPDX-License-Identifier: Apache-2.0
// softdpu wire send

#include "../duration.hpp"
#include "client.hpp"
#include "commands.hpp"
#include "ends.hpp"
#include "pcap_file.hpp"

namespace softdpu::command {
namespace {

/// Sends in order and without loss, at the program's pace.
class PacedSender {
 public:
  PacedSender(HubWatch& watch, wire::Plug& plug) : watch_(watch), plug_(plug) {}

  /// Gives how many frames the program dealt with, which is fewer than `total` if it went.
  uint64_t send(const std::vector<Frame>& frames, uint64_t total) {
    // A plug stops holding back for a program that stalls, so this bounds what piles up in it.
    constexpr uint64_t window = 16384;
    uint64_t unread = 0;
    while (sent_ < total && !has_program_gone_) {
      const uint64_t goal = sent_ + std::min(window, total - sent_);
      // Nothing announces a program that comes to take the port over.
      constexpr std::chrono::milliseconds search_interval{20};
      do {
        plug_.find_programs();
      } while (!watch_.wait_until([&] { return send_up_to(goal, frames); },
                                  Clock::now() + search_interval));
      watch_.wait_until([&] {
        unread = plug_.unread();
        return plug_.is_drained();
      });
    }
    return sent_ - unread;
  }

 private:
  /// False while it must wait for room.
  bool send_up_to(uint64_t goal, const std::vector<Frame>& frames) {
    has_program_gone_ = !plug_.has_program() || plug_.unread() != 0;
    if (has_program_gone_) return true;
    for (; sent_ < goal && !plug_.holds_back_output(); ++sent_)
      plug_.send(wire::Kind::paced_frame, frames[sent_ % frames.size()]);
    plug_.flush_links();
    return sent_ == goal;
  }

  HubWatch& watch_;
  wire::Plug& plug_;
  uint64_t sent_ = 0;
  bool has_program_gone_ = false;
};

}  // namespace

void send_file(const WireOptions& options) {
  const wire::End end = find_end(options.end);
  const std::vector<Frame> frames = read_frames(options.path);
  const auto limit = parse_duration(options.timeout).value_or(std::chrono::seconds(10));
  HubWatch watch;
  WireClient client(watch, end);
  if (!client.await_ready_program(deadline_after(limit))) {
    const double seconds = std::chrono::duration<double>(limit).count();
    if (!client.get(&wire::Plug::has_program))
      throw std::runtime_error(fmt::format("after {:g} s, {}", seconds, no_program_has(end)));
    fmt::print(stderr,
               "softdpu: the program on {} is not ready for frames after {:g} s; sending anyway\n",
               name_of(end), seconds);
  }
  const uint64_t total = frames.size() * options.repeat;
  if (const uint64_t taken = PacedSender(watch, client.plug()).send(frames, total); taken != total)
    throw std::runtime_error(
        fmt::format("the program left {} after {} of the {} frames", name_of(end), taken, total));
}

}  // namespace softdpu::command
