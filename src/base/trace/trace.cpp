// SPDX-License-Identifier: Apache-2.0
#include "base/trace/trace.hpp"

#include "base/api/settings.hpp"
#include "base/trace/trace_writer.hpp"
#include "base/util/hash.hpp"
#include "base/util/text.hpp"

namespace softdpu::trace {
namespace {

// The format counts in microseconds.
std::string microseconds(Clock::duration duration) {
  const int64_t ns = std::chrono::nanoseconds(duration).count();
  return fmt::format("{}.{:03}", ns / 1000, ns % 1000);
}

void record(char phase, const char* category, std::string_view name, Clock::time_point at,
            std::string_view more, const Details& details = {}) {
  Writer::get().add(fmt::format(R"("ph":"{}","cat":"{}","name":{},"ts":{},{},"args":{{{}}})", phase,
                                category, json_string(name), microseconds(at.time_since_epoch()),
                                more, details.json_members()));
}

std::string local_id(uint64_t id) { return fmt::format(R"("id2":{{"local":"{:#x}"}})", id); }

}  // namespace

bool enabled() {
  if (settings().trace.empty()) return false;
  Writer::get();
  return true;
}

Details& Details::add(const char* name, std::string_view text) {
  members_ += fmt::format(R"({}"{}":{})", members_.empty() ? "" : ",", name, json_string(text));
  return *this;
}

Details& Details::add(const char* name, uint64_t number) {
  members_ += fmt::format(R"({}"{}":{})", members_.empty() ? "" : ",", name, number);
  return *this;
}

void slice(const char* category, std::string_view name, Clock::time_point start,
           const Details& details) {
  record('X', category, name, start, R"("dur":)" + microseconds(Clock::now() - start), details);
}

void begin(const char* category, std::string_view name, uint64_t id, const Details& details) {
  record('b', category, name, Clock::now(), local_id(id), details);
}

void end(const char* category, std::string_view name, uint64_t id, const Details& details) {
  record('e', category, name, Clock::now(), local_id(id), details);
}

void Stream::sent(uint64_t sequence, uint64_t bytes) const { mark("send ", 's', sequence, bytes); }

void Stream::received(uint64_t sequence, uint64_t bytes) const {
  mark("receive ", 'f', sequence, bytes);
}

// Each end of an arrow must lie inside a slice.
void Stream::mark(const char* verb, char phase, uint64_t sequence, uint64_t bytes) const {
  const Clock::time_point start = Clock::now();
  const std::string arrow = fmt::format(R"("id":"{:#x}","bp":"e")", scramble(id_, sequence));
  const Clock::time_point inside = Clock::now();
  slice("message", verb + name_, start, Details().add("bytes", bytes).add("sequence", sequence));
  record(phase, "message", "message", inside, arrow);
}

}  // namespace softdpu::trace
