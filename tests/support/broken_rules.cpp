// SPDX-License-Identifier: Apache-2.0
#include "support/broken_rules.hpp"

#include <unistd.h>

#include <cstdio>
#include <mutex>
#include <string_view>

namespace softdpu::test {
namespace {

struct Transcript {
  std::mutex mutex;
  std::string unread;
  std::string last_report;
};

// Never destroyed: the library may report while the process exits.
Transcript& transcript = *new Transcript;

ssize_t record_and_pass_on(void*, const char* text, size_t size) {
  const std::lock_guard lock(transcript.mutex);
  transcript.unread.append(text, size);
  return write(STDERR_FILENO, text, size);
}

}  // namespace

void watch_stderr() {
  stderr = fopencookie(nullptr, "w", {.write = record_and_pass_on});
  setvbuf(stderr, nullptr, _IONBF, 0);
}

std::string take_broken_rule() {
  constexpr std::string_view marker = "\n  rule ";
  const std::lock_guard lock(transcript.mutex);
  std::string& text = transcript.unread;
  const size_t rule = text.find(marker);
  const size_t end = rule == std::string::npos ? rule : text.find('\n', rule + 1);
  if (end == std::string::npos) return "";
  const size_t id = rule + marker.size(), start = text.rfind("softdpu: ", rule);
  std::string taken = text.substr(id, text.find(':', id) - id);
  transcript.last_report = text.substr(start, end + 1 - start);
  text.erase(0, end + 1);
  return taken;
}

std::string last_report() {
  const std::lock_guard lock(transcript.mutex);
  return transcript.last_report;
}

void expect_report(const std::string& rule, const std::string& words, const char* file, int line) {
  const testing::ScopedTrace caller(file, line, "the report was expected here");
  EXPECT_EQ(take_broken_rule(), rule);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, last_report());
}

}  // namespace softdpu::test
