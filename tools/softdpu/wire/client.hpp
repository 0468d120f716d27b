// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "hub_watch.hpp"
#include "wire/plug.hpp"

namespace softdpu::command {

/// A command's plug, which can wait for a program and put questions to it. No member function may
/// be called with the hub's lock.
class WireClient {
 public:
  /// Runs on the service thread, under the hub's lock.
  using TakeFrame = std::function<void(wire::Octets)>;

  /// It is a listener if it has `take_frame`, and then it returns once the programs know of it.
  WireClient(HubWatch& watch, wire::End end, TakeFrame take_frame = {});

  /// Its functions need the hub's lock.
  wire::Plug& plug() { return plug_; }
  /// One of the plug's properties, read under that lock.
  template <class Value>
  Value get(Value (wire::Plug::*property)() const) const {
    const Lock lock(wire::Hub::get().mutex());
    return (plug_.*property)();
  }
  void speak_to(std::string program);

  /// False if there is no program that is ready by `deadline`.
  bool await_ready_program(Clock::time_point deadline);

  /// Empty if there is no program, or it goes, or `patience` passes. Ask no more after that.
  std::optional<std::string> ask(wire::Kind question, wire::Octets bytes = {},
                                 std::chrono::seconds patience = std::chrono::seconds(10));

  /// Waits for the frames that the programs have sent so far. Send nothing after this.
  void take_last_frames();

 private:
  void take(wire::Kind kind, wire::Octets bytes);

  HubWatch& watch_;
  const wire::End end_;
  const TakeFrame take_frame_;
  std::string answer_;  // these two are under the hub's lock
  bool is_answered_ = false;
  wire::Plug plug_;
};

/// For a limit of 0, never.
inline Clock::time_point deadline_after(std::chrono::nanoseconds limit) {
  return limit.count() == 0 ? never : Clock::now() + limit;
}

}  // namespace softdpu::command
