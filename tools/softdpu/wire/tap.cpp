// SPDX-License-Identifier: Apache-2.0
// softdpu wire tap

#include <unistd.h>

#include "commands.hpp"
#include "ends.hpp"
#include "relay.hpp"
#include "tap_command.hpp"

namespace softdpu::command {
namespace {

class Tap final : public Attachment {
 public:
  explicit Tap(int descriptor) : descriptor_(descriptor) {}

  std::optional<wire::Octets> receive() override {
    const ssize_t size = read(descriptor_, buffer_.data(), buffer_.size());
    if (size >= 0) return wire::Octets(buffer_).first(size);
    // The command has deleted its interface, which would poll as an error for ever.
    if (errno != EAGAIN) descriptor_ = -1;
    return std::nullopt;
  }

  /// The kernel takes every frame, unless the interface is down.
  Sent send(wire::Octets frame) override {
    return write(descriptor_, frame.data(), frame.size()) < 0 ? Sent::nobody_there : Sent::yes;
  }

  int input() const override { return descriptor_; }

 private:
  int descriptor_;
  std::vector<uint8_t> buffer_ = std::vector<uint8_t>(fabric::max_payload);
};

}  // namespace

int run_with_tap(const WireOptions& options, char* const* words) {
  const wire::End end = find_end(options.end);
  TapCommand command(options, words);
  if (command.tap() < 0) return command.finish();
  Tap tap(command.tap());
  HubWatch watch;
  Relay relay(watch, end, tap);
  command.pass_signals_on();
  // The standard output is the command's.
  fmt::print(stderr, "softdpu: attached tap0 to {}\n", name_of(end));
  command.start();
  relay.run([&] { return command.has_ended(); }, command.exit_alarm());
  return command.finish();
}

}  // namespace softdpu::command
