// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstdarg>
#include <cstdint>
#include <string>
#include <string_view>

namespace softdpu::log {

/// Where a message comes from.
struct Origin {
  const char* file;
  int line;
  const char* function;
};

/// One formatted line. Only a long one allocates, as programs log from signal handlers.
class Line {
 public:
  /// Begins with the time, the thread, the level and the origin.
  Line(uint32_t level, const Origin& origin);

  [[gnu::format(printf, 2, 3)]] void append(const char* format, ...);
  void append_list(const char* format, va_list arguments);

  std::string_view text() { return {data(), size_}; }

 private:
  char* data() { return long_.empty() ? short_.data() : long_.data(); }

  std::array<char, 1024> short_;
  std::string long_;
  size_t size_ = 0;
};

}  // namespace softdpu::log
