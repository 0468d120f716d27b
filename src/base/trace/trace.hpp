// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/os/wait.hpp"

/// Records what `--trace` shows. Objects ask enabled() once, when they are made, and call the rest
/// only if it said yes. Any thread; any locks held.
namespace softdpu::trace {

/// Throws Failure if the file cannot be used.
bool enabled();

/// What the viewer lists for an event that is selected.
class Details {
 public:
  Details& add(const char* name, std::string_view text);
  Details& add(const char* name, uint64_t number);
  const std::string& json_members() const { return members_; }

 private:
  std::string members_;
};

/// What this thread did from `start` until now.
void slice(const char* category, std::string_view name, Clock::time_point start,
           const Details& details);

/// Something that may overlap its like, as tasks do. `id` pairs the two within this process.
void begin(const char* category, std::string_view name, uint64_t id, const Details& details);
void end(const char* category, std::string_view name, uint64_t id, const Details& details);

/// One direction of a channel. Both its ends give the same `id`, and their events of one sequence
/// number are joined by an arrow.
class Stream {
 public:
  Stream(std::string name, uint64_t id) : name_(std::move(name)), id_(id) {}

  /// Call it before the reader can see the message, as viewers drop an arrow that points backwards.
  [[gnu::cold, gnu::noinline]] void sent(uint64_t sequence, uint64_t bytes) const;
  [[gnu::cold, gnu::noinline]] void received(uint64_t sequence, uint64_t bytes) const;

 private:
  void mark(const char* verb, char phase, uint64_t sequence, uint64_t bytes) const;

  std::string name_;
  uint64_t id_;
};

}  // namespace softdpu::trace
